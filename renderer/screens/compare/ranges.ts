import type { PricedPlan, Range } from '../../../core/autopilot/compare.ts';
import { dollars } from '../../../core/gke/wording.ts';
import { formatNumber } from '../../lib/format.ts';

export function formatRange({ least, most }: Range, format: (value: number) => string = formatNumber): string {
  return [...new Set([format(least), format(most)])].join(' to ');
}

export function formatMoneyRange(range: Range): string {
  return formatRange(range, dollars);
}

/** As `2 to 4 × e2-standard-8 (Spot)`, for each of its pools. */
export function describePlan({ pools }: PricedPlan): string {
  return pools
    .map(({ pool: { machineType, spot, gpus }, nodes }) => {
      const cards = gpus ? ` with ${gpus.count} × ${gpus.type}` : '';
      return `${formatRange(nodes)} × ${machineType}${cards}${spot ? ' (Spot)' : ''}`;
    })
    .join(' + ');
}
