import { ActionIcon, Button, Group, Text, Tooltip } from '@mantine/core';
import { IconDownload, IconFile, IconFolder, IconSearch, IconTrash } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { sizeText } from '../../../../core/gke/wording.ts';
import type { BucketView, FolderView, ObjectView } from '../../../../core/protocol/cloud.ts';
import { useAction } from '../../../api/use-action.ts';
import { confirm } from '../../../components/confirm.tsx';
import { DataTable, type Column } from '../../../components/DataTable.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { SearchField } from '../../../components/SearchField.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Ago } from '../../../components/time.tsx';
import type { CloudPlace } from '../place.ts';
import { Current, useCloud } from '../reads.tsx';
import { ANYWHERE, PlaceLink, Trail } from '../Trail.tsx';
import { deleteObject, downloadObject } from './requests.ts';
import { UploadButton } from './UploadButton.tsx';

/** A folder has no object. */
interface Entry {
  name: string;
  object?: ObjectView;
}

function ObjectActions({ bucket, object }: { bucket: BucketView; object: ObjectView }): ReactNode {
  const { name } = object;
  const save = useAction(() => downloadObject(bucket.name, object), { failure: `Could not download ${name}` });
  const remove = useAction(() => deleteObject(bucket.name, object), { failure: `Could not delete ${name}` });
  const fate = bucket.versioning ? 'is kept as an earlier version, which gcloud can restore' : 'will be lost for good';
  const ask = (): void =>
    confirm({
      title: 'Delete this object?',
      message: <span style={ANYWHERE}>{`gs://${bucket.name}/${name} ${fate}.`}</span>,
      action: 'Delete object',
      danger: true,
      onConfirm: () => remove.run(),
    });
  const buttons = [
    { verb: 'Download', Glyph: IconDownload, loading: save.pending, onClick: () => save.run() },
    { verb: 'Delete', Glyph: IconTrash, loading: remove.pending, onClick: ask },
  ];
  return (
    <Group gap={2} wrap="nowrap" justify="flex-end">
      {buttons.map(({ verb, Glyph, ...button }) => (
        <Tooltip key={verb} label={verb}>
          <ActionIcon variant="subtle" color="gray" aria-label={`${verb} ${name}`} {...button}>
            <Glyph size={16} />
          </ActionIcon>
        </Tooltip>
      ))}
    </Group>
  );
}

function columnsOf(bucket: BucketView, prefix: string): Column<Entry>[] {
  const label = ({ name, object }: Entry): ReactNode => {
    const [Glyph, shown] = [object ? IconFile : IconFolder, name.slice(prefix.length)];
    return (
      <Group gap={8} wrap="nowrap" mih={28} style={ANYWHERE}>
        <Glyph size={16} stroke={1.7} style={{ flex: 'none', color: 'var(--mantine-color-dimmed)' }} />
        {object ? (
          shown || (
            <Text inherit c="dimmed">
              The marker of this folder
            </Text>
          )
        ) : (
          <PlaceLink place={{ bucket: bucket.name, prefix: name }} fw={600}>
            {shown}
          </PlaceLink>
        )}
      </Group>
    );
  };
  return [
    { header: 'Name', width: '55%', cell: label },
    { header: 'Type', cell: ({ object }) => (object ? (object.contentType ?? '–') : 'Folder') },
    { header: 'Size', kind: 'numeric', cell: ({ object }) => object && sizeText(object.size) },
    { header: 'Changed', kind: 'fit', cell: ({ object }) => object && <Ago time={object.updated} /> },
    {
      header: 'Actions',
      kind: 'actions',
      cell: ({ object }) => object && <ObjectActions bucket={bucket} object={object} />,
    },
  ];
}

function entriesOf({ folders, objects }: FolderView): Entry[] {
  return [...folders.map((name) => ({ name })), ...objects.map((object) => ({ name: object.name, object }))];
}

function stepsTo(bucket: string, prefix: string): [string, CloudPlace][] {
  const folders = [...prefix.matchAll(/[^/]*\//g)].map(({ 0: text, index }): [string, CloudPlace] => [
    text.slice(0, -1) || '/',
    { bucket, prefix: prefix.slice(0, index + text.length) },
  ]);
  return [['All buckets', {}], [bucket, { bucket }], ...folders];
}

export function ObjectBrowser({ bucket, prefix }: { bucket: string; prefix: string }): ReactNode {
  const [start, setStart] = useState('');
  // Those of the pages that were turned to, so that there is a way back.
  const [tokens, setTokens] = useState<string[]>([]);
  const query = useCloud('/objects', { bucket, prefix: prefix + start, pageToken: tokens.at(-1) ?? '' });
  const folder = query.error ? undefined : query.data;
  const next = folder?.nextPageToken;
  const filter = (text: string): void => {
    setStart(text);
    setTokens([]);
  };
  const actions = (
    <>
      <SearchField label="Names that start with" onChange={filter} />
      {folder && <UploadButton bucket={folder.bucket} prefix={prefix} />}
    </>
  );
  const empty = start ? (
    <EmptyState title="No name here starts with that" icon={IconSearch} />
  ) : (
    <EmptyState title={tokens.length > 0 ? 'No more objects' : 'No objects here'} icon={IconFolder}>
      What you upload, and what pods or gcloud write, shows here.
    </EmptyState>
  );
  return (
    <>
      <Trail steps={stepsTo(bucket, prefix)} />
      <Panel
        title="Objects"
        description={<span style={ANYWHERE}>{`gs://${bucket}/${prefix}`}</span>}
        actions={actions}
        flush
      >
        <Current query={query} what="the objects">
          {(page) => (
            <DataTable
              label="Objects"
              rows={entriesOf(page)}
              columns={columnsOf(page.bucket, prefix)}
              rowKey={({ name }) => name}
              empty={empty}
            />
          )}
        </Current>
      </Panel>
      {(tokens.length > 0 || next) && (
        <Group gap="xs" justify="center">
          <Button
            size="xs"
            variant="default"
            disabled={tokens.length === 0}
            onClick={() => setTokens(tokens.slice(0, -1))}
          >
            Previous page
          </Button>
          <Button size="xs" variant="default" disabled={!next} onClick={() => next && setTokens([...tokens, next])}>
            Next page
          </Button>
        </Group>
      )}
    </>
  );
}
