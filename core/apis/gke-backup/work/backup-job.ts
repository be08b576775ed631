// Takes one backup. It is SUCCEEDED only once all its files are on the disk, so one that was cut short begins again.
import { messageOf } from '../../../gke/errors.ts';
import { clusterName } from '../../../gke/names.ts';
import { toUnits } from '../../../gke/quantity.ts';
import { parentOf, type Backup, type VolumeBackup } from '../../../protocol/backups.ts';
import { timestamp } from '../../../timing/clock.ts';
import type { ApiContext } from '../../api.ts';
import { NO_APPLICATIONS } from '../errors.ts';
import { requireAgent } from '../clusters.ts';
import { all, amend, get, identity, insert, remove, removeUnder, type Checksum } from '../records.ts';
import { capture, type Capture } from './capture.ts';
import { BackupFiles } from './files.ts';
import { ofKind } from './objects.ts';
import { reach, whyLost, type Target } from './target.ts';

/** So that work which itself brings Drydock down does not do that at every start. */
export const MOST_ATTEMPTS = 3;

interface Job {
  context: ApiContext;
  backup: Backup;
  files: BackupFiles;
  signal: AbortSignal;
}

async function saveDisk(
  { context, backup, files, signal }: Job,
  target: Target,
  { claim, volume }: Capture['disks'][number],
): Promise<number> {
  const name = `${backup.name}/volumeBackups/${claim.metadata?.uid}`;
  const resource: VolumeBackup = {
    ...identity(context, name),
    sourcePvc: { namespace: claim.metadata?.namespace, name: claim.metadata?.name },
    format: 'GCE_PERSISTENT_DISK',
    diskSizeBytes: String(toUnits(volume.spec?.capacity?.storage)),
    state: 'SNAPSHOTTING',
  };
  insert(context, 'volumeBackups', { resource });
  const write = (tar: AsyncIterable<Buffer>): Promise<Checksum> => files.writeVolume(resource, tar);
  const read = (attemptsLeft: number): Promise<Checksum> =>
    context.disks
      .read(target.cluster.id, volume, write, AbortSignal.any([signal, target.live.signal]))
      .catch((error: unknown) => {
        // A container that restarts just then spoils one copy, and seldom the next.
        if (attemptsLeft > 0 && messageOf(error).includes('started or ended meanwhile')) return read(attemptsLeft - 1);
        throw error;
      });
  const data = await read(MOST_ATTEMPTS - 1);
  signal.throwIfAborted();
  amend(
    context,
    'volumeBackups',
    name,
    { state: 'UPLOADING', storageBytes: String(data.bytes), volumeBackupHandle: resource.uid },
    { data },
  );
  return data.bytes;
}

function end(
  { context, backup }: Job,
  outcome: Partial<Backup> & { state: 'SUCCEEDED' | 'FAILED' },
  objects?: Checksum,
): void {
  const completeTime = timestamp(context.clock);
  context.store.durably(() => {
    if (get(context, 'backups', backup.name).resource.state === 'DELETING') return;
    for (const { resource } of all(context, 'volumeBackups', backup.name)) {
      amend(context, 'volumeBackups', resource.name, {
        state: outcome.state,
        completeTime,
        ...(!objects && { storageBytes: undefined }),
      });
    }
    amend(context, 'backups', backup.name, { ...outcome, completeTime }, { objects });
  });
}

async function save(job: Job, target: Target): Promise<void> {
  const { context, backup, files, signal } = job;
  const { key, state } = target.cluster;
  const { objects, disks, notes } = await capture(context, target, backup);
  signal.throwIfAborted();
  const saved = await files.writeObjects(objects);
  let bytes = saved.bytes;
  for (const disk of disks) bytes += await saveDisk(job, target, disk);
  await files.flush();
  signal.throwIfAborted();
  const clusterMetadata = {
    cluster: clusterName(key),
    k8sVersion: state.masterVersion.split('.', 2).join('.'),
    gkeVersion: `v${state.masterVersion}`,
  };
  const counts = { resourceCount: objects.length, volumeCount: disks.length, podCount: ofKind(objects, 'Pod').length };
  const sizes = { sizeBytes: String(bytes), configBackupSizeBytes: String(saved.bytes) };
  end(
    job,
    { state: 'SUCCEEDED', stateReason: notes.join(' ') || undefined, clusterMetadata, ...counts, ...sizes },
    saved,
  );
}

export async function runBackup(context: ApiContext, name: string, signal: AbortSignal): Promise<void> {
  const { resource: backup, attempts = 0 } = get(context, 'backups', name);
  const job = { context, backup, files: new BackupFiles(context, backup), signal };
  let target: Target | undefined;
  try {
    if (attempts >= MOST_ATTEMPTS)
      throw new Error(`Drydock was closed during each of ${MOST_ATTEMPTS} attempts at this backup.`);
    if (backup.selectedApplications) throw new Error(NO_APPLICATIONS);
    const plan = get(context, 'backupPlans', parentOf(name));
    requireAgent(context, plan);
    removeUnder(context, 'volumeBackups', name);
    amend(context, 'backups', name, { state: 'IN_PROGRESS' }, { attempts: attempts + 1 });
    await job.files.remove();
    target = await reach(context, plan.resource.cluster, signal);
    if (target) await save(job, target);
    else end(job, { state: 'SUCCEEDED', stateReason: 'The cluster is API only, so it has no objects to save.' });
  } catch (error) {
    if (signal.aborted) return;
    // First, since on a full disk the record needs the room.
    await job.files.remove();
    if (!signal.aborted)
      end(job, { state: 'FAILED', stateReason: (target && whyLost(context, target)) ?? messageOf(error) });
  }
}

export async function removeBackup(context: ApiContext, name: string): Promise<void> {
  await new BackupFiles(context, get(context, 'backups', name).resource).remove();
  context.signal.throwIfAborted();
  context.store.transaction(() => {
    removeUnder(context, 'volumeBackups', name);
    remove(context, 'backups', name);
  });
}
