import { List } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Bill, Comparison } from '../../../core/autopilot/compare.ts';
import { totalOf } from '../../../core/gke/cost.ts';
import { dollars, plural } from '../../../core/gke/wording.ts';
import { CostBreakdown, type CostLine } from '../../components/CostBreakdown.tsx';
import { Panel } from '../../components/Panel.tsx';

const MOST_COST_LINES = 8;

function costLines({ items }: Bill): CostLine[] {
  if (items.length <= MOST_COST_LINES + 1) return items;
  const rest = items.slice(MOST_COST_LINES);
  const note = rest.some((item) => item.note?.includes('not included')) ? 'Some are not priced.' : undefined;
  return [
    ...items.slice(0, MOST_COST_LINES),
    { label: plural(rest.length, 'more item'), monthly: totalOf(rest), note },
  ];
}

export function Costs({ comparison }: { comparison: Comparison }): ReactNode {
  const { standard, autopilot, peak, notes } = comparison;
  const describe = (basis: string, most: Bill | undefined): string =>
    most ? `${basis} This is at the fewest replicas; at the most it is ${dollars(most.monthly)}.` : basis;
  return (
    <>
      <Panel title="Cost on Standard" description={describe('You pay for nodes, full or not.', peak?.standard)}>
        <CostBreakdown items={costLines(standard)} />
      </Panel>
      <Panel title="Cost on Autopilot" description={describe('You pay for what pods request.', peak?.autopilot)}>
        <CostBreakdown items={costLines(autopilot)} />
      </Panel>
      <Panel title="Assumptions" description="And what is left out.">
        <List size="xs" spacing={8} c="dimmed">
          {notes.map((note) => (
            <List.Item key={note}>{note}</List.Item>
          ))}
        </List>
      </Panel>
    </>
  );
}
