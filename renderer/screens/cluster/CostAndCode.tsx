import { Grid } from '@mantine/core';
import type { ReactNode } from 'react';
import { PRICE_REGION } from '../../../core/gke/catalog/prices.ts';
import { clusterCost, OTHER_REGION_NOTE, priceRegionOf } from '../../../core/gke/cost.ts';
import { plural, sizeText } from '../../../core/gke/wording.ts';
import type { ClusterDetail } from '../../../core/protocol/views.ts';
import { CostBreakdown, type CostLine } from '../../components/CostBreakdown.tsx';
import { ExportTabs } from '../../components/ExportTabs.tsx';
import { Panel } from '../../components/Panel.tsx';
import { formatCpu } from '../../lib/format.ts';

function costLines({ summary, cluster, sizes, billedPods: pods }: ClusterDetail): CostLine[] {
  const { items } = clusterCost(cluster, sizes);
  if (summary.mode === 'standard') return items;
  if (!pods) return [...items, { label: 'Pods', monthly: 0, note: 'Not counted, since no Kubernetes answers' }];
  const requests = `Requesting ${formatCpu(pods.cpuMillis)} CPU and ${sizeText(pods.memoryBytes)}`;
  const note = priceRegionOf(cluster.location) === PRICE_REGION ? requests : `${requests}. ${OTHER_REGION_NOTE}`;
  return [...items, { label: `${plural(pods.count, 'pod')} running now`, monthly: pods.monthlyCost, note }];
}

export function CostAndCode({ detail }: { detail: ClusterDetail }): ReactNode {
  return (
    <Grid>
      <Grid.Col span={{ base: 5, lg: 4 }}>
        <Panel title="Estimated cost" description="Volumes and buckets are not counted.">
          <CostBreakdown
            items={costLines(detail).concat(detail.billedBalancers ?? [])}
            location={detail.summary.location}
          />
        </Panel>
      </Grid.Col>
      <Grid.Col span={{ base: 7, lg: 8 }} miw={0}>
        <Panel title="The same cluster on GKE" description="This code creates it there.">
          <ExportTabs
            clusterKey={detail.summary}
            cluster={detail.cluster}
            sizes={detail.sizes}
            podRangeChosen={detail.podRangeChosen}
          />
        </Panel>
      </Grid.Col>
    </Grid>
  );
}
