import { clusterPath, regionOf } from '../../../gke/names.ts';
import { isUnfinished, type Backup, type Restore } from '../../../protocol/backups.ts';
import { CheckFailure, eventually, type CheckContext, type CheckDefinition } from '../check.ts';
import { apply, STANDARD } from '../clusters.ts';
import { GREETING, runToEnd } from '../pods.ts';
import { mounting, READ_GREETING, volume, VOLUME_CLAIM } from './standard.ts';

/** Of its own, so that the backup stops no other check's pods. */
const namespace = 'backup';
const LOCATION = `projects/${STANDARD.project}/locations/${regionOf(STANDARD.location)}`;
const FILE = '/data/greeting';

/** Resolves to the new resource's name. */
async function create({ emulator }: CheckContext, parent: string, kind: string, body: object): Promise<string> {
  await emulator.client.request('POST', `/v1/${parent}/${kind}s?${kind}Id=doctor`, body);
  return `${parent}/${kind}s/doctor`;
}

async function carryOut(
  context: CheckContext,
  plan: string,
  kind: 'backup' | 'restore',
  body: object,
): Promise<string> {
  const name = await create(context, plan, kind, body);
  await eventually(context, async () => {
    const work = await context.emulator.client.request<Backup | Restore>('GET', `/v1/${name}`);
    if (isUnfinished(work)) throw new Error(`The ${kind} is ${work.state}.`);
    if (work.state !== 'SUCCEEDED') throw new CheckFailure(`The ${kind} failed: ${work.stateReason}`);
  });
  return name;
}

export const backup: CheckDefinition = {
  name: 'backup',
  needs: [volume.name],
  fix: "Free some room on the disk that holds Drydock's data folder, and on the engine's.",
  async run(context) {
    const claim = { ...VOLUME_CLAIM, metadata: { name: 'data', namespace } };
    const mounted = { namespace, ...mounting('data') };
    await apply(context, STANDARD, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, claim);
    await runToEnd(context, STANDARD, {
      name: 'writer',
      run: [`fs.writeFileSync('${FILE}', '${GREETING}')`],
      ...mounted,
    });

    const cluster = clusterPath(STANDARD);
    const backupConfig = { selectedNamespaces: { namespaces: [namespace] }, includeVolumeData: true };
    const backupPlan = await create(context, LOCATION, 'backupPlan', { cluster, backupConfig });
    const saved = await carryOut(context, backupPlan, 'backup', {});
    const restoreConfig = {
      allNamespaces: true,
      namespacedResourceRestoreMode: 'MERGE_REPLACE_VOLUME_ON_CONFLICT',
      volumeDataRestorePolicy: 'RESTORE_VOLUME_DATA_FROM_BACKUP',
    };
    const restorePlan = await create(context, LOCATION, 'restorePlan', { cluster, backupPlan, restoreConfig });
    await carryOut(context, restorePlan, 'restore', { backup: saved });

    await runToEnd(context, STANDARD, { name: 'reader', run: [READ_GREETING], ...mounted });
    return 'A volume was backed up and restored to a new disk, where a pod read what another had written.';
  },
};
