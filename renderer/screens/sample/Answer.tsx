import { Button, Group, Text } from '@mantine/core';
import { IconRefresh } from '@tabler/icons-react';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { SampleSide, SampleView } from '../../../core/protocol/sample.ts';
import { api } from '../../api/client.ts';
import classes from './Answer.module.css';

const RETRY_MS = 1000;

/** What the application gets from the bucket, asked through its Ingress. */
export function Answer({
  mode,
  sample: { state, object },
}: {
  mode: SampleSide['mode'];
  sample: SampleView;
}): ReactNode {
  const query = useQuery({
    queryKey: ['/sample', mode, state],
    queryFn: () => api.read(`/sample/${mode}`),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state: { data } }) => state === 'starting' && !data?.hasRead && RETRY_MS,
    gcTime: 0,
  });
  const latest = query.error ? { hasRead: false, text: query.error.message } : query.data;
  // A new load balancer may fail its first requests.
  const answer = latest?.hasRead || (state !== 'starting' && !query.isPlaceholderData) ? latest : undefined;
  const [tone, outcome] = !answer
    ? ['busy', 'is reading']
    : answer.hasRead
      ? ['ok', 'read']
      : ['bad', 'could not read'];
  return (
    <div className={classes.answer} data-tone={tone}>
      <Group justify="space-between" wrap="nowrap">
        <Text size="xs" c="dimmed">
          The pod {outcome} {object}
        </Text>
        <Button
          variant="subtle"
          color="gray"
          size="compact-xs"
          mr={-6}
          leftSection={<IconRefresh size={14} />}
          onClick={() => void query.refetch()}
        >
          Ask again
        </Button>
      </Group>
      <output className={classes.text} data-asking={query.isFetching || undefined}>
        {answer?.text ?? '…'}
      </output>
    </div>
  );
}
