import type { Cluster, NodePool, OperationType } from '../gke/model.ts';
import type { ClusterKey } from '../gke/names.ts';
import type { Stockout } from '../gke/stockouts.ts';
import type { Credentials, KeyPair, Placement } from '../protocol/access.ts';
import type { RuntimeName } from '../protocol/engine.ts';
import type { HostFolder } from '../protocol/machine.ts';
import type { HaltedUpgrade, Stage, Wait } from '../protocol/views.ts';

// These shapes are the stored format: any change but a new optional field needs a migration.

export type { Credentials };

export interface ClusterState {
  phase: 'provisioning' | 'running' | 'failed' | 'deleting';
  failure?: string;
  stopped: boolean;
  downZones: string[];
  stockouts?: Stockout[];
  /** What the control plane runs; `cluster.currentMasterVersion` is what it should run. */
  masterVersion: string;
  placement?: Placement;
  /** The generation that the credentials should have. */
  credentialGeneration: number;
  caCertificate?: string;
  /** A digest of the token and the Drydock version that the control plane was last given. */
  provisionedWith?: string;
  clientCertificate?: KeyPair;
  /** Its request gave the pod range by address, so exported code does too. */
  podRangeChosen?: boolean;
  /** From StartIPRotation until CompleteIPRotation. */
  rotation?: { oldEndpoint: string };
  /** The engine that holds it. Absent until its first operation under format 2. */
  engine?: { id: string; host: string };
  /** Counts its operations on the engine, each of which leaves a mark there. */
  generation?: number;
  /** The control plane's datastore was found empty, and the user has not yet chosen what to do. */
  dataLost?: boolean;
  /** Why the cluster agent did not start, in a cluster that is usable without it. */
  agentFailure?: string;
  /** From the request to recover until the nodes that have no record are removed. */
  recovering?: boolean;
  /** GKE's own pods take room on its nodes, and critical pods need a quota. Older clusters' workloads may not bear that. */
  gkeLimits?: true;
  /** It may have simulated nodes. It is `declared` until the control plane and the agent have been set up for them. */
  simulation?: 'declared' | 'ready';
  hostFolders?: HostFolder[];
  /** Its nodes may hold rules that lead to other clusters' components. */
  hadVisitors?: true;
  /** Each disk among its folders has a record. Earlier versions made none, and a reset changes the folders. */
  hasStock?: true;
  /** The id of the checkpoint that is being saved. */
  saving?: string;
  /** A reset under way, to the checkpoint with this id or else to the cluster as created. */
  reset?: { checkpoint?: string; step: 'reading' | 'replacing' | 'replaced' | 'starting' };
  warnings: string[];
  /** Where its kubeconfig was merged, so that deleting it can tidy up. */
  kubeconfigs: { file: string; endpoint: string }[];
}

export interface ClusterRecord {
  id: string;
  key: ClusterKey;
  runtime: RuntimeName;
  /** The declared settings, without pools and without anything derived from state. */
  cluster: Cluster;
  state: ClusterState;
}

export type BlueGreenPhase = NonNullable<NonNullable<NonNullable<NodePool['updateInfo']>['blueGreenInfo']>['phase']>;

/** A replacement of a pool's nodes that has not finished. */
export interface Rollout {
  /** What a rollback returns to. */
  previous: NodePool;
  strategy: 'surge' | 'blue-green';
  /** Cancelled or failed: it waits to be resumed or rolled back. */
  paused: boolean;
  rollingBack: boolean;
  phase?: BlueGreenPhase;
  /** How many blue nodes are drained, with their batches soaked. */
  soaked?: number;
  soakUntil?: string;
  /** Counts only while it is paused. */
  haltedBy?: HaltedUpgrade['haltedBy'];
}

export interface PoolState {
  phase: 'provisioning' | 'running' | 'deleting';
  failure?: string;
  /** Declared node counts by zone. */
  sizes: Record<string, number>;
  /** At most this many of each zone's are real, and the others simulated. Absent when all are real. */
  real?: Record<string, number>;
  rollout?: Rollout;
  /** It has GPUs, and the cluster had no other kind of pool when it was made. */
  withoutGpuTaint?: true;
}

export interface PoolRecord {
  clusterId: string;
  name: string;
  pool: NodePool;
  state: PoolState;
}

/**
 * - `starting`: declared, not yet Ready.
 * - `leaving`: to be drained and removed.
 * - `unneeded`: the same by the autoscaler's choice, which is dropped if the drain is blocked.
 * - `killed`, `preempted`: down since `since`.
 * - `broken`: to be recreated under the same name.
 */
export type NodePhase = 'starting' | 'running' | 'leaving' | 'unneeded' | 'killed' | 'preempted' | 'broken';

export interface NodeRecord {
  clusterId: string;
  name: string;
  pool: string;
  zone: string;
  slot: number;
  /** For the node's whole life. */
  simulated?: true;
  /** Its pods' block. Absent until it first starts, and in a cluster where Kubernetes gives them out. */
  podCidr?: string;
  phase: NodePhase;
  /** When it entered this phase. */
  since: string;
  /** By Drydock, so Drydock must undo it. */
  cordoned: boolean;
  credentialGeneration: number;
  /** Its pool as it was when the node was made. */
  madeFrom: NodePool;
}

export const CHECKPOINT_OPERATIONS = ['SAVE_CHECKPOINT', 'DELETE_CHECKPOINT', 'RESET_CLUSTER'] as const;

/** Work that GKE has no operation for. ClusterManager does not list it. */
export const OWN_OPERATIONS = [
  'STOP_CLUSTER',
  'START_CLUSTER',
  'RECOVER_CLUSTER',
  'AUTOSCALE_NODES',
  'DRILL',
  'SET_HOST_FOLDERS',
  ...CHECKPOINT_OPERATIONS,
] as const;

export type OperationKind = OperationType | (typeof OWN_OPERATIONS)[number];

export interface OperationRecord {
  name: string;
  clusterId: string;
  key: ClusterKey;
  /** Set when only this pool changes. */
  pool?: string;
  type: OperationKind;
  title: string;
  client: string;
  /** Started by a controller. It waits its turn, and never makes the cluster busy. */
  automatic: boolean;
  status: 'RUNNING' | 'ABORTING' | 'DONE';
  startTime: string;
  endTime?: string;
  stages: Stage[];
  waits?: Wait[];
  error?: { code: number; message: string };
  /** What whoever asked for it should be told when it ends. */
  notice?: string;
}

/** Announced after the commit. A change to a pool or a node counts as one to its cluster. */
export type Change =
  | { kind: 'cluster'; id: string }
  | { kind: 'cluster-removed'; id: string; key: ClusterKey }
  | { kind: 'operation'; id: string }
  | { kind: 'settings' };
