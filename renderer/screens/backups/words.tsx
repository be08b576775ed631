import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import type {
  Backup,
  BackupConfig,
  BackupPlan,
  ObjectName,
  Restore,
  RestoreMode,
} from '../../../core/protocol/backups.ts';
import { Status, type Tone } from '../../components/Status.tsx';
import { formatDateTime } from '../../lib/format.ts';

const STATES: Record<string, [Tone, string]> = {
  CREATING: ['busy', 'Waiting'],
  IN_PROGRESS: ['busy', 'In progress'],
  VALIDATING: ['busy', 'Validating'],
  SUCCEEDED: ['ok', 'Succeeded'],
  FAILED: ['bad', 'Failed'],
  DELETING: ['idle', 'Deleting'],
};

export const MODES: Partial<Record<RestoreMode, string>> = {
  FAIL_ON_CONFLICT: 'Fail if a namespace exists',
  DELETE_AND_RESTORE: 'Delete the namespace first',
  MERGE_SKIP_ON_CONFLICT: 'Merge, and keep what exists',
  MERGE_REPLACE_VOLUME_ON_CONFLICT: 'Merge, and replace only volumes',
  MERGE_REPLACE_ON_CONFLICT: 'Merge, and replace what exists',
};

export function StateOf({ of: { state = 'CREATING', stateReason } }: { of: Backup | Restore }): ReactNode {
  const [tone, word] = STATES[state] ?? ['idle', state];
  return (
    <>
      <Status tone={tone}>{word}</Status>
      {stateReason && (
        <Text size="xs" c="dimmed" mt={2} style={{ whiteSpace: 'pre-line', overflowWrap: 'anywhere' }}>
          {stateReason}
        </Text>
      )}
    </>
  );
}

export function objectText({ namespace, name }: Partial<ObjectName>): string {
  return namespace ? `${namespace}/${name}` : (name ?? '');
}

export function scopeText({
  selectedNamespaces,
  selectedApplications,
  selectedNamespaceLabels,
}: BackupConfig | Backup = {}): string {
  const names = selectedNamespaces?.namespaces;
  if (names) return `${names.length > 1 ? 'Namespaces' : 'Namespace'} ${names.join(', ')}`;
  if (selectedApplications) return `Applications ${selectedApplications.namespacedNames?.map(objectText).join(', ')}`;
  const labels = selectedNamespaceLabels?.resourceLabels?.map(({ key, value = '' }) => `${key}=${value}`);
  return labels ? `Namespaces labelled ${labels.join(' or ')}` : 'All namespaces';
}

export function scheduleText({ backupSchedule = {}, deactivated }: BackupPlan): string {
  const { nextScheduledBackupTime: next, paused } = backupSchedule;
  if (deactivated) return 'Deactivated';
  if (paused) return 'Schedule paused';
  return next ? `Next on ${formatDateTime(next)}` : 'No schedule';
}

export function countsText(objects = 0, volumes = 0): string {
  return `${plural(objects, 'object')}, ${plural(volumes, 'volume')}`;
}
