import { Alert, Anchor, Button, Group, Text } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { lastSegment } from '../../../core/gke/names.ts';
import { sizeText } from '../../../core/gke/wording.ts';
import { type Backup, type BackupPlan } from '../../../core/protocol/backups.ts';
import { useAction } from '../../api/use-action.ts';
import { DataTable, TwoLines, type Column } from '../../components/DataTable.tsx';
import { DeleteMenu } from '../../components/DeleteMenu.tsx';
import { Panel } from '../../components/Panel.tsx';
import { Ago } from '../../components/time.tsx';
import { formatDateTime } from '../../lib/format.ts';
import { useNow } from '../../lib/use-now.ts';
import { showContents } from './Contents.tsx';
import { backUp, remove } from './requests.ts';
import { askToRestore } from './RestoreDialog.tsx';
import { countsText, scheduleText, scopeText, StateOf } from './words.tsx';

function BackupActions({ backup }: { backup: Backup }): ReactNode {
  const { deleteLockExpireTime: lockedUntil = '' } = backup;
  const isLocked = Date.parse(lockedUntil) > useNow(30_000);
  return (
    <Group gap={4} wrap="nowrap" justify="flex-end">
      {backup.state === 'SUCCEEDED' && (
        <Button
          variant="subtle"
          size="compact-xs"
          aria-label={`Restore ${lastSegment(backup.name)}`}
          onClick={() => askToRestore(backup)}
        >
          Restore
        </Button>
      )}
      <DeleteMenu
        noun="backup"
        name={lastSegment(backup.name)}
        onDelete={() => remove(backup, true)}
        message="Its objects and its volume data will be lost for good."
        obstacle={isLocked ? `It is locked until ${formatDateTime(lockedUntil)}.` : undefined}
      />
    </Group>
  );
}

function holdings(backup: Backup): ReactNode {
  if (backup.state !== 'SUCCEEDED') return '–';
  return (
    <Anchor component="button" inherit onClick={() => showContents(backup)}>
      {countsText(backup.resourceCount, backup.volumeCount)}
    </Anchor>
  );
}

const COLUMNS: Column<Backup>[] = [
  {
    header: 'Backup',
    kind: 'fit',
    cell: ({ name, manual, retainExpireTime: until }) => (
      <TwoLines
        below={`${manual ? 'Manual' : 'Scheduled'}, kept ${until ? `until ${formatDateTime(until)}` : 'until deleted'}`}
      >
        <Text span inherit fw={600}>
          {lastSegment(name)}
        </Text>
      </TwoLines>
    ),
  },
  { header: 'State', width: '40%', cell: (backup) => <StateOf of={backup} /> },
  { header: 'Holds', kind: 'fit', cell: holdings },
  { header: 'Size', kind: 'numeric', cell: ({ sizeBytes }) => (sizeBytes ? sizeText(Number(sizeBytes)) : '–') },
  { header: 'Started', kind: 'fit', cell: ({ createTime }) => <Ago time={createTime} /> },
  { header: 'Actions', kind: 'actions', cell: (backup) => <BackupActions backup={backup} /> },
];

/** GKE leaves out both unless asked, and says nothing. */
function Omissions({
  plan: { backupConfig: { includeVolumeData, includeSecrets } = {} },
}: {
  plan: BackupPlan;
}): ReactNode {
  if (includeVolumeData && includeSecrets) return null;
  return (
    <Alert color="yellow" m="md" mb={4} icon={<IconAlertTriangle size={18} />}>
      {!includeVolumeData && 'This plan leaves out volume data, so its backups restore empty volumes. '}
      {!includeSecrets && 'This plan leaves out Secrets, so restored pods that need one will not start. '}
      That is the default on GKE. Update the plan with{' '}
      {[!includeVolumeData && '--include-volume-data', !includeSecrets && '--include-secrets']
        .filter(Boolean)
        .join(' and ')}
      .
    </Alert>
  );
}

export function Plan({ plan, backups }: { plan: BackupPlan; backups: Backup[] }): ReactNode {
  const id = lastSegment(plan.name);
  const now = useAction(() => backUp(plan), { failure: `Could not start a backup of ${id}` });
  const [, project, , location, , cluster] = plan.cluster?.split('/') ?? [];
  const description = [
    `Cluster ${cluster} in ${location}, project ${project}`,
    scopeText(plan.backupConfig),
    scheduleText(plan),
  ];
  const actions = (
    <>
      <Button size="xs" variant="light" disabled={plan.deactivated} loading={now.pending} onClick={() => now.run()}>
        Back up now
      </Button>
      <DeleteMenu
        noun="backup plan"
        name={id}
        onDelete={() => remove(plan, false)}
        message="No more backups will be made from it."
        obstacle={backups.length > 0 ? 'Delete its backups first.' : undefined}
      />
    </>
  );
  const none = (
    <Text size="sm" c="dimmed" p="md">
      This plan has no backups yet.
    </Text>
  );
  return (
    <Panel title={id} description={description.join(' · ')} actions={actions} flush>
      <Omissions plan={plan} />
      <DataTable label={`Backups of ${id}`} rows={backups} columns={COLUMNS} rowKey={({ uid }) => uid} empty={none} />
    </Panel>
  );
}
