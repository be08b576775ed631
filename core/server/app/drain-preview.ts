import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import * as z from 'zod';
import { isManagedNamespace } from '../../autopilot/namespaces.ts';
import type { ManagerContext } from '../../clusters/context.ts';
import { sizesAt } from '../../clusters/declare/pool-records.ts';
import { isDown, isLeaving } from '../../clusters/nodes.ts';
import { surplus } from '../../clusters/reconcile/pool-size.ts';
import { isReal } from '../../clusters/runtimes.ts';
import { GkeError } from '../../gke/errors.ts';
import { isFinished, namespacedName } from '../../gke/objects.ts';
import type { Caches } from '../../kube/caches.ts';
import { budgetsOver, isBare, staysWithNode } from '../../kube/eviction.ts';
import { CLAIMS, DISRUPTION_BUDGETS, NAMESPACES, NODES, PODS, STORAGE_CLASSES, VOLUMES } from '../../kube/resources.ts';
import type { DrainPreview } from '../../protocol/views.ts';
import { largestFirst, registeredNode, simPod, Simulation, volumeNeeds, withPods } from '../../scheduling/index.ts';
import type { ClusterRecord, NodeRecord } from '../../store/records.ts';
import { waitAtMost } from '../../timing/waiting.ts';
import { parseInput } from './input.ts';

const READ = [NODES, PODS, DISRUPTION_BUDGETS, NAMESPACES, CLAIMS, VOLUMES, STORAGE_CLASSES];
const PATIENCE_MS = 10_000;

const querySchema = z.object({
  change: z.enum(['resize', 'delete', 'replace']),
  pool: z.string().optional(),
  size: z.coerce.number().int().min(0).default(0),
});

/** Tries the pods on the nodes that stay, by the scheduler's hard rules. Returns those that fit on none. */
function homeless(caches: Caches, staying: NodeRecord[], pods: V1Pod[]): Set<V1Pod> {
  const [claims, volumes, classes] = [caches.objects(CLAIMS), caches.objects(VOLUMES), caches.objects(STORAGE_CLASSES)];
  const needs = volumeNeeds({ claims, volumes, classes });
  const onPaper = (source: V1Pod): ReturnType<typeof simPod> & { source: V1Pod } => ({
    ...simPod(source, needs(source)),
    source,
  });
  const active = caches.objects(PODS).filter((pod) => !isFinished(pod));
  const bound = Map.groupBy(active, ({ spec }) => spec?.nodeName);
  const names = new Set<string | undefined>(staying.map(({ name }) => name));
  const nodes = caches
    .objects(NODES)
    .filter(({ metadata }) => names.has(metadata?.name))
    .map((node) => withPods(registeredNode(node), (bound.get(node.metadata?.name) ?? []).map(onPaper)));
  const labels = caches
    .objects(NAMESPACES)
    .map(({ metadata }) => [metadata?.name ?? '', metadata?.labels ?? {}] as const);
  const simulation = new Simulation(nodes, new Map(labels));
  return new Set(largestFirst(pods.map(onPaper)).flatMap((pod) => (simulation.place(pod) ? [] : pod.source)));
}

function spentBudgets(pods: V1Pod[], all: V1PodDisruptionBudget[]): DrainPreview['budgets'] {
  const spent = pods.flatMap((pod) => {
    const over = budgetsOver(pod, all);
    // Kubernetes refuses every eviction of a pod that two budgets cover.
    const blocking = over.length > 1 ? over : over.filter(({ status }) => !status?.disruptionsAllowed);
    return blocking.map((budget) => [budget, { name: budget.metadata?.name ?? '', pod: namespacedName(pod) }] as const);
  });
  return [...new Map(spent).values()];
}

/** `query` names a `change` of one `pool`, or of all without one. A resize takes its `size` for each zone. */
export async function previewDrain(
  context: ManagerContext,
  record: ClusterRecord,
  query: object,
): Promise<DrainPreview> {
  const { store, live, clock } = context;
  const { change, pool: name, size } = parseInput(querySchema, query);
  const pools = store.pools.list(record.id).filter((pool) => pool.name === (name ?? pool.name));
  if (name !== undefined && pools.length === 0) throw new GkeError('notFound', `Not found: node pool "${name}".`);
  const nodes = store.nodes.list(record.id).filter((node) => !isLeaving(node));
  const going = pools.flatMap((pool) => {
    const own = nodes.filter((node) => node.pool === pool.name);
    return change === 'resize' ? surplus(record, own, sizesAt(Object.keys(pool.state.sizes), size)) : own;
  });
  const names = new Set<string | undefined>(going.map((node) => node.name));
  const staying = nodes.filter((node) => (change === 'replace' || !names.has(node.name)) && !isDown(node, record));
  const respected =
    change !== 'delete' || pools.some(({ pool }) => pool.nodeDrainConfig?.respectPdbDuringNodePoolDeletion);
  const patienceSeconds = respected ? store.settings.get().drainTimeoutSeconds : 0;
  const counts = { going: going.length, staying: staying.length, patienceSeconds };
  if (!isReal(context, record)) return { ...counts, moved: [], pending: [], lost: [], emptied: [], budgets: [] };

  const caches = live.get(record.id)?.caches;
  if (caches) await waitAtMost(caches.synced(READ), PATIENCE_MS, clock);
  if (!caches || !READ.every((kind) => caches.hasListed(kind))) {
    throw new GkeError('badRequest', `No Kubernetes answers in cluster "${record.key.name}".`);
  }
  const pods = caches
    .objects(PODS)
    .filter((pod) => names.has(pod.spec?.nodeName) && !isManagedNamespace(pod.metadata?.namespace))
    .filter((pod) => !staysWithNode(pod) && !isFinished(pod) && !pod.metadata?.deletionTimestamp);
  const recreated = pods.filter((pod) => !isBare(pod));
  const pending = change === 'replace' ? new Set<V1Pod>() : homeless(caches, staying, recreated);
  return {
    ...counts,
    moved: recreated.filter((pod) => !pending.has(pod)).map(namespacedName),
    pending: [...pending].map(namespacedName),
    lost: pods.filter(isBare).map(namespacedName),
    emptied: recreated.filter(({ spec }) => spec?.volumes?.some(({ emptyDir }) => emptyDir)).map(namespacedName),
    budgets: spentBudgets(pods, caches.objects(DISRUPTION_BUDGETS)),
  };
}
