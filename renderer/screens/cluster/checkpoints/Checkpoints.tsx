import { Button, Group, Text } from '@mantine/core';
import { IconDeviceFloppy, IconFlag, IconRestore } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { sizeText } from '../../../../core/gke/wording.ts';
import type { CheckpointView } from '../../../../core/protocol/checkpoints.ts';
import type { ClusterSummary } from '../../../../core/protocol/views.ts';
import { api } from '../../../api/client.ts';
import { clusterQueryKey } from '../../../api/queries.ts';
import { whyBusy, whyUnchangeable } from '../../../components/cluster-state.ts';
import { DataTable, type Column } from '../../../components/DataTable.tsx';
import { DeleteMenu } from '../../../components/DeleteMenu.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState, Loaded } from '../../../components/states.tsx';
import { Ago } from '../../../components/time.tsx';
import { formatNumber } from '../../../lib/format.ts';
import { askToReset, askToSave } from './dialogs.tsx';

function RowActions({ cluster, name }: { cluster: ClusterSummary; name: string }): ReactNode {
  const obstacle = whyUnchangeable(cluster);
  return (
    <Group gap="xs" justify="flex-end" wrap="nowrap">
      <Button
        size="compact-xs"
        variant="subtle"
        aria-label={`Reset to ${name}`}
        disabled={obstacle !== undefined}
        title={obstacle}
        onClick={() => askToReset(cluster, name)}
      >
        Reset
      </Button>
      <DeleteMenu
        noun="checkpoint"
        name={name}
        message="The cluster stays as it is, and can no longer be reset to this checkpoint."
        obstacle={whyBusy(cluster)}
        onDelete={() => api.actOnCluster(cluster, '/delete-checkpoint', { name })}
      />
    </Group>
  );
}

const COLUMNS: Column<CheckpointView>[] = [
  {
    header: 'Name',
    sortBy: ({ name }) => name,
    cell: ({ name }) => (
      <Text inherit fw={600}>
        {name}
      </Text>
    ),
  },
  {
    header: 'Saved',
    kind: 'fit',
    sortBy: ({ createTime }) => createTime,
    cell: ({ createTime }) => <Ago time={createTime} />,
  },
  { header: 'Version', kind: 'fit', cell: ({ version }) => version },
  { header: 'Nodes', kind: 'numeric', cell: ({ nodes }) => formatNumber(nodes) },
  { header: 'Disks', kind: 'numeric', cell: ({ disks }) => formatNumber(disks) },
  {
    header: 'Size',
    kind: 'numeric',
    sortBy: ({ sizeBytes }) => sizeBytes,
    cell: ({ sizeBytes }) => (sizeBytes === 0 ? 'Settings only' : sizeText(sizeBytes)),
  },
];

export function Checkpoints({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const query = useQuery({
    queryKey: clusterQueryKey(cluster, '/checkpoints'),
    queryFn: () => api.readCluster(cluster, '/checkpoints'),
    gcTime: 0,
  });
  const obstacle = whyUnchangeable(cluster);
  const button = { size: 'xs', variant: 'default', disabled: obstacle !== undefined, title: obstacle };
  const actions = (
    <>
      <Button {...button} leftSection={<IconRestore size={14} />} onClick={() => askToReset(cluster)}>
        Reset as created
      </Button>
      <Button {...button} leftSection={<IconDeviceFloppy size={14} />} onClick={() => askToSave(cluster)}>
        Save checkpoint
      </Button>
    </>
  );
  const rowActions: Column<CheckpointView> = {
    header: 'Actions',
    kind: 'actions',
    cell: ({ name }) => <RowActions cluster={cluster} name={name} />,
  };
  const none = (
    <EmptyState title="No checkpoints yet" icon={IconFlag}>
      Save one while the cluster is as you want it. A reset then takes it back there, at the same address.
    </EmptyState>
  );
  return (
    <Panel
      title="Checkpoints"
      description="The cluster’s settings, objects and volumes’ data at one moment."
      actions={actions}
      flush
    >
      <Loaded query={query} what="the checkpoints">
        {(checkpoints) => (
          <DataTable
            label="Checkpoints"
            rows={checkpoints.toReversed()}
            columns={[...COLUMNS, rowActions]}
            rowKey={({ name }) => name}
            empty={none}
          />
        )}
      </Loaded>
    </Panel>
  );
}
