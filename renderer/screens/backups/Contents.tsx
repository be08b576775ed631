import { Stack } from '@mantine/core';
import { modals } from '@mantine/modals';
import { IconSearch } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { lastSegment } from '../../../core/gke/names.ts';
import { sizeText } from '../../../core/gke/wording.ts';
import { type Backup, type ObjectName, type VolumeBackup } from '../../../core/protocol/backups.ts';
import { useRead } from '../../api/queries.ts';
import { DataTable, type Column } from '../../components/DataTable.tsx';
import { Facts } from '../../components/Facts.tsx';
import { Panel } from '../../components/Panel.tsx';
import { SearchField } from '../../components/SearchField.tsx';
import { EmptyState, Loaded } from '../../components/states.tsx';
import { matches } from '../../lib/search.ts';
import { objectText, scopeText } from './words.tsx';

const VOLUMES: Column<VolumeBackup>[] = [
  { header: 'Claim', cell: ({ sourcePvc = {} }) => objectText(sourcePvc) },
  { header: 'Disk', kind: 'numeric', cell: ({ diskSizeBytes = 0 }) => sizeText(Number(diskSizeBytes)) },
  { header: 'Data', kind: 'numeric', cell: ({ storageBytes = 0 }) => sizeText(Number(storageBytes)) },
];

const OBJECTS: Column<ObjectName>[] = [
  { header: 'Kind', kind: 'fit', sortBy: ({ kind }) => kind, cell: ({ kind }) => kind },
  {
    header: 'Namespace',
    kind: 'fit',
    sortBy: ({ namespace = '' }) => namespace,
    cell: ({ namespace }) => namespace ?? '–',
  },
  { header: 'Name', sortBy: ({ name }) => name, cell: ({ name }) => name },
];

function Contents({ backup }: { backup: Backup }): ReactNode {
  const [search, setSearch] = useState('');
  // The UID keeps a later backup of the same name from showing this one's contents.
  const query = useRead('/backups/contents', { backup: backup.name, uid: backup.uid });
  const facts = {
    Scope: scopeText(backup),
    'Volume data': backup.containsVolumeData ? 'Included' : 'Left out, so volumes are restored empty',
    Secrets: backup.containsSecrets ? 'Included' : 'Left out',
    'GKE version': backup.clusterMetadata?.gkeVersion,
  };
  return (
    <Stack>
      <Facts facts={facts} />
      <Loaded query={query} what="the backup’s contents">
        {({ objects, volumes }) => (
          <>
            {volumes.length > 0 && (
              <Panel title="Volumes" flush>
                <DataTable label="Volumes" rows={volumes} columns={VOLUMES} rowKey={({ uid }) => uid} empty={null} />
              </Panel>
            )}
            <Panel title="Objects" actions={<SearchField label="Filter objects" onChange={setSearch} />} flush>
              <DataTable
                label="Objects"
                rows={objects.filter(({ kind, namespace, name }) => matches(search, kind, namespace, name))}
                columns={OBJECTS}
                rowKey={(object) => `${object.kind} ${objectText(object)}`}
                empty={<EmptyState title={search ? 'No object matches' : 'It holds no objects'} icon={IconSearch} />}
              />
            </Panel>
          </>
        )}
      </Loaded>
    </Stack>
  );
}

export function showContents(backup: Backup): void {
  modals.open({ title: `What ${lastSegment(backup.name)} holds`, size: 'xl', children: <Contents backup={backup} /> });
}
