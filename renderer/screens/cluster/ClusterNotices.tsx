import { Alert, Button, Group, Text } from '@mantine/core';
import { IconAlertTriangle, IconPlayerStopFilled } from '@tabler/icons-react';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { ClusterSummary, Conflict } from '../../../core/protocol/views.ts';
import { ApiOnlyNotice } from '../../components/ApiOnlyNotice.tsx';
import { useAskToDelete, useAskToForget, useAskToRecover, usePower } from '../../components/cluster-actions.ts';
import { WithCode } from '../../components/WithCode.tsx';
import { editPage } from '../../lib/pages.ts';

function Cause({ message }: { message: string | undefined }): ReactNode {
  return (
    <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
      <WithCode text={message ?? ''} />
    </Text>
  );
}

function Failed({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const navigate = useNavigate();
  const retry = (): void => void navigate(editPage(cluster));
  const askToDelete = useAskToDelete(cluster);
  return (
    <Alert color="red" title="The cluster could not be created" icon={<IconAlertTriangle size={18} />}>
      <Cause message={cluster.message} />
      <Group gap="xs" mt="sm">
        <Button size="xs" onClick={retry}>
          Review and retry
        </Button>
        <Button size="xs" variant="default" onClick={askToDelete}>
          Delete…
        </Button>
      </Group>
    </Alert>
  );
}

function Unreachable({ cluster }: { cluster: ClusterSummary }): ReactNode {
  return (
    <Alert color="yellow" title="The cluster’s engine does not answer" icon={<IconAlertTriangle size={18} />}>
      <Cause message={cluster.message} />
      <Text size="sm" mt={4}>
        Nothing is lost: the cluster comes back with its engine.
      </Text>
    </Alert>
  );
}

const CONFLICT_TITLES: Record<Conflict['kind'], string> = {
  'other-engine': 'This cluster is on another engine',
  'other-folder': 'Another data folder runs this cluster',
  'records-behind': 'The records are older than the cluster',
  'data-lost': 'The cluster’s data is gone',
};

function InConflict({ cluster, conflict }: { cluster: ClusterSummary; conflict: Conflict }): ReactNode {
  const [askToRecover, askToDelete, askToForget] = [
    useAskToRecover(cluster),
    useAskToDelete(cluster),
    useAskToForget(cluster),
  ];
  const lost = conflict.kind === 'data-lost';
  return (
    <Alert
      color={lost ? 'red' : 'yellow'}
      title={CONFLICT_TITLES[conflict.kind]}
      icon={<IconAlertTriangle size={18} />}
    >
      <Cause message={cluster.message} />
      <Group gap="xs" mt="sm">
        {conflict.recovery && (
          <Button size="xs" onClick={askToRecover}>
            Recover…
          </Button>
        )}
        <Button size="xs" variant="default" onClick={lost ? askToDelete : askToForget}>
          {lost ? 'Delete…' : 'Forget…'}
        </Button>
      </Group>
    </Alert>
  );
}

function Stopped({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const start = usePower(cluster, 'start');
  return (
    <Alert color="gray" icon={<IconPlayerStopFilled size={18} />}>
      <Group justify="space-between">
        This cluster is stopped and uses no memory. Its workloads and kubeconfig are kept.
        <Button size="compact-sm" fz="xs" loading={start.pending} onClick={() => start.run()}>
          Start cluster
        </Button>
      </Group>
    </Alert>
  );
}

function HealthNotice({ cluster }: { cluster: ClusterSummary }): ReactNode {
  if (cluster.conflict) return <InConflict cluster={cluster} conflict={cluster.conflict} />;
  if (cluster.health === 'failed') return <Failed cluster={cluster} />;
  if (cluster.health === 'stopped') return <Stopped cluster={cluster} />;
  return cluster.health === 'unreachable' && <Unreachable cluster={cluster} />;
}

export function ClusterNotices({ cluster }: { cluster: ClusterSummary }): ReactNode {
  return (
    <>
      {cluster.runtime === 'api-only' && <ApiOnlyNotice />}
      <HealthNotice cluster={cluster} />
    </>
  );
}
