import { Alert, Button, Group, Stack } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';
import { ApiError } from '../../core/protocol/client.ts';
import type { ClusterSummary } from '../../core/protocol/views.ts';
import { useCluster } from '../api/queries.ts';
import { useAction } from '../api/use-action.ts';
import { whyUnchangeable } from './cluster-state.ts';

interface RequestFormProps {
  /** Why the request cannot be sent now. */
  obstacle?: string;
  /** The verb on the button. */
  action: string;
  /** The button is red, and the focus starts on Cancel. */
  danger?: boolean;
  disabled?: boolean;
  onSubmit: () => Promise<unknown>;
  children: ReactNode;
}

interface FormDialogProps extends Omit<RequestFormProps, 'obstacle'> {
  /** What it changes: this cluster, or only one `pool` of it. */
  cluster: ClusterSummary;
  pool?: string;
}

/** Another client may stop, delete or occupy the cluster while the dialog is open. */
function useObstacle(opened: ClusterSummary, pool: string | undefined): string | undefined {
  const { data, error } = useCluster(opened);
  const now = data?.summary ?? opened;
  const gone = (error instanceof ApiError && error.status === 404) || now.id !== opened.id;
  return gone ? 'The cluster has been deleted.' : whyUnchangeable(now, pool);
}

/** The body of a dialog that sends one request. A refusal stays in the dialog, with what was typed. */
export function RequestForm({
  obstacle: found,
  action,
  danger,
  disabled,
  onSubmit,
  children,
}: RequestFormProps): ReactNode {
  const request = useAction(onSubmit, { onDone: () => modals.closeAll() });
  // Its own request makes the cluster busy.
  const obstacle = request.pending || request.done ? undefined : found;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        request.run();
      }}
    >
      <Stack>
        {children}
        {obstacle && <Alert color="yellow">{obstacle}</Alert>}
        {request.error && !obstacle && <Alert color="red">{request.error.message}</Alert>}
        {/* The buttons stay in sight below a long list. */}
        <Group
          justify="flex-end"
          gap="xs"
          pos="sticky"
          bottom={0}
          bg="var(--dd-surface)"
          mt={-8}
          mb="-lg"
          pt="sm"
          pb="lg"
        >
          <Button variant="default" data-autofocus={danger} onClick={() => modals.closeAll()}>
            Cancel
          </Button>
          <Button
            type="submit"
            color={danger ? 'red' : undefined}
            disabled={disabled || obstacle !== undefined}
            loading={request.pending || request.done}
          >
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** The same for a request that changes a cluster. */
export function FormDialog({ cluster, pool, ...form }: FormDialogProps): ReactNode {
  return <RequestForm {...form} obstacle={useObstacle(cluster, pool)} />;
}
