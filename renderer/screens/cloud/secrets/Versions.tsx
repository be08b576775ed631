import { Button, Group, Menu } from '@mantine/core';
import { IconKey, IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { SecretVersionView, SecretView } from '../../../../core/protocol/cloud.ts';
import { useAction } from '../../../api/use-action.ts';
import { confirm } from '../../../components/confirm.tsx';
import { DataTable, type Column } from '../../../components/DataTable.tsx';
import { MoreMenu } from '../../../components/MoreMenu.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Status } from '../../../components/Status.tsx';
import { Ago } from '../../../components/time.tsx';
import { formatDateTime } from '../../../lib/format.ts';
import { Current, useCloud } from '../reads.tsx';
import { Trail } from '../Trail.tsx';
import { askForVersion, showValue } from './dialogs.tsx';
import { changeVersion, type SecretKey, type VersionVerb } from './requests.ts';

const DAY_SECONDS = 86_400;

function stateOf({ state, scheduledDestroyTime: due }: SecretVersionView): ReactNode {
  if (state === 'ENABLED') return <Status tone="ok">Enabled</Status>;
  if (state === 'DESTROYED') return <Status tone="idle">Destroyed</Status>;
  return <Status tone="warn">{due ? `To be destroyed on ${formatDateTime(due)}` : 'Disabled'}</Status>;
}

function VersionActions({
  secret,
  version: { number, state },
}: {
  secret: SecretView;
  version: SecretVersionView;
}): ReactNode {
  const change = useAction((verb: VersionVerb) => changeVersion(secret, number, verb), {
    failure: `Could not change version ${number}`,
  });
  const { destroyDelaySeconds: delay, versionCount } = secret;
  const fate = delay
    ? `It is disabled now, and its value is lost for good after ${plural(delay / DAY_SECONDS, 'day')}.`
    : 'Its value will be lost for good.';
  const latest = number === versionCount ? ' Reading the latest version will fail until you add another.' : '';
  const askToDestroy = (): void =>
    confirm({
      title: `Destroy version ${number} of ${secret.id}?`,
      message: fate + latest,
      action: 'Destroy version',
      danger: true,
      onConfirm: () => change.run('destroy'),
    });
  const enabled = state === 'ENABLED';
  return (
    <Group gap={4} wrap="nowrap" justify="flex-end" mih={28}>
      {enabled && (
        <Button
          variant="subtle"
          size="compact-xs"
          aria-label={`Show value ${number}`}
          onClick={() => showValue(secret, number)}
        >
          Show value
        </Button>
      )}
      {state !== 'DESTROYED' && (
        <MoreMenu label={`Actions for version ${number}`}>
          <Menu.Item onClick={() => change.run(enabled ? 'disable' : 'enable')}>
            {enabled ? 'Disable' : 'Enable'}
          </Menu.Item>
          <Menu.Item c="var(--mantine-color-red-text)" onClick={askToDestroy}>
            Destroy…
          </Menu.Item>
        </MoreMenu>
      )}
    </Group>
  );
}

function columnsOf(secret: SecretView): Column<SecretVersionView>[] {
  const aliasesOf = ({ number, aliases }: SecretVersionView): string =>
    [...(number === secret.versionCount ? ['latest'] : []), ...aliases].join(', ');
  return [
    { header: 'Version', kind: 'fit', cell: ({ number }) => number },
    { header: 'State', width: '32%', cell: stateOf },
    { header: 'Aliases', cell: aliasesOf },
    { header: 'Created', kind: 'fit', cell: ({ created }) => <Ago time={created} /> },
    { header: 'Actions', kind: 'actions', cell: (version) => <VersionActions secret={secret} version={version} /> },
  ];
}

export function Versions({ project, id }: SecretKey): ReactNode {
  const query = useCloud('/secret', { project, secret: id });
  const add = query.isSuccess && (
    <Button size="xs" leftSection={<IconPlus size={14} />} onClick={() => askForVersion({ project, id })}>
      New version
    </Button>
  );
  return (
    <>
      <Trail
        steps={[
          ['All secrets', { tab: 'secrets' }],
          [id, {}],
        ]}
      />
      <Panel title="Versions" description={`projects/${project}/secrets/${id}`} actions={add} flush>
        <Current query={query} what="the secret">
          {({ secret, versions }) => (
            <DataTable
              label="Versions"
              rows={versions}
              columns={columnsOf(secret)}
              rowKey={({ number }) => number}
              empty={<EmptyState title="This secret has no value yet" icon={IconKey} />}
            />
          )}
        </Current>
      </Panel>
    </>
  );
}
