import { Text, ThemeIcon, Title } from '@mantine/core';
import { IconAlertTriangle, IconScale, IconServer2, IconSteeringWheel } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { BreakEven, Comparison } from '../../../core/autopilot/compare.ts';
import type { ManifestError } from '../../../core/autopilot/manifests/index.ts';
import { plural } from '../../../core/gke/wording.ts';
import classes from './Compare.module.css';
import { formatMoneyRange } from './ranges.ts';

const LOOKS = {
  standard: { color: 'sea', icon: IconServer2 },
  autopilot: { color: 'violet', icon: IconSteeringWheel },
  either: { color: 'gray', icon: IconScale },
  neither: { color: 'orange', icon: IconAlertTriangle },
};
const MODES = { standard: 'Standard', autopilot: 'Autopilot' };

interface CardProps {
  choice: keyof typeof LOOKS;
  headline: string;
  detail: string;
  children?: ReactNode;
}

function Card({ choice, headline, detail, children }: CardProps): ReactNode {
  const { color, icon: Icon } = LOOKS[choice];
  return (
    <section className={classes.verdict} data-mode={choice} aria-label="Verdict">
      <ThemeIcon variant="light" color={color} size={46} radius="xl">
        <Icon size={25} stroke={1.7} />
      </ThemeIcon>
      <div aria-live="polite">
        <Title order={2} fz={19} lts="-0.015em">
          {headline}
        </Title>
        <Text size="sm" c="dimmed" mt={2}>
          {detail}
        </Text>
      </div>
      {children}
    </section>
  );
}

function describeBreakEven({ used, at }: BreakEven): string {
  const [now, even] = [used, at].map((share) => `${Math.round(100 * share)}%`);
  return at > 1
    ? `Your pods fill ${now} of the pool, which would cost more even if full.`
    : `Your pods fill ${now} of the pool, and the modes break even at ${even}.`;
}

export function VerdictCard({ comparison }: { comparison: Comparison }): ReactNode {
  const { verdict, objects, breakEven, peak = comparison } = comparison;
  const standing = objects.filter(({ replacedBy }) => !replacedBy);
  const isPartial = {
    standard: peak.standard.unplaced.length > 0 || standing.some(({ refusedOnStandard }) => refusedOnStandard),
    autopilot: standing.some(({ allowed, replicas, cost }) => !allowed || (replicas && !cost)),
  };
  const width = (monthly: number): string =>
    `${(100 * monthly) / Math.max(peak.standard.monthly, peak.autopilot.monthly)}%`;
  const detail = breakEven ? `${verdict.detail} ${describeBreakEven(breakEven)}` : verdict.detail;
  return (
    <Card choice={verdict.choice} headline={verdict.headline} detail={detail}>
      <div className={classes.bars}>
        {(['standard', 'autopilot'] as const).map((mode) => (
          <div key={mode} data-mode={mode} data-partial={isPartial[mode] || undefined}>
            <span>
              {MODES[mode]}{' '}
              {isPartial[mode] && (
                <Text span inherit c="dimmed">
                  (only a part)
                </Text>
              )}
            </span>
            <b>{formatMoneyRange({ least: comparison[mode].monthly, most: peak[mode].monthly })}</b>
            <span className={classes.reach} style={{ width: width(peak[mode].monthly) }} />
            <span className={classes.bar} style={{ width: width(comparison[mode].monthly) }} />
          </div>
        ))}
      </div>
    </Card>
  );
}

export function NoVerdict({ errors, poolError }: { errors: ManifestError[]; poolError?: string }): ReactNode {
  if (poolError) return <Card choice="neither" headline="The Standard pool cannot be made" detail={poolError} />;
  if (errors.length === 0) {
    return (
      <Card choice="either" headline="Nothing to compare yet" detail="Paste or open manifests, or pick a sample." />
    );
  }
  const detail = `The Manifests tab marks ${plural(errors.length, 'error')}.`;
  return <Card choice="neither" headline="Neither mode takes this as written" detail={detail} />;
}
