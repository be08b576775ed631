import type { V1Node } from '@kubernetes/client-node';
import type { NodeIdentity } from '../gke/node-identity.ts';
import { toMillis, toUnits } from '../gke/quantity.ts';
import type { Amounts, SimPod } from './pod.ts';
import { hasLabels, matchesTerms, type Labels, type NodeTaint } from '../gke/selectors.ts';

/** A node with the pods on it. Never changed in place, so that simulations can share it. */
export interface SimNode {
  readonly name: string;
  readonly labels: Labels;
  readonly taints: NodeTaint[];
  readonly cordoned: boolean;
  /** With `pods` for their greatest number. */
  readonly allocatable: Amounts;
  readonly requested: Amounts;
  readonly pods: readonly SimPod[];
}

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';
export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

/** An empty node as it will register. */
export function plannedNode(identity: NodeIdentity): SimNode {
  const { cpuMillis, memoryBytes, ephemeralStorageBytes } = identity.room;
  return {
    name: identity.name,
    labels: { ...identity.labels, [HOSTNAME_LABEL]: identity.name },
    taints: identity.taints,
    cordoned: false,
    allocatable: {
      cpu: cpuMillis,
      memory: memoryBytes,
      'ephemeral-storage': ephemeralStorageBytes,
      pods: identity.maxPods,
      ...identity.extendedResources,
    },
    requested: {},
    pods: [],
  };
}

/** A node as the cluster has it, without its pods. */
export function registeredNode(node: V1Node): SimNode {
  const amounts = Object.entries(node.status?.allocatable ?? {}).map(
    ([name, quantity]) => [name, name === 'cpu' ? toMillis(quantity) : toUnits(quantity)] as const,
  );
  return {
    name: node.metadata?.name ?? '',
    labels: node.metadata?.labels ?? {},
    taints: node.spec?.taints ?? [],
    cordoned: node.spec?.unschedulable ?? false,
    allocatable: Object.fromEntries(amounts),
    requested: {},
    pods: [],
  };
}

export function renamed(node: SimNode, name: string): SimNode {
  return { ...node, name, labels: { ...node.labels, [HOSTNAME_LABEL]: name } };
}

export function withPods(node: SimNode, pods: readonly SimPod[]): SimNode {
  const requested = { ...node.requested };
  for (const [name, amount] of pods.flatMap((pod) => Object.entries(pod.requests))) {
    requested[name] = (requested[name] ?? 0) + amount;
  }
  return { ...node, requested, pods: [...node.pods, ...pods] };
}

const counts = new WeakMap<SimNode, Map<string, number>>();

/** Counts a node's pods once for each `question`, since every replica of a workload asks the same of every node. */
export function podCounter(question: unknown, matches: (pod: SimPod) => boolean): (node: SimNode) => number {
  const id = JSON.stringify(question);
  return (node) => {
    const known = counts.get(node)?.get(id);
    if (known !== undefined) return known;
    const count = node.pods.filter(matches).length;
    counts.set(node, (counts.get(node) ?? new Map<string, number>()).set(id, count));
    return count;
  };
}

export function emptied(node: SimNode): SimNode {
  return { ...node, requested: {}, pods: [] };
}

/** No pod fits it, not even one that tolerates everything. */
export function closed(node: SimNode): SimNode {
  return { ...node, cordoned: true, taints: [...node.taints, CORDON], allocatable: { ...node.allocatable, pods: 0 } };
}

/** Whether the pod's node selector and required node affinity accept the node. */
export function selects(pod: SimPod, node: SimNode): boolean {
  return hasLabels(node.labels, pod.nodeSelector) && (!pod.nodeAffinity || matchesTerms(node, pod.nodeAffinity));
}
