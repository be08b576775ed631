import type { Range } from './autoscalers.ts';
import { billsOf, type Bills, type BreakEven, breakEvenOf, standardBill } from './comparison/bills.ts';
import { type ComparedObject, judgeObjects } from './comparison/objects.ts';
import { cheapestPlans, MAIN_POOL, packPool, type Plan, type PoolTerms } from './comparison/pool-search.ts';
import { type Verdict, verdictOf } from './comparison/verdict.ts';
import type { Manifest, ManifestError } from './manifests/index.ts';
import { type Demand, demandOf, type StandardPool } from './standard-pool.ts';
import { workloadOf } from './workload.ts';

export type { Bill, BreakEven } from './comparison/bills.ts';
export type { PackedNode, Unplaced } from './standard-pool.ts';
export type { ComparedObject, Range };

export interface PoolChoice extends PoolTerms, Partial<Pick<StandardPool, 'machineType' | 'nodeCount'>> {
  /** Without a `machineType` the catalog is searched. This picks the plan that it heads, in place of the cheapest. */
  prefer?: string;
}

/** One way to run the manifests on Standard. */
export interface PricedPlan {
  pools: { pool: StandardPool; nodes: Range }[];
  /** The whole bill. */
  monthly: Range;
  /** Every Pod has a place. */
  fits: boolean;
}

/** Its own bills are for the fewest replicas. */
export interface Comparison extends Bills {
  /** In the order given. `allowed` is Autopilot's answer. */
  objects: ComparedObject[];
  /** With every autoscaler at its maximum. Absent when nothing autoscales. */
  peak?: Bills;
  /** What Standard is priced on. */
  plan: PricedPlan;
  /** The cheapest few of the catalog, cheapest first. */
  cheapest: PricedPlan[];
  breakEven?: BreakEven;
  verdict: Verdict;
  /** What the figures assume. */
  notes: string[];
}

const SIZED = ['cpu', 'memory'] as const;

function lacksRequests({ pod }: Demand): boolean {
  return SIZED.some((resource) => !pod.requests[resource]);
}

function demandsOf(objects: ComparedObject[], version: 'before' | 'object'): Demand[] {
  return objects.flatMap((each, index) => {
    const workload = workloadOf(each[version]);
    const runs = !each.replacedBy && !each.refusedOnStandard;
    return workload && each.replicas && runs ? demandOf(workload, index, each.replicas) : [];
  });
}

/** Pods without requests would all fit on the smallest machine there is, which could not run them. */
function withDefaultRequests(written: Demand[], objects: ComparedObject[]): Demand[] {
  const onAutopilot = demandsOf(objects, 'object');
  return written.map((demand, index) => {
    const [own, given] = [demand.pod.requests, onAutopilot[index]?.pod.requests];
    const sizes = Object.fromEntries(SIZED.map((name) => [name, own[name] || (given?.[name] ?? 0)]));
    return { ...demand, pod: { ...demand.pod, requests: { ...own, ...sizes } } };
  });
}

function pricePlan(objects: ComparedObject[], plan: Plan): PricedPlan {
  const [least, most] = [standardBill(objects, plan, 'least'), standardBill(objects, plan, 'most')];
  return {
    pools: plan.map((each) => ({
      pool: each.pool,
      nodes: { least: each.least.nodes.length, most: each.most.nodes.length },
    })),
    monthly: { least: least.monthly, most: most.monthly },
    fits: most.unplaced.length === 0,
  };
}

function notesOf(objects: ComparedObject[], demands: Demand[], choice: PoolChoice): string[] {
  const notes: [applies: boolean, text: string][] = [
    [
      demands.some(lacksRequests),
      choice.machineType
        ? 'Pods without requests take no room on your pool, so it may be too small for their real use.'
        : 'Pods without requests are given as much room on Standard as Autopilot gives them.',
    ],
    [
      objects.some(({ kind, replicas }) => replicas && kind.endsWith('Job')),
      'Jobs are priced as if they ran all month.',
    ],
    [demands.some(({ pod }) => pod.daemon), 'DaemonSets are priced as if Autopilot ran as many nodes as Standard.'],
    [choice.spot, 'Every Standard node is Spot, while on Autopilot only the Pods that ask for it are.'],
    [choice.regional, 'A pool in three zones has a node in each, even where fewer would hold the Pods.'],
    [true, "GKE's own Pods take room on Standard's nodes, which is counted. On Autopilot they are free."],
    [true, 'Traffic, addresses, logs and metrics are left out of both bills.'],
  ];
  return notes.filter(([applies]) => applies).map(([, text]) => text);
}

/** The same manifests on Autopilot and on Standard. `errors` are those of the input that gave no manifest. */
export function compare(manifests: Manifest[], choice: PoolChoice, errors: ManifestError[] = []): Comparison {
  const { machineType, nodeCount, spot, regional, prefer } = choice;
  const objects = judgeObjects(manifests);
  const standing = objects.filter(({ replacedBy }) => !replacedBy);
  const demands = demandsOf(objects, 'before');

  const plans = cheapestPlans(withDefaultRequests(demands, objects), choice);
  const plan: Plan | undefined = machineType
    ? [packPool({ name: MAIN_POOL, machineType, nodeCount, spot, regional, hostsSystem: true }, demands)]
    : (plans.find(([{ pool }]) => pool.machineType === prefer) ?? plans[0]);
  if (!plan) throw new Error('The catalog has no machine type for these zones.');
  const cheapest = plans.map((each) => pricePlan(standing, each));

  const least = billsOf(standing, plan, 'least');
  const autoscales = standing.some(({ replicas }) => replicas?.least !== replicas?.most);
  const peak = autoscales ? billsOf(standing, plan, 'most') : undefined;
  const verdict = verdictOf({
    objects: standing,
    errors,
    least,
    most: peak ?? least,
    isOwnPool: Boolean(machineType),
    cheapest: cheapest.find(({ fits }) => fits)?.monthly.least,
  });
  return {
    ...least,
    objects,
    peak,
    plan: pricePlan(standing, plan),
    cheapest,
    breakEven: verdict.onPrice ? breakEvenOf(least) : undefined,
    verdict,
    notes: notesOf(standing, demands, choice),
  };
}
