import type { KubernetesObject, V1Container, V1ObjectMeta, V1PodSpec } from '@kubernetes/client-node';
import { withFuseSidecar } from '../gke/fuse-sidecar.ts';
import { isSidecar } from '../gke/objects.ts';
import { placementOf, type PodPlacement } from './placement.ts';

/** The way from an object to one of its fields. */
export type FieldPath = (string | number)[];

/** A Pod, or an object that makes Pods. `spec` and `podMetadata` are parts of `object`, not copies. */
export interface Workload {
  object: KubernetesObject;
  kind: string;
  /** Empty with `generateName`. */
  name: string;
  spec: V1PodSpec;
  specPath: FieldPath;
  podMetadata: V1ObjectMeta | undefined;
  /** A DaemonSet, or one of its Pods. */
  daemon: boolean;
}

const TEMPLATE = ['spec', 'template'];
const TEMPLATE_PATHS = new Map<string, string[]>([
  ['Pod', []],
  ['ReplicationController', TEMPLATE],
  ['Deployment.apps', TEMPLATE],
  ['StatefulSet.apps', TEMPLATE],
  ['DaemonSet.apps', TEMPLATE],
  ['ReplicaSet.apps', TEMPLATE],
  ['Job.batch', TEMPLATE],
  ['CronJob.batch', ['spec', 'jobTemplate', ...TEMPLATE]],
]);

/** `Deployment.apps`, or plain `Pod` in the core group: a custom resource may share a built-in kind's name. */
export function groupKind({ apiVersion = '', kind = '' }: KubernetesObject): string {
  const slash = apiVersion.indexOf('/');
  const group = apiVersion.slice(0, Math.max(slash, 0));
  return group ? `${kind}.${group}` : kind;
}

/** Where an object of this kind keeps its Pod template; a Pod is its own. */
export function templatePath(object: KubernetesObject): string[] | undefined {
  return TEMPLATE_PATHS.get(groupKind(object));
}

export function valueAt(root: unknown, path: FieldPath): unknown {
  return path.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], root);
}

export function workloadOf(object: KubernetesObject): Workload | undefined {
  const path = templatePath(object);
  const template = path && (valueAt(object, path) as { metadata?: V1ObjectMeta; spec?: V1PodSpec } | undefined);
  if (!path || !template?.spec?.containers) return undefined;
  const kind = object.kind ?? '';
  const ownedByDaemonSet = object.metadata?.ownerReferences?.some((owner) => owner.kind === 'DaemonSet') ?? false;
  return {
    object,
    kind,
    name: object.metadata?.name ?? '',
    spec: template.spec,
    specPath: [...path, 'spec'],
    podMetadata: template.metadata,
    daemon: kind === 'DaemonSet' || (kind === 'Pod' && ownedByDaemonSet),
  };
}

/** The spec of its Pods, with the sidecar that GKE adds to those that ask for it. */
export function runningSpec({ spec, podMetadata }: Workload): V1PodSpec {
  return withFuseSidecar(spec, podMetadata?.annotations);
}

/** How many Pods run at once. A DaemonSet's count is for each node. */
export function replicasOf({ object, kind }: Workload): number {
  if (kind === 'Pod' || kind === 'DaemonSet') return 1;
  if (kind !== 'Job' && kind !== 'CronJob') return (valueAt(object, ['spec', 'replicas']) as number | undefined) ?? 1;
  const job = valueAt(object, kind === 'Job' ? ['spec'] : ['spec', 'jobTemplate', 'spec']);
  const { parallelism = 1, completions = Infinity } = job as { parallelism?: number; completions?: number };
  return Math.min(parallelism, completions);
}

/** The DaemonSet controller replaces its Pods' required affinity, so only the selector holds for template and Pod alike. */
export function workloadPlacement({ spec, daemon }: Workload): PodPlacement {
  return placementOf(daemon ? { ...spec, affinity: undefined } : spec);
}

const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'] as const;

/** Every container, with its path from the Pod's spec. */
export function containersOf(spec: V1PodSpec): { container: V1Container; path: FieldPath }[] {
  return CONTAINER_LISTS.flatMap((list) =>
    (spec[list] ?? []).map((container, index) => ({ container, path: [list, index] })),
  );
}

export function startUpContainers(spec: V1PodSpec): V1Container[] {
  return (spec.initContainers ?? []).filter((container) => !isSidecar(container));
}

export function hasRequiredAntiAffinity(spec: V1PodSpec): boolean {
  return Boolean(spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.length);
}

export function hasExtendedDuration({ podMetadata }: Workload): boolean {
  return podMetadata?.annotations?.['cluster-autoscaler.kubernetes.io/safe-to-evict'] === 'false';
}
