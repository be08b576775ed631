import { Alert, Badge, Group, Loader, Text, ThemeIcon, UnstyledButton, VisuallyHidden } from '@mantine/core';
import { IconCheck, IconChevronDown, IconPlayerStopFilled, IconTimelineEvent, IconX } from '@tabler/icons-react';
import { memo, useState, type ReactNode } from 'react';
import { outcomeOf, type OperationQuery, type Outcome } from '../../../core/protocol/operations.ts';
import type { OperationView } from '../../../core/protocol/views.ts';
import { useOperationPages } from '../../api/operations.ts';
import { formatDateTime } from '../../lib/format.ts';
import { ClusterLink } from '../ClusterLink.tsx';
import { lastPage, PAGE_SIZE, Pager } from '../Paged.tsx';
import { EmptyState, Loaded } from '../states.tsx';
import { Ago, Elapsed } from '../time.tsx';
import { Controls } from './Controls.tsx';
import classes from './Operations.module.css';
import { Stages } from './Stages.tsx';
import { Waits } from './Waits.tsx';

type State = Outcome | 'cancelled';

const LABELS: Record<State, string> = {
  running: 'Running',
  failed: 'Failed',
  succeeded: 'Done',
  cancelled: 'Cancelled',
};
const MARKS = {
  succeeded: ['green', IconCheck],
  failed: ['red', IconX],
  cancelled: ['gray', IconPlayerStopFilled],
} as const;

function OutcomeIcon({ outcome }: { outcome: State }): ReactNode {
  if (outcome === 'running') return <Loader size={20} />;
  const [color, Glyph] = MARKS[outcome];
  return (
    <ThemeIcon component="span" variant="light" radius="xl" size={24} color={color}>
      <Glyph size={14} stroke={2.5} />
    </ThemeIcon>
  );
}

function Details({ operation }: { operation: OperationView }): ReactNode {
  return (
    <div className={classes.body}>
      {operation.error && (
        <Alert color={operation.cancelled ? 'gray' : 'red'} role="note" style={{ whiteSpace: 'pre-wrap' }}>
          {operation.error}
        </Alert>
      )}
      {operation.notice && (
        <Alert color="yellow" role="note">
          {operation.notice}
        </Alert>
      )}
      {operation.waits?.length ? (
        <Alert color="yellow" role="note">
          <Waits waits={operation.waits} />
        </Alert>
      ) : null}
      <Stages operation={operation} />
      <Group justify="space-between" wrap="nowrap">
        <Text size="xs" c="dimmed">
          <ClusterLink cluster={operation.cluster} underline="always" /> ·{' '}
          {operation.type !== 'TYPE_UNSPECIFIED' && `${operation.type} · `}
          {operation.name} · {formatDateTime(operation.startTime)}
        </Text>
        <Controls operation={operation} />
      </Group>
    </div>
  );
}

const Item = memo(function Item({ operation }: { operation: OperationView }): ReactNode {
  const outcome = operation.cancelled ? 'cancelled' : outcomeOf(operation);
  const [open, setOpen] = useState(outcome === 'running');
  const { project, location, name } = operation.cluster;
  return (
    <li className={classes.item}>
      <UnstyledButton className={classes.summary} aria-expanded={open} onClick={() => setOpen(!open)}>
        <OutcomeIcon outcome={outcome} />
        <span>
          <VisuallyHidden>{LABELS[outcome]}: </VisuallyHidden>
          <Text span inherit fw={540}>
            {operation.title} {operation.status === 'ABORTING' && '(cancelling)'}
          </Text>
          <Text span display="block" size="xs" c="dimmed" truncate>
            {name} · {project} · {location} {!open && operation.error && `· ${operation.error}`}
          </Text>
        </span>
        <Badge component="span" color="gray" miw={0} maw={200} title={operation.client}>
          {operation.client}
        </Badge>
        <span className={classes.when}>
          <Elapsed startTime={operation.startTime} endTime={operation.endTime} />
        </span>
        <span className={classes.when}>
          <Ago time={operation.startTime} />
        </span>
        <IconChevronDown size={16} color="var(--mantine-color-dimmed)" />
      </UnstyledButton>
      {open && <Details operation={operation} />}
    </li>
  );
});

function NoOperations({ filtered }: { filtered: boolean }): ReactNode {
  return (
    <EmptyState icon={IconTimelineEvent} title={filtered ? 'No operation matches' : 'No operations yet'}>
      Every change to a cluster shows here, whether the window, gcloud or Terraform asked for it.
    </EmptyState>
  );
}

/** Reads one page at a time. */
export function OperationList({ filter }: { filter: OperationQuery }): ReactNode {
  const [page, setPage] = useState(1);
  const query = useOperationPages({ ...filter, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE });
  const last = query.data ? lastPage(query.data.total) : page;
  if (page > last) setPage(last);
  return (
    <Loaded query={query} what="the operations">
      {({ items, total }) =>
        total === 0 ? (
          <NoOperations filtered={Boolean(filter.outcome ?? filter.search)} />
        ) : (
          <>
            <ol className={classes.list} aria-label="Operations">
              {items.map((operation) => (
                <Item key={operation.name} operation={operation} />
              ))}
            </ol>
            <Pager total={total} page={page} onChange={setPage} />
          </>
        )
      }
    </Loaded>
  );
}
