import { Badge, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { ClassView } from '../../../../core/protocol/live.ts';
import type { ClusterSummary } from '../../../../core/protocol/views.ts';
import { useLive } from '../../../api/use-live.ts';
import { Panel } from '../../../components/Panel.tsx';

function Step({ place, nodes, children }: { place: string; nodes: number; children: ReactNode }): ReactNode {
  return (
    <Group gap="sm" wrap="nowrap" maw={560}>
      <Text size="sm" c="dimmed" w={72} flex="none">
        {place}
      </Text>
      <Text size="sm" flex={1}>
        {children}
      </Text>
      <Text size="sm" c={nodes > 0 ? undefined : 'dimmed'} fw={nodes > 0 ? 600 : undefined} flex="none">
        {plural(nodes, 'node')}
      </Text>
    </Group>
  );
}

function OneClass({ view }: { view: ClassView }): ReactNode {
  const { name, priorities, otherNodes, scalesUpAnyway, migrates, faults } = view;
  return (
    <Stack gap={4} component="section" aria-label={`Compute class ${name}`}>
      <Group gap="xs">
        <Text size="sm" fw={600}>
          {name}
        </Text>
        <Badge color={faults.length > 0 ? 'red' : 'green'}>{faults.length > 0 ? 'Not healthy' : 'Healthy'}</Badge>
        {migrates && <Badge color="gray">Active migration</Badge>}
      </Group>
      {faults.map((fault) => (
        <Text key={fault} size="sm" c="red">
          {fault}
        </Text>
      ))}
      {priorities.map(({ index, summary, nodes }) => (
        <Step key={index} place={`Priority ${index + 1}`} nodes={nodes}>
          {summary}
        </Step>
      ))}
      <Step place="Otherwise" nodes={otherNodes}>
        {scalesUpAnyway ? 'Any machine' : 'Pods stay pending'}
      </Step>
    </Stack>
  );
}

/** GKE's own classes show only while they have nodes. */
export function ComputeClasses({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const all = useLive(cluster, 'classes').data ?? [];
  const shown = all.filter(({ builtIn, priorities }) => !builtIn || priorities.some(({ nodes }) => nodes > 0));
  if (shown.length === 0) return null;
  return (
    <Panel
      title="Compute classes"
      description="Each class tries its priorities from the top. The nodes show where it has ended up."
    >
      <Stack gap="lg">
        {shown.map((view) => (
          <OneClass key={view.name} view={view} />
        ))}
      </Stack>
    </Panel>
  );
}
