import { Divider, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { COMPUTE_PRICE_DATE, HOURS_PER_MONTH, PRICE_DATE } from '../../core/gke/catalog/prices.ts';
import { priceRegionOf, type CostItem } from '../../core/gke/cost.ts';
import { dollars } from '../../core/gke/wording.ts';

export type CostLine = Omit<CostItem, 'kind'>;

const day = new Intl.DateTimeFormat('en-US', { dateStyle: 'medium', timeZone: 'UTC' });

function Line({ item }: { item: CostLine }): ReactNode {
  const detail = [item.pool && `Pool ${item.pool}`, item.note].filter(Boolean).join(' · ');
  return (
    <Group justify="space-between" align="flex-start" wrap="nowrap">
      <div style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm">{item.label}</Text>
        {detail && (
          <Text size="xs" c="dimmed">
            {detail}
          </Text>
        )}
      </div>
      <Text size="sm" style={{ fontVariantNumeric: 'tabular-nums' }}>
        {dollars(item.monthly)}
      </Text>
    </Group>
  );
}

/** What GKE would charge a month, item by item, and where the prices come from. */
export function CostBreakdown({ items, location }: { items: CostLine[]; location?: string }): ReactNode {
  return (
    <Stack gap="xs">
      <Text c="dimmed" size="sm">
        <Text span fz={28} fw={640} lts="-0.02em" c="var(--mantine-color-text)">
          {dollars(items.reduce((sum, item) => sum + item.monthly, 0))}
        </Text>{' '}
        a month on GKE
      </Text>
      {items.map((item, index) => (
        <Line key={index} item={item} />
      ))}
      <Divider color="var(--dd-border)" />
      <Text size="xs" c="dimmed">
        An estimate from list prices in {priceRegionOf(location)} (GKE as of {day.format(new Date(PRICE_DATE))}, Compute
        Engine as of {day.format(new Date(COMPUTE_PRICE_DATE))}) for {HOURS_PER_MONTH} hours, without discounts, free
        tier or traffic.
      </Text>
    </Stack>
  );
}
