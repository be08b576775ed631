import { Alert, Button, Drawer, Stack, Text } from '@mantine/core';
import { IconShieldCheck } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import type { DenialView, PolicyHolder } from '../../../core/protocol/iam.ts';
import { api } from '../../api/client.ts';
import { queryClient, useRead } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { DataTable, TwoLines, type Column } from '../../components/DataTable.tsx';
import { Facts } from '../../components/Facts.tsx';
import { GrantLines } from '../../components/GrantLines.tsx';
import { Panel } from '../../components/Panel.tsx';
import { EmptyState, Loaded } from '../../components/states.tsx';
import { Status } from '../../components/Status.tsx';
import { Ago } from '../../components/time.tsx';
import { memberName, scopeNames } from '../../lib/members.ts';

const KINDS = {
  project: 'Project',
  bucket: 'Bucket',
  secret: 'Secret',
  repository: 'Repository',
  serviceAccount: 'Service account',
};

const holderName = ({ kind, id }: PolicyHolder): string => `${KINDS[kind]} ${id}`;
const callerName = ({ caller, member }: DenialView): string =>
  caller.kind === 'anonymous' ? 'No token' : memberName(member);
const podName = ({ holder }: DenialView): string | undefined =>
  holder?.pod ? `Pod ${holder.pod} in ${holder.cluster.split('/').at(-1)}` : undefined;

function Standing({ denial: { granted, cause } }: { denial: DenialView }): ReactNode {
  if (granted) return <Status tone="ok">Granted since</Status>;
  return <Status tone="bad">{cause === 'scope' ? 'Out of scope' : 'Denied'}</Status>;
}

function advice({ caller, cause, grant }: DenialView): string {
  if (caller.kind === 'anonymous') {
    return 'The call had no token. Google’s libraries send none when STORAGE_EMULATOR_HOST is set, so take that variable out of the pod.';
  }
  if (caller.kind === 'account' && cause === 'scope') {
    return caller.ofNode
      ? 'The pod runs as its node’s account, and the pool’s scopes rule this call out, whatever the roles. Turn on Workload Identity for the pool, or make a pool with --scopes=cloud-platform.'
      : 'The token’s scopes rule this call out, whatever the roles. Ask for the scope cloud-platform.';
  }
  return grant
    ? `The permission is in ${grant.role}. Either of these grants that role.`
    : 'Grant a custom role that has this permission.';
}

function Details({ denial }: { denial: DenialView }): ReactNode {
  const { caller, member, permission, resource, notes, grant, granted } = denial;
  return (
    <Stack gap="md">
      <Facts
        facts={{
          Status: <Standing denial={denial} />,
          Caller: caller.kind === 'anonymous' ? callerName(denial) : member,
          From: podName(denial),
          Scopes: caller.kind === 'account' && scopeNames(caller.scopes),
          Permission: permission,
          Resource: resource,
        }}
      />
      {!granted && (
        <>
          {notes.map((note, index) => (
            <Alert key={index} color="yellow">
              {note}
            </Alert>
          ))}
          <Text size="sm">{advice(denial)}</Text>
          {grant && <GrantLines grant={grant} />}
        </>
      )}
    </Stack>
  );
}

function columns(open: (denial: DenialView) => void): Column<DenialView>[] {
  return [
    {
      header: 'Caller',
      sortBy: callerName,
      cell: (denial) => <TwoLines below={podName(denial)}>{callerName(denial)}</TwoLines>,
    },
    {
      header: 'Missing permission',
      sortBy: ({ permission }) => permission,
      cell: ({ permission, on }) => <TwoLines below={holderName(on)}>{permission}</TwoLines>,
    },
    { header: 'Status', kind: 'fit', cell: (denial) => <Standing denial={denial} /> },
    {
      header: 'Latest',
      kind: 'numeric',
      sortBy: ({ time }) => time,
      cell: ({ time, count }) => (
        <TwoLines below={plural(count, 'call')}>
          <Ago time={time} />
        </TwoLines>
      ),
    },
    {
      header: 'Fix',
      kind: 'actions',
      cell: (denial) => (
        <Button
          variant="subtle"
          size="compact-sm"
          aria-label={`Details of ${denial.permission} for ${callerName(denial)}`}
          onClick={() => open(denial)}
        >
          Details
        </Button>
      ),
    },
  ];
}

export function Denials(): ReactNode {
  const denials = useRead('/denials');
  const [openId, setOpenId] = useState<string>();
  const opened = denials.data?.find(({ id }) => id === openId);
  const open = ({ id }: DenialView): void => setOpenId(id);
  const clear = useAction(async () => queryClient.setQueryData(['/denials'], await api.act('/denials/clear', {})), {
    failure: 'Could not clear the list',
  });
  const actions = (
    <Button
      variant="default"
      size="xs"
      disabled={!denials.data?.length}
      loading={clear.pending}
      onClick={() => clear.run()}
    >
      Clear
    </Button>
  );
  return (
    <Panel
      title="Denied calls"
      description="What IAM refused, and the lines that would grant it."
      actions={actions}
      flush
    >
      <Loaded query={denials} what="denied calls">
        {(rows) => (
          <DataTable
            label="Denied calls"
            rows={rows}
            columns={columns(open)}
            rowKey={({ id }) => id}
            onOpen={open}
            empty={
              <EmptyState icon={IconShieldCheck} title="No call has been denied">
                When a pod lacks a permission on a bucket, a secret or a service account, it shows here.
              </EmptyState>
            }
          />
        )}
      </Loaded>
      <Drawer opened={opened !== undefined} onClose={() => setOpenId(undefined)} title="Denied call" size={760}>
        {opened && <Details denial={opened} />}
      </Drawer>
    </Panel>
  );
}
