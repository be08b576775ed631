import type { V1NodeSelectorTerm, V1PodSpec, V1Toleration } from '@kubernetes/client-node';
import {
  ACCELERATOR,
  ACCELERATOR_COUNT,
  GPU,
  GPU_CLIENTS,
  GPU_PARTITION,
  GPU_SHARING,
  TPU,
  TPU_ACCELERATOR,
} from '../gke/accelerators.ts';
import { COMPUTE_CLASS } from '../gke/compute-classes/spec.ts';
import { podRequest } from '../gke/pod-requests.ts';

export { ACCELERATOR, ACCELERATOR_COUNT, COMPUTE_CLASS, GPU, TPU_ACCELERATOR };

export const MACHINE_FAMILY = 'cloud.google.com/machine-family';
export const SPOT = 'cloud.google.com/gke-spot';
export const PREEMPTIBLE = 'cloud.google.com/gke-preemptible';
export const ARCH = 'kubernetes.io/arch';
export const GPU_SHARING_KEYS = [GPU_SHARING, GPU_CLIENTS, GPU_PARTITION];

export interface Accelerator {
  resource: typeof GPU | typeof TPU;
  type?: string;
  /** What the Pod asks for. With `isShared`, these are shares or partitions of a GPU. */
  count: number;
  isShared: boolean;
  /** The GPUs or chips of its node. */
  onNode: number;
}

/** The kind of node that a Pod asks Autopilot for. */
export interface PodPlacement {
  /** The label's value as written. */
  computeClass?: string;
  machineFamily?: string;
  spot: boolean;
  arch: 'amd64' | 'arm64';
  /** Each entry is a label and a `NoSchedule` taint of the node. */
  separation: Record<string, string>;
  accelerator?: Accelerator;
}

/** GKE's and Kubernetes' own labels cannot separate workloads. */
export function isReservedKey(key: string): boolean {
  return /^(?:[^/]*\.)?(?:cloud\.google\.com|kubernetes\.io|k8s\.io|gke\.io)\//.test(key);
}

export function requiredTerms(spec: V1PodSpec): V1NodeSelectorTerm[] {
  return spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
}

export function preferredTerms(spec: V1PodSpec): V1NodeSelectorTerm[] {
  const preferred = spec.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  return preferred.map((term) => term.preference);
}

export function termValues(term: V1NodeSelectorTerm, key: string): string[] {
  return term.matchExpressions?.find((match) => match.key === key && match.operator === 'In')?.values ?? [];
}

/** The values that a node's label may have for this Pod; none when the Pod leaves it open. */
function selectedValues(spec: V1PodSpec, key: string): string[] {
  const selected = spec.nodeSelector?.[key];
  if (selected !== undefined) return [selected];
  const byTerm = requiredTerms(spec).map((term) => termValues(term, key));
  return byTerm.every((values) => values.length > 0) ? byTerm.flat() : [];
}

/** Every value that the selector or a required term asks for, once. */
export function namedValues(spec: V1PodSpec, key: string): string[] {
  const inTerms = requiredTerms(spec).flatMap((term) => termValues(term, key));
  return [...new Set([spec.nodeSelector?.[key] ?? [], inTerms].flat())];
}

function selectsOnly(spec: V1PodSpec, key: string, value: string): boolean {
  const values = selectedValues(spec, key);
  return values.length > 0 && values.every((selected) => selected === value);
}

function coversNoSchedule(toleration: V1Toleration): boolean {
  return !toleration.effect || toleration.effect === 'NoSchedule';
}

/** Whether the Pod names the taint `key=value:NoSchedule`. A toleration of every taint names none. */
export function namesTaint(spec: V1PodSpec, key: string, value: string): boolean {
  return (spec.tolerations ?? []).some(
    (toleration) =>
      toleration.key === key &&
      coversNoSchedule(toleration) &&
      (toleration.operator === 'Exists' || toleration.value === value),
  );
}

/** Workload separation takes one's own key, with a toleration of the very same value. */
export function separates(spec: V1PodSpec, key: string, value: string): boolean {
  const matches = (toleration: V1Toleration): boolean =>
    toleration.key === key &&
    toleration.operator !== 'Exists' &&
    (toleration.value ?? '') === value &&
    coversNoSchedule(toleration);
  return !isReservedKey(key) && (spec.tolerations ?? []).some(matches);
}

function separationOf(spec: V1PodSpec): Record<string, string> {
  const fromAffinity = (requiredTerms(spec)[0]?.matchExpressions ?? [])
    .filter((match) => match.operator === 'In')
    .map((match): [string, string] => [match.key, match.values?.[0] ?? '']);
  const pairs = [...fromAffinity, ...Object.entries(spec.nodeSelector ?? {})];
  return Object.fromEntries(pairs.filter(([key, value]) => separates(spec, key, value)));
}

function acceleratorOf(spec: V1PodSpec): Accelerator | undefined {
  const resource = ([GPU, TPU] as const).find((name) => podRequest(spec, name) > 0);
  if (!resource) return undefined;
  const count = podRequest(spec, resource);
  const [type] = selectedValues(spec, resource === GPU ? ACCELERATOR : TPU_ACCELERATOR);
  const [stated] = selectedValues(spec, ACCELERATOR_COUNT);
  const isShared = GPU_SHARING_KEYS.some((key) => selectedValues(spec, key).length > 0);
  return { resource, type, count, isShared, onNode: Number(stated ?? (isShared ? 1 : count)) };
}

export function placementOf(spec: V1PodSpec): PodPlacement {
  const [computeClass] = selectedValues(spec, COMPUTE_CLASS);
  // One term is enough for Autopilot to provide that series, though another term might do without it.
  const [machineFamily] = namedValues(spec, MACHINE_FAMILY);
  return {
    computeClass,
    machineFamily,
    spot:
      selectsOnly(spec, SPOT, 'true') || selectsOnly(spec, PREEMPTIBLE, 'true') || computeClass === 'autopilot-spot',
    arch: selectsOnly(spec, ARCH, 'arm64') || computeClass === 'autopilot-arm' ? 'arm64' : 'amd64',
    separation: separationOf(spec),
    accelerator: acceleratorOf(spec),
  };
}
