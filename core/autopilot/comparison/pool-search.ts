import { gpuCounts } from '../../gke/catalog/gpus.ts';
import { defaultZones } from '../../gke/catalog/locations.ts';
import { MACHINE_TYPES, type MachineType } from '../../gke/catalog/machine-types.ts';
import { lacksHardware } from '../../gke/catalog/zone-hardware.ts';
import { hasOwnPrice, poolCostItems, totalOf } from '../../gke/cost.ts';
import { canonicalJson } from '../../gke/digest.ts';
import { matchesSelector } from '../../gke/selectors.ts';
import { HOSTNAME_LABEL, type SimNode, type SimPod } from '../../scheduling/index.ts';
import { nodeMisfits } from '../../scheduling/node-filters.ts';
import { GPU, type PodPlacement } from '../placement.ts';
import {
  type Demand,
  emptyNodes,
  type Load,
  locationOf,
  MOST_PODS,
  nodePoolOf,
  packOntoPool,
  type PoolPacking,
  type StandardPool,
} from '../standard-pool.ts';

/** What every pool that is tried has in common. */
export type PoolTerms = Pick<StandardPool, 'spot' | 'regional'>;

export type PackedPool = { pool: StandardPool } & Record<Load, PoolPacking>;

/** Pools that together take all the Pods. The dearest is first. */
export type Plan = [PackedPool, ...PackedPool[]];

/** For the Pods that need one kind of node. */
interface GroupTerms extends PoolTerms, Pick<StandardPool, 'hostsSystem'> {
  placement?: Partial<PodPlacement>;
}

interface Candidate {
  pool: StandardPool;
  /** Workloads whose Pod fits not even an empty node. */
  misfits: number;
  /** No packing can cost less. */
  lowestCost: number;
}

export const MAIN_POOL = 'default-pool';

const BEST_FEW = 3;
/** Pods packed in one search. Candidates are tried from the most promising, so only large inputs meet this. */
const MOST_WORK = 10 * MOST_PODS;
const CHEAPEST_GPU = 'nvidia-tesla-t4';
const LOADS: Load[] = ['least', 'most'];

/** Smaller shared-core machines have little room beside GKE's own Pods. */
const OFFERED = MACHINE_TYPES.filter(({ billedVcpus }) => billedVcpus >= 1);

function nodesCost(pool: StandardPool, nodes: number): number {
  return totalOf(poolCostItems(nodePoolOf(pool), nodes));
}

function varies({ replicas }: Demand): boolean {
  return replicas.least !== replicas.most;
}

export function packPool(pool: StandardPool, demands: Demand[]): PackedPool {
  const least = packOntoPool(demands, pool, 'least');
  return { pool, least, most: demands.some(varies) ? packOntoPool(demands, pool, 'most') : least };
}

/** Both ends of the range count alike. */
function costOf({ pool, least, most }: PackedPool): number {
  return nodesCost(pool, least.nodes.length + most.nodes.length);
}

function homeless({ most }: PackedPool): number {
  return most.unplaced.reduce((sum, { pods }) => sum + pods, 0);
}

function needsOwnNode({ hostPorts, antiAffinity, labels }: SimPod): boolean {
  return (
    hostPorts.length > 0 ||
    antiAffinity.some(
      ({ topologyKey, selector }) => topologyKey === HOSTNAME_LABEL && matchesSelector(labels, selector),
    )
  );
}

function fewestNodes(demands: Demand[], { allocatable, requested }: SimNode, load: Load): number {
  const byResource = ['cpu', 'memory', GPU].map((name) => {
    const wanted = demands.reduce((sum, { pod, replicas }) => sum + (pod.requests[name] ?? 0) * replicas[load], 0);
    return wanted && Math.ceil(wanted / ((allocatable[name] ?? 0) - (requested[name] ?? 0)));
  });
  const apart = demands.reduce(
    (most, { pod, replicas }) => (needsOwnNode(pod) ? Math.max(most, replicas[load]) : most),
    0,
  );
  return Math.max(...byResource, apart);
}

function candidateOf(pool: StandardPool, demands: Demand[]): Candidate {
  const nodes = emptyNodes(pool, demands);
  const own = demands.filter(({ pod }) => !pod.daemon);
  const fitting = own.filter(({ pod }) => nodes.some((node) => nodeMisfits(pod, node).length === 0));
  const [first] = nodes;
  const fewest = LOADS.map((load) => Math.max(nodes.length, first ? fewestNodes(fitting, first, load) : 0));
  const lowestCost = nodesCost(
    pool,
    fewest.reduce((sum, count) => sum + count),
  );
  return { pool, misfits: own.length - fitting.length, lowestCost };
}

function poolsOf(
  machine: MachineType,
  base: Omit<StandardPool, 'machineType'>,
  gpu: string | undefined,
): StandardPool[] {
  const zones = defaultZones(locationOf(base));
  if (zones.some((zone) => lacksHardware(zone, machine.family) || lacksHardware(zone, gpu ?? ''))) return [];
  const pool = { ...base, machineType: machine.name };
  if (!gpu) return machine.gpus ? [] : [pool];
  return gpuCounts(machine, gpu).map((count) => ({ ...pool, gpus: { type: gpu, count } }));
}

/** Of the candidates that take the most workloads. A machine whose price is a stand-in is tried only if it has to be. */
function candidatesFor(demands: Demand[], terms: GroupTerms): Candidate[] {
  const { regional, hostsSystem, placement: { accelerator, spot = false, separation } = {} } = terms;
  const base = { name: MAIN_POOL, regional, hostsSystem, spot: terms.spot || spot, separation };
  const gpu = accelerator?.resource === GPU ? (accelerator.type ?? CHEAPEST_GPU) : undefined;
  const among = (machines: MachineType[], model?: string): Candidate[] =>
    machines.flatMap((machine) => poolsOf(machine, base, model)).map((pool) => candidateOf(pool, demands));
  const fewestMisfits = (all: Candidate[]): number => Math.min(...all.map(({ misfits }) => misfits));

  const priced = among(OFFERED.filter(hasOwnPrice), gpu);
  const others =
    fewestMisfits(priced) > 0
      ? among(
          OFFERED.filter((machine) => !hasOwnPrice(machine)),
          gpu,
        )
      : [];
  const found = fewestMisfits(others) < fewestMisfits(priced) ? others : priced;
  // No machine has that GPU in these zones, and the packing will say that the Pods lack one.
  if (found.length === 0) return among(OFFERED.filter(hasOwnPrice));
  const fewest = fewestMisfits(found);
  return found.filter(({ misfits }) => misfits === fewest);
}

/** The cheapest few, of different machine types. */
function bestPools(demands: Demand[], terms: GroupTerms): PackedPool[] {
  const pods = demands.reduce((sum, { replicas }) => sum + replicas.most, 0);
  const tries = Math.max(BEST_FEW, MOST_WORK / Math.min(pods, MOST_PODS));
  const candidates = candidatesFor(demands, terms).sort((a, b) => a.lowestCost - b.lowestCost);
  let best: PackedPool[] = [];
  for (const { pool, lowestCost } of candidates.slice(0, tries)) {
    const last = best[BEST_FEW - 1];
    if (last && lowestCost >= costOf(last)) break;
    best = [...best, packPool(pool, demands)]
      .sort((a, b) => homeless(a) - homeless(b) || costOf(a) - costOf(b))
      .filter((each, index, all) => all.findIndex(({ pool }) => pool.machineType === each.pool.machineType) === index)
      .slice(0, BEST_FEW);
  }
  return best;
}

/** Pods that need different nodes get different pools, as they would from Autopilot. */
function kindOfNode({ placement }: Demand, terms: PoolTerms): string {
  const { spot, arch, machineFamily, accelerator, separation } = placement;
  const gpu = accelerator && (accelerator.type ?? CHEAPEST_GPU);
  return JSON.stringify([spot || terms.spot, arch, machineFamily, gpu, canonicalJson(separation)]);
}

/** Such nodes are tainted or may go at any time, so GKE's own Pods are better off elsewhere. */
function isSpecial([first]: Demand[]): boolean {
  const { spot, accelerator, separation = {} } = first?.placement ?? {};
  return Boolean(spot) || Boolean(accelerator) || Object.keys(separation).length > 0;
}

/** The cheapest few ways to run the Pods on Standard. They differ in their dearest pool. */
export function cheapestPlans(demands: Demand[], terms: PoolTerms): Plan[] {
  const daemons = demands.filter(({ pod }) => pod.daemon);
  const running = demands.filter(({ pod, replicas }) => !pod.daemon && replicas.most > 0);
  const groups = [...Map.groupBy(running, (demand) => kindOfNode(demand, terms)).values()];
  const firstCost = ([first]: PackedPool[]): number => (first ? costOf(first) : 0);
  const [main = [], ...others] = (groups.length > 0 ? groups : [[]])
    .sort((a, b) => Number(isSpecial(a)) - Number(isSpecial(b)))
    .map((group, index) =>
      bestPools([...group, ...daemons], { ...terms, hostsSystem: index === 0, placement: group[0]?.placement }),
    )
    .sort((a, b) => firstCost(b) - firstCost(a));
  const rest = others.flatMap(([first], index) =>
    first ? { ...first, pool: { ...first.pool, name: `pool-${index + 2}` } } : [],
  );
  return main.map((first) => [first, ...rest]);
}
