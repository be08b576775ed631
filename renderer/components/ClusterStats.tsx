import type { ReactNode } from 'react';
import { sizeText } from '../../core/gke/wording.ts';
import type { ClusterSize, ClusterSummary } from '../../core/protocol/views.ts';
import { useRead } from '../api/queries.ts';
import { formatNumber, formatWholeMoney } from '../lib/format.ts';
import { Panel } from './Panel.tsx';
import classes from './Stats.module.css';

interface StatProps {
  label: string;
  value: string;
  note?: string;
}

function Stat({ label, value, note }: StatProps): ReactNode {
  return (
    <div className={classes.stat}>
      <dt>{label}</dt>
      <dd>
        {value} <span className={classes.note}>{note}</span>
      </dd>
    </div>
  );
}

/** What clusters would be on GKE, beside what they really take here. */
export function ClusterStats({ clusters }: { clusters: ClusterSummary[] }): ReactNode {
  const engine = useRead('/status').data?.engine;
  // A cluster that could not be created has no nodes and no bill, but what is left of it still takes memory here.
  const made = clusters.filter(({ health }) => health !== 'failed');
  const used = clusters.reduce((sum, { memoryUsedBytes = 0 }) => sum + memoryUsedBytes, 0);
  const simulated = made.reduce((sum, { simulatedNodes = 0 }) => sum + simulatedNodes, 0);
  /** What they have now and, while that differs, what was asked for. */
  const size = (
    amount: keyof ClusterSize,
    format: (total: number) => string,
    unit?: string,
  ): Omit<StatProps, 'label'> => {
    const total = (sizes: ClusterSize[]): string => format(sizes.reduce((sum, each) => sum + each[amount], 0));
    const [value, target] = [total(made), total(made.map((cluster) => cluster.target ?? cluster))];
    return { value, note: target === value ? unit : `→ ${target}` };
  };
  return (
    <Panel flush>
      <dl className={classes.stats}>
        <Stat
          label="Nodes"
          {...size('nodes', formatNumber, simulated > 0 ? `${formatNumber(simulated)} simulated` : undefined)}
        />
        <Stat label="Declared vCPU" {...size('vcpus', formatNumber)} />
        <Stat label="Declared memory" {...size('memoryBytes', sizeText)} />
        <Stat
          label="Memory really used here"
          value={used > 0 ? sizeText(used) : '–'}
          note={used > 0 && engine?.reachable ? `of ${sizeText(engine.memoryBytes)}` : undefined}
        />
        <Stat label="Cost on GKE" {...size('monthlyCost', formatWholeMoney, 'a month')} />
      </dl>
    </Panel>
  );
}
