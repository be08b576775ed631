import { Button, Group, Stack, Tabs, Text } from '@mantine/core';
import { IconBolt, IconPlug, IconPlugX, type Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { sizeText } from '../../../core/gke/wording.ts';
import type { PodView } from '../../../core/protocol/live.ts';
import { NO_CONTAINERS } from '../../../core/protocol/simulated.ts';
import type { ClusterDetail, NodeView } from '../../../core/protocol/views.ts';
import { api } from '../../api/client.ts';
import { useAction } from '../../api/use-action.ts';
import { formatCpu } from '../../lib/format.ts';
import { podId, podTone } from '../../lib/pods.ts';
import { ApiOnlyNotice } from '../ApiOnlyNotice.tsx';
import { whyNotRunning } from '../cluster-state.ts';
import { DataTable, TwoLines, type Column } from '../DataTable.tsx';
import { Facts } from '../Facts.tsx';
import { LogView } from '../LogView.tsx';
import { EmptyState } from '../states.tsx';
import { Status } from '../Status.tsx';
import { stateOf } from './layout.ts';
import { NodeMeters } from './NodeCard.tsx';

const POD_COLUMNS: Column<PodView>[] = [
  { header: 'Pod', cell: (pod) => <TwoLines below={pod.namespace}>{pod.name}</TwoLines> },
  { header: 'Status', kind: 'fit', cell: (pod) => <Status tone={podTone(pod)}>{pod.status}</Status> },
  { header: 'CPU', kind: 'numeric', cell: (pod) => formatCpu(pod.requests.cpuMillis) },
  { header: 'Memory', kind: 'numeric', cell: (pod) => sizeText(pod.requests.memoryBytes) },
];

interface NodeDetailsProps {
  detail: ClusterDetail;
  node: NodeView;
  pods: PodView[];
  onClose: () => void;
}

type Drill = '/kill-node' | '/preempt-node' | '/restore-node';

/** What a drill on this node would lead to, or why there is none. */
function outlook({ cluster, downZones }: ClusterDetail, node: NodeView): string {
  if (downZones.includes(node.zone)) return 'Its zone is down. It comes back with the zone.';
  if (node.state === 'down') return 'It is down, and its pods do not run.';
  return cluster.nodePools?.find(({ name }) => name === node.pool)?.management?.autoRepair
    ? 'A killed node stops at once. Auto-repair makes it again, and pods with no controller are lost.'
    : 'A killed node stops at once. Its pool has no auto-repair, so it stays down until you bring it back.';
}

function Failures({ detail, node, onClose }: Omit<NodeDetailsProps, 'pods'>): ReactNode {
  const drill = useAction((path: Drill) => api.actOnCluster(detail.summary, path, { node: node.name }), {
    failure: `Could not change ${node.name}`,
    onDone: onClose,
  });
  const obstacle = whyNotRunning(detail.summary);
  const button = (path: Drill, label: string, color: string, Glyph: Icon, possible: boolean): ReactNode => (
    <Button
      variant="light"
      size="xs"
      color={color}
      leftSection={<Glyph size={15} />}
      disabled={!possible || drill.pending || obstacle !== undefined}
      onClick={() => drill.run(path)}
    >
      {label}
    </Button>
  );
  const runs = !['down', 'starting', 'draining'].includes(node.state);
  const struck = detail.outage?.nodes.some(({ name }) => name === node.name);
  return (
    <Stack gap={6}>
      <Group gap="xs">
        {struck && button('/restore-node', 'Bring node back', 'sea', IconPlug, true)}
        {button('/kill-node', 'Kill node', 'red', IconPlugX, runs)}
        {node.spot && button('/preempt-node', 'Preempt node', 'orange', IconBolt, runs)}
      </Group>
      <Text size="xs" c="dimmed">
        {obstacle ?? outlook(detail, node)}
      </Text>
    </Stack>
  );
}

export function NodeDetails({ detail, node, pods, onClose }: NodeDetailsProps): ReactNode {
  const cluster = detail.summary;
  const [state, tone] = stateOf(node, cluster.health);
  const facts = {
    State: <Status tone={tone}>{state}</Status>,
    ...(node.simulated && { Kind: 'Simulated: it has no container, and its pods run nothing' }),
    'Node pool': node.pool,
    Zone: node.zone,
    Machine: `${node.machineType}${node.spot ? ' (Spot)' : ''}`,
    Version: `${node.version}${node.outdated ? ' (to be replaced)' : ''}`,
    Requested: <NodeMeters node={node} pods={pods} />,
  };
  if (cluster.runtime === 'api-only') {
    return (
      <Stack>
        <Facts facts={facts} />
        <ApiOnlyNotice />
      </Stack>
    );
  }
  return (
    <Stack>
      <Facts facts={facts} />
      <Failures detail={detail} node={node} onClose={onClose} />
      <Tabs defaultValue="pods" keepMounted={false}>
        <Tabs.List>
          <Tabs.Tab value="pods">Pods</Tabs.Tab>
          <Tabs.Tab value="log">Node log</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="pods">
          <DataTable
            label="Pods on this node"
            rows={pods}
            columns={POD_COLUMNS}
            rowKey={podId}
            empty={<EmptyState title="No pods run on this node" />}
          />
        </Tabs.Panel>
        <Tabs.Panel value="log" pt="md">
          {node.simulated ? (
            <EmptyState title="A simulated node has no log">{NO_CONTAINERS}</EmptyState>
          ) : (
            <LogView cluster={cluster} name={node.name} source={{ node: node.name }} reserved={470} />
          )}
        </Tabs.Panel>
      </Tabs>
    </Stack>
  );
}
