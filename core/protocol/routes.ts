import type { ClusterKey } from '../gke/names.ts';
import type { CheckpointView } from './checkpoints.ts';
import type { BackupContents, BackupsView, RestorePreview, RestoreRequest } from './backups.ts';
import type { LiveDoctorView, LiveRun } from './doctor.ts';
import type { Check, ImageProgress, Leftover } from './engine.ts';
import type { AccountView, DenialView, PodIdentityView } from './iam.ts';
import type { ApplyResult, Changes, LiveItem, LiveTopic, LiveViews, LogText } from './live.ts';
import type { MachineView } from './machine.ts';
import type { ManifestPath, OpenedManifests } from './manifests.ts';
import type { SampleAnswer, SampleView } from './sample.ts';
import type { LoadedImage, OwnImages, RegistryLogin, Removal, Removed } from './registry.ts';
import type { Settings, SettingsPatch } from './settings.ts';
import type {
  AppStatus,
  ClusterDetail,
  ClusterSummary,
  DrainPreview,
  OperationView,
  RequestLogEntry,
} from './views.ts';

/** The app's own API. Whatever GKE has an RPC for goes through ClusterManager at `/v1` instead. */
export const APP_API = '/drydock/v1';

export function clusterRoute(key: ClusterKey): string {
  return `/clusters/${[key.project, key.location, key.name].map(encodeURIComponent).join('/')}`;
}

export const SHELLS = ['bash', 'fish', 'powershell'] as const;

export type Shell = (typeof SHELLS)[number];

export interface Text {
  text: string;
}

/** Replies to GET under `APP_API`. */
export interface Reads {
  '/status': AppStatus;
  /** Passwords in addresses are hidden, unless `?passwords=true`. Sent back hidden, they stay as they are. */
  '/settings': Settings;
  '/sample': SampleView;
  /** Each has the application read the bucket anew. */
  '/sample/autopilot': SampleAnswer;
  '/sample/standard': SampleAnswer;
  '/images': OwnImages;
  '/doctor': Check[];
  '/doctor/live': LiveDoctorView;
  /** For a bug report, with no secret in it. */
  '/doctor/report': Text;
  /** `?measure=true` reads memory use now. */
  '/clusters': ClusterSummary[];
  /** Newest first. Takes an `OperationQuery`, and sends `TOTAL_HEADER`. */
  '/operations': OperationView[];
  [one: `/operations/${string}`]: OperationView;
  /** Newest first. */
  '/requests': RequestLogEntry[];
  /** Newest first. */
  '/denials': DenialView[];
  '/service-accounts': AccountView[];
  '/backups': BackupsView;
  /** Takes `?backup=`. */
  '/backups/contents': BackupContents;
  /** Takes `?shell=`. */
  '/env': Text;
  /** The certificate of the authority that signs load balancers' managed certificates, in PEM. */
  '/ca': Text;
}

/** Bodies and replies of POST under `APP_API`. */
export interface Actions {
  '/settings': { body: SettingsPatch; reply: Settings };
  /** Answers when done; `images` events tell the progress. No minors: the default version. */
  '/images/prepare': { body: { minors?: string[] }; reply: AppStatus };
  /** Without `force`, a file that exists is refused. */
  '/images/export': { body: { file: string; minors?: string[]; force?: boolean }; reply: AppStatus };
  '/images/import': { body: { file: string }; reply: AppStatus };
  /** `image` and `images` are in the engine, and `files` are archives. */
  '/images/load': {
    body: { image?: string; images?: string[]; files?: string[] };
    reply: AppStatus & { loaded: LoadedImage[] };
  };
  '/images/remove': { body: Removal; reply: Removed };
  /** Starts the registry. */
  '/images/login': { body: object; reply: RegistryLogin };
  /** Answers at once; `doctor` events tell the progress. */
  '/doctor/live/start': { body: object; reply: LiveDoctorView };
  /** Answers when the throwaway clusters are gone. */
  '/doctor/live/stop': { body: object; reply: LiveDoctorView };
  /** Both answer at once; `/sample` tells the progress. */
  '/sample/start': { body: object; reply: SampleView };
  '/sample/remove': { body: object; reply: SampleView };
  '/manifests/read': { body: ManifestPath; reply: OpenedManifests };
  /** Changes nothing. */
  '/backups/preview': { body: RestoreRequest; reply: RestorePreview };
  '/denials/clear': { body: object; reply: DenialView[] };
  /** `unknown` are the ids of clusters without a record that are to go too. */
  '/prune': { body: { dryRun?: boolean; unknown?: string[] }; reply: Leftover[] };
}

/** Replies to GET under a `clusterRoute`. */
export type ClusterReads = {
  '': ClusterDetail;
  /** Oldest first. */
  '/checkpoints': CheckpointView[];
  /** Takes `?internal=true`. */
  '/kubeconfig': Text;
  /** Takes `?change=` (`resize`, `delete` or `replace`), `pool` unless all are meant, and a resize's `size`. */
  '/drain-preview': DrainPreview;
  /** Takes `?node=`, or `?namespace=&pod=&container=`. With neither: the control plane. `?whole=true` cuts nothing. */
  '/logs': LogText;
  /** Takes `?namespace=&pod=`. */
  '/identity': PodIdentityView;
  '/machine': MachineView;
} & { [Topic in LiveTopic as `/${Topic}`]: LiveViews[Topic] } & LiveChanges;

/** Each takes `?since=`. */
type LiveChanges = { [Topic in LiveTopic as `/${Topic}/changes`]: Changes<LiveItem<Topic>> };

/** Bodies and replies of POST under a `clusterRoute`. */
export interface ClusterActions {
  '/stop': { body: object; reply: OperationView };
  '/start': { body: object; reply: OperationView };
  '/save-checkpoint': { body: { name: string }; reply: OperationView };
  '/delete-checkpoint': { body: { name: string }; reply: OperationView };
  /** Without a checkpoint, to the cluster as created. */
  '/reset': { body: { checkpoint?: string }; reply: OperationView };
  /** Drops the records of a cluster whose engine is gone, and gives its last summary. */
  '/forget': { body: object; reply: ClusterSummary & { notice?: string } };
  /** Settles the cluster's `conflict`. */
  '/recover': { body: object; reply: OperationView };
  /** Unlike CancelOperation, it also takes any request that a wait holds up. */
  '/cancel': { body: { operation: string }; reply: OperationView };
  '/resume-upgrade': { body: { pool: string }; reply: OperationView };
  '/kill-node': { body: { node: string }; reply: ClusterDetail };
  '/preempt-node': { body: { node: string }; reply: ClusterDetail };
  '/restore-node': { body: { node: string }; reply: ClusterDetail };
  /** Evicts now the pods that are bound to nodes that are down. */
  '/evict-pods': { body: object; reply: { evicted: number } };
  /** Without zones, it holds in all that the cluster uses. */
  '/stockout': { body: { resource: string; zones?: string[] }; reply: ClusterDetail };
  /** Lifts all that the body does not rule out. */
  '/lift-stockout': { body: { resource?: string; zones?: string[] }; reply: ClusterDetail };
  '/zone-down': { body: { zone: string }; reply: ClusterDetail };
  '/zone-up': { body: { zone: string }; reply: ClusterDetail };
  /** Changes nothing. It is refused as CreateCluster would be, were this cluster deleted first. */
  '/check-retry': { body: { project: string; location: string; cluster: object }; reply: object };
  /** Both start the running nodes again. `target` is by default the same path as `source`. */
  '/add-folder': { body: { source: string; target?: string; readOnly?: boolean }; reply: OperationView };
  /** `path` is the folder's on the nodes, or else on this machine. */
  '/remove-folder': { body: { path: string }; reply: OperationView };
  '/apply': { body: { manifests: string }; reply: ApplyResult[] };
  /** `files` is the caller's own `KUBECONFIG` list; without it the emulator's is used. */
  '/merge-kubeconfig': { body: { files?: string[] }; reply: { file: string; context: string } };
}

/** The `data` of each server-sent event on `APP_API/events`. The first is always `connected`. */
export type AppEvent =
  | { type: 'connected' }
  | { type: 'status'; status: AppStatus }
  /** Its `ClusterDetail` may have changed too. */
  | { type: 'cluster'; cluster: ClusterSummary }
  | { type: 'cluster-removed'; id: string; cluster: ClusterKey }
  | { type: 'operation'; operation: OperationView }
  /** A retry has taken its place. */
  | { type: 'operation-removed'; name: string }
  /** These lists changed; read the changes of those on screen. */
  | { type: 'live'; cluster: ClusterKey; topics: LiveTopic[] }
  | { type: 'request'; request: RequestLogEntry }
  | { type: 'doctor'; run: LiveRun }
  | { type: 'images'; progress: ImageProgress };
