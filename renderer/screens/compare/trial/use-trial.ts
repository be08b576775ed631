import { useQueries } from '@tanstack/react-query';
import { plural } from '../../../../core/gke/wording.ts';
import type { ApplyResult } from '../../../../core/protocol/live.ts';
import type { AppStatus, ClusterSummary } from '../../../../core/protocol/views.ts';
import { api } from '../../../api/client.ts';
import { clusterQueryKey, useRead } from '../../../api/queries.ts';
import { useAction } from '../../../api/use-action.ts';
import { findTrial, isMadeFor, MODES, type Mode, type Order, type Orders } from './orders.ts';
import { clear, deliver } from './steps.ts';

export interface Side {
  mode: Mode;
  cluster?: ClusterSummary;
  /** It was made for other manifests or another pool than the verdict is about. */
  outdated: boolean;
  pending: boolean;
  /** Absent until this window has applied the manifests to this very cluster. */
  results?: ApplyResult[];
  error?: Error;
}

export interface Trial {
  sides: Side[];
  /** Why it cannot be deployed now. Empty while that is being read. */
  obstacle?: string;
  /** The node budget is used up. */
  budget?: number;
  deploying: boolean;
  removing: boolean;
  deploy: () => void;
  remove: () => void;
}

interface Job {
  mode: Mode;
  order: Order;
  /** The old clusters are gone, and with them their share of the node budget. */
  cleared: Promise<unknown>;
}

async function carryOut({ mode, order, cleared }: Job): Promise<{ id: string; results: ApplyResult[] }> {
  await cleared;
  const results = await deliver(mode, order);
  return { id: (await api.readCluster(order.key, '')).summary.id, results };
}

function budgetObstacle({ nodeBudget }: AppStatus, orders: Orders, sides: Side[]): string | undefined {
  const { used, limit = Infinity } = nodeBudget;
  const own = sides.reduce(
    (sum, { cluster }) => sum + (cluster && cluster.health !== 'stopped' ? cluster.nodes : 0),
    0,
  );
  const [needed, left] = [orders.standard.nodes + orders.autopilot.nodes, limit - Math.max(0, used - own)];
  if (needed <= left) return undefined;
  return `The two clusters need ${plural(needed, 'node')}, and the node budget leaves ${Math.max(0, left)}. Raise it in Settings, or choose a pool of fewer nodes.`;
}

function obstacleOf(status: AppStatus | undefined, orders: Orders | undefined, sides: Side[]): string | undefined {
  if (!status) return '';
  if (status.runtime !== 'docker') return 'Deploying needs a container engine.';
  return orders ? budgetObstacle(status, orders, sides) : 'Deploying needs manifests without errors.';
}

/** The two real clusters. The work goes on, and its outcome is kept, while another screen is shown. */
export function useTrial(orders: Orders | undefined): Trial {
  const status = useRead('/status').data;
  const listed = useRead('/clusters').data;
  const clusters = listed ?? [];
  const found = MODES.flatMap((mode) => findTrial(clusters, mode) ?? []);
  const details = useQueries({
    queries: found.map((key) => ({
      queryKey: clusterQueryKey(key, ''),
      queryFn: () => api.readCluster(key, ''),
      gcTime: 0,
    })),
  });
  const runs = {
    standard: useAction(carryOut, { key: 'trial standard' }),
    autopilot: useAction(carryOut, { key: 'trial autopilot' }),
  };
  const sides = MODES.map((mode): Side => {
    const { pending, reply, error } = runs[mode];
    const cluster = findTrial(clusters, mode);
    const detail = details.find(({ data }) => cluster && data?.summary.id === cluster.id)?.data;
    const outdated = detail !== undefined && !(orders && isMadeFor(detail.cluster, orders[mode]));
    return { mode, cluster, outdated, pending, error, results: reply?.id === cluster?.id ? reply?.results : undefined };
  });

  async function removeBoth(): Promise<void> {
    for (const mode of MODES) runs[mode].reset();
    await Promise.all(MODES.map((mode) => clear(mode)));
  }
  const remove = useAction(removeBoth, { key: 'trial removal', failure: 'Could not delete both clusters' });
  // Until it is known what the clusters were made for, deploying could replace one without asking.
  const known = listed && details.every(({ data }, index) => data?.summary.id === found[index]?.id);
  const deploying = sides.some(({ pending }) => pending);
  const { used = 0, limit = Infinity } = status?.nodeBudget ?? {};

  return {
    sides,
    obstacle: obstacleOf(known ? status : undefined, orders, sides),
    budget: used >= limit ? limit : undefined,
    deploying,
    removing: remove.pending,
    deploy() {
      if (!orders || deploying) return;
      const cleared = Promise.all(MODES.map((mode) => clear(mode, orders[mode])));
      for (const mode of MODES) runs[mode].run({ mode, order: orders[mode], cleared });
    },
    remove: () => remove.run(),
  };
}
