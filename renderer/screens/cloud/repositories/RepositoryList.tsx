import { Button, Group } from '@mantine/core';
import { IconPackages, IconPlus, IconSearch } from '@tabler/icons-react';
import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import type { RepositoryView } from '../../../../core/protocol/cloud.ts';
import { StoredOnlyMark } from '../../../components/badges.tsx';
import { DataTable, type Column } from '../../../components/DataTable.tsx';
import { DeleteMenu } from '../../../components/DeleteMenu.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { SearchField } from '../../../components/SearchField.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Ago } from '../../../components/time.tsx';
import { capitalised } from '../../../lib/format.ts';
import { matches } from '../../../lib/search.ts';
import type { CloudPlace } from '../place.ts';
import { Current, useCloud } from '../reads.tsx';
import { PlaceLink } from '../Trail.tsx';
import { askForRepository } from './NewRepository.tsx';
import { deleteRepository } from './requests.ts';

function placeOf({ project, location, id }: RepositoryView): CloudPlace {
  return { tab: 'repositories', project, location, repository: id };
}

const COLUMNS: Column<RepositoryView>[] = [
  {
    header: 'Name',
    width: '32%',
    sortBy: ({ id }) => id,
    cell: (repository) => (
      <PlaceLink place={placeOf(repository)} fw={600}>
        {repository.id}
      </PlaceLink>
    ),
  },
  { header: 'Project', sortBy: ({ project }) => project, cell: ({ project }) => project },
  { header: 'Location', sortBy: ({ location }) => location, cell: ({ location }) => location },
  {
    header: 'Format',
    kind: 'fit',
    cell: ({ format, holdsImages }) => (
      <Group gap={4} wrap="nowrap">
        {capitalised(format.toLowerCase())}
        {!holdsImages && <StoredOnlyMark />}
      </Group>
    ),
  },
  { header: 'Created', kind: 'fit', sortBy: ({ created }) => created, cell: ({ created }) => <Ago time={created} /> },
  {
    header: 'Actions',
    kind: 'actions',
    cell: (repository) => (
      <DeleteMenu
        noun="repository"
        name={repository.id}
        message="Its images and its IAM bindings will be lost for good. Nodes will then pull those names from Google."
        onDelete={() => deleteRepository(repository)}
      />
    ),
  },
];

export function RepositoryList(): ReactNode {
  const navigate = useNavigate();
  const [search, setSearch] = useState('');
  const actions = (
    <>
      <SearchField label="Filter repositories" onChange={setSearch} />
      <Button size="xs" leftSection={<IconPlus size={14} />} onClick={askForRepository}>
        New repository
      </Button>
    </>
  );
  const none = (
    <EmptyState title="No repositories yet" icon={IconPackages}>
      Make one here, with gcloud artifacts or with Terraform. Nodes then pull its images under their pkg.dev names.
    </EmptyState>
  );
  return (
    <Panel title="Artifact Registry" description="The repositories of every project." actions={actions} flush>
      <Current query={useCloud('/repositories')} what="the repositories">
        {(all) => (
          <DataTable
            label="Repositories"
            rows={all.filter(({ id, project, location }) => matches(search, id, project, location))}
            columns={COLUMNS}
            rowKey={({ project, location, id }) => `${project}/${location}/${id}`}
            onOpen={(repository) => void navigate({ to: '/cloud', search: placeOf(repository) })}
            empty={all.length > 0 ? <EmptyState title="No repository matches" icon={IconSearch} /> : none}
          />
        )}
      </Current>
    </Panel>
  );
}
