import type { CostItem } from '../gke/cost.ts';
import type { Cluster, OperationType } from '../gke/model.ts';
import type { ClusterKey } from '../gke/names.ts';
import type { CachedImage, EngineStatus, RuntimeName, UnknownCluster } from './engine.ts';
import type { Stockout } from '../gke/stockouts.ts';

export interface AppStatus {
  version: string;
  /** Where gcloud, Terraform and SDKs reach the emulator. */
  endpoint: string;
  dataDir: string;
  /** The runtime that a new cluster would get. */
  runtime: RuntimeName;
  engine: EngineStatus;
  /** `limit` is absent when nothing bounds the nodes. */
  nodeBudget: { used: number; limit?: number };
  /** What the default version needs; empty without an engine. */
  images: CachedImage[];
  unknownClusters: UnknownCluster[];
}

export type ClusterHealth =
  'provisioning' | 'running' | 'reconciling' | 'degraded' | 'stopped' | 'unreachable' | 'deleting' | 'failed';

/** The records of a cluster and the engine disagree. Drydock changes nothing until the user has chosen. */
export interface Conflict {
  kind: 'other-engine' | 'other-folder' | 'records-behind' | 'data-lost';
  problem: string;
  fix: string;
  /** What recovering it would do, where that is possible. */
  recovery?: string;
}

export interface ClusterSize {
  nodes: number;
  vcpus: number;
  memoryBytes: number;
  /** USD on GKE. Autopilot counts the requests of the pods that run now. */
  monthlyCost: number;
}

/** Its size counts the nodes that it has now, whatever has been asked for. */
export interface ClusterSummary extends ClusterKey, ClusterSize {
  id: string;
  mode: 'standard' | 'autopilot';
  runtime: RuntimeName;
  health: ClusterHealth;
  /** Why, whenever the health is degraded, unreachable or failed. */
  message?: string;
  conflict?: Conflict;
  /** The requests under way. Each keeps others out of its pool or, without one, out of the whole cluster. */
  busyWith: Pick<OperationView, 'title' | 'pool'>[];
  version: string;
  /** The size that was asked for, while it has another. */
  target?: ClusterSize;
  /** How many of `nodes` have no container. Absent when none. */
  simulatedNodes?: number;
  /** What its containers really use on this machine. */
  memoryUsedBytes?: number;
  createTime: string;
}

export interface Resources {
  cpuMillis: number;
  memoryBytes: number;
}

/** The state `simulated` is that of an api-only cluster's node, a record. A simulated node has a real one's states. */
export type NodeState = 'starting' | 'ready' | 'not-ready' | 'cordoned' | 'draining' | 'down' | 'simulated';

export interface NodeView {
  name: string;
  pool: string;
  zone: string;
  machineType: string;
  version: string;
  spot: boolean;
  state: NodeState;
  /** A Node on a real control plane, with no container. */
  simulated?: true;
  /** An upgrade has yet to replace it. */
  outdated: boolean;
  allocatable: Resources;
}

/** A replacement of a pool's nodes that was cancelled or failed. It waits to be resumed or rolled back. */
export interface HaltedUpgrade {
  pool: string;
  rollingBack: boolean;
  blueGreen: boolean;
  /** The operation that stopped, with its error unless it was cancelled. */
  haltedBy?: { name: string; title: string; error?: string };
}

/** The nodes that a drill has taken down, and what their pods wait for. */
export interface Outage {
  /** Those that are down on their own, and not with their zone. Without `repairTime`, nothing brings one back. */
  nodes: { name: string; cause: 'killed' | 'preempted'; repairTime?: string }[];
  /** How many pods are still to be evicted, of which `bare` have no controller to make them again. */
  waiting: number;
  bare: number;
  /** When the next of them is. Absent when none will be, since they have nowhere to go. */
  evictionTime?: string;
  /** How many are evicted already. They stay Terminating until their node is back. */
  terminating: number;
}

export interface ClusterDetail {
  summary: ClusterSummary;
  /** Exactly what GetCluster answers. */
  cluster: Cluster;
  nodes: NodeView[];
  /** Declared node counts, by pool and then by zone. */
  sizes: Record<string, Record<string, number>>;
  /** Pools with an unfinished upgrade, which can be rolled back. */
  unfinishedUpgrades: string[];
  haltedUpgrades: HaltedUpgrade[];
  downZones: string[];
  stockouts?: Stockout[];
  outage?: Outage;
  /** Its pod range was asked for, and not picked by the server. */
  podRangeChosen?: boolean;
  warnings: string[];
  /** Summed requests and cost of the pods that Autopilot bills now. */
  billedPods?: Resources & { count: number; monthlyCost: number };
  /** What its load balancers add to the bill. Absent while it has none, or no Kubernetes answers. */
  billedBalancers?: CostItem;
}

export interface Stage {
  name: string;
  startTime: string;
  endTime?: string;
  detail?: string;
  done?: number;
  total?: number;
}

/** Something that holds an operation up until a set time at the latest. */
export interface Wait {
  /** Unique within the operation. */
  id: string;
  /** The pool's `soak` can be cut short by completing the upgrade. */
  kind: 'budget' | 'batch' | 'soak';
  cause: string;
  until: string;
  /** What happens at that time, as a clause: `the pod is deleted anyway`. */
  outcome: string;
}

export interface OperationView {
  name: string;
  type: OperationType;
  /** A short sentence for people, such as `Resize pool "web" to 3`. */
  title: string;
  cluster: ClusterKey;
  pool?: string;
  status: 'RUNNING' | 'ABORTING' | 'DONE';
  /** Who asked, such as `gcloud 528.0.0`. */
  client: string;
  /** Nobody waits on it: a controller began it, or it is a drill. */
  automatic?: boolean;
  startTime: string;
  endTime?: string;
  stages: Stage[];
  waits?: Wait[];
  error?: string;
  /** Its `error` is only that it was cancelled. */
  cancelled?: boolean;
  /** What whoever asked for it should be told when it ends. */
  notice?: string;
  cancellable: boolean;
}

/** What would become of the user's pods if nodes were drained now. Each pod is `namespace/name`. */
export interface DrainPreview {
  /** How many nodes would go, and how many would take pods afterwards. */
  going: number;
  staying: number;
  /** Made again on another node. */
  moved: string[];
  /** Made again, with no node to fit on. */
  pending: string[];
  /** Gone for good, since no controller makes them again. */
  lost: string[];
  /** Moved or pending pods whose `emptyDir` volumes start empty. */
  emptied: string[];
  /** The disruption budgets that allow no eviction now, with a pod of each. */
  budgets: { name: string; pod: string }[];
  /** How long the drain would wait for them. */
  patienceSeconds: number;
}

export interface RequestLogEntry {
  id: number;
  time: string;
  protocol: 'rest' | 'grpc';
  method: string;
  path: string;
  client: string;
  status: number;
  durationMs: number;
  /** Cut short, with secrets hidden. */
  body?: string;
  error?: string;
  warnings?: string[];
}
