import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Comparison, PackedNode } from '../../../core/autopilot/compare.ts';
import { plural, sizeText } from '../../../core/gke/wording.ts';
import { Paged } from '../../components/Paged.tsx';
import { Panel } from '../../components/Panel.tsx';
import { pickColor } from '../../components/picture/layout.ts';
import { PodTile } from '../../components/picture/PodTiles.tsx';
import { EmptyState } from '../../components/states.tsx';
import { formatCpu } from '../../lib/format.ts';
import classes from './Compare.module.css';

const MOST_NAMED = 12;
const MEASURES = [
  { resource: 'cpuMillis', label: 'CPU', format: formatCpu },
  { resource: 'memoryBytes', label: 'Memory', format: sizeText },
] as const;

function NodeBars({ node, colors }: { node: PackedNode; colors: Map<number, string> }): ReactNode {
  return (
    <li className={classes.node}>
      <Group justify="space-between" gap={4}>
        <b>{node.machineType}</b>
        <Text span inherit c="dimmed">
          {node.zone} · {plural(node.pods.length, 'pod')}
        </Text>
      </Group>
      {MEASURES.map(({ resource, label, format }) => (
        <div key={resource}>
          <Group justify="space-between" c="dimmed" fz={11} mb={3}>
            <span>{label}</span>
            {format(node.requested[resource])} of {format(node.allocatable[resource])}
          </Group>
          <div className={classes.hold}>
            {node.pods.map(({ object, name, requests }, index) => (
              <span
                key={index}
                title={`${name}: ${format(requests[resource])}`}
                style={{
                  width: `${(100 * requests[resource]) / node.allocatable[resource]}%`,
                  background: colors.get(object),
                }}
              />
            ))}
          </div>
        </div>
      ))}
    </li>
  );
}

function shareUsed(nodes: PackedNode[], resource: keyof PackedNode['requested']): string {
  const sum = (part: 'requested' | 'allocatable'): number => nodes.reduce((all, node) => all + node[part][resource], 0);
  return `${Math.round((100 * sum('requested')) / sum('allocatable'))}%`;
}

export function Packing({ comparison: { objects, standard, peak } }: { comparison: Comparison }): ReactNode {
  const { nodes } = standard;
  const colors = new Map<number, string>();
  for (const index of new Set(nodes.flatMap(({ pods }) => pods.map(({ object }) => object)))) {
    colors.set(index, pickColor(`default/${objects[index]?.name}`, [...colors.values()]));
  }
  const description =
    nodes.length > 0 &&
    `${plural(nodes.length, 'node')}${peak ? ' at the fewest replicas' : ''}. Requests take ${shareUsed(nodes, 'cpuMillis')} of the CPU and ${shareUsed(nodes, 'memoryBytes')} of the memory; you pay for all of it.`;
  return (
    <Panel title="How the pods pack on Standard" description={description} flush>
      {nodes.length === 0 && <EmptyState title="The pool has no nodes" />}
      <Paged items={nodes} pageSize={12}>
        {(page) => (
          <ul className={classes.nodes} aria-label="Nodes">
            {page.map((node, index) => (
              <NodeBars key={index} node={node} colors={colors} />
            ))}
          </ul>
        )}
      </Paged>
      <Group gap="4px 16px" px="md" pb="md" fz="xs">
        {[...colors].slice(0, MOST_NAMED).map(([index, color]) => (
          <Group key={index} gap={6}>
            <PodTile color={color} /> {objects[index]?.name}
          </Group>
        ))}
      </Group>
    </Panel>
  );
}
