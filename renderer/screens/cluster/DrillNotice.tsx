import { Alert, Button, Group, Stack, Text } from '@mantine/core';
import { IconPlugX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { stockoutText } from '../../../core/gke/stockouts.ts';
import { plural } from '../../../core/gke/wording.ts';
import type { ClusterDetail, ClusterSummary, Outage } from '../../../core/protocol/views.ts';
import { api } from '../../api/client.ts';
import { useAction } from '../../api/use-action.ts';
import { whyNotRunning } from '../../components/cluster-state.ts';
import { Deadline } from '../../components/Deadline.tsx';

const MOST_NODES = 4;

interface StepProps {
  /** The button that takes the step now. */
  action: string;
  perform: () => Promise<unknown>;
  children: ReactNode;
}

/** One thing that the drill waits for. */
function Step({ action, perform, children }: StepProps): ReactNode {
  const request = useAction(perform, { failure: `Could not ${action.toLowerCase()}` });
  return (
    <Group justify="space-between" wrap="nowrap">
      <Text size="sm">{children}</Text>
      <Button size="xs" variant="default" flex="none" w={136} loading={request.pending} onClick={() => request.run()}>
        {action}
      </Button>
    </Group>
  );
}

function StrandedPods({ cluster, outage }: { cluster: ClusterSummary; outage: Outage }): ReactNode {
  const { waiting, bare, evictionTime } = outage;
  const pods = `${plural(waiting, 'pod')} of yours ${waiting === 1 ? 'is' : 'are'} still bound to a node that is down.`;
  if (!evictionTime) {
    return (
      <Text size="sm">
        {pods} Kubernetes evicts nothing while every node is down, and no autoscaler could add one elsewhere.
      </Text>
    );
  }
  return (
    <Step action="Evict pods now" perform={() => api.actOnCluster(cluster, '/evict-pods', {})}>
      {pods} A pod tolerates an unreachable node for five minutes unless it says otherwise, and is only then made again
      elsewhere. Eviction begins <Deadline time={evictionTime} />.
      {bare > 0 && ` ${plural(bare, 'pod')} with no controller will be lost.`}
    </Step>
  );
}

/** What a drill has taken down, what it waits for, and how to skip that or end it. */
export function DrillNotice({
  detail: { summary, downZones, stockouts = [], outage },
}: {
  detail: ClusterDetail;
}): ReactNode {
  if ((!outage && stockouts.length === 0) || whyNotRunning(summary)) return null;
  const { nodes = [], terminating = 0 } = outage ?? {};
  return (
    <Alert role="note" color="yellow" title="A failure is being rehearsed" icon={<IconPlugX size={18} />}>
      <Stack gap="xs">
        {downZones.map((zone) => (
          <Step key={zone} action="Bring zone back" perform={() => api.actOnCluster(summary, '/zone-up', { zone })}>
            Zone {zone} is down until you bring it back. No node there runs or is repaired.
          </Step>
        ))}
        {[...Map.groupBy(stockouts, ({ resource }) => resource)].map(([resource, alike]) => (
          <Step
            key={resource}
            action="Lift stockout"
            perform={() => api.actOnCluster(summary, '/lift-stockout', { resource })}
          >
            Until you lift the stockout, {stockoutText(alike)}. Nodes that run keep running, and no new one starts.
          </Step>
        ))}
        {nodes.slice(0, MOST_NODES).map(({ name: node, cause, repairTime }) => (
          <Step
            key={node}
            action="Bring node back"
            perform={() => api.actOnCluster(summary, '/restore-node', { node })}
          >
            Node {node} was {cause}.{' '}
            {repairTime ? (
              <>
                It is made again <Deadline time={repairTime} />.
              </>
            ) : (
              'Its pool has no auto-repair, so it stays down until you bring it back.'
            )}
          </Step>
        ))}
        {nodes.length > MOST_NODES && <Text size="sm">And {plural(nodes.length - MOST_NODES, 'more node')}.</Text>}
        {outage && outage.waiting > 0 && <StrandedPods cluster={summary} outage={outage} />}
        {terminating > 0 && (
          <Text size="sm">
            {plural(terminating, 'evicted pod')} will stay Terminating until {terminating === 1 ? 'its' : 'their'} node
            is back. A Deployment makes new pods meanwhile, and a StatefulSet does not.
          </Text>
        )}
      </Stack>
    </Alert>
  );
}
