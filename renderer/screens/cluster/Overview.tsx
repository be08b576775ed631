import { Button, Drawer, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { ClusterDetail } from '../../../core/protocol/views.ts';
import { whyUnchangeable } from '../../components/cluster-state.ts';
import { LogView } from '../../components/LogView.tsx';
import { Panel } from '../../components/Panel.tsx';
import { LivePicture } from '../../components/picture/LivePicture.tsx';
import { PoolMenu } from './pools/PoolMenu.tsx';
import { askToUpgradeControlPlane } from './upgrades.tsx';

export function Overview({ detail }: { detail: ClusterDetail }): ReactNode {
  const { summary } = detail;
  const [readingLog, log] = useDisclosure();
  const real = summary.runtime === 'docker';
  const obstacle = whyUnchangeable(summary);
  const controlPlaneActions = (
    <>
      {real && (
        <Button variant="subtle" size="compact-sm" aria-label="Log of the control plane" onClick={log.open}>
          Log
        </Button>
      )}
      <Button
        variant="subtle"
        size="compact-sm"
        aria-label="Upgrade the control plane"
        disabled={obstacle !== undefined}
        title={obstacle}
        bg={obstacle && 'transparent'}
        onClick={() => askToUpgradeControlPlane(detail)}
      >
        Upgrade
      </Button>
    </>
  );
  return (
    <Panel>
      <LivePicture
        cluster={summary}
        controlPlaneActions={controlPlaneActions}
        poolActions={summary.mode === 'standard' ? (pool) => <PoolMenu detail={detail} pool={pool} /> : undefined}
      />
      {detail.nodes.length > 0 && (
        <Text size="xs" c="dimmed" mt="sm" mx={2}>
          {real
            ? 'A pod is as wide as its CPU request; bars show requested against allocatable. Node sizes are declared, as on GKE: real use is bounded by this machine.'
            : 'These nodes are records, with the sizes that GKE would give them. Nothing runs on them.'}
          {summary.simulatedNodes && ' Simulated nodes have no container: their pods run nothing and get no traffic.'}
        </Text>
      )}
      <Drawer opened={readingLog} onClose={log.close} title="Control plane" size={760}>
        <LogView cluster={summary} name={`${summary.name}-control-plane`} />
      </Drawer>
    </Panel>
  );
}
