// The seam between clusters and what lives in them. An add-on imports nothing else from this folder.
import type { KubernetesObject, V1Node, V1PolicyRule } from '@kubernetes/client-node';
import type { Cluster, NodePool } from '../../gke/model.ts';
import type { ClusterKey } from '../../gke/names.ts';
import type { KubernetesApi } from '../../kube/api.ts';
import type { ManagedObject } from '../../kube/managed-objects.ts';
import type { Resource } from '../../kube/resources.ts';
import type { NodeProgram } from '../../protocol/agent.ts';
import type { AddonReports } from '../../protocol/live.ts';
import type { PodAccess } from '../../protocol/metadata.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { ComponentPlace, ComponentRoutes, ComponentSpec } from '../../runtime/components.ts';
import type { Registry } from '../../runtime/registry.ts';
import type { ContainerState, ControlPlaneSettings } from '../../runtime/runtime.ts';
import type { ClusterRecord, NodeRecord, OperationRecord, PoolRecord } from '../../store/records.ts';
import type { Clock } from '../../timing/clock.ts';
import type { Reconcile } from '../../timing/serialise.ts';
import type { Disks } from '../disks/disks.ts';

export type { Source as DiskSource } from '../disks/disks.ts';
export { isDown, isLeaving } from '../nodes.ts';
export type { ComponentPlace, ComponentSpec, ControlPlaneSettings, NodeRecord, PoolRecord };

/** One feature of GKE inside a cluster. Only `name` and `enabled` are required. */
export interface Addon {
  /** The name of its folder. */
  name: string;
  /** Who asked, as the operations that it starts show it. By default, its name. */
  client?: string;
  /** `cluster` holds its pools. It is asked again after each change. */
  enabled(cluster: Cluster, state: ClusterRecord['state']): boolean;
  controlPlane?(cluster: AddonCluster): ControlPlaneSettings;
  /** Put into the cluster in order, before its creation, start or update ends. */
  objects?(cluster: AddonCluster): ManagedObject[];
  /** Runs when `objects` are put in, for work that depends on what the cluster holds. It may be repeated. */
  install?(cluster: AddonCluster, kube: KubernetesApi, signal: AbortSignal): Promise<void>;
  /** Has the cluster agent run the `agent.ts` in the add-on's folder. */
  agent?: {
    /** A change replaces the agent's container, so what changes often belongs in Kubernetes objects. */
    config(cluster: AddonCluster): object;
    /** The agent's user gets those of all enabled add-ons, and no others. */
    rights: V1PolicyRule[];
    /** Gives the agent a route to each node's pods, whose own addresses it then sees. */
    routesToPods?: boolean;
    /** For a half that the cluster cannot do without. Asked until it holds, before the control plane counts as up. */
    isReady?: (kube: KubernetesApi) => Promise<boolean>;
    /** For such a half: what the cluster's status says while the agent is down. */
    outage?: string;
  };
  /** Paths of objects that are deleted once the add-on is off. */
  leftovers?: string[];
  /** Runs the `node.ts` in the add-on's folder, in a privileged pod, on each node that `runOnNodes` names. */
  nodePart?: NodePart;
  /** Runs in the app while the cluster's Kubernetes answers. It ends, with `context.signal`, when that stops. */
  start?(context: AddonContext): Promise<void> | void;
  /** Holds a stopped cluster's start, for a limited time, until what the add-on serves works again. */
  afterStart?(kube: KubernetesApi, signal: AbortSignal): Promise<void>;
  /** Runs in the app for as long as the cluster exists, whether or not Kubernetes answers. */
  monitor?(context: MonitorContext): Promise<void> | void;
}

export interface NodePart {
  /** Of its DaemonSet in `kube-system`. */
  name: string;
  /** Read when its pod starts. */
  config(cluster: AddonCluster): object;
  rights: V1PolicyRule[];
  programs?: NodeProgram[];
  /** Folders of the node that it sees, at the same paths. */
  hostPaths?: string[];
}

export interface AddonCluster {
  id: string;
  key: ClusterKey;
  /** The declared settings, with the pools. `currentMasterVersion` is the version that is to run. */
  cluster: Cluster;
  /** Signs the API server's and the agent's certificates. */
  caCertificate: string;
  /** False for a cluster that was made before Drydock had them. */
  gkeLimits: boolean;
  /** On the cluster's network. */
  agentAddress: string;
  /** What the API server shows the agent. Admission webhooks get it by themselves. */
  apiServerToken: string;
  /** What the agent signs pods' access tokens with. */
  tokenKey: string;
  podAccess?: PodAccess;
}

export interface Declared {
  cluster: ClusterRecord;
  pools: PoolRecord[];
  nodes: NodeRecord[];
  /** The unfinished ones. */
  operations: OperationRecord[];
}

interface CommonContext {
  clusterId: string;
  signal: AbortSignal;
  clock: Clock;
  settings(): Settings;
  declared(): Declared;
}

export interface AddonContext extends CommonContext {
  /** As the administrator. */
  kube: KubernetesApi;
  scaling: Scaling;
  disks: Disks;
  components: OwnComponents;
  stored: Stored;
  registry: Pick<Registry, 'sync' | 'starts' | 'offer' | 'explainRefusal'>;
  /** From a cache that every add-on shares. Empty until a `watch` of the kind has called back. */
  objects<T extends KubernetesObject>(resource: Resource<T>): T[];
  /**
   * Calls `reconcile` once these kinds are listed, then after changes, never twice at a time. `declared` stands for
   * the records and operations, the budget and the settings. After a rejection, it is called again a little later.
   * Returns a function that asks for a call.
   */
  watch(sources: (Resource | 'declared' | 'components')[], reconcile: Reconcile): () => void;
  /** Replays, then follows, what the add-on's half in the cluster agent reports. */
  followAgent<Entry>(listener: (entry: Entry) => void): void;
  /** Answers the calls that the add-on's half in the cluster agent makes with `app`. */
  answerAgent(handler: (request: Request) => Promise<Response>): void;
  /** Answers a pod's call to one of the Google APIs that pods may reach. */
  google: (request: Request) => Promise<Response>;
  /** Posts to one of that half's routes. Rejects while the agent is down. */
  askAgent<Answer>(route: string, question: object): Promise<Answer>;
  /** Starts the add-on's `nodePart` on these nodes, where it then stays. Until the first call it costs nothing. */
  runOnNodes(nodes: V1Node[]): Promise<void>;
  /** A server's certificate for these names, in PEM, from the installation's own authority. */
  issueCertificate(domains: string[]): Promise<{ chain: string; key: string }>;
  /** Shows the value in the window until it is replaced or Kubernetes stops answering. A repeat changes nothing. */
  report<Name extends keyof AddonReports>(name: Name, value: AddonReports[Name]): void;
}

/** The containers that the add-on runs on the cluster's network. Nothing starts one but `ensure`. */
export interface OwnComponents {
  /** Pulls the image at its first use. Rejects while the cluster is stopped, or on its way out. */
  ensure(spec: ComponentSpec): Promise<ComponentPlace>;
  remove(name: string): Promise<void>;
  /** By name, as last seen. A `watch` of `components` hears of changes. */
  observed(): Map<string, ContainerState>;
  /** Gives these to the nodes that run now. */
  route(routes: ComponentRoutes): Promise<void>;
  /** The ids of the running components that other clusters share with one of these scopes. An id lasts for one start. */
  offered(scopes: string[]): string[];
  /** Lets the nodes that run now reach those, and no others. */
  admit(ids: string[]): Promise<void>;
}

/** What the Google APIs keep, by their kinds in the store. */
export interface Stored {
  list<T>(kind: string, pathPrefix: string): T[];
  onChange(kinds: readonly string[], listener: () => void): void;
}

/**
 * The changes of size that an add-on may make. Each is declared before its method returns, so the next plan counts it.
 * The promise settles with the work, and rejects with the cause of a failure.
 */
export interface Scaling {
  /** How many more nodes there is room for, and the most that one cluster can have. */
  headroom(): { nodes: number; perCluster?: number };
  /** Whether a node that is added now could be a real one. */
  canAddReal(): boolean;
  /** False while a request is changing the pool or the whole cluster, or the pool is on its way out. */
  isFree(pool: PoolRecord): boolean;
  /** `more` is by zone. */
  grow(pool: string, more: Record<string, number>): Promise<void>;
  /** Drains and removes these nodes. One whose drain stays blocked is kept. */
  retire(pool: string, names: string[]): Promise<void>;
  /** `pool` has its defaults, and `sizes` are by zone. */
  addPool(pool: NodePool, sizes: Record<string, number>): Promise<void>;
  removePool(pool: string): Promise<void>;
}

/** What runs of a cluster, as last seen. */
export interface Observation {
  /** `stale` runs with what an earlier Drydock gave it, and `changing` is in an operation's hands. */
  controlPlane: 'sound' | 'faulty' | 'stale' | 'changing';
  /** False for a sound control plane too, where the cluster is usable without its agent. */
  agentRuns: boolean;
  anythingRuns: boolean;
  /** `recorded` for a node that is only a record, and undefined for one that is missing. */
  node(node: NodeRecord): ContainerState | 'recorded' | undefined;
  /** Undefined until Kubernetes has listed its nodes. */
  readyNodes?: Set<string>;
}

/** Makes the control plane, one pool, or the containers of a stopped cluster match their records again. */
export type Repair = { of: 'control-plane' | 'stop' } | { of: 'pool'; pool: string };

export interface MonitorContext extends CommonContext {
  /** Undefined while the cluster is out of reach, when nothing about it is known. */
  observed(): Observation | undefined;
  /** Like an add-on's `watch`, for all that `declared`, `settings` and `observed` give. */
  watch(reconcile: Reconcile): void;
  /** Returns the operation's name. The finished operation `retryOf` is dropped, so that retries fill no list. */
  repair(repair: Repair, retryOf?: string): string;
  /** Makes these nodes of one pool again, under the same names. */
  replaceNodes(pool: string, nodes: NodeRecord[]): void;
}
