import { randomUUID } from 'node:crypto';
import { namespacedName } from '../../gke/objects.ts';
import { Caches } from '../../kube/caches.ts';
import { isReady } from '../../kube/objects.ts';
import { PODS } from '../../kube/resources.ts';
import { together, type Job } from '../../timing/together.ts';
import { unlessAborted, waitAtMost } from '../../timing/waiting.ts';
import { foreignFolders, putBackDisks } from '../disks/saved.ts';
import { awaitAddons } from '../reconcile/after-start.ts';
import { ensureControlPlane } from '../reconcile/cluster.ts';
import type { Conclusion } from '../reconcile/index.ts';
import { concludePool, reconcilePool } from '../reconcile/pool.ts';
import type { Run } from '../reconcile/run.ts';
import { asCreated, checkpointsOf, declaredState, type CheckpointRecord, type DeclaredState } from './records.ts';

const PODS_PATIENCE_MS = 120_000;
const NAMED_PODS = 3;

function setStep(run: Run, step: 'replacing' | 'replaced' | 'starting'): void {
  const { reset } = run.cluster().state;
  run.store.durably(() => run.store.clusters.setState(run.id, { reset: { ...reset, step }, hasStock: undefined }));
}

async function replaceData(run: Run, checkpoint: CheckpointRecord | undefined): Promise<void> {
  const { engine } = run.runtime;
  if (!engine) return;
  // Its datastore is needed. A run that was killed may have stopped it.
  if (run.base.monitor.observed(run.id).controlPlane !== 'running') await ensureControlPlane(run, run.task.signal);
  const data = checkpoint?.saved && { id: checkpoint.id, ...checkpoint.saved };
  await run.base.controlPlanes.hold(run.id, () =>
    run.task.stage(checkpoint ? 'Restoring the checkpoint' : 'Emptying the cluster', (work) =>
      engine.checkpoints.restore(run.spec(), data, {
        ...work,
        foreign: foreignFolders(run.store, run.id, checkpoint?.id),
        onPointOfNoReturn: () => setStep(run, 'replacing'),
      }),
    ),
  );
  await run.base.monitor.refresh();
}

/** They go first, since a node that comes back may need the address of one of them. */
async function removeLaterNodes(run: Run, { nodes }: DeclaredState): Promise<void> {
  const wanted = new Set(nodes.map(({ name }) => name));
  const later = run.store.nodes.list(run.id).filter(({ name }) => !wanted.has(name));
  if (later.length === 0) return;
  // Removing a node includes its Node.
  if (run.runtime.engine && run.base.monitor.observed(run.id).controlPlane !== 'running')
    await ensureControlPlane(run, run.task.signal);
  const jobs = later.map(
    (node): Job =>
      (signal) =>
        run.provider(node).remove(run.specFor(node), node.name, signal),
  );
  await run.task.stage('Removing the nodes that came later', ({ signal }) => together(signal, jobs, 16));
}

function putBackRecords(run: Run, { cluster, downZones, stockouts, pools, nodes }: DeclaredState): void {
  const { store, id } = run;
  const record = run.cluster();
  const { credentialGeneration } = record.state;
  const present = new Map(store.nodes.list(id).map((node) => [node.name, node]));
  store.durably(() => {
    for (const node of present.values()) store.nodes.delete(node);
    for (const { name } of store.pools.list(id)) store.pools.delete(id, name);
    store.clusters.put({
      ...record,
      cluster: { ...cluster, etag: randomUUID() },
      state: { ...record.state, downZones, stockouts, reset: { ...record.state.reset, step: 'starting' } },
    });
    putBackDisks(store, { clusterId: id, id: record.state.reset?.checkpoint });
    for (const pool of pools) store.pools.put(pool);
    for (const node of nodes) {
      const now = present.get(node.name);
      const phase = !now && node.phase === 'running' ? 'starting' : node.phase;
      store.nodes.put({ ...node, phase, credentialGeneration: now?.credentialGeneration ?? credentialGeneration });
    }
  });
}

async function bringUp(run: Run, empty: boolean): Promise<void> {
  const controlPlane: Job = (signal) => ensureControlPlane(run, signal);
  const pools = run.store.pools.list(run.id).map(
    ({ name }): Job =>
      (signal) =>
        reconcilePool(run, name, signal),
  );
  // In an empty cluster the nodes boot while the control plane does, as in a new one.
  for (const jobs of empty ? [[controlPlane, ...pools]] : [[controlPlane], pools])
    await together(run.task.signal, jobs);
}

/** Resolves to those that are still not ready when patience ends. */
async function awaitPods(run: Run, names: string[]): Promise<string[]> {
  const kube = run.kube();
  if (!kube || names.length === 0) return [];
  const wanted = new Set(names);
  let late = names;
  await run.task.stage('Waiting for pods', async (work) => {
    const over = new AbortController();
    const signal = AbortSignal.any([work.signal, over.signal]);
    const caches = new Caches(kube, signal);
    const ready = Promise.withResolvers<void>();
    const look = (): void => {
      late = caches
        .objects(PODS)
        .filter((pod) => wanted.has(namespacedName(pod)) && !isReady(pod))
        .map(namespacedName);
      work.count(names.length - late.length, names.length);
      if (late.length === 0) ready.resolve();
    };
    caches.watch([PODS], look, { clock: run.clock, signal, onFailing: ready.reject });
    await waitAtMost(unlessAborted(ready.promise, signal), PODS_PATIENCE_MS, run.clock).finally(() => over.abort());
  });
  return late;
}

function noticeOf(late: string[], keptSettings: boolean): string | undefined {
  if (keptSettings)
    return 'The cluster was made before Drydock noted how clusters are created, so it keeps its settings and node pools.';
  if (late.length === 0) return undefined;
  const more = late.length > NAMED_PODS ? ` and ${late.length - NAMED_PODS} more` : '';
  return `These pods were ready at the checkpoint and are not ready yet: ${late.slice(0, NAMED_PODS).join(', ')}${more}.`;
}

/** Each step is noted in the records once it is done, so a run that was killed goes on from there. */
export async function resetCluster(run: Run): Promise<Conclusion> {
  const { store, id } = run;
  const { checkpoint: checkpointId, step } = run.cluster().state.reset ?? {};
  const checkpoint = checkpointsOf(store, id).find((each) => each.id === checkpointId);
  const target = checkpointId ? checkpoint?.saved?.declared : asCreated(store, id);
  if (!step || (checkpointId && !target)) throw new Error('The checkpoint has no record.');

  if (step === 'reading' || step === 'replacing')
    await run.base.disks.betweenReads(id, () => replaceData(run, checkpoint));
  if (step !== 'starting') {
    setStep(run, 'replaced');
    const declared = target ?? declaredState(store, id);
    await removeLaterNodes(run, declared);
    putBackRecords(run, declared);
  }
  await bringUp(run, !checkpoint);
  const late = await awaitPods(run, checkpoint?.saved?.readyPods ?? []);
  if (checkpoint && late.length === 0) await awaitAddons(run);
  return () => {
    store.clusters.setState(id, { reset: undefined, failure: undefined });
    for (const { name } of store.pools.list(id)) concludePool(run, name);
    store.operations.update(run.task.operation.name, { notice: noticeOf(late, !target) });
  };
}
