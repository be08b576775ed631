import { Button, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { plural, sizeText } from '../../../core/gke/wording.ts';
import { familiarName, namesOf, type OwnImages as Own, type Removal } from '../../../core/protocol/registry.ts';
import { api } from '../../api/client.ts';
import { queryClient, useRead } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { confirm } from '../../components/confirm.tsx';
import { DataTable, type Column } from '../../components/DataTable.tsx';
import { DeleteMenu } from '../../components/DeleteMenu.tsx';
import { Panel } from '../../components/Panel.tsx';
import { EmptyState, Loaded } from '../../components/states.tsx';
import { Ago } from '../../components/time.tsx';
import { WithCode } from '../../components/WithCode.tsx';

interface Row {
  name: string;
  bytes: number;
  /** Absent for what an earlier release stored. */
  pushedAt?: string;
}

function rowsOf({ images, archived }: Own): Row[] {
  const tagged = images.flatMap((image) => namesOf(image).map((name) => ({ ...image, name })));
  return [...tagged, ...archived].map((row) => ({ ...row, name: familiarName(row.name) }));
}

export function rereadOwnImages(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['/images'] });
}

function remove(removal: Removal): Promise<unknown> {
  return api.act('/images/remove', removal).finally(rereadOwnImages);
}

function shortened(name: string): string {
  return name.replace(/(@sha256:\w{12})\w+$/, '$1…');
}

const COLUMNS: Column<Row>[] = [
  {
    header: 'Image',
    sortBy: ({ name }) => name,
    cell: ({ name }) => (
      <Text size="xs" ff="monospace" title={name} style={{ overflowWrap: 'anywhere' }}>
        {shortened(name)}
      </Text>
    ),
  },
  { header: 'Size', kind: 'numeric', sortBy: ({ bytes }) => bytes, cell: ({ bytes }) => sizeText(bytes) },
  {
    header: 'Stored',
    kind: 'fit',
    sortBy: ({ pushedAt = '' }) => pushedAt,
    cell: ({ pushedAt }) => (pushedAt ? <Ago time={pushedAt} /> : 'By an earlier release'),
  },
  {
    header: 'Actions',
    kind: 'actions',
    cell: ({ name }) => (
      <DeleteMenu
        verb="Remove"
        noun="image"
        name={shortened(name)}
        message="Pods that run it keep running, but new ones can no longer get it from here."
        onDelete={() => remove({ names: [name] })}
      />
    ),
  },
];

function Prune({ count }: { count: number }): ReactNode {
  const pruning = useAction(remove, { failure: 'Could not prune the images' });
  const ask = (): void =>
    confirm({
      title: `Remove ${plural(count, 'untagged image')}?`,
      message: 'Their tags have moved on to later images. A pod that names one by its digest can no longer pull it.',
      action: 'Prune',
      danger: true,
      onConfirm: () => pruning.run({ untagged: true }),
    });
  return (
    <Button size="xs" variant="default" loading={pruning.pending} onClick={ask}>
      Prune untagged
    </Button>
  );
}

export function OwnImages(): ReactNode {
  const query = useRead('/images');
  const untagged = query.data?.images.filter(({ tags }) => tags.length === 0).length ?? 0;
  const hint = query.data && `After \`drydock images login\`, Docker and Tilt can push to \`${query.data.address}\`.`;
  return (
    <Panel
      title="Registry"
      description={hint && <WithCode text={hint} />}
      actions={untagged > 0 && <Prune count={untagged} />}
      flush
    >
      <Loaded query={query} what="your images">
        {(own) => (
          <DataTable
            label="Images in the registry"
            rows={rowsOf(own)}
            columns={COLUMNS}
            rowKey={({ name, pushedAt }) => `${name} ${pushedAt}`}
            empty={
              <EmptyState title="No images yet" color="gray">
                Those that you load or push show here.
              </EmptyState>
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}
