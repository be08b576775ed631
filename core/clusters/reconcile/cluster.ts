import { AddressTakenError, PlacementError } from '../../runtime/errors.ts';
import { noteAsCreated } from '../checkpoints/records.ts';
import { provisioningDigest } from '../cluster-spec.ts';
import { keepDisks } from '../disks/keep.ts';
import { forgetKubeconfigs } from '../kubeconfig.ts';
import { unrecordedNodes } from '../conflict.ts';
import { dropRecords } from '../leftovers.ts';
import { nodeSpec } from '../nodes.ts';
import { awaitAddons } from './after-start.ts';
import { ensureCredentials, ensurePlacement } from './access.ts';
import { concludePool, reconcilePool } from './pool.ts';
import type { Run } from './run.ts';
import { eachToItsEnd, together, type Job } from '../../timing/together.ts';

const PLACEMENT_ATTEMPTS = 3;

function applyControlPlane(run: Run, signal: AbortSignal): Promise<void> {
  const { monitor, controlPlanes } = run.base;
  return controlPlanes.hold(run.id, () => {
    const spec = run.spec();
    const { masterVersion, phase, stopped, simulation } = run.cluster().state;
    const running = monitor.observed(run.id).controlPlane === 'running' || !run.runtime.engine;
    const verb =
      spec.version !== masterVersion
        ? 'Upgrading'
        : phase === 'running' && running && !stopped
          ? 'Updating'
          : 'Starting';
    return run.task.stage(`${verb} the control plane`, async (work) => {
      const { agentFailure } = await run.runtime.ensureControlPlane(spec, { ...work, signal });
      run.store.clusters.setState(run.id, {
        masterVersion: spec.version,
        provisionedWith: provisioningDigest(run.base),
        dataLost: undefined,
        ...(simulation && { simulation: 'ready' }),
        agentFailure,
      });
    });
  });
}

/** A pool with a failure is repaired. */
function havePoolsRepaired({ store, id }: Run, failure: string): void {
  for (const { name } of store.pools.list(id)) store.pools.setState(id, name, { failure });
}

/** Moves the control plane when a container of the user's has taken its address. Its endpoint stays the same. */
export async function ensureControlPlane(run: Run, signal: AbortSignal): Promise<void> {
  try {
    await applyControlPlane(run, signal);
  } catch (error) {
    const { phase } = run.cluster().state;
    if (!(error instanceof AddressTakenError) || !error.instead || phase === 'provisioning') throw error;
    run.store.transaction(() => {
      run.store.clusters.setState(run.id, { placement: error.instead });
      // Every other operation goes on to the pools.
      if (run.task.operation.type !== 'REPAIR_CLUSTER') return;
      havePoolsRepaired(run, 'The control plane has a new address, so the nodes have to start again.');
    });
    await applyControlPlane(run, signal);
  }
}

/** Nodes that another version of Drydock started keep running, and get this one's scripts for their next start. */
async function refreshNodes(run: Run): Promise<void> {
  const cluster = run.cluster();
  if (cluster.state.provisionedWith === provisioningDigest(run.base)) return;
  const spec = run.spec();
  const nodes = run.store.pools
    .list(run.id)
    .flatMap((pool) => run.nodes(pool.name).map((node) => ({ node, wanted: nodeSpec(cluster, pool, node) })));
  for (const { node, wanted } of nodes) await run.provider(node).refresh?.(spec, wanted);
}

/** Starts and stops no node, since it runs beside the pools' operations. */
async function repairControlPlane(run: Run): Promise<() => void> {
  await refreshNodes(run);
  await ensureControlPlane(run, run.task.signal);
  return () => {
    // A change of the whole cluster that failed at the control plane never reached the pools.
    const { failure } = run.cluster().state;
    if (failure) havePoolsRepaired(run, failure);
    run.store.clusters.setState(run.id, { failure: undefined });
  };
}

/** They may hold the addresses of nodes that the records do know. */
async function removeUnrecordedNodes(run: Run): Promise<void> {
  const names = unrecordedNodes(run.base, run.id);
  if (names.length > 0) {
    await run.task.stage('Removing nodes that the records do not know', ({ signal }) =>
      Promise.all(names.map((name) => run.runtime.nodeProvider().remove(run.spec(), name, signal))),
    );
  }
  run.store.clusters.setState(run.id, { recovering: undefined });
}

async function bringUpCluster(run: Run, pools: string[]): Promise<void> {
  await together(run.task.signal, [() => ensureCredentials(run), () => ensurePlacement(run)]);
  const controlPlane: Job = (signal) => ensureControlPlane(run, signal);
  const nodes = pools.map(
    (name): Job =>
      (signal) =>
        reconcilePool(run, name, signal),
  );
  // New nodes boot while the control plane does. Existing ones must not change before it has.
  if (run.cluster().state.phase === 'provisioning') return together(run.task.signal, [controlPlane, ...nodes]);
  await controlPlane(run.task.signal);
  if (run.cluster().state.recovering) await removeUnrecordedNodes(run);
  await eachToItsEnd(run.task.signal, nodes);
}

/** Nobody holds a new cluster's address yet, so one that lost its port or subnet can simply take others. */
async function bringUpAnywhere(run: Run, pools: string[], attempt = 1): Promise<void> {
  try {
    await bringUpCluster(run, pools);
  } catch (error) {
    const movable = error instanceof PlacementError && run.cluster().state.phase === 'provisioning';
    if (!movable || attempt === PLACEMENT_ATTEMPTS) throw error;
    await run.runtime.removeCluster(run.id);
    run.store.clusters.setState(run.id, { placement: undefined });
    await bringUpAnywhere(run, pools, attempt + 1);
  }
}

/** Makes the whole cluster match its records. Resolves to the change that is committed with the operation's end. */
export async function reconcileCluster(run: Run): Promise<() => void> {
  const { store, task, id } = run;
  const record = run.cluster();
  if (record.state.phase === 'deleting') {
    // A repair that was queued earlier leaves the deletion to its own operation.
    if (task.operation.automatic) return () => {};
    const kept = await keepDisks(run, () => ensureControlPlane(run, task.signal));
    await task.stage('Removing containers, network and volumes', () => run.runtime.removeCluster(id));
    const entries = await task.stage('Removing kubeconfig entries', () => forgetKubeconfigs(run.base, record));
    const notice = [kept, entries].filter(Boolean).join(' ');
    if (notice) store.operations.update(task.operation.name, { notice });
    return () => dropRecords(run.base, record);
  }
  if (record.state.stopped) {
    await task.stage('Stopping containers', () => run.runtime.stopCluster(id));
    return () => {};
  }
  if (task.operation.type === 'REPAIR_CLUSTER') return repairControlPlane(run);
  const pools = store.pools.list(id).map((pool) => pool.name);
  await bringUpAnywhere(run, pools);
  if (task.operation.type === 'START_CLUSTER') await awaitAddons(run);
  return () => {
    const { phase } = run.cluster().state;
    store.clusters.setState(id, { phase: phase === 'provisioning' ? 'running' : phase, failure: undefined });
    for (const name of pools) concludePool(run, name);
    if (phase === 'provisioning') noteAsCreated(store, id);
  };
}
