import { Box, Button, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import { MOST_NODES } from '../../../core/protocol/simulated.ts';
import { api } from '../../api/client.ts';
import { queryClient, useRead } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { Meter } from '../../components/Meter.tsx';
import { formatNumber } from '../../lib/format.ts';

function Note({ children, bad }: { children: ReactNode; bad?: boolean }): ReactNode {
  return (
    <Text size="xs" c={bad ? 'var(--mantine-color-error)' : 'dimmed'} mt={6}>
      {children}
    </Text>
  );
}

function Offer(): ReactNode {
  const simulate = useAction(
    async () => queryClient.setQueryData(['/settings'], await api.act('/settings', { simulateNodes: 'beyond-budget' })),
    { failure: 'Could not change the setting' },
  );
  return (
    <Button variant="default" size="xs" mt={8} loading={simulate.pending} onClick={() => simulate.run()}>
      Simulate nodes beyond the budget
    </Button>
  );
}

/** The emulator has the last word; this says beforehand what it will answer. `more` of the `nodes` are new. */
export function Budget({ nodes, more }: { nodes: number; more: number }): ReactNode {
  const status = useRead('/status').data;
  const setting = useRead('/settings').data?.simulateNodes;
  const { used = 0, limit } = status?.nodeBudget ?? {};
  if (limit === undefined) return null;
  const canSimulate = status?.runtime === 'docker';
  const mode = (canSimulate && setting) || 'never';
  const most = {
    never: more,
    'beyond-budget': Math.max(0, limit - used),
    always: Number(nodes === more && limit > used),
  };
  const real = Math.min(more, most[mode]);
  return (
    <Box fz="xs" mt="sm">
      <Meter label="Node budget on this machine" text={`${used + real} of ${limit}`} used={used + real} limit={limit} />
      {real > 0 && used + real > limit && (
        <>
          <Note bad>That is over the budget. Ask for fewer nodes, or raise it in Settings.</Note>
          {canSimulate && <Offer />}
        </>
      )}
      {more > real &&
        (nodes > MOST_NODES ? (
          <Note bad>One cluster has at most {formatNumber(MOST_NODES)} nodes, real and simulated together.</Note>
        ) : (
          <Note>{plural(more - real, 'node')} will be simulated. Their pods are scheduled, but run nothing.</Note>
        ))}
    </Box>
  );
}
