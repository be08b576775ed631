import type { V1Node } from '@kubernetes/client-node';
import { GkeViews } from '../../apis/container/views.ts';
import { podMonthlyCost } from '../../autopilot/cost.ts';
import { isManagedNamespace } from '../../autopilot/namespaces.ts';
import { isAutopilot, isSpotPool } from '../../gke/cluster-features.ts';
import { forwardingRulesItem, type CostItem, type PoolSizes } from '../../gke/cost.ts';
import { isFinished } from '../../gke/objects.ts';
import { podRequests } from '../../gke/pod-requests.ts';
import type {
  ClusterDetail,
  ClusterSummary,
  HaltedUpgrade,
  NodeState,
  NodeView,
  OperationView,
} from '../../protocol/views.ts';
import type { NodeSpec } from '../../runtime/runtime.ts';
import type { ClusterRecord, NodeRecord, OperationRecord, PoolRecord } from '../../store/records.ts';
import type { ManagerContext } from '../../clusters/context.ts';
import { isReady } from '../../kube/objects.ts';
import { NODES, PODS } from '../../kube/resources.ts';
import { runtimeOf } from '../../clusters/runtimes.ts';
import { presentSize } from './cluster-size.ts';
import type { MemoryUse } from './memory-use.ts';
import { outageOf } from './outage.ts';
import { isDown, isLeaving, isOutdated, nodeSpec } from '../../clusters/nodes.ts';
import { lacksSystemNode } from '../../clusters/node-kinds.ts';
import { gkeTypeOf, isCancellable } from '../../clusters/operations/log.ts';
import { wasCancelled } from '../../clusters/operations/task.ts';
import { healthOf, type Health } from '../../clusters/health.ts';

const NO_SYSTEM_NODE =
  'The cluster has no real node without taints, so its DNS and metrics-server do not run. Make room in the node ' +
  'budget, then add a node to a pool without taints.';

function sum<T>(items: T[], amount: (item: T) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}

function sizesOf(pools: PoolRecord[]): PoolSizes {
  return Object.fromEntries(pools.map(({ name, state }) => [name, state.sizes]));
}

function haltedUpgrade({ name, state: { rollout } }: PoolRecord): HaltedUpgrade[] {
  if (!rollout?.paused) return [];
  const { rollingBack, strategy, haltedBy } = rollout;
  return [{ pool: name, rollingBack, blueGreen: strategy === 'blue-green', haltedBy }];
}

export function operationView(record: OperationRecord): OperationView {
  const { name, title, key, pool, status, client, startTime, endTime, stages, waits, error, automatic, notice } =
    record;
  const progress = { status, startTime, endTime, stages, waits, cancellable: isCancellable(record) };
  const outcome = { error: error?.message, cancelled: wasCancelled(record) || undefined, notice };
  // This API shows ClusterManager's types, which have none for Drydock's own work.
  const type = gkeTypeOf(record) ?? 'TYPE_UNSPECIFIED';
  return { name, type, title, cluster: key, pool, client, automatic, ...progress, ...outcome };
}

/** Clusters as the window and the CLI show them. */
export class AppViews {
  readonly #context: ManagerContext;
  readonly #memory: MemoryUse;

  constructor(context: ManagerContext, memory: MemoryUse) {
    this.#context = context;
    this.#memory = memory;
  }

  summary(record: ClusterRecord): ClusterSummary {
    const { id, key, runtime, cluster, state } = record;
    const { store } = this.#context;
    const nodes = store.nodes.list(id);
    const requests = store.operations.unfinished(id).filter(({ automatic }) => !automatic);
    const workloadCost = (this.#billedPods(record)?.monthlyCost ?? 0) + (this.#billedBalancers(record)?.monthly ?? 0);
    return {
      id,
      ...key,
      mode: isAutopilot(cluster) ? 'autopilot' : 'standard',
      runtime,
      ...this.#health(record),
      busyWith: requests.map(({ title, pool }) => ({ title, pool })),
      version: state.masterVersion,
      ...presentSize(record, store.pools.list(id), nodes, workloadCost),
      simulatedNodes: nodes.filter(({ simulated, phase }) => simulated && phase !== 'starting').length || undefined,
      memoryUsedBytes: this.#memory.of(id),
      createTime: cluster.createTime ?? '',
    };
  }

  detail(record: ClusterRecord): ClusterDetail {
    const { store } = this.#context;
    const pools = store.pools.list(record.id);
    const stateOf = this.#nodeStates(record);
    const specs = new Map<NodeRecord['madeFrom'], NodeSpec>();
    const nodeView = (pool: PoolRecord, node: NodeRecord): NodeView => {
      const { name, zone, madeFrom } = node;
      const spec = specs.get(madeFrom) ?? nodeSpec(record, pool, node);
      specs.set(madeFrom, spec);
      const { machineType, version, room } = spec;
      const { cpuMillis, memoryBytes } = room;
      const shape = { machineType, version, spot: isSpotPool(node.madeFrom), allocatable: { cpuMillis, memoryBytes } };
      const standing = { state: stateOf(node), simulated: node.simulated, outdated: isOutdated(node, pool) };
      return { name, pool: pool.name, zone, ...shape, ...standing };
    };
    return {
      summary: this.summary(record),
      cluster: new GkeViews(this.#context).cluster(record),
      nodes: pools.flatMap((pool) => store.nodes.list(record.id, pool.name).map((node) => nodeView(pool, node))),
      sizes: sizesOf(pools),
      unfinishedUpgrades: pools.filter(({ state }) => state.rollout).map(({ name }) => name),
      haltedUpgrades: pools.flatMap(haltedUpgrade),
      downZones: record.state.downZones,
      stockouts: record.state.stockouts,
      outage: outageOf(this.#context, record),
      warnings: [...record.state.warnings, ...(lacksSystemNode(record, pools) ? [NO_SYSTEM_NODE] : [])],
      podRangeChosen: record.state.podRangeChosen,
      billedPods: this.#billedPods(record),
      billedBalancers: this.#billedBalancers(record),
    };
  }

  #health(record: ClusterRecord): Health {
    const { store } = this.#context;
    const whole = healthOf(this.#context, record, store.operations.unfinished(record.id));
    if (whole.health !== 'running') return whole;
    const states = store.nodes.list(record.id).map(this.#nodeStates(record));
    const ill = states.filter((state) => state === 'down' || state === 'not-ready').length;
    if (ill === 0) return whole;
    return { health: 'degraded', message: `${ill} of ${states.length} nodes ${ill === 1 ? 'is' : 'are'} not ready.` };
  }

  #nodeStates(record: ClusterRecord): (node: NodeRecord) => NodeState {
    const { live, monitor } = this.#context;
    const caches = live.get(record.id)?.caches;
    const objects = caches?.hasListed(NODES) ? caches.objects(NODES) : undefined;
    const registered = new Map<string | undefined, V1Node>(objects?.map((node) => [node.metadata?.name, node]));
    return (node) => {
      if (isDown(node, record) || record.state.stopped || record.state.phase === 'failed') return 'down';
      if (isLeaving(node)) return 'draining';
      if (node.phase !== 'running') return 'starting';
      const running = runtimeOf(this.#context, record).nodeProvider(node.madeFrom).observe(record.id);
      if (!running && !node.simulated) return node.cordoned ? 'cordoned' : 'simulated';
      if (!monitor.status.reachable) return 'down';
      const container = node.simulated ? monitor.observed(record.id).controlPlane : running?.get(node.name);
      // Saving a checkpoint pauses the nodes for a moment, which is no failure.
      if (container !== 'running' && !record.state.saving)
        return record.state.phase === 'running' ? 'down' : 'starting';
      const object = registered.get(node.name);
      if (objects && !(object && isReady(object))) return 'not-ready';
      return object?.spec?.unschedulable ? 'cordoned' : 'ready';
    };
  }

  #billedBalancers({ id }: ClusterRecord): CostItem | undefined {
    const made = this.#context.live.get(id)?.reports.traffic?.filter(({ address }) => address) ?? [];
    const rules = sum(made, ({ kind, frontends }) =>
      kind === 'Service' ? 1 : sum(frontends, ({ ports }) => ports.length),
    );
    return rules > 0 ? forwardingRulesItem(rules) : undefined;
  }

  /** Autopilot bills the pods that are scheduled and have not finished, GKE's own excepted. */
  #billedPods({ id, cluster }: ClusterRecord): ClusterDetail['billedPods'] {
    const pods = isAutopilot(cluster) ? this.#context.live.get(id)?.caches.objects(PODS) : undefined;
    if (!pods) return undefined;
    const specs = pods.flatMap((pod) => {
      const { metadata, spec } = pod;
      return spec?.nodeName && !isFinished(pod) && !isManagedNamespace(metadata?.namespace) ? spec : [];
    });
    const requests = specs.map((spec) => podRequests(spec));
    return {
      count: specs.length,
      cpuMillis: sum(requests, (each) => each.cpuMillis),
      memoryBytes: sum(requests, (each) => each.memoryBytes),
      monthlyCost: sum(specs, (spec) => podMonthlyCost(spec) ?? 0),
    };
  }
}
