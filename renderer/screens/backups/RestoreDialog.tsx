import { Alert, Checkbox, Group, NativeSelect, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { skipToken, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { lastSegment } from '../../../core/gke/names.ts';
import { plural } from '../../../core/gke/wording.ts';
import {
  type Backup,
  type RestoreConfig,
  type RestoreMode,
  type RestorePreview,
  type VolumePolicy,
} from '../../../core/protocol/backups.ts';
import { api, clusterName } from '../../api/client.ts';
import { DataTable, type Column } from '../../components/DataTable.tsx';
import { RequestForm } from '../../components/FormDialog.tsx';
import { Panel } from '../../components/Panel.tsx';
import { Loaded } from '../../components/states.tsx';
import { Status, type Tone } from '../../components/Status.tsx';
import { firstFew } from '../../lib/format.ts';
import { useClusterField } from './ClusterField.tsx';
import { restore } from './requests.ts';
import { MODES, objectText } from './words.tsx';

type Conflict = RestorePreview['conflicts'][number];

const MOST_NAMED = 5;

/** The API's own refusal names the mode by its constant. */
const IN_THE_WAY = 'The cluster already has what is listed below. Choose another cluster, or what to do on a conflict.';

const OUTCOMES: Record<Conflict['outcome'], [Tone, string]> = {
  fails: ['bad', 'Fails the restore'],
  deleted: ['bad', 'Is deleted first'],
  replaced: ['warn', 'Is replaced'],
  kept: ['idle', 'Stays as it is'],
};

const COLUMNS: Column<Conflict>[] = [
  { header: 'Kind', kind: 'fit', cell: ({ kind }) => kind },
  { header: 'Name', cell: objectText },
  {
    header: 'Outcome',
    kind: 'fit',
    cell: ({ outcome }) => <Status tone={OUTCOMES[outcome][0]}>{OUTCOMES[outcome][1]}</Status>,
  },
];

function Preview({ refusal, restored, conflicts, emptyClaims }: RestorePreview): ReactNode {
  const empty = firstFew(emptyClaims.map(objectText), MOST_NAMED);
  return (
    <Stack gap="sm">
      {refusal && (
        <Alert color="red">{conflicts.some(({ outcome }) => outcome === 'fails') ? IN_THE_WAY : refusal}</Alert>
      )}
      {emptyClaims.length > 0 && (
        <Alert color="yellow">
          {plural(emptyClaims.length, 'claim')} will get no data from the backup: {empty}.
        </Alert>
      )}
      {!refusal && (
        <Text size="sm">
          {plural(restored, 'object')} will be restored
          {conflicts.length === 0 && ', and nothing in the cluster is in the way'}.
        </Text>
      )}
      {conflicts.length > 0 && (
        <Panel title="Conflicts" description="What the cluster already has." flush>
          <DataTable
            label="Conflicts"
            rows={conflicts}
            columns={COLUMNS}
            rowKey={(each) => `${each.kind} ${objectText(each)}`}
            empty={null}
          />
        </Panel>
      )}
    </Stack>
  );
}

function RestoreDialog({ backup }: { backup: Backup }): ReactNode {
  const [target, clusterField] = useClusterField(
    'Into the cluster',
    backup.clusterMetadata?.cluster,
    backup.name.split('/')[1],
  );
  const [mode, setMode] = useState<RestoreMode>('FAIL_ON_CONFLICT');
  const [volumes, setVolumes] = useState<VolumePolicy>(
    backup.containsVolumeData ? 'RESTORE_VOLUME_DATA_FROM_BACKUP' : 'NO_VOLUME_DATA_RESTORATION',
  );
  const [clusterScoped, setClusterScoped] = useState(false);
  const restoreConfig: RestoreConfig = {
    allNamespaces: true,
    namespacedResourceRestoreMode: mode,
    volumeDataRestorePolicy: volumes,
    ...(clusterScoped && {
      clusterResourceRestoreScope: { allGroupKinds: true },
      clusterResourceConflictPolicy: 'USE_EXISTING_VERSION',
    }),
  };
  const request = target && { backup: backup.name, cluster: clusterName(target), restoreConfig };
  const preview = useQuery({
    queryKey: ['restore preview', request],
    queryFn: request ? () => api.act('/backups/preview', request) : skipToken,
    gcTime: 0,
  });
  const loses = preview.data?.conflicts.some(({ outcome }) => outcome === 'deleted' || outcome === 'replaced');
  return (
    <RequestForm
      action="Restore"
      danger={loses}
      disabled={!preview.data || Boolean(preview.data.refusal)}
      onSubmit={async () => target && restore(backup, target, restoreConfig)}
    >
      {clusterField}
      <Group grow align="flex-start">
        <NativeSelect
          label="On a conflict"
          data={Object.entries(MODES).map(([value, label]) => ({ value, label }))}
          value={mode}
          onChange={(event) => setMode(event.currentTarget.value as RestoreMode)}
        />
        <NativeSelect
          label="Volumes"
          data={[
            {
              value: 'RESTORE_VOLUME_DATA_FROM_BACKUP',
              label: 'New disks with the saved data',
              disabled: !backup.containsVolumeData,
            },
            { value: 'REUSE_VOLUME_HANDLE_FROM_BACKUP', label: 'The original disks, as they are' },
            { value: 'NO_VOLUME_DATA_RESTORATION', label: 'New, empty disks' },
          ]}
          value={volumes}
          onChange={(event) => setVolumes(event.currentTarget.value as VolumePolicy)}
        />
      </Group>
      <Checkbox
        label="Also restore cluster-scoped objects that the cluster lacks"
        description="These are custom resource definitions, storage classes, cluster roles and the like."
        checked={clusterScoped}
        onChange={(event) => setClusterScoped(event.currentTarget.checked)}
      />
      {request && (
        <Loaded query={preview} what="the preview">
          {(found) => <Preview {...found} />}
        </Loaded>
      )}
    </RequestForm>
  );
}

export function askToRestore(backup: Backup): void {
  modals.open({
    title: `Restore ${lastSegment(backup.name)}`,
    size: 'lg',
    children: <RestoreDialog backup={backup} />,
  });
}
