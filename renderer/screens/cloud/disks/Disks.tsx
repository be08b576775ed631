import { IconCamera, IconDatabase } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Current, useCloud } from '../reads.tsx';
import { DiskTable, SnapshotTable } from './DiskTables.tsx';

export function Disks(): ReactNode {
  const noDisks = (
    <EmptyState title="No disks yet" icon={IconDatabase}>
      A volume claim makes one, and so do gcloud and Terraform.
    </EmptyState>
  );
  const noSnapshots = (
    <EmptyState title="No snapshots yet" icon={IconCamera}>
      A VolumeSnapshot makes one, and so do gcloud and Terraform.
    </EmptyState>
  );
  return (
    <>
      <Panel
        title="Persistent disks"
        description="As on GKE, a deleted cluster’s disks stay until you delete them."
        flush
      >
        <Current query={useCloud('/disks')} what="the disks">
          {(disks) => <DiskTable disks={disks} empty={noDisks} />}
        </Current>
      </Panel>
      <Panel title="Snapshots" description="A snapshot outlives its disk, and restores into any zone." flush>
        <Current query={useCloud('/snapshots')} what="the snapshots">
          {(snapshots) => <SnapshotTable snapshots={snapshots} empty={noSnapshots} />}
        </Current>
      </Panel>
    </>
  );
}
