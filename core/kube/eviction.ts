import type { V1Node, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { isFinished } from '../gke/objects.ts';
import { matchesSelector, tolerates } from '../gke/selectors.ts';
import { eachToItsEnd, type Job } from '../timing/together.ts';
import { ignoreStatus, type KubernetesApi } from './api.ts';
import { isReady, podPath } from './objects.ts';

const UNREACHABLE = { key: 'node.kubernetes.io/unreachable', effect: 'NoExecute' };
const PODS_AT_ONCE = 16;

/** Nothing makes it again once it is gone. */
export function isBare({ metadata }: V1Pod): boolean {
  return !metadata?.ownerReferences?.some((owner) => owner.controller);
}

/** It belongs to its node, so a drain leaves it there. */
export function staysWithNode({ metadata }: V1Pod): boolean {
  return metadata?.ownerReferences?.some((owner) => owner.kind === 'DaemonSet' || owner.kind === 'Node') ?? false;
}

export function budgetsOver(pod: V1Pod, budgets: V1PodDisruptionBudget[]): V1PodDisruptionBudget[] {
  const { namespace, labels = {} } = pod.metadata ?? {};
  return budgets.filter(
    ({ metadata, spec }) => metadata?.namespace === namespace && matchesSelector(labels, spec?.selector),
  );
}

/** A pod's patience counts from the node's taint. Until that is there, the node's silence stands in for it. */
function unreachableSince({ spec, status }: V1Node): number {
  const taint = spec?.taints?.find(({ key, effect }) => key === UNREACHABLE.key && effect === UNREACHABLE.effect);
  const since = taint?.timeAdded ?? status?.conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime;
  return new Date(since ?? 0).getTime();
}

function patienceMs({ spec }: V1Pod): number {
  const matching = (spec?.tolerations ?? []).filter((toleration) => tolerates(toleration, UNREACHABLE));
  if (matching.length === 0) return 0;
  return Math.min(...matching.map(({ tolerationSeconds = Infinity }) => Math.max(0, tolerationSeconds) * 1000));
}

export interface StrandedPod {
  pod: V1Pod;
  /** When its toleration of an unreachable node runs out. */
  evictAt: number;
}

/** The pods that are still to be evicted from the nodes named in `down`. One that tolerates that for ever is not. */
export function strandedPods(down: string[], nodes: V1Node[], pods: V1Pod[]): StrandedPod[] {
  const names = new Set(down);
  const silent = nodes.filter((node) => names.has(node.metadata?.name ?? '') && !isReady(node));
  const since = new Map(silent.map((node) => [node.metadata?.name, unreachableSince(node)]));
  return pods
    .filter((pod) => since.has(pod.spec?.nodeName) && !pod.metadata?.deletionTimestamp && !isFinished(pod))
    .map((pod) => ({ pod, evictAt: (since.get(pod.spec?.nodeName) ?? 0) + patienceMs(pod) }))
    .filter(({ evictAt }) => evictAt < Infinity);
}

/** As Kubernetes does: no budget is asked, and each pod stays Terminating until its node answers or is gone. */
export function evictStranded(kube: KubernetesApi, stranded: StrandedPod[], signal: AbortSignal): Promise<void> {
  const jobs = stranded.map(
    ({ pod }): Job =>
      () =>
        kube.delete(podPath(pod)).catch(ignoreStatus(404)),
  );
  return eachToItsEnd(signal, jobs, PODS_AT_ONCE);
}
