import { Badge, Button, Group, SimpleGrid, Stack, Text, Timeline } from '@mantine/core';
import { IconTimeline } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { FailoverView } from '../../../../core/protocol/failovers.ts';
import type { ClusterDetail, ClusterSummary } from '../../../../core/protocol/views.ts';
import sample from '../../../../examples/stateful-ha/side-by-side.yaml?raw';
import { api, clusterName } from '../../../api/client.ts';
import { useAction } from '../../../api/use-action.ts';
import { whyUnchangeable } from '../../../components/cluster-state.ts';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Clock, Elapsed } from '../../../components/time.tsx';
import { formatDuration } from '../../../lib/format.ts';
import { notifyDone } from '../../../lib/notify.ts';
import { ApplySample } from '../ApplySample.tsx';
import { LiveList } from '../LiveList.tsx';
import { failoverSteps, type FailoverStep } from './failover-steps.ts';

const MOST_SHOWN = 8;

function lineTo(next: FailoverStep | undefined): string {
  return next?.time ? 'solid' : next ? 'dashed' : 'none';
}

function Failover({ failover }: { failover: FailoverView }): ReactNode {
  const { namespace, pod, waitSeconds, downTime, readyTime } = failover;
  const steps = failoverSteps(failover);
  const name = `${namespace}/${pod}`;
  return (
    <Stack component="article" aria-label={name} gap="sm">
      <div>
        <Group gap="xs">
          <Text fw={600} style={{ overflowWrap: 'anywhere' }}>
            {name}
          </Text>
          <Badge variant="light" color={waitSeconds === undefined ? 'gray' : undefined}>
            {waitSeconds === undefined ? 'Not protected' : 'Protected'}
          </Badge>
        </Group>
        <Text size="sm">
          {readyTime ? 'Was down for ' : 'Down for '}
          <b>
            <Elapsed startTime={downTime} endTime={readyTime} />
          </b>
          {!readyTime && ' so far'}
        </Text>
      </div>
      <Timeline
        active={steps.findLastIndex(({ time }) => time)}
        color={readyTime ? 'green' : 'yellow'}
        bulletSize={12}
        lineWidth={2}
      >
        {steps.map(({ text, time }, index) => (
          <Timeline.Item
            key={text}
            mt={index === 0 ? 0 : 'sm'}
            style={{ '--tli-border-style': lineTo(steps[index + 1]) }}
          >
            <Text size="xs" c="dimmed" lh={1}>
              {!time ? (
                'Now'
              ) : index === 0 ? (
                <Clock time={time} />
              ) : (
                `After ${formatDuration(Date.parse(time) - Date.parse(downTime))}`
              )}
            </Text>
            <Text size="sm" mt={2} style={{ overflowWrap: 'anywhere' }}>
              {text}
            </Text>
          </Timeline.Item>
        ))}
      </Timeline>
    </Stack>
  );
}

function NoFailovers({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const sayWhatNext = (): void =>
    notifyDone('The sample is in the namespace ledgers. Once both pods run, take their zone down.');
  const action = <ApplySample cluster={cluster} name="ledgers" manifests={sample} onDone={sayWhatNext} />;
  return (
    <EmptyState icon={IconTimeline} title="No StatefulSet has lost a node yet" action={action}>
      The sample has a protected and an unprotected StatefulSet in one zone. The cluster needs nodes in a second zone
      too.
    </EmptyState>
  );
}

function Off({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const update = { desiredAddonsConfig: { statefulHaConfig: { enabled: true } } };
  const turnOn = useAction(() => api.gke('PUT', clusterName(cluster), { update }), {
    failure: 'Could not turn on Stateful HA',
  });
  const obstacle = whyUnchangeable(cluster);
  return (
    <Group justify="space-between" wrap="nowrap" p="md">
      <Text size="sm">
        Stateful HA is off in this cluster. With it, a protected StatefulSet’s pod moves to another zone.
      </Text>
      <Button
        variant="default"
        size="xs"
        flex="none"
        disabled={obstacle !== undefined}
        title={obstacle}
        loading={turnOn.pending}
        onClick={() => turnOn.run()}
      >
        Turn on Stateful HA
      </Button>
    </Group>
  );
}

export function Failovers({ detail: { summary, cluster } }: { detail: ClusterDetail }): ReactNode {
  return (
    <Panel title="Failovers" description="What became of StatefulSets’ pods whose node stopped answering." flush>
      {cluster.addonsConfig?.statefulHaConfig?.enabled ? (
        <LiveList cluster={summary} topic="failovers">
          {(failovers) => {
            if (failovers.length === 0) return <NoFailovers cluster={summary} />;
            const newest = failovers.toSorted(
              (a, b) => b.downTime.localeCompare(a.downTime) || a.pod.localeCompare(b.pod),
            );
            return (
              <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl" p="md">
                {newest.slice(0, MOST_SHOWN).map((failover) => (
                  <Failover key={failover.id} failover={failover} />
                ))}
                {newest.length > MOST_SHOWN && (
                  <Text size="sm" c="dimmed">
                    And {plural(newest.length - MOST_SHOWN, 'earlier failover')}.
                  </Text>
                )}
              </SimpleGrid>
            );
          }}
        </LiveList>
      ) : (
        <Off cluster={summary} />
      )}
    </Panel>
  );
}
