import { Badge, Code, Group, Text } from '@mantine/core';
import { IconPackage } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { sizeText } from '../../../../core/gke/wording.ts';
import type { CloudReads } from '../../../../core/protocol/cloud.ts';
import type { RegistryImage } from '../../../../core/protocol/registry.ts';
import { CopyButton } from '../../../components/CopyButton.tsx';
import { DataTable, type Column } from '../../../components/DataTable.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Ago } from '../../../components/time.tsx';
import { Current, useCloud } from '../reads.tsx';
import { ANYWHERE, Trail } from '../Trail.tsx';
import type { RepositoryKey } from './requests.ts';

/** Each reading asks the engine. */
const REFRESH_MS = 10_000;

/** As `docker images` shortens it. */
const shortDigest = (digest: string): string => digest.replace('sha256:', '').slice(0, 12);

function columnsOf(uri: string): Column<RegistryImage>[] {
  return [
    {
      header: 'Image',
      sortBy: ({ name }) => name,
      cell: ({ name }) => (
        <Text inherit fw={600} style={ANYWHERE}>
          {name}
        </Text>
      ),
    },
    {
      header: 'Tags',
      cell: ({ tags }) => (
        <Group gap={4}>
          {tags.map((tag) => (
            <Badge key={tag} color="gray" tt="none" maw={240} title={tag}>
              {tag}
            </Badge>
          ))}
          {tags.length === 0 && (
            <Text inherit c="dimmed">
              None
            </Text>
          )}
        </Group>
      ),
    },
    { header: 'Digest', kind: 'fit', cell: ({ digest }) => <Code title={digest}>{shortDigest(digest)}</Code> },
    { header: 'Size', kind: 'numeric', sortBy: ({ bytes }) => bytes, cell: ({ bytes }) => sizeText(bytes) },
    {
      header: 'Pushed',
      kind: 'fit',
      sortBy: ({ pushedAt }) => pushedAt,
      cell: ({ pushedAt }) => <Ago time={pushedAt} />,
    },
    {
      header: 'Actions',
      kind: 'actions',
      cell: ({ name, tags: [tag], digest }) => (
        <CopyButton text={`${uri}/${name}${tag ? `:${tag}` : `@${digest}`}`} what={`the full name of ${name}`} />
      ),
    },
  ];
}

function NoImages({ repository: { uri, holdsImages }, engineAnswers }: CloudReads['/repository']): ReactNode {
  if (!holdsImages) {
    return (
      <EmptyState title="This repository is only stored" icon={IconPackage} color="gray">
        Drydock serves the contents of standard Docker repositories alone.
      </EmptyState>
    );
  }
  if (!engineAnswers) {
    return (
      <EmptyState title="Images need a container engine" icon={IconPackage} color="gray">
        The engine holds them, so they show here once one answers.
      </EmptyState>
    );
  }
  return (
    <EmptyState title="No images yet" icon={IconPackage}>
      Tag one as <Code style={ANYWHERE}>{uri}/IMAGE</Code>, and give that name to <Code>drydock images load</Code>.
    </EmptyState>
  );
}

export function Images({ project, location, id }: RepositoryKey): ReactNode {
  const query = useCloud('/repository', { project, location, repository: id }, REFRESH_MS);
  return (
    <>
      <Trail
        steps={[
          ['All repositories', { tab: 'repositories' }],
          [id, {}],
        ]}
      />
      <Panel title="Images" description={query.data?.repository.uri} flush>
        <Current query={query} what="the images">
          {(found) => (
            <DataTable
              label="Images"
              rows={found.images}
              columns={columnsOf(found.repository.uri)}
              rowKey={({ name, digest }) => `${name}@${digest}`}
              empty={<NoImages {...found} />}
            />
          )}
        </Current>
      </Panel>
    </>
  );
}
