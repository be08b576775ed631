import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { podRequests } from '../../gke/pod-requests.ts';
import { isReady } from '../../kube/objects.ts';
import type { PodView } from '../../protocol/live.ts';
import { isSimulated } from '../../protocol/simulated.ts';
import { claimNames } from '../../scheduling/volumes.ts';
import { identity } from './live-identity.ts';
import { podStatus } from './pod-status.ts';

function ownerOf({ metadata }: V1Pod): PodView['owner'] {
  const owner = metadata?.ownerReferences?.find((reference) => reference.controller);
  const hash = metadata?.labels?.['pod-template-hash'];
  // A Deployment names its ReplicaSets after itself and this hash.
  if (owner?.kind === 'ReplicaSet' && hash) return { kind: 'Deployment', name: owner.name.slice(0, -hash.length - 1) };
  return owner && { kind: owner.kind, name: owner.name };
}

function containersOf({ metadata, spec }: V1Pod, culprit: string | undefined): string[] {
  const names = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].map(({ name }) => name);
  const first = culprit ?? metadata?.annotations?.['kubectl.kubernetes.io/default-container'];
  return names.sort((a, b) => Number(b === first) - Number(a === first));
}

function describe(pod: V1Pod): PodView {
  const { cpuMillis, memoryBytes } = podRequests(pod.spec ?? { containers: [] });
  const { culprit, ...status } = podStatus(pod);
  return {
    ...identity(pod),
    ...status,
    node: pod.spec?.nodeName,
    ...(isSimulated(pod) && { simulated: true }),
    phase: pod.status?.phase ?? 'Pending',
    ready: isReady(pod),
    terminating: Boolean(pod.metadata?.deletionTimestamp),
    containers: containersOf(pod, culprit),
    claims: claimNames(pod),
    requests: { cpuMillis, memoryBytes },
    owner: ownerOf(pod),
  };
}

const views = new WeakMap<V1Pod, PodView>();

/** A watch replaces a pod that changes, so each is described once. */
export function podView(pod: V1Pod): PodView {
  const view = views.get(pod) ?? describe(pod);
  views.set(pod, view);
  return view;
}

/** Only its kubelet reports on a pod, so on a node that has gone silent the pod's own status is stale. */
export function podViews(pods: V1Pod[], nodes: V1Node[]): PodView[] {
  const silent = new Set(nodes.filter((node) => !isReady(node)).map(({ metadata }) => metadata?.name));
  return pods.map(podView).map((view) => {
    if (!silent.has(view.node) || view.phase === 'Succeeded' || view.phase === 'Failed') return view;
    const cause = 'Its node is not ready.';
    if (view.terminating || view.phase === 'Pending') return { ...view, cause };
    return { ...view, cause, status: 'Unknown', ready: false, failing: true };
  });
}
