import type { V1TopologySpreadConstraint } from '@kubernetes/client-node';
import type { Filter } from './node-filters.ts';
import { podCounter, selects, type SimNode } from './node.ts';
import type { SimPod } from './pod.ts';
import { labelOf, matchesSelector, untoleratedTaint } from '../gke/selectors.ts';

const SKEWED = "node(s) didn't match pod topology spread constraints";

function isDomain(pod: SimPod, rule: V1TopologySpreadConstraint, node: SimNode): boolean {
  return (
    pod.spread.every(({ topologyKey }) => labelOf(node.labels, topologyKey) !== undefined) &&
    (rule.nodeAffinityPolicy === 'Ignore' || selects(pod, node)) &&
    (rule.nodeTaintsPolicy !== 'Honor' || !untoleratedTaint(node.taints, pod.tolerations))
  );
}

function ruleFilter(pod: SimPod, rule: V1TopologySpreadConstraint, nodes: readonly SimNode[]): Filter {
  const { labelSelector, topologyKey } = rule;
  // Here, unlike elsewhere, the scheduler counts no pod for an empty selector.
  const selective =
    Object.keys(labelSelector?.matchLabels ?? {}).length + (labelSelector?.matchExpressions?.length ?? 0) > 0;
  const counted = (other: SimPod): boolean =>
    selective &&
    other.namespace === pod.namespace &&
    !other.terminating &&
    matchesSelector(other.labels, labelSelector);
  const countOn = podCounter([pod.namespace, labelSelector], counted);

  const counts = new Map<string | undefined, number>();
  for (const node of nodes.filter((candidate) => isDomain(pod, rule, candidate))) {
    const domain = labelOf(node.labels, topologyKey);
    counts.set(domain, (counts.get(domain) ?? 0) + countOn(node));
  }
  const least = counts.size < (rule.minDomains ?? 1) ? 0 : Math.min(...counts.values());
  const itself = matchesSelector(pod.labels, labelSelector) ? 1 : 0;

  return (node) => {
    const domain = labelOf(node.labels, topologyKey);
    if (domain === undefined) return [`${SKEWED} (missing required label)`];
    return (counts.get(domain) ?? 0) + itself - least > rule.maxSkew ? [SKEWED] : [];
  };
}

/** How many domains the rule shares the pod's replicas among. */
export function domainCount(pod: SimPod, rule: V1TopologySpreadConstraint, nodes: readonly SimNode[]): number {
  const domains = nodes
    .filter((node) => isDomain(pod, rule, node))
    .map(({ labels }) => labelOf(labels, rule.topologyKey));
  return Math.max(new Set(domains).size, rule.minDomains ?? 1);
}

export function spreadFilters(pod: SimPod, nodes: readonly SimNode[]): Filter[] {
  return pod.spread.map((rule) => ruleFilter(pod, rule, nodes));
}
