import { Button, NativeSelect, Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { IconBucket, IconPlus, IconSearch } from '@tabler/icons-react';
import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { DEFAULT_REGION, REGIONS } from '../../../../core/gke/catalog/locations.ts';
import type { BucketView } from '../../../../core/protocol/cloud.ts';
import { DEFAULT_PROJECT } from '../../../../core/protocol/project.ts';
import { DataTable, type Column } from '../../../components/DataTable.tsx';
import { DeleteMenu } from '../../../components/DeleteMenu.tsx';
import { RequestForm } from '../../../components/FormDialog.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { SearchField } from '../../../components/SearchField.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Ago } from '../../../components/time.tsx';
import { matches } from '../../../lib/search.ts';
import { ProjectField } from '../ProjectField.tsx';
import { Current, useCloud } from '../reads.tsx';
import { PlaceLink } from '../Trail.tsx';
import { createBucket, deleteBucket } from './requests.ts';

const LOCATIONS = ['US', 'EU', 'ASIA', ...REGIONS.map(({ name }) => name)];

function NewBucket(): ReactNode {
  const [name, setName] = useState('');
  const [project, setProject] = useState(DEFAULT_PROJECT);
  const [location, setLocation] = useState(DEFAULT_REGION);
  return (
    <RequestForm
      action="Create bucket"
      disabled={!name || !project}
      onSubmit={() => createBucket(project, name, location)}
    >
      <TextInput label="Name" data-autofocus value={name} onChange={(event) => setName(event.currentTarget.value)} />
      <ProjectField value={project} onChange={setProject} />
      <NativeSelect
        label="Location"
        data={LOCATIONS}
        value={location}
        onChange={(event) => setLocation(event.currentTarget.value)}
      />
      <Text size="sm" c="dimmed">
        The bucket gets uniform access, so IAM bindings alone decide which pods may use it.
      </Text>
    </RequestForm>
  );
}

const COLUMNS: Column<BucketView>[] = [
  {
    header: 'Name',
    width: '32%',
    sortBy: ({ name }) => name,
    cell: ({ name }) => (
      <PlaceLink place={{ bucket: name }} fw={600}>
        {name}
      </PlaceLink>
    ),
  },
  { header: 'Project', sortBy: ({ project }) => project, cell: ({ project }) => project },
  { header: 'Location', kind: 'fit', cell: ({ location }) => location.toLowerCase() },
  { header: 'Access', kind: 'fit', cell: ({ uniformAccess }) => (uniformAccess ? 'Uniform' : 'Fine-grained') },
  { header: 'Versioning', kind: 'fit', cell: ({ versioning }) => (versioning ? 'On' : 'Off') },
  { header: 'Created', kind: 'fit', sortBy: ({ created }) => created, cell: ({ created }) => <Ago time={created} /> },
  {
    header: 'Actions',
    kind: 'actions',
    cell: ({ name }) => (
      <DeleteMenu
        noun="bucket"
        name={name}
        message="Its IAM bindings go with it. A bucket that still holds objects, or earlier versions of them, is not deleted."
        onDelete={() => deleteBucket(name)}
      />
    ),
  },
];

export function BucketList(): ReactNode {
  const navigate = useNavigate();
  const [search, setSearch] = useState('');
  const actions = (
    <>
      <SearchField label="Filter buckets" onChange={setSearch} />
      <Button
        size="xs"
        leftSection={<IconPlus size={14} />}
        onClick={() => modals.open({ title: 'New bucket', children: <NewBucket /> })}
      >
        New bucket
      </Button>
    </>
  );
  const none = (
    <EmptyState title="No buckets yet" icon={IconBucket}>
      Make one here, with gcloud storage or with Terraform. Pods can then read it or mount it.
    </EmptyState>
  );
  return (
    <Panel title="Cloud Storage" description="The buckets of every project." actions={actions} flush>
      <Current query={useCloud('/buckets')} what="the buckets">
        {(buckets) => (
          <DataTable
            label="Buckets"
            rows={buckets.filter(({ name, project }) => matches(search, name, project))}
            columns={COLUMNS}
            rowKey={({ name }) => name}
            onOpen={({ name }) => void navigate({ to: '/cloud', search: { bucket: name } })}
            empty={buckets.length > 0 ? <EmptyState title="No bucket matches" icon={IconSearch} /> : none}
          />
        )}
      </Current>
    </Panel>
  );
}
