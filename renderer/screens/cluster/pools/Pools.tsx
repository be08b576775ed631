import { Button, Group, Text } from '@mantine/core';
import { IconPlus, IconServer2 } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { isSpotPool } from '../../../../core/gke/cluster-features.ts';
import type { NodePool } from '../../../../core/gke/model.ts';
import { plural } from '../../../../core/gke/wording.ts';
import type { ClusterDetail, NodeView } from '../../../../core/protocol/views.ts';
import { whyUnchangeable } from '../../../components/cluster-state.ts';
import { DataTable, TwoLines, type Column } from '../../../components/DataTable.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { NodeTable } from '../../../components/picture/NodeTable.tsx';
import { presentNodes, presentValues, targetSize, zoneSizes } from '../../../components/picture/pool-state.ts';
import { SearchField } from '../../../components/SearchField.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Status, type Tone } from '../../../components/Status.tsx';
import { askToAddPool } from './dialogs.tsx';
import { PoolMenu } from './PoolMenu.tsx';

const POOL_STATES: Record<NonNullable<NodePool['status']>, [label: string, tone: Tone]> = {
  STATUS_UNSPECIFIED: ['Unknown', 'idle'],
  PROVISIONING: ['Provisioning', 'busy'],
  RUNNING: ['Running', 'ok'],
  RUNNING_WITH_ERROR: ['Running with errors', 'warn'],
  RECONCILING: ['Reconciling', 'busy'],
  STOPPING: ['Deleting', 'busy'],
  ERROR: ['Failed', 'bad'],
};

function StateCell({ state: [label, tone] }: { state: [string, Tone] }): ReactNode {
  return <Status tone={tone}>{label}</Status>;
}

function autoscalingOf({ autoscaling: limits }: NodePool): string {
  if (!limits?.enabled) return 'Off';
  if (limits.totalMaxNodeCount) return `${limits.totalMinNodeCount ?? 0}–${limits.totalMaxNodeCount} in all`;
  return `${limits.minNodeCount ?? 0}–${limits.maxNodeCount ?? 0} per zone`;
}

/** What the pool's nodes are now. While something else was asked for, that takes the place of the usual second line. */
function Present({ now, target, usual }: { now: string; target: string | undefined; usual: string }): ReactNode {
  return <TwoLines below={now === target ? usual : `Target: ${target}`}>{now}</TwoLines>;
}

function poolColumns(detail: ClusterDetail): Column<NodePool>[] {
  const nodesOf = (pool: NodePool): NodeView[] => presentNodes(detail, pool.name);
  const upgradeOf = (pool: NodePool): string => {
    if (detail.unfinishedUpgrades.includes(pool.name ?? '')) return 'Upgrade unfinished';
    return pool.upgradeSettings?.strategy === 'BLUE_GREEN' ? 'Blue-green upgrades' : 'Surge upgrades';
  };
  return [
    {
      header: 'Name',
      cell: ({ name }) => (
        <Text inherit fw={600}>
          {name}
        </Text>
      ),
    },
    {
      header: 'Status',
      kind: 'fit',
      cell: (pool) => <StateCell state={POOL_STATES[pool.status ?? 'STATUS_UNSPECIFIED']} />,
    },
    {
      header: 'Machines',
      kind: 'fit',
      cell: (pool) => (
        <Present
          now={presentValues(nodesOf(pool), 'machineType', pool.config?.machineType)}
          target={pool.config?.machineType}
          usual={isSpotPool(pool) ? 'Spot' : 'Regular'}
        />
      ),
    },
    {
      header: 'Size',
      kind: 'fit',
      cell: (pool) => (
        <Present
          now={plural(nodesOf(pool).length, 'node')}
          target={plural(targetSize(detail, pool), 'node')}
          usual={`in ${plural(zoneSizes(detail, pool).length, 'zone')}`}
        />
      ),
    },
    { header: 'Autoscaling', kind: 'fit', cell: autoscalingOf },
    {
      header: 'Version',
      kind: 'fit',
      cell: (pool) => (
        <Present
          now={presentValues(nodesOf(pool), 'version', pool.version)}
          target={pool.version}
          usual={upgradeOf(pool)}
        />
      ),
    },
    {
      header: 'Actions',
      kind: 'actions',
      cell: (pool) => (
        <Group justify="flex-end">
          <PoolMenu detail={detail} pool={pool} />
        </Group>
      ),
    },
  ];
}

export function Pools({ detail }: { detail: ClusterDetail }): ReactNode {
  const [search, setSearch] = useState('');
  // A pool that is yet to be named overlaps only work on the whole cluster.
  const obstacle = whyUnchangeable(detail.summary, '');
  const add = (
    <Button
      size="xs"
      variant="default"
      leftSection={<IconPlus size={14} />}
      disabled={obstacle !== undefined}
      title={obstacle}
      onClick={() => askToAddPool(detail)}
    >
      Add node pool
    </Button>
  );
  return (
    <>
      <Panel title="Node pools" actions={add} flush>
        <DataTable
          label="Node pools"
          rows={detail.cluster.nodePools ?? []}
          columns={poolColumns(detail)}
          rowKey={({ name }) => name ?? ''}
          empty={<EmptyState icon={IconServer2} title="No node pools" />}
        />
      </Panel>
      <Panel title="Nodes" actions={<SearchField label="Filter nodes" onChange={setSearch} />} flush>
        <NodeTable nodes={detail.nodes} health={detail.summary.health} search={search} />
      </Panel>
    </>
  );
}
