import type { ReactNode } from 'react';
import { lastSegment } from '../../../core/gke/names.ts';
import { type Restore } from '../../../core/protocol/backups.ts';
import { DataTable, TwoLines, type Column } from '../../components/DataTable.tsx';
import { DeleteMenu } from '../../components/DeleteMenu.tsx';
import { Panel } from '../../components/Panel.tsx';
import { Ago } from '../../components/time.tsx';
import { removeRestore } from './requests.ts';
import { countsText, MODES, StateOf } from './words.tsx';

const COLUMNS: Column<Restore>[] = [
  {
    header: 'Restore',
    kind: 'fit',
    cell: ({ name, backup = '' }) => <TwoLines below={`From ${lastSegment(backup)}`}>{lastSegment(name)}</TwoLines>,
  },
  { header: 'State', width: '40%', cell: (restore) => <StateOf of={restore} /> },
  {
    header: 'Into',
    kind: 'fit',
    cell: ({ cluster = '', restoreConfig: { namespacedResourceRestoreMode: mode } = {} }) => (
      <TwoLines below={mode && MODES[mode]}>{lastSegment(cluster)}</TwoLines>
    ),
  },
  {
    header: 'Restored',
    kind: 'fit',
    cell: (each) =>
      each.resourcesRestoredCount === undefined
        ? '–'
        : countsText(each.resourcesRestoredCount, each.volumesRestoredCount),
  },
  { header: 'Started', kind: 'fit', cell: ({ createTime }) => <Ago time={createTime} /> },
  {
    header: 'Actions',
    kind: 'actions',
    cell: (restore) => (
      <DeleteMenu
        noun="restore"
        name={lastSegment(restore.name)}
        message="What it has restored stays in the cluster. If it is still at work, it stops where it is."
        onDelete={() => removeRestore(restore)}
      />
    ),
  },
];

export function Restores({ restores }: { restores: Restore[] }): ReactNode {
  return (
    <Panel
      title="Restores"
      description="A restore has succeeded once its objects exist. Its pods may not be ready yet."
      flush
    >
      <DataTable label="Restores" rows={restores} columns={COLUMNS} rowKey={({ uid }) => uid} empty={null} />
    </Panel>
  );
}
