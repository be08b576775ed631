import { Button } from '@mantine/core';
import { IconKey, IconPlus, IconSearch } from '@tabler/icons-react';
import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { SecretView } from '../../../../core/protocol/cloud.ts';
import { DataTable, type Column } from '../../../components/DataTable.tsx';
import { DeleteMenu } from '../../../components/DeleteMenu.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { SearchField } from '../../../components/SearchField.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Ago } from '../../../components/time.tsx';
import { formatDateTime, formatNumber } from '../../../lib/format.ts';
import { matches } from '../../../lib/search.ts';
import type { CloudPlace } from '../place.ts';
import { Current, useCloud } from '../reads.tsx';
import { PlaceLink } from '../Trail.tsx';
import { askForSecret } from './dialogs.tsx';
import { deleteSecret } from './requests.ts';

function placeOf({ project, id }: SecretView): CloudPlace {
  return { tab: 'secrets', project, secret: id };
}

const COLUMNS: Column<SecretView>[] = [
  {
    header: 'Name',
    width: '32%',
    sortBy: ({ id }) => id,
    cell: (secret) => (
      <PlaceLink place={placeOf(secret)} fw={600}>
        {secret.id}
      </PlaceLink>
    ),
  },
  { header: 'Project', sortBy: ({ project }) => project, cell: ({ project }) => project },
  { header: 'Versions', kind: 'numeric', cell: ({ versionCount }) => formatNumber(versionCount) },
  { header: 'Expires', kind: 'fit', cell: ({ expires }) => (expires ? formatDateTime(expires) : 'Never') },
  { header: 'Created', kind: 'fit', sortBy: ({ created }) => created, cell: ({ created }) => <Ago time={created} /> },
  {
    header: 'Actions',
    kind: 'actions',
    cell: (secret) => (
      <DeleteMenu
        noun="secret"
        name={secret.id}
        message={`Its ${plural(secret.versionCount, 'version')} and its IAM bindings will be lost for good. Pods that read or mount it will fail.`}
        onDelete={() => deleteSecret(secret)}
      />
    ),
  },
];

export function SecretList(): ReactNode {
  const navigate = useNavigate();
  const [search, setSearch] = useState('');
  const actions = (
    <>
      <SearchField label="Filter secrets" onChange={setSearch} />
      <Button size="xs" leftSection={<IconPlus size={14} />} onClick={askForSecret}>
        New secret
      </Button>
    </>
  );
  const none = (
    <EmptyState title="No secrets yet" icon={IconKey}>
      Make one here, with gcloud secrets or with Terraform. Pods can then read it or mount it.
    </EmptyState>
  );
  return (
    <Panel title="Secret Manager" description="The secrets of every project." actions={actions} flush>
      <Current query={useCloud('/secrets')} what="the secrets">
        {(secrets) => (
          <DataTable
            label="Secrets"
            rows={secrets.filter(({ id, project }) => matches(search, id, project))}
            columns={COLUMNS}
            rowKey={({ project, id }) => `${project}/${id}`}
            onOpen={(secret) => void navigate({ to: '/cloud', search: placeOf(secret) })}
            empty={secrets.length > 0 ? <EmptyState title="No secret matches" icon={IconSearch} /> : none}
          />
        )}
      </Current>
    </Panel>
  );
}
