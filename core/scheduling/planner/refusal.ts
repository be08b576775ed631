// Why a pod gets no node: in the autoscaler's words, and in plain ones for each pool.
import { isAutopilot, poolZones } from '../../gke/cluster-features.ts';
import { COMPUTE_CLASS, DEFAULT_CLASS } from '../../gke/compute-classes/spec.ts';
import type { NodePool } from '../../gke/model.ts';
import { nameOf } from '../../gke/objects.ts';
import { exhaustionAdvice } from '../../gke/pod-ranges.ts';
import { GIB } from '../../gke/quantity.ts';
import { untoleratedTaint } from '../../gke/selectors.ts';
import { stockoutText, type Stockout } from '../../gke/stockouts.ts';
import { tally, type SimNode, type SimPod, type Simulation } from '../index.ts';
import { NO_ADDRESSES, type Miss, type Option } from './expander.ts';
import { missingHardware } from './hardware.ts';
import { profilesFor } from './profile.ts';
import { wasProvisioned } from './provisioning.ts';
import type { Refusal } from './types.ts';
import type { World } from './world.ts';

const MOST_SENTENCES = 6;
const MOST_NAMES = 3;
const ALL_OF = new Intl.ListFormat('en-GB');

const NEARNESS = [
  'node affinity/selector',
  'untolerated',
  'Insufficient',
  'PersistentVolume',
  'pod ',
  'reached',
  'backoff',
  'is down',
  NO_ADDRESSES,
  'out of resources',
];

/** How near a group came to helping: a larger number says more about what is wrong. */
function nearness({ reason, option }: Miss): number {
  return option ? NEARNESS.findLastIndex((words) => reason.includes(words)) : -1;
}

/** Of machines that are all too small, the largest says most. */
function nearest(misses: Miss[]): Miss | undefined {
  const room = ({ option, reason }: Miss): number => option?.node.allocatable[reason.replace('Insufficient ', '')] ?? 0;
  return misses.toSorted(
    (a, b) => nearness(b) - nearness(a) || a.reason.length - b.reason.length || room(b) - room(a),
  )[0];
}

/** Those that kept a fitting group from growing, each once. */
export function stockoutsAmong(misses: Miss[]): Stockout[] {
  return [...new Set(misses.flatMap(({ stockout }) => stockout ?? []))];
}

export function refusalOf({ snapshot }: World, pod: SimPod, misses: Miss[]): Refusal {
  const stockouts = stockoutsAmong(misses);
  if (stockouts.length > 0) return { cause: 'stockout', stockouts };
  const exhausted = misses.find(({ reason }) => reason === NO_ADDRESSES)?.option;
  if (exhausted) return { cause: 'pod-range', zone: exhausted.zone, detail: exhaustionAdvice(exhausted.pool) };
  const hardware = missingHardware(pod, snapshot.hostArch);
  if (hardware) return { cause: 'hardware', detail: hardware };
  const isOwn = ({ tier, option }: Miss): boolean => !tier.source || (!!option && !wasProvisioned(option.pool));
  const own = misses.filter(isOwn).map(({ reason }) => reason);
  const made = nearest(misses.filter((miss) => !isOwn(miss)))?.reason;
  const parts = [tally(own), made && `no node pool can be auto-provisioned (${made})`];
  return { cause: 'no-fit', detail: parts.filter(Boolean).join(', ') };
}

function amountOf(resource: string, amount = 0): string {
  const rounded = (value: number): number => Number(value.toFixed(2));
  if (resource === 'cpu') return `${rounded(amount / 1000)} CPU`;
  return `${['memory', 'ephemeral-storage'].includes(resource) ? `${rounded(amount / GIB)} GiB of` : amount} ${resource}`;
}

function shortage(pod: SimPod, { allocatable, requested }: SimNode, resource: string): string {
  if (!allocatable[resource]) return `the nodes have no ${resource}`;
  const free = Math.max(0, allocatable[resource] - (requested[resource] ?? 0));
  return `an empty node has room for ${amountOf(resource, free)}, and the pod asks for ${amountOf(resource, pod.requests[resource])}`;
}

function inPlainWords(pod: SimPod, { node, pool }: Option, reason: string): string {
  const taint = untoleratedTaint(node.taints, pod.tolerations);
  const label = Object.entries(pod.nodeSelector).find(([key, value]) => node.labels[key] !== value);
  // The scheduler names the taint first, though tolerating that would not help.
  if (label) return `the nodes lack the label ${label.join('=')}`;
  if (taint) return `the pod does not tolerate the taint ${taint.key}${taint.value ? `=${taint.value}` : ''}`;
  if (reason.includes('node affinity/selector')) return "the nodes do not match the pod's node affinity";
  if (reason.startsWith('Insufficient ')) return shortage(pod, node, reason.replace('Insufficient ', ''));
  if (reason === 'max node group size reached') return 'the maximum size is reached';
  if (reason.includes('backoff')) return 'a node failed to start, and the next try has to wait';
  if (reason === NO_ADDRESSES) return `the pod range ${pool.networkConfig?.podIpv4CidrBlock} is used up`;
  return reason.replace('node(s)', 'a new node');
}

function whyNot(pod: SimPod, misses: Miss[]): string {
  const stockouts = stockoutsAmong(misses);
  if (stockouts.length > 0) return `${stockoutText(stockouts)}, in a drill`;
  const { option, reason = '' } = nearest(misses) ?? {};
  return option ? inPlainWords(pod, option, reason) : reason;
}

/** For a pool that the autoscaler did not consider. */
function whyUntried(world: World, simulation: Simulation, pod: SimPod, pool: NodePool): string {
  const misses = poolZones(world.snapshot.cluster, pool).map((zone): Miss => {
    const option = { pool, zone, node: world.newNode(pool, zone, 'new node') };
    return { tier: { pools: [] }, option, reason: simulation.misfitsOnNew(pod, option.node)[0] ?? '' };
  });
  if (misses.every(({ reason }) => reason)) return whyNot(pod, misses);
  if (!pool.autoscaling?.enabled) return 'no node there can take the pod now, and autoscaling is off';
  const computeClass = world.classes.ofPool(pool);
  const name = computeClass && nameOf(computeClass);
  const selects = profilesFor(pod).some((profile) => (profile.computeClass ?? DEFAULT_CLASS) === name);
  return selects
    ? `no priority of class "${name}" allows these machines`
    : `nodes are added only for pods that select ${COMPUTE_CLASS}=${name}`;
}

function poolsNamed(names: string[]): string {
  const shown = names.slice(0, MOST_NAMES).map((name) => `"${name}"`);
  const more = names.length > MOST_NAMES ? [`${names.length - MOST_NAMES} more`] : [];
  return `${names.length > 1 ? 'Pools' : 'Pool'} ${ALL_OF.format([...shown, ...more])}`;
}

/** A sentence for each priority, for auto-provisioning, and for each set of pools that share a reason. */
export function explain(world: World, simulation: Simulation, pod: SimPod, misses: Miss[]): string {
  const { cluster, pools, hostArch, computeClasses } = world.snapshot;
  const hardware = missingHardware(pod, hostArch);
  if (hardware) return `The pod needs ${hardware}, which Drydock cannot emulate.`;
  if (pod.volumes.problem) return `Its volumes hold it back: ${pod.volumes.problem}.`;
  const bySource = Map.groupBy(misses, ({ tier }) => tier.source);
  const sources = [...bySource].flatMap(([source, all]) => (source ? `${source}: ${whyNot(pod, all)}.` : []));

  const tried = new Set(misses.flatMap(({ tier, option }) => (tier.source && option ? option.pool : [])));
  const own = isAutopilot(cluster) ? [] : pools.filter((pool) => !wasProvisioned(pool) && !tried.has(pool));
  const byReason = Map.groupBy(own, (pool) => {
    const ofPool = bySource.get(undefined)?.filter(({ option }) => option?.pool === pool) ?? [];
    return ofPool.length > 0 ? whyNot(pod, ofPool) : whyUntried(world, simulation, pod, pool);
  });
  const ofPools = [...byReason].map(([reason, all]) => `${poolsNamed(all.map(({ name = '' }) => name))}: ${reason}.`);

  const selected = pod.nodeSelector[COMPUTE_CLASS];
  const unknown = selected && sources.length === 0 && computeClasses.every((each) => nameOf(each) !== selected);
  const sentences = [...(unknown ? [`Compute class "${selected}" does not exist.`] : []), ...sources, ...ofPools];
  const more = sentences.length - MOST_SENTENCES;
  const shown = [...sentences.slice(0, MOST_SENTENCES), ...(more > 0 ? [`${more} more cannot help either.`] : [])];
  return shown.join(' ') || 'The cluster has no node pool.';
}
