import type { Filter } from './node-filters.ts';
import { podCounter, type SimNode } from './node.ts';
import type { AffinityTerm, SimPod } from './pod.ts';
import { labelOf, matchesSelector, type Labels } from '../gke/selectors.ts';

export type NamespaceLabels = ReadonlyMap<string, Labels>;

/** A set of topology domains, such as two zones and one host. */
class Domains {
  readonly #values = new Map<string, Set<string>>();

  get empty(): boolean {
    return this.#values.size === 0;
  }

  add(key: string, node: SimNode): void {
    const value = labelOf(node.labels, key);
    if (value !== undefined) this.#values.set(key, (this.#values.get(key) ?? new Set<string>()).add(value));
  }

  has(key: string, node: SimNode): boolean {
    const value = labelOf(node.labels, key);
    return value !== undefined && (this.#values.get(key)?.has(value) ?? false);
  }

  hasAny(node: SimNode): boolean {
    return [...this.#values.keys()].some((key) => this.has(key, node));
  }
}

function targets(term: AffinityTerm, pod: SimPod, namespaces: NamespaceLabels): boolean {
  if (!matchesSelector(pod.labels, term.selector)) return false;
  if (term.namespaces.includes(pod.namespace)) return true;
  const labels = namespaces.get(pod.namespace) ?? { 'kubernetes.io/metadata.name': pod.namespace };
  return matchesSelector(labels, term.namespaceSelector);
}

function attraction(pod: SimPod, nodes: readonly SimNode[], namespaces: NamespaceLabels): Filter {
  const wanted = (other: SimPod): boolean => pod.affinity.every((term) => targets(term, other, namespaces));
  const near = new Domains();
  for (const node of nodes.filter(podCounter(pod.affinity, wanted))) {
    for (const term of pod.affinity) near.add(term.topologyKey, node);
  }
  // The first of a group that wants its own company may go anywhere.
  const first = near.empty && wanted(pod);
  const accepts = (key: string, node: SimNode): boolean =>
    first ? labelOf(node.labels, key) !== undefined : near.has(key, node);
  return (node) =>
    pod.affinity.every((term) => accepts(term.topologyKey, node)) ? [] : ["node(s) didn't match pod affinity rules"];
}

function avoidance(pod: SimPod, nodes: readonly SimNode[], namespaces: NamespaceLabels): Filter {
  const avoided = new Domains();
  for (const term of pod.antiAffinity) {
    const countOn = podCounter(term, (other) => targets(term, other, namespaces));
    for (const node of nodes.filter(countOn)) avoided.add(term.topologyKey, node);
  }
  return (node) => (avoided.hasAny(node) ? ["node(s) didn't match pod anti-affinity rules"] : []);
}

const repellents = new WeakMap<SimNode, AffinityTerm[]>();

/** Kept for each node, since every pod is checked against every other's rules. */
function repellentsOn(node: SimNode): AffinityTerm[] {
  const terms = repellents.get(node) ?? node.pods.flatMap((other) => other.antiAffinity);
  repellents.set(node, terms);
  return terms;
}

/** By the rules of the pods that are there already. */
export function repulsion(pod: SimPod, nodes: Iterable<SimNode>, namespaces: NamespaceLabels): Filter {
  const closed = new Domains();
  for (const node of nodes) {
    for (const term of repellentsOn(node)) {
      if (targets(term, pod, namespaces)) closed.add(term.topologyKey, node);
    }
  }
  return (node) => (closed.hasAny(node) ? ["node(s) didn't satisfy existing pods anti-affinity rules"] : []);
}

/** By the pod's own rules. */
export function podAffinityFilters(pod: SimPod, nodes: readonly SimNode[], namespaces: NamespaceLabels): Filter[] {
  return [...(pod.affinity.length > 0 ? [attraction(pod, nodes, namespaces)] : []), avoidance(pod, nodes, namespaces)];
}
