import type { V1PolicyRule } from '@kubernetes/client-node';
import type { Cluster, NodePool } from '../gke/model.ts';
import type { ClusterKey } from '../gke/names.ts';
import type { NodeIdentity } from '../gke/node-identity.ts';
import type { Credentials, KeyPair, Placement } from '../protocol/access.ts';
import type { CachedImage, Check, EngineStatus, ImageProgress, Leftover, RuntimeName } from '../protocol/engine.ts';
import type { HostFolder } from '../protocol/machine.ts';
import type { KubernetesApi } from '../kube/api.ts';
import type { ManagedObject } from '../kube/managed-objects.ts';
import type { AgentConfig, NodeProgram } from '../protocol/agent.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { Components } from './components.ts';
import type { DiskFolders } from './disk-folders.ts';
import type { Registry } from './registry.ts';

export type { Credentials, KeyPair, Placement };

/** What is added to a control plane's own configuration. A change restarts it. Arguments have no leading dashes. */
export interface ControlPlaneSettings {
  apiServerArgs?: string[];
  schedulerArgs?: string[];
  controllerManagerArgs?: string[];
  /** Entries of the API server's one AdmissionConfiguration. */
  admissionPlugins?: { name: string; configuration: object }[];
  /** The names of k3s's bundled manifests that are not applied. */
  disable?: string[];
  /** Contents by absolute path. They are there before the API server starts. */
  files?: Record<string, string>;
}

/** The cluster agent: one small container beside the control plane, for what must go on while the app is closed. */
export interface AgentSpec extends Pick<AgentConfig, 'addons' | 'routesToPods'> {
  rights: V1PolicyRule[];
  /** Absent when the cluster is usable without the agent, so that nothing waits for it. */
  isReady?: (kube: KubernetesApi) => Promise<boolean>;
}

export interface ClusterSpec {
  id: string;
  key: ClusterKey;
  /** The control plane's GKE version. */
  version: string;
  networkPolicy: boolean;
  /** Some pool's pods are outside the cluster's range. */
  hasOtherPodRanges: boolean;
  /** Its control plane has run before, so finding it empty is a `DataLostError`. */
  hasData: boolean;
  /** The installation's token, which the cluster accepts from its users. */
  userToken: string;
  credentials: Credentials;
  placement: Placement;
  /** A change starts the nodes again. */
  hostFolders?: HostFolder[];
  controlPlane: ControlPlaneSettings[];
  /** Each list is put into the cluster in order, once its API is ready. */
  objects: ManagedObject[][];
  /** Runs beside that. */
  install?(kube: KubernetesApi, signal: AbortSignal): Promise<unknown>;
  /** Paths of objects to delete. */
  leftovers?: string[];
  agent: AgentSpec;
}

export interface NodeSpec extends NodeIdentity {
  /** Unique in the cluster for the node's life. A real node's is from 0, and fixes its address. */
  slot: number;
  /** Absent in a cluster where Kubernetes gives them out. */
  podCidr?: string;
}

/** How slow work is stopped, and how it tells what it is doing. */
export interface Work {
  signal: AbortSignal;
  report(detail: string): void;
  /** For what the user should keep seeing on the cluster. */
  warn(message: string): void;
}

export function endingWith(work: Work, signal: AbortSignal): Work {
  return {
    signal: AbortSignal.any([work.signal, signal]),
    report: (detail) => work.report(detail),
    warn: (message) => work.warn(message),
  };
}

export type ContainerState = 'running' | 'exited';

/** Left on the engine by each operation, so that records which have missed one can tell. */
export interface Mark {
  /** The cluster's `generation` when the operation began. */
  generation: number;
  dataDir: string;
  /** The control plane's GKE version. */
  version: string;
}

/** What exists of one cluster. A missing container has no entry. */
export interface Observed {
  name?: string;
  /** The latest one. */
  mark?: Mark;
  controlPlane?: ContainerState;
  agent?: ContainerState;
  nodes: Map<string, ContainerState>;
  components?: Map<string, ContainerState>;
  /** The scopes of its running components that are shared, by their containers' ids. */
  shared?: Map<string, string>;
}

/** Where a pool's nodes come from. Each method can be repeated, and can take over from a run that was killed halfway. */
export interface NodeProvider {
  /**
   * Resolves once the node is Ready with its labels and taints. Applies a changed spec.
   * May be called while `ensureControlPlane` still runs.
   */
  ensure(cluster: ClusterSpec, node: NodeSpec, work: Work): Promise<void>;
  /** Gives a running node the files for its next start, which may be one that the engine makes. Starts nothing. */
  refresh?(cluster: ClusterSpec, node: NodeSpec): Promise<void>;
  /** Pulls the plug: the node stops at once and stays stopped, and its Node stays registered. */
  halt(cluster: ClusterSpec, name: string): Promise<void>;
  /** Removes the node, its volumes and its Node. The caller drains first. */
  remove(cluster: ClusterSpec, name: string, signal: AbortSignal): Promise<void>;
  /** As last seen, by name, without waiting. Undefined when its nodes have no containers. */
  observe(clusterId: string): ReadonlyMap<string, ContainerState> | undefined;
  /** How many nodes it has room for, in all and in one cluster. The setting `nodeBudget` replaces `total`. */
  headroom(): { total?: number; perCluster?: number };
}

/** Where control planes run. Its methods can be repeated, as a node provider's can. */
export interface Runtime {
  readonly name: RuntimeName;
  /** Picks a free port, and a subnet clear of the cluster's ranges. With `keep`, only a new port. */
  place(cluster: Cluster, taken: Placement[], keep?: Placement): Promise<Placement>;
  /** The API server's host and port on the cluster's network. */
  internalEndpoint?(placement: Placement): string;
  /** What the user's own containers join. */
  networkName?(cluster: Pick<ClusterSpec, 'id' | 'key'>): string;
  /** Where the cluster agent is on the cluster's network. */
  agentAddress?(placement: Placement): string;
  /** Resolves once the API is ready with its objects, and says why an agent that it can do without did not start. */
  ensureControlPlane(cluster: ClusterSpec, work: Work): Promise<{ agentFailure?: string }>;
  /** Without a pool, the provider that pools usually get. */
  nodeProvider(pool?: NodePool): NodeProvider;
  /** Absent when the runtime starts no Kubernetes. */
  readonly simulatedNodes?: NodeProvider;
  stopCluster(clusterId: string): Promise<void>;
  removeCluster(clusterId: string): Promise<void>;
  /** Absent when the runtime starts no Kubernetes. */
  readonly engine?: Engine;
}

/** What only a runtime with real containers can do. */
export interface Engine {
  /** Never rejects. Looks for an engine again when the last one is gone. */
  status(): Promise<EngineStatus>;
  /** By cluster id. */
  observe(): Promise<Map<string, Observed>>;
  /** Calls back when one of our containers starts, stops or goes, and when the engine itself comes or goes. */
  watch(onChange: () => void, signal: AbortSignal): void;
  /** A node's log, or the control plane's: all of it, or its last `lines`. */
  logs(clusterId: string, node?: string, lines?: number): Promise<string>;
  /** Replays the recent lines of the cluster agent's log, then follows it, across its restarts. */
  followAgent(clusterId: string, onLine: (line: string) => void, signal: AbortSignal): void;
  /** The port on 127.0.0.1 that leads to the cluster agent. It changes with each of its starts. */
  agentPort(clusterId: string): Promise<number>;
  memoryUsed(clusterId: string): Promise<number>;
  readonly disks: DiskFolders;
  readonly images: Images;
  readonly checkpoints: Checkpoints;
  readonly registry: Registry;
  readonly components: Components;
  readonly nodeParts: NodeParts;
  /** `port` is the emulator's own, given when it does not hold it yet. */
  doctor(options: { minors: string[]; port?: number }): Promise<Check[]>;
  /** Rejects unless nodes of this GKE version could be given this folder of this machine. */
  checkFolder(source: string, version: string): Promise<void>;
  /** Replaces the cluster's earlier marks. */
  mark(cluster: Pick<ClusterSpec, 'id' | 'key'>, mark: Mark): Promise<void>;
  /** Removes the helpers of a run that was killed, and settles the images that it was loading. */
  tidy(): Promise<void>;
  /** Removes the parts of these clusters, and whatever else of this installation's is used by no cluster and no work. */
  prune(removable: () => string[], dryRun: boolean): Promise<Leftover[]>;
}

/** What the pods that run add-ons' parts on nodes are made from. */
export interface NodeParts {
  /** Puts the script, these files and these programs in a folder that all the cluster's nodes see. */
  provide(
    clusterId: string,
    files: Record<string, string>,
    programs: NodeProgram[],
  ): Promise<{ folder: string; image: string }>;
  /** Gives a node that image from the engine, so that it need not pull it. */
  offerImage(clusterId: string, node: string): Promise<void>;
}

/** `minors` are Kubernetes minors such as `1.34`. */
export interface Images {
  list(minors: string[]): Promise<CachedImage[]>;
  prepare(
    minors: string[],
    onProgress: (progress: ImageProgress) => void,
    wanted?: (image: string) => boolean,
  ): Promise<void>;
  /** Refuses a file that exists, unless told to replace it. */
  export(minors: string[], file: string, replace?: boolean): Promise<void>;
  import(file: string): Promise<void>;
}
