// Backup for GKE's resources, and what the Backups screen reads. It changes things through Google's own API.
import type { BackupJson } from '../gke/generated/google/cloud/gkebackup/v1/backup_pb.ts';
import type { BackupPlanJson } from '../gke/generated/google/cloud/gkebackup/v1/backup_plan_pb.ts';
import type { RestoreConfigJson, RestoreJson } from '../gke/generated/google/cloud/gkebackup/v1/restore_pb.ts';
import type { RestorePlanJson } from '../gke/generated/google/cloud/gkebackup/v1/restore_plan_pb.ts';
import type { VolumeBackupJson, VolumeRestoreJson } from '../gke/generated/google/cloud/gkebackup/v1/volume_pb.ts';

/** What every one of them has once it is stored. */
export interface Named {
  name: string;
  uid: string;
  createTime: string;
  updateTime?: string;
  etag?: string;
}

/** A scope that Terraform has, and the published protos lack. */
interface ByLabels {
  selectedNamespaceLabels?: { resourceLabels?: { key: string; value?: string }[] };
}

export type BackupConfig = NonNullable<BackupPlanJson['backupConfig']> & ByLabels;
export type BackupPlan = BackupPlanJson & Named & { backupConfig?: BackupConfig };
export type Backup = BackupJson & Named & ByLabels;
export type VolumeBackup = VolumeBackupJson & Named;
export type RestorePlan = RestorePlanJson & Named;
export type Restore = RestoreJson & Named;
export type VolumeRestore = VolumeRestoreJson & Named;
export type RestoreConfig = RestoreConfigJson;
export type RestoreMode = NonNullable<RestoreConfig['namespacedResourceRestoreMode']>;
export type VolumePolicy = NonNullable<RestoreConfig['volumeDataRestorePolicy']>;

/** Backups and restores are newest first. */
export interface BackupsView {
  plans: BackupPlan[];
  backups: Backup[];
  restorePlans: RestorePlan[];
  restores: Restore[];
}

export interface ObjectName {
  kind: string;
  namespace?: string;
  name: string;
}

/** It holds no object's body, so no Secret's value. */
export interface BackupContents {
  objects: ObjectName[];
  volumes: VolumeBackup[];
}

export interface RestoreRequest {
  backup: string;
  /** As in `projects/P/locations/L/clusters/C`. */
  cluster: string;
  restoreConfig: RestoreConfig;
}

/** What a restore would do, were it started now. */
export interface RestorePreview {
  /** Why it would fail before it changed anything. */
  refusal?: string;
  /** How many objects it would make or replace. */
  restored: number;
  /** What the cluster already has, and what would become of it. */
  conflicts: (ObjectName & { outcome: 'fails' | 'kept' | 'replaced' | 'deleted' })[];
  /** Claims that would not get their data. */
  emptyClaims: ObjectName[];
}

/** Of a backup, its plan; of a volume's backup, the backup; and so on. */
export function parentOf(name: string): string {
  return name.split('/').slice(0, -2).join('/');
}

export function isUnfinished({ state }: { state?: string }): boolean {
  return state === 'CREATING' || state === 'IN_PROGRESS' || state === 'VALIDATING';
}
