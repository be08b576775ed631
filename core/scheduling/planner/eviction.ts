import type { V1PodDisruptionBudget } from '@kubernetes/client-node';
import type { NodePool } from '../../gke/model.ts';
import { matchesSelector } from '../../gke/selectors.ts';
import type { SimNode, SimPod } from '../index.ts';
import type { PoolNode, Snapshot } from './types.ts';
import { isExpendable, type Workload } from './workloads.ts';

const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const SCALE_DOWN_DISABLED = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';

export function isWorkload(pod: SimPod): pod is Workload {
  return 'source' in pod;
}

/** The pods that need another node if this one goes. */
export function tenantsOf(node: SimNode | undefined): Workload[] {
  return (node?.pods ?? []).filter(isWorkload).filter((pod) => !pod.daemon && !pod.terminating && !isExpendable(pod));
}

/** Whether the node stays, whatever runs on it. */
export function isKept({ busyPools }: Snapshot, node: PoolNode, pool: NodePool): boolean {
  const disabled = node.registered?.metadata?.annotations?.[SCALE_DOWN_DISABLED] === 'true';
  return node.state !== 'ready' || !pool.autoscaling?.enabled || disabled || busyPools.includes(node.pool);
}

function hasRoom({ metadata, status }: V1PodDisruptionBudget): boolean {
  const current = (status?.observedGeneration ?? 0) >= (metadata?.generation ?? 0);
  return current && (status?.disruptionsAllowed ?? 0) >= 1;
}

function budgetsAllow(pod: Workload, budgets: V1PodDisruptionBudget[]): boolean {
  const covering = budgets.filter(
    ({ metadata, spec }) => metadata?.namespace === pod.namespace && matchesSelector(pod.labels, spec?.selector),
  );
  // Kubernetes refuses every eviction of a pod that two budgets cover.
  return covering.length < 2 && covering.every(hasRoom);
}

/** Whether the autoscaler may move the pod in order to remove its node. */
export function mayEvict(pod: Workload, budgets: V1PodDisruptionBudget[]): boolean {
  const { annotations = {}, ownerReferences = [] } = pod.source.metadata ?? {};
  const stated = annotations[SAFE_TO_EVICT];
  if (stated === 'false' || stated === 'on-completion') return false;
  // Nothing would bring a bare pod back.
  const recreated = ownerReferences.some((owner) => owner.controller);
  return (recreated || stated === 'true') && budgetsAllow(pod, budgets);
}
