import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { timestamp, type Clock } from '../timing/clock.ts';
import { ignoreStatus, type KubernetesApi } from './api.ts';
import { objectPath, PODS } from './resources.ts';

export function isReady(object: V1Node | V1Pod): boolean {
  return object.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

export function podPath(pod: V1Pod): string {
  return objectPath(PODS, pod);
}

export async function podsOn(kube: KubernetesApi, node: string): Promise<V1Pod[]> {
  return (await kube.get<{ items: V1Pod[] }>(`/api/v1/pods?fieldSelector=spec.nodeName=${node}`)).items;
}

/**
 * Kubernetes takes most of a minute to notice a dead node. This records at once what it would conclude. A simulated
 * node's pods are left to the cluster agent.
 */
export async function markUnreachable(kube: KubernetesApi, name: string, clock: Clock, withPods = true): Promise<void> {
  const mark = async (path: string, object: V1Node | V1Pod, verdict: object): Promise<void> => {
    const lastTransitionTime = timestamp(clock);
    const conditions = object.status?.conditions?.map((condition) =>
      condition.type === 'Ready' ? { ...condition, ...verdict, lastTransitionTime } : condition,
    );
    if (isReady(object)) await kube.patch(`${path}/status`, { status: { conditions } }).catch(ignoreStatus(404));
  };
  const path = `/api/v1/nodes/${name}`;
  const node = await kube.get<V1Node>(path).catch(ignoreStatus(404));
  if (!node) return;
  const message = 'Kubelet stopped posting node status.';
  await mark(path, node, { status: 'Unknown', reason: 'NodeStatusUnknown', message });
  if (!withPods) return;
  await Promise.all((await podsOn(kube, name)).map((pod) => mark(podPath(pod), pod, { status: 'False' })));
}
