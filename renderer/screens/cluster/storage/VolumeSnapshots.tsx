import type { ReactNode } from 'react';
import type { VolumeSnapshotView } from '../../../../core/protocol/disks.ts';
import type { ClusterSummary } from '../../../../core/protocol/views.ts';
import { useLive } from '../../../api/use-live.ts';
import { DataTable, TwoLines, type Column } from '../../../components/DataTable.tsx';
import { Panel } from '../../../components/Panel.tsx';
import type { Tone } from '../../../components/Status.tsx';
import { Ago } from '../../../components/time.tsx';
import { Explained } from '../Explained.tsx';

const TONES: Record<VolumeSnapshotView['status'], Tone> = {
  Ready: 'ok',
  Creating: 'busy',
  Failed: 'bad',
  Terminating: 'idle',
};

const COLUMNS: Column<VolumeSnapshotView>[] = [
  {
    header: 'Name',
    sortBy: ({ name }) => name,
    cell: ({ name, namespace }) => <TwoLines below={namespace}>{name}</TwoLines>,
  },
  {
    header: 'Status',
    width: '40%',
    sortBy: ({ status }) => status,
    cell: ({ status, cause }) => <Explained tone={TONES[status]} label={status} cause={cause} />,
  },
  { header: 'Of claim', cell: ({ claim }) => claim ?? '–' },
  { header: 'Size', kind: 'numeric', cell: ({ size }) => size ?? '–' },
  {
    header: 'Created',
    kind: 'fit',
    sortBy: ({ createTime }) => createTime,
    cell: ({ createTime }) => <Ago time={createTime} />,
  },
];

export function VolumeSnapshots({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const snapshots = useLive(cluster, 'snapshots').data ?? [];
  return (
    snapshots.length > 0 && (
      <Panel title="Volume snapshots" description="A claim in the same namespace can name one as its dataSource." flush>
        <DataTable
          label="Volume snapshots"
          rows={snapshots}
          columns={COLUMNS}
          rowKey={({ namespace, name }) => `${namespace}/${name}`}
          empty={null}
        />
      </Panel>
    )
  );
}
