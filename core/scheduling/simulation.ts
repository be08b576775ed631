import { nodeMisfits, plainlyTooSmall, type Filter } from './node-filters.ts';
import { selects, withPods, type SimNode } from './node.ts';
import { podAffinityFilters, repulsion, type NamespaceLabels } from './pod-affinity.ts';
import type { SimPod } from './pod.ts';
import { untoleratedTaint } from '../gke/selectors.ts';
import { spreadFilters } from './spread.ts';
import { exclusiveClaimFilters } from './volumes.ts';

function hasOwnRules({ volumes, spread, affinity, antiAffinity }: SimPod): boolean {
  return volumes.exclusive.length + spread.length + affinity.length + antiAffinity.length > 0;
}

/** A cluster on paper. It applies the scheduler's hard rules, and none of its preferences. */
export class Simulation {
  #nodes = new Map<string, SimNode>();
  /** Those with a pod that keeps others away. Every pod is checked against these, and most clusters have few. */
  #repelling = new Map<string, SimNode>();
  readonly #namespaces: NamespaceLabels;

  constructor(nodes: readonly SimNode[] = [], namespaces: NamespaceLabels = new Map()) {
    this.#namespaces = namespaces;
    for (const node of nodes) this.put(node);
  }

  /** In the order in which they were added. */
  get nodes(): SimNode[] {
    return [...this.#nodes.values()];
  }

  *nodesAmong(names: ReadonlySet<string>): Generator<SimNode> {
    for (const node of this.#nodes.values()) if (names.has(node.name)) yield node;
  }

  node(name: string): SimNode | undefined {
    return this.#nodes.get(name);
  }

  /** A copy to try things on, optionally with one node added or replaced. */
  fork(node?: SimNode): Simulation {
    const copy = new Simulation([], this.#namespaces);
    copy.#nodes = new Map(this.#nodes);
    copy.#repelling = new Map(this.#repelling);
    if (node) copy.put(node);
    return copy;
  }

  /** A `fork` that serves only to try these pods on that node. It is far cheaper when they care about no other pod. */
  forkFor(pods: readonly SimPod[], node: SimNode): Simulation {
    if (pods.some(hasOwnRules)) return this.fork(node);
    const copy = new Simulation([], this.#namespaces);
    copy.#repelling = new Map(this.#repelling);
    copy.put(node);
    return copy;
  }

  /** Adds a node, or replaces the one of that name. */
  put(node: SimNode): void {
    this.#nodes.set(node.name, node);
    if (node.pods.some((pod) => pod.antiAffinity.length > 0)) this.#repelling.set(node.name, node);
    else this.#repelling.delete(node.name);
  }

  /** The scheduler's reasons why the pod could not go on the node if that joined; none when it could. */
  misfitsOnNew(pod: SimPod, node: SimNode): string[] {
    const reasons = nodeMisfits(pod, node);
    return reasons.length > 0 ? reasons : this.forkFor([pod], node).#filter(pod)(node);
  }

  /** Binds the pod to that node, if it fits there. */
  placeOn(pod: SimPod, name: string): boolean {
    const node = this.#nodes.get(name);
    return node !== undefined && this.place(pod, [node]) !== undefined;
  }

  /** Binds the pod to the first of the nodes that takes it, and returns that node's name. */
  place(pod: SimPod, candidates: Iterable<SimNode> = this.#nodes.values()): string | undefined {
    const filter = this.#filter(pod);
    for (const node of candidates) {
      if (plainlyTooSmall(pod, node) || filter(node).length > 0) continue;
      this.put(withPods(node, [pod]));
      return node.name;
    }
    return undefined;
  }

  #filter(pod: SimPod): Filter {
    let clusterWide: Filter[] | undefined;
    return (node) => {
      const reasons = nodeMisfits(pod, node);
      if (reasons.length > 0) return reasons;
      // These read every node, so they wait until one passes the cheap checks.
      clusterWide ??= this.#clusterWideFilters(pod);
      return clusterWide.map((filter) => filter(node)).find((found) => found.length > 0) ?? [];
    };
  }

  #clusterWideFilters(pod: SimPod): Filter[] {
    const repelled = repulsion(pod, this.#repelling.values(), this.#namespaces);
    if (!hasOwnRules(pod)) return [repelled];
    const { nodes } = this;
    return [
      ...exclusiveClaimFilters(pod, nodes),
      ...spreadFilters(pod, nodes),
      ...podAffinityFilters(pod, nodes, this.#namespaces),
      repelled,
    ];
  }
}

/** The DaemonSets that make a pod for the node, whether or not it has room for that. */
export function daemonsFor(node: SimNode, daemons: readonly SimPod[]): SimPod[] {
  return daemons.filter((daemon) => selects(daemon, node) && !untoleratedTaint(node.taints, daemon.tolerations));
}

/** The node with a pod of every DaemonSet that fits there. */
export function withDaemons(node: SimNode, daemons: readonly SimPod[]): SimNode {
  return daemons.reduce(
    (filled, daemon) => (nodeMisfits(daemon, filled).length > 0 ? filled : withPods(filled, [daemon])),
    node,
  );
}

/** Counts reasons as the scheduler and the autoscaler do: `2 Insufficient cpu, 1 Too many pods`. */
export function tally(reasons: string[]): string {
  return [...Map.groupBy(reasons.toSorted(), (reason) => reason)]
    .map(([reason, all]) => `${all.length} ${reason}`)
    .join(', ');
}
