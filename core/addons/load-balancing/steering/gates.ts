import type { V1Pod, V1PodCondition } from '@kubernetes/client-node';
import { conditionOf } from '../../../gke/objects.ts';
import { ignoreStatus, type KubernetesApi } from '../../../kube/api.ts';
import { podPath } from '../../../kube/objects.ts';
import { timestamp, type Clock } from '../../../timing/clock.ts';
import type { Backend } from '../../../traffic/model.ts';
import { READINESS_GATE } from '../../../traffic/neg-names.ts';

/** After this long GKE opens the gate, whatever the health check says. */
const PATIENCE_MS = 10 * 60_000;

type Verdict = Pick<V1PodCondition, 'status' | 'reason' | 'message'>;

/** A gate that has opened stays open. */
export function waitsAtGate(pod: V1Pod): boolean {
  const hasGate = pod.spec?.readinessGates?.some(({ conditionType }) => conditionType === READINESS_GATE) ?? false;
  return hasGate && conditionOf(pod, READINESS_GATE)?.status !== 'True' && !pod.metadata?.deletionTimestamp;
}

export function patienceEnd({ metadata }: V1Pod): number {
  return new Date(metadata?.creationTimestamp ?? 0).getTime() + PATIENCE_MS;
}

export function gateVerdict(pod: V1Pod, groups: { backend: Backend; isHealthy: boolean }[], now: number): Verdict {
  const open = (reason: string, why: string): Verdict => {
    return { status: 'True', reason, message: `${why} Marking condition "${READINESS_GATE}" to True.` };
  };
  const names = `[${groups.map(({ backend }) => backend.id).join(' ')}]`;
  const healthy = groups.find(({ isHealthy }) => isHealthy);
  if (healthy) return open('LoadBalancerNegReady', `Pod has become Healthy in NEG "${healthy.backend.id}".`);
  if (groups.length === 0)
    return open('LoadBalancerNegWithoutHealthCheck', 'Pod is in no NEG that is attached to a health check.');
  if (now >= patienceEnd(pod))
    return open(
      'LoadBalancerNegTimeout',
      `Timeout waiting for pod to become healthy in at least one of the NEG(s): ${names}.`,
    );
  const message = `Waiting for pod to become healthy in at least one of the NEG(s): ${names}`;
  return { status: 'False', reason: 'LoadBalancerNegNotReady', message };
}

export async function setGate(kube: KubernetesApi, clock: Clock, pod: V1Pod, verdict: Verdict): Promise<void> {
  if (conditionOf(pod, READINESS_GATE)?.message === verdict.message) return;
  const others = pod.status?.conditions?.filter(({ type }) => type !== READINESS_GATE) ?? [];
  const conditions = [...others, { type: READINESS_GATE, ...verdict, lastTransitionTime: timestamp(clock) }];
  // The list is replaced whole, so it must not have changed. If it has, the newer pod comes by in a moment.
  const patch = { metadata: { resourceVersion: pod.metadata?.resourceVersion }, status: { conditions } };
  await kube.patch(`${podPath(pod)}/status`, patch).catch(ignoreStatus(404, 409));
}
