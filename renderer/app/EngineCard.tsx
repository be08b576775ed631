import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { sizeText } from '../../core/gke/wording.ts';
import { useRead } from '../api/queries.ts';
import { Meter } from '../components/Meter.tsx';
import { Status } from '../components/Status.tsx';
import classes from './Shell.module.css';

/** What clusters run on, and how much of it they take. In sight on every screen. */
export function EngineCard(): ReactNode {
  const status = useRead('/status').data;
  const clusters = useRead('/clusters').data ?? [];
  if (!status) return null;

  const { engine, runtime, nodeBudget } = status;
  if (runtime === 'api-only' || !engine.reachable) {
    return (
      <Link to="/settings" className={classes.engine}>
        <strong>
          <Status tone="warn">{runtime === 'api-only' ? 'api-only' : 'Engine unreachable'}</Status>
        </strong>
        No Kubernetes runs. See how to get real nodes.
      </Link>
    );
  }
  const used = clusters.reduce((sum, cluster) => sum + (cluster.memoryUsedBytes ?? 0), 0);
  return (
    <Link to="/settings" className={classes.engine}>
      <strong>
        <Status tone="ok">{engine.product}</Status>
      </strong>
      {nodeBudget.limit !== undefined && (
        <Meter
          label="Nodes"
          text={`${nodeBudget.used} / ${nodeBudget.limit}`}
          used={nodeBudget.used}
          limit={nodeBudget.limit}
        />
      )}
      <Meter label="Memory" text={sizeText(used)} used={used} limit={engine.memoryBytes} />
    </Link>
  );
}
