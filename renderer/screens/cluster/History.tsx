import { Alert } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import { IconAlertTriangle, IconPlayerStopFilled } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { ClusterDetail, ClusterSummary, OperationView } from '../../../core/protocol/views.ts';
import { operationsOf, useOperations } from '../../api/operations.ts';
import { OperationList } from '../../components/operations/OperationList.tsx';
import { PAGE_SIZE } from '../../components/Paged.tsx';
import { Panel } from '../../components/Panel.tsx';
import { machinesText, presentNodes } from '../../components/picture/pool-state.ts';
import { standingFailures } from './failures.ts';

const MOST_SHOWN = 3;
const MOST_REMEMBERED = 100;

function whatIsLeft(detail: ClusterDetail, { pool }: OperationView): string {
  const kept = machinesText(presentNodes(detail, pool));
  return `It was cancelled. The nodes that were not yet drained stay${kept && `, so the pool has ${kept}`}.`;
}

/** Why changes to the cluster did not finish. Each stays until it is dismissed or a later request takes its place. */
export function Failures({ detail }: { detail: ClusterDetail }): ReactNode {
  const { summary, haltedUpgrades } = detail;
  // The history's first page, which events keep current without another read.
  const recent = useOperations({ ...operationsOf(summary), offset: 0, limit: PAGE_SIZE }).data?.items ?? [];
  const [dismissed, setDismissed] = useLocalStorage<string[]>({
    key: 'dismissed-failures',
    defaultValue: [],
    getInitialValueInEffect: false,
  });
  // A failed creation and a halted upgrade have notices of their own.
  if (summary.health === 'failed') return null;
  const told = [...dismissed, ...haltedUpgrades.map(({ haltedBy }) => haltedBy?.name)];
  const untold = standingFailures(recent).filter(({ name }) => !told.includes(name));
  return untold.slice(0, MOST_SHOWN).map((operation) => (
    <Alert
      key={operation.name}
      color={operation.cancelled ? 'gray' : 'red'}
      title={`Did not finish: ${operation.title}`}
      icon={operation.cancelled ? <IconPlayerStopFilled size={18} /> : <IconAlertTriangle size={18} />}
      style={{ whiteSpace: 'pre-wrap' }}
      withCloseButton
      closeButtonLabel="Dismiss"
      onClose={() => setDismissed([...dismissed, operation.name].slice(-MOST_REMEMBERED))}
    >
      {operation.cancelled ? whatIsLeft(detail, operation) : operation.error}
    </Alert>
  ));
}

export function History({ cluster }: { cluster: ClusterSummary }): ReactNode {
  return (
    <Panel flush>
      <OperationList filter={operationsOf(cluster)} />
    </Panel>
  );
}
