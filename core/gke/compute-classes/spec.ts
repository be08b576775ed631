// A ComputeClass, as far as Drydock acts on it.
import type { KubernetesObject, V1Condition } from '@kubernetes/client-node';
import { isAutopilot } from '../cluster-features.ts';
import type { Cluster, NodePool } from '../model.ts';

/** The key of a class's label, and of its taint. */
export const COMPUTE_CLASS = 'cloud.google.com/compute-class';
export const COMPUTE_CLASS_API = 'cloud.google.com/v1';
/** The class of this name is for pods that select none. */
export const DEFAULT_CLASS = 'default';

/** What a class or one of its priorities puts on nodes. */
export interface NodeMarks {
  nodeLabels?: Record<string, string>;
  taints?: { key?: string; value?: string; effect?: string }[];
}

export interface Priority extends NodeMarks {
  nodepools?: string[];
  machineFamily?: string;
  machineType?: string;
  podFamily?: string;
  minCores?: number;
  minMemoryGb?: number;
  spot?: boolean;
  gpu?: {
    type?: string;
    count?: number;
    driverVersion?: string;
    gpuSharing?: { sharingStrategy?: string; maxSharedClientsPerGPU?: number; gpuPartitionSize?: string };
  };
  tpu?: { type?: string; count?: number; topology?: string };
  storage?: { bootDiskType?: string; bootDiskSize?: number; localSSDCount?: number };
  location?: { zones?: string[] };
  flexStart?: { enabled?: boolean };
  maxPodsPerNode?: number;
  priorityScore?: number;
}

export interface ComputeClassSpec {
  priorities?: Priority[];
  priorityDefaults?: Pick<Priority, 'location'>;
  whenUnsatisfiable?: string;
  nodePoolAutoCreation?: { enabled?: boolean };
  nodePoolConfig?: NodeMarks & { serviceAccount?: string; imageType?: string };
  activeMigration?: { optimizeRulePriority?: boolean };
  autoscalingPolicy?: {
    consolidationDelayMinutes?: number;
    consolidationThreshold?: number;
    gpuConsolidationThreshold?: number;
  };
  autopilot?: { enabled?: boolean };
}

export interface ComputeClass extends KubernetesObject {
  spec?: ComputeClassSpec;
  status?: { conditions?: Partial<V1Condition>[] };
}

function builtIn(name: string, priority: Priority): ComputeClass {
  const spec = { autopilot: { enabled: true }, nodePoolAutoCreation: { enabled: true }, priorities: [priority] };
  return { apiVersion: COMPUTE_CLASS_API, kind: 'ComputeClass', metadata: { name }, spec };
}

/** Those that a cluster of either mode comes with. */
export const INSTALLED_CLASSES: readonly ComputeClass[] = [
  builtIn('autopilot', { podFamily: 'general-purpose' }),
  builtIn('autopilot-arm', { podFamily: 'general-purpose-arm' }),
  builtIn('autopilot-spot', { podFamily: 'general-purpose', spot: true }),
];

export function isComputeClass({ apiVersion, kind }: KubernetesObject): boolean {
  return apiVersion === COMPUTE_CLASS_API && kind === 'ComputeClass';
}

export function createsPools(cluster: Cluster, { spec = {} }: ComputeClass): boolean {
  return isAutopilot(cluster) || Boolean(spec.nodePoolAutoCreation?.enabled || spec.autopilot?.enabled);
}

export function scalesUpAnyway({ spec }: ComputeClass): boolean {
  return spec?.whenUnsatisfiable === 'ScaleUpAnyway';
}

export function hasDefaultClass(cluster: Cluster): boolean {
  return isAutopilot(cluster) || cluster.autoscaling?.defaultComputeClassConfig?.enabled === true;
}

/** A pool with no class's label belongs to the default one, where that is on. */
export function classNameOf(cluster: Cluster, pool: NodePool): string | undefined {
  return pool.config?.labels?.[COMPUTE_CLASS] ?? (hasDefaultClass(cluster) ? DEFAULT_CLASS : undefined);
}

export interface Rule {
  /** Its place in `priorities`. */
  index: number;
  /** With the class's defaults. */
  priority: Priority;
}

/** Best first. Rules of one score stand together, and without scores each stands alone. */
export function rankedRules({ spec = {} }: ComputeClass): Rule[][] {
  const location = spec.priorityDefaults?.location;
  const rules = (spec.priorities ?? []).map((priority, index) => ({ index, priority: { location, ...priority } }));
  const byScore = Map.groupBy(rules, ({ index, priority }) => priority.priorityScore ?? -index);
  return [...byScore].sort(([a], [b]) => b - a).map(([, equals]) => equals);
}
