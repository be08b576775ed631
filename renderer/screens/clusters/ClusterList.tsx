import { NativeSelect } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { plural, sizeText } from '../../../core/gke/wording.ts';
import type { ClusterSummary } from '../../../core/protocol/views.ts';
import { ApiOnlyBadge, HealthBadge, ModeBadge } from '../../components/badges.tsx';
import { ClusterLink } from '../../components/ClusterLink.tsx';
import { ClusterMenuItems } from '../../components/ClusterMenuItems.tsx';
import { ClusterStats } from '../../components/ClusterStats.tsx';
import { DataTable, TwoLines, type Column } from '../../components/DataTable.tsx';
import { MoreMenu } from '../../components/MoreMenu.tsx';
import { Panel } from '../../components/Panel.tsx';
import { SearchField } from '../../components/SearchField.tsx';
import { EmptyState } from '../../components/states.tsx';
import { formatNumber, formatWholeMoney } from '../../lib/format.ts';
import { clusterPage } from '../../lib/pages.ts';
import { matches } from '../../lib/search.ts';

function usedHere({ runtime, memoryUsedBytes }: ClusterSummary): ReactNode {
  if (runtime === 'api-only') return <ApiOnlyBadge />;
  return memoryUsedBytes ? <TwoLines below="memory">{sizeText(memoryUsedBytes)}</TwoLines> : '–';
}

const COLUMNS: Column<ClusterSummary>[] = [
  {
    header: 'Name',
    width: '22%',
    sortBy: ({ name }) => name,
    cell: (cluster) => (
      <TwoLines below={cluster.project}>
        <ClusterLink cluster={cluster} fw={600} />
      </TwoLines>
    ),
  },
  {
    header: 'Status',
    kind: 'fit',
    sortBy: ({ health }) => health,
    cell: ({ health, message }) => (
      <span title={message}>
        <HealthBadge health={health} />
      </span>
    ),
  },
  {
    header: 'Mode',
    sortBy: ({ mode }) => mode,
    cell: ({ mode }) => <ModeBadge mode={mode} />,
  },
  {
    header: 'Location, version',
    sortBy: ({ location }) => location,
    cell: ({ location, version }) => (
      <TwoLines below={<span style={{ whiteSpace: 'nowrap' }}>{version}</span>}>{location}</TwoLines>
    ),
  },
  {
    header: 'Size',
    kind: 'fit',
    sortBy: ({ nodes }) => nodes,
    cell: ({ health, nodes, vcpus, memoryBytes }) =>
      health === 'failed' ? (
        '–'
      ) : (
        <TwoLines below={nodes > 0 && `${formatNumber(vcpus)} vCPU, ${sizeText(memoryBytes)}`}>
          {plural(nodes, 'node')}
        </TwoLines>
      ),
  },
  {
    header: 'Used here',
    kind: 'numeric',
    sortBy: ({ memoryUsedBytes }) => memoryUsedBytes ?? 0,
    cell: usedHere,
  },
  {
    header: 'On GKE',
    kind: 'numeric',
    sortBy: ({ monthlyCost }) => monthlyCost,
    cell: ({ health, monthlyCost }) =>
      health === 'failed' ? '–' : <TwoLines below="a month">{formatWholeMoney(monthlyCost)}</TwoLines>,
  },
  {
    header: 'Actions',
    kind: 'actions',
    cell: (cluster) => (
      <MoreMenu label={`Actions for ${cluster.name}`} mx={-6}>
        <ClusterMenuItems cluster={cluster} />
      </MoreMenu>
    ),
  },
];

export function ClusterList({ clusters }: { clusters: ClusterSummary[] }): ReactNode {
  const navigate = useNavigate();
  const [search, setSearch] = useState('');
  const [wantedProject, setProject] = useState('');
  const projects = [...new Set(clusters.map((cluster) => cluster.project))].sort();
  const project = projects.includes(wantedProject) ? wantedProject : '';
  const shown = clusters
    .filter((cluster) => !project || cluster.project === project)
    .filter((cluster) => matches(search, cluster.name, cluster.project, cluster.location, cluster.mode, cluster.health))
    .sort((a, b) => Date.parse(b.createTime) - Date.parse(a.createTime));
  const filters = (
    <>
      <NativeSelect
        size="xs"
        aria-label="Project"
        data={[{ value: '', label: 'All projects' }, ...projects]}
        value={project}
        onChange={(event) => setProject(event.currentTarget.value)}
      />
      <SearchField label="Filter clusters" onChange={setSearch} />
    </>
  );
  return (
    <>
      <ClusterStats clusters={shown} />
      <Panel title={plural(shown.length, 'cluster')} actions={filters} flush>
        <DataTable
          label="Clusters"
          rows={shown}
          columns={COLUMNS}
          onOpen={(cluster) => void navigate(clusterPage(cluster))}
          rowKey={({ id }) => id}
          empty={<EmptyState icon={IconSearch} title="No cluster matches" />}
        />
      </Panel>
    </>
  );
}
