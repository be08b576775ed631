import type { ReactNode } from 'react';
import { sizeText } from '../../../../core/gke/wording.ts';
import { diskStanding, type DiskView, type SnapshotView } from '../../../../core/protocol/disks.ts';
import { api } from '../../../api/client.ts';
import { DataTable, TwoLines, type Column } from '../../../components/DataTable.tsx';
import { DeleteMenu } from '../../../components/DeleteMenu.tsx';
import { Ago } from '../../../components/time.tsx';
import { formatNumber } from '../../../lib/format.ts';
import { Explained } from '../../cluster/Explained.tsx';
import { changing } from '../reads.tsx';

interface DeletionProps {
  noun: 'disk' | 'snapshot';
  of: DiskView | SnapshotView;
  obstacle?: string;
}

function Deletion({ of: { name, path }, ...menu }: DeletionProps): ReactNode {
  return (
    <DeleteMenu
      {...menu}
      name={name}
      message="Its data will be lost for good, and a volume claim that needs it will fail."
      onDelete={() => changing(api.request('DELETE', `/compute/v1/${path}`))}
    />
  );
}

const SIZE: Column<DiskView | SnapshotView> = {
  header: 'Size',
  kind: 'numeric',
  sortBy: ({ sizeGb }) => sizeGb,
  cell: ({ sizeGb, storedBytes }) => (
    <TwoLines below={storedBytes ? `${sizeText(storedBytes)} stored` : undefined}>{formatNumber(sizeGb)} GiB</TwoLines>
  ),
};

const CREATED: Column<DiskView | SnapshotView> = {
  header: 'Created',
  kind: 'fit',
  sortBy: ({ created }) => created,
  cell: ({ created }) => <Ago time={created} />,
};

function DiskStatus({ disk }: { disk: DiskView }): ReactNode {
  const tone = !disk.isReady ? 'busy' : disk.nodes.length > 0 ? 'ok' : 'idle';
  return <Explained tone={tone} label={diskStanding(disk)} cause={disk.nodes.join(', ')} />;
}

const DISK_COLUMNS: Column<DiskView>[] = [
  {
    header: 'Name',
    width: '34%',
    sortBy: ({ name }) => name,
    cell: ({ name, project, madeFor }) => (
      <TwoLines below={madeFor ? `${project}, made for ${madeFor}` : project}>{name}</TwoLines>
    ),
  },
  { header: 'Status', sortBy: diskStanding, cell: (disk) => <DiskStatus disk={disk} /> },
  {
    header: 'Zones',
    kind: 'fit',
    sortBy: ({ zones }) => zones.join(),
    cell: ({ zones, type }) => (
      <TwoLines below={type}>
        {zones.map((zone) => (
          <span key={zone} style={{ display: 'block' }}>
            {zone}
          </span>
        ))}
      </TwoLines>
    ),
  },
  SIZE,
  CREATED,
  {
    header: 'Actions',
    kind: 'actions',
    cell: (disk) => (
      <Deletion noun="disk" of={disk} obstacle={disk.nodes[0] && 'A disk that is attached cannot be deleted.'} />
    ),
  },
];

const SNAPSHOT_COLUMNS: Column<SnapshotView>[] = [
  {
    header: 'Name',
    sortBy: ({ name }) => name,
    cell: ({ name, project, disk }) => <TwoLines below={`${project}, of ${disk}`}>{name}</TwoLines>,
  },
  {
    header: 'Status',
    cell: ({ isReady }) => <Explained tone={isReady ? 'ok' : 'busy'} label={isReady ? 'Ready' : 'Creating'} />,
  },
  SIZE,
  CREATED,
  { header: 'Actions', kind: 'actions', cell: (snapshot) => <Deletion noun="snapshot" of={snapshot} /> },
];

export function DiskTable({ disks, empty }: { disks: DiskView[]; empty: ReactNode }): ReactNode {
  return <DataTable label="Disks" rows={disks} columns={DISK_COLUMNS} rowKey={({ path }) => path} empty={empty} />;
}

export function SnapshotTable({ snapshots, empty }: { snapshots: SnapshotView[]; empty: ReactNode }): ReactNode {
  return (
    <DataTable
      label="Snapshots"
      rows={snapshots}
      columns={SNAPSHOT_COLUMNS}
      rowKey={({ path }) => path}
      empty={empty}
    />
  );
}
