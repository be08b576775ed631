import { Anchor } from '@mantine/core';
import { IconServer2 } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { sizeText } from '../../../core/gke/wording.ts';
import type { ClusterHealth, NodeView } from '../../../core/protocol/views.ts';
import { formatCpu } from '../../lib/format.ts';
import { matches } from '../../lib/search.ts';
import { DataTable, TwoLines, type Column } from '../DataTable.tsx';
import { EmptyState } from '../states.tsx';
import { Status } from '../Status.tsx';
import { stateOf } from './layout.ts';

interface NodeTableProps {
  nodes: NodeView[];
  /** Their cluster's. */
  health: ClusterHealth;
  search: string;
  onOpen?: (name: string) => void;
}

function columnsOf({ health, onOpen }: Pick<NodeTableProps, 'health' | 'onOpen'>): Column<NodeView>[] {
  const nameOf = ({ name }: NodeView): ReactNode =>
    onOpen ? (
      <Anchor component="button" inherit ta="left" onClick={() => onOpen(name)}>
        {name}
      </Anchor>
    ) : (
      name
    );
  const state = (node: NodeView): ReactNode => {
    const [label, tone] = stateOf(node, health);
    return (
      <TwoLines below={node.simulated && 'Simulated'}>
        <Status tone={tone}>{label}</Status>
      </TwoLines>
    );
  };
  return [
    {
      header: 'Name',
      sortBy: ({ name }) => name,
      cell: (node) => <TwoLines below={node.pool}>{nameOf(node)}</TwoLines>,
    },
    { header: 'State', kind: 'fit', sortBy: (node) => `${node.state} ${node.simulated ?? false}`, cell: state },
    { header: 'Zone', kind: 'fit', sortBy: ({ zone }) => zone, cell: ({ zone }) => zone },
    { header: 'Version', kind: 'fit', sortBy: ({ version }) => version, cell: ({ version }) => version },
    {
      header: 'Allocatable',
      kind: 'numeric',
      cell: ({ allocatable }) => (
        <TwoLines below={sizeText(allocatable.memoryBytes)}>{formatCpu(allocatable.cpuMillis)} CPU</TwoLines>
      ),
    },
  ];
}

export function NodeTable({ nodes, health, search, onOpen }: NodeTableProps): ReactNode {
  const found = nodes.filter((node) => {
    const kind = node.simulated ? 'simulated' : node.state !== 'simulated' ? 'real' : undefined;
    return matches(
      search,
      node.name,
      node.pool,
      node.zone,
      node.version,
      node.machineType,
      stateOf(node, health)[0],
      kind,
    );
  });
  return (
    <DataTable
      virtual
      label="Nodes"
      rows={found}
      columns={columnsOf({ health, onOpen })}
      rowKey={({ name }) => name}
      onOpen={onOpen && (({ name }) => onOpen(name))}
      empty={<EmptyState icon={IconServer2} title={search ? 'No nodes match' : 'No nodes'} />}
    />
  );
}
