import type { ReactNode } from 'react';
import type { ClusterSummary } from '../../../../core/protocol/views.ts';
import { Panel } from '../../../components/Panel.tsx';
import { DiskTable } from '../../cloud/disks/DiskTables.tsx';
import { useCloud } from '../../cloud/reads.tsx';

/** They are known while the cluster is stopped too. The claims' panel explains where disks come from. */
export function ClusterDisks({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const disks = (useCloud('/disks').data ?? []).filter((disk) => disk.cluster?.id === cluster.id);
  return (
    disks.length > 0 && (
      <Panel title="Persistent disks" description="Deleting the cluster keeps them, as GKE does." flush>
        <DiskTable disks={disks} empty={null} />
      </Panel>
    )
  );
}
