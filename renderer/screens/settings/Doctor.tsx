import { Button, Text } from '@mantine/core';
import { IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import type { Leftover } from '../../../core/protocol/engine.ts';
import { api } from '../../api/client.ts';
import { useRead } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { confirm } from '../../components/confirm.tsx';
import { Panel } from '../../components/Panel.tsx';
import { Loaded } from '../../components/states.tsx';
import { notifyDone } from '../../lib/notify.ts';
import { ChecksTable } from './ChecksTable.tsx';
import { BugReport, LiveDoctor } from './LiveDoctor.tsx';

async function prune(): Promise<void> {
  notifyDone(`Removed ${plural((await api.act('/prune', {})).length, 'leftover')}`);
}

function askToPrune(leftovers: Leftover[], onConfirm: () => void): void {
  if (leftovers.length === 0) return notifyDone('Nothing is left over');
  confirm({
    title: `Remove ${plural(leftovers.length, 'leftover')}?`,
    message: leftovers.map(({ kind, name }) => <div key={kind + name}>{`${kind} ${name}`}</div>),
    action: 'Remove',
    danger: true,
    onConfirm,
  });
}

function Leftovers(): ReactNode {
  const remove = useAction(prune, { failure: 'Could not remove the leftovers' });
  const search = useAction(async () => askToPrune(await api.act('/prune', { dryRun: true }), remove.run), {
    failure: 'Could not look for leftovers',
  });
  return (
    <Panel title="Leftovers">
      <Text size="sm" mb="sm">
        Containers, networks and volumes that this installation made and no cluster uses. Nothing else is touched.
      </Text>
      <Button variant="default" size="xs" loading={search.pending || remove.pending} onClick={() => search.run()}>
        Look for leftovers
      </Button>
    </Panel>
  );
}

export function Doctor(): ReactNode {
  const checks = useRead('/doctor');
  const runtime = useRead('/status').data?.runtime;
  const again = (
    <Button
      variant="default"
      size="xs"
      leftSection={<IconRefresh size={14} />}
      loading={checks.isFetching}
      onClick={() => void checks.refetch()}
    >
      Check again
    </Button>
  );
  return (
    <>
      <Panel title="Checks" description="The same as drydock doctor." actions={again} flush>
        <Loaded query={checks} what="the checks">
          {(rows) => <ChecksTable label="Checks" checks={rows} />}
        </Loaded>
      </Panel>
      <LiveDoctor />
      <BugReport />
      {runtime === 'docker' && <Leftovers />}
    </>
  );
}
