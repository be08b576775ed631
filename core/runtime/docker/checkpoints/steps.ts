import type Docker from 'dockerode';
import { KIB } from '../../../gke/quantity.ts';
import { CHECKPOINT_PATHS, STAGING_FOLDER, type CheckpointStep } from '../../../protocol/checkpoints.ts';
import { succeeds, unlessAborted } from '../../../timing/waiting.ts';
import type { Restoring, SavedData } from '../../checkpoints.ts';
import { readFile } from '../engine/archive.ts';
import { tolerate } from '../engine/failures.ts';
import { removeAbandonedHelpers } from '../engine/helper.ts';
import { ensureVolume, listContainers, listVolumes, removeParts, stopContainer } from '../engine/inventory.ts';
import type { Session } from '../engine/link.ts';
import { execute } from '../engine/output.ts';
import { LABELS } from '../labels.ts';
import { AGENT_DIRS } from '../specs/plan.ts';
import { checkpointVolume, withCopier, withProgram, type CheckpointJob } from './helpers.ts';

const { disks: DISKS, savedDisks: SAVED, checkpoint: CHECKPOINT } = CHECKPOINT_PATHS;
const STAGING = `${DISKS}/${STAGING_FOLDER}`;
const MEASURES = '/measures';
const DOOMED = '/run/drydock/doomed-pods';

/** Most pauses are over before it begins. */
const IN_BACKGROUND = '(sleep 5; exec "$@") >/dev/null 2>&1 &';
const COPY_OUT = `rm -rf ${SAVED}; mkdir ${SAVED}
for disk in ${DISKS}/[!_]*; do [ ! -d "$disk" ] || cp -a "$disk" ${SAVED}/; done`;
/** The records say that it exists only once it is on the disk. */
const MEASURE = `sync -f ${CHECKPOINT}; echo $(ls ${SAVED} | wc -l) $(du -sk ${CHECKPOINT}) >${MEASURES}`;
const COPY_IN = `rm -rf ${STAGING}; cp -a ${SAVED} ${STAGING} || { rm -rf ${STAGING}; exit 1; }`;

/** Its arguments are the UIDs to spare. A pod's cgroup is named for its UID. */
const LIST_PODS = `mkdir -p /run/drydock; echo no-such-pod >${DOOMED}
for pod in ${AGENT_DIRS.kubelet}/pods/*-*; do
  uid=\${pod##*/}
  case " $* " in *" $uid "*) ;; *) echo "/pod$uid" >>${DOOMED} ;; esac
done`;
/** A pod's grace period would let it write to a disk that has already been put back. */
const KILL_PODS = `for round in $(seq 100); do
  pids=$(grep -lsFf ${DOOMED} /proc/[0-9]*/cgroup | cut -d/ -f3)
  [ -n "$pids" ] || break
  kill -9 $pids 2>/dev/null || true
  sleep 0.05
done`;

function run({ work }: CheckpointJob, container: Docker.Container, command: string[]): Promise<unknown> {
  work.signal.throwIfAborted();
  return unlessAborted(execute(container, command), work.signal);
}

function stepCommand({ volume }: CheckpointJob, step: CheckpointStep): string[] {
  return ['node', CHECKPOINT_PATHS.script, step, volume ? 'checkpoint' : 'nothing'];
}

async function nodesThatAre({ session, cluster }: CheckpointJob, state: string): Promise<Docker.Container[]> {
  const nodes = await listContainers(session, { cluster: cluster.id, role: 'node' });
  return nodes.filter(({ State }) => State === state).map(({ Id }) => session.docker.getContainer(Id));
}

async function resumeNodes(job: CheckpointJob): Promise<void> {
  await Promise.all((await nodesThatAre(job, 'paused')).map((node) => node.unpause().catch(tolerate(404, 409))));
}

/** However long that is, Kubernetes does not take them for unreachable. */
async function whilePaused(job: CheckpointJob, program: Docker.Container, task: () => Promise<unknown>): Promise<void> {
  try {
    const all = await listContainers(job.session, { cluster: job.cluster.id, role: 'node' });
    const running = all.filter(({ State }) => State === 'running');
    const names = JSON.stringify(running.map(({ Labels }) => Labels[LABELS.node]));
    await run(job, program, ['sh', '-c', IN_BACKGROUND, 'sh', ...stepCommand(job, 'renew-leases'), names]);
    const nodes = running.map(({ Id }) => job.session.docker.getContainer(Id));
    const pauses = await Promise.allSettled(nodes.map((node) => node.pause().catch(tolerate(404, 409))));
    for (const pause of pauses) if (pause.status === 'rejected') throw pause.reason;
    await task();
  } finally {
    await resumeNodes(job);
  }
}

export async function saveCheckpoint(base: CheckpointJob, id: string): Promise<SavedData> {
  const { session, cluster } = base;
  const job = { ...base, volume: checkpointVolume(session, cluster, id) };
  await Promise.all([removeAbandonedHelpers(session), resumeNodes(job), ensureVolume(session, job.volume)]);
  return withProgram(job, (program) =>
    withCopier(job, async (copier) => {
      await whilePaused(job, program, async () => {
        await run(job, program, stepCommand(job, 'save'));
        await run(job, copier, ['sh', '-ec', COPY_OUT]);
      });
      await run(job, copier, ['sh', '-ec', MEASURE]);
      const [disks = 0, kibibytes = 0] = ((await readFile(copier, MEASURES)) ?? '').split(' ').map(Number);
      return { disks, sizeBytes: kibibytes * KIB };
    }),
  );
}

/** A node that has just gone has no pods left. */
async function onNodes(job: CheckpointJob, command: string[]): Promise<void> {
  const nodes = await nodesThatAre(job, 'running');
  await Promise.all(nodes.map((node) => run(job, node, command).catch(tolerate(404, 409))));
}

async function stopAll({ session, cluster }: CheckpointJob, spare?: string): Promise<void> {
  const containers = await listContainers(session, { cluster: cluster.id });
  const going = containers.filter(({ Labels }) => Labels[LABELS.role] !== spare);
  await Promise.all(going.map(({ Id }) => stopContainer(session, Id, 0)));
}

async function replaceState(job: CheckpointJob & { work: Restoring }, program: Docker.Container): Promise<void> {
  job.work.report('Stopping pods');
  await Promise.all([run(job, program, stepCommand(job, 'remove-pods')), job.volume ?? stopAll(job, 'control-plane')]);
  const spared = (await readFile(program, CHECKPOINT_PATHS.spared)) ?? '';
  await onNodes(job, ['sh', '-ec', `${LIST_PODS}\n${KILL_PODS}`, 'sh', spared]);
  job.work.report("Putting back objects and volumes' data");
  await run(job, program, [...stepCommand(job, 'restore'), JSON.stringify(job.work.foreign)]);
  // A kubelet that had not yet heard of a pod's removal may have started it once more.
  await (job.volume ? onNodes(job, ['sh', '-ec', KILL_PODS]) : stopAll(job));
}

export async function restoreCheckpoint(
  base: CheckpointJob & { work: Restoring },
  checkpoint: (SavedData & { id: string }) | undefined,
): Promise<void> {
  const { session, cluster, work } = base;
  const job = { ...base, volume: checkpoint && checkpointVolume(session, cluster, checkpoint.id) };
  await removeAbandonedHelpers(session);
  if (checkpoint && (await listVolumes(session, { cluster: cluster.id, checkpoint: checkpoint.id })).length === 0)
    throw new Error(`The checkpoint's volume ${job.volume?.name} is no longer on the engine.`);
  await withProgram(job, async (program) => {
    if (checkpoint) await run(job, program, ['gzip', '-t', CHECKPOINT_PATHS.objects]);
    if (checkpoint?.disks) await withCopier(job, (copier) => run(job, copier, ['sh', '-ec', COPY_IN]));
    // What a failed reset has staged belongs to another checkpoint.
    else await run(job, program, ['rm', '-rf', STAGING]);
    work.onPointOfNoReturn();
    await replaceState(job, program).catch(async (error: unknown) => {
      // After an abort the reset is taken up again, and nothing may act on half of it meanwhile.
      if (!work.signal.aborted) await succeeds(execute(program, stepCommand(job, 'release')));
      throw error;
    });
  });
}

export async function removeCheckpoint(session: Session, cluster: string, checkpoint: string): Promise<void> {
  await removeAbandonedHelpers(session);
  await removeParts(session, await listVolumes(session, { cluster, checkpoint }));
}
