import { Group, NumberInput, Radio, Stack, Switch, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Comparison, PoolChoice, PricedPlan } from '../../../core/autopilot/compare.ts';
import { DEFAULT_MACHINE_TYPE } from '../../../core/gke/catalog/machine-types.ts';
import { Panel } from '../../components/Panel.tsx';
import { MachineField } from '../form/inputs/controls.tsx';
import classes from './Compare.module.css';
import { nodeCountError } from './inputs.ts';
import { describePlan, formatMoneyRange } from './ranges.ts';

const OWN = 'own';

interface PoolsProps {
  pool: PoolChoice;
  onChange: (pool: PoolChoice) => void;
  comparison: Comparison | undefined;
}

function machineOf(plan: PricedPlan | undefined): string {
  return plan?.pools[0]?.pool.machineType ?? DEFAULT_MACHINE_TYPE;
}

function PlanLabel({ plan }: { plan: PricedPlan }): ReactNode {
  return (
    <span className={classes.plan}>
      <span>
        {describePlan(plan)} {!plan.fits && '(runs only a part)'}
      </span>
      <b>{formatMoneyRange(plan.monthly)}</b>
    </span>
  );
}

export function Pools({ pool, onChange, comparison }: PoolsProps): ReactNode {
  const { spot, regional, machineType, prefer } = pool;
  const change = (patch: Partial<PoolChoice>): void => onChange({ ...pool, ...patch });
  const plans = comparison?.cheapest ?? [];
  const searched = machineOf(plans.find((plan) => machineOf(plan) === prefer) ?? plans[0]);
  // The cheapest stays the cheapest as the manifests change, whichever machine that is.
  const choose = (value: string): void =>
    onChange({
      spot,
      regional,
      ...(value === OWN ? { machineType: searched } : value !== machineOf(plans[0]) && { prefer: value }),
    });

  return (
    <Panel title="The cheapest pools that fit" description="Each with Standard’s whole monthly bill.">
      <Stack gap="md">
        <Radio.Group aria-label="Standard pool" value={machineType ? OWN : searched} onChange={choose}>
          <Stack gap={10}>
            {plans.map((plan) => (
              <Radio
                key={machineOf(plan)}
                value={machineOf(plan)}
                classNames={{ labelWrapper: classes.planLabel }}
                label={<PlanLabel plan={plan} />}
              />
            ))}
            <Radio value={OWN} label="A pool of my own" />
          </Stack>
        </Radio.Group>
        {machineType && (
          <div className={classes.ownPool}>
            <MachineField
              spot={spot}
              field={{ label: 'Machine type', value: machineType, set: (type) => change({ machineType: type }) }}
            />
            <NumberInput
              label="Nodes per zone"
              placeholder="As needed"
              allowDecimal={false}
              allowNegative={false}
              error={nodeCountError(pool)}
              value={pool.nodeCount ?? ''}
              onChange={(count) => change({ nodeCount: count === '' ? undefined : Number(count) })}
            />
          </div>
        )}
        <Group gap="xl">
          <Switch label="All on Spot" checked={spot} onChange={() => change({ spot: !spot })} />
          <Switch label="Three zones" checked={regional} onChange={() => change({ regional: !regional })} />
        </Group>
        {regional && (
          <Text size="xs" c="dimmed">
            Each zone has at least one node, even where fewer would hold the pods.
          </Text>
        )}
      </Stack>
    </Panel>
  );
}
