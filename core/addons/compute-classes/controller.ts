import type { V1Condition, V1Node } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { classFaults, type Fault } from '../../gke/compute-classes/health.ts';
import { bestRule } from '../../gke/compute-classes/rules.ts';
import { classNameOf, INSTALLED_CLASSES, scalesUpAnyway, type ComputeClass } from '../../gke/compute-classes/spec.ts';
import { nameOf } from '../../gke/objects.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { COMPUTE_CLASSES, NODES } from '../../kube/resources.ts';
import { timestamp } from '../../timing/clock.ts';
import { reconcileEach } from '../../timing/each.ts';
import { classView } from './view.ts';

const PRIORITY_ANNOTATION = 'ccc_priority_index';
const INSTALL_RETRY_MS = 1000;

type Condition = Pick<V1Condition, 'type' | 'status' | 'reason' | 'message'>;

/** A type appears once, with its first cause. */
function conditionsOf(faults: Fault[]): Condition[] {
  const firsts = [...Map.groupBy(faults, ({ type }) => type).values()].flatMap(([first]) => first ?? []);
  const health =
    faults.length === 0
      ? { status: 'True', message: 'Crd is healthy.' }
      : { status: 'False', message: 'Crd is not healthy.' };
  return [...firsts.map((fault) => ({ ...fault, status: 'True' })), { type: 'Health', reason: 'Health', ...health }];
}

async function writeHealth({ kube, clock }: AddonContext, computeClass: ComputeClass, faults: Fault[]): Promise<void> {
  const present = computeClass.status?.conditions ?? [];
  const wanted = conditionsOf(faults);
  const text = (all: Partial<Condition>[]): string =>
    all.map((each) => [each.type, each.status, each.reason, each.message]).join();
  if (text(present) === text(wanted)) return;
  const conditions = wanted.map((condition) => {
    const same = present.find(({ type, status }) => type === condition.type && status === condition.status);
    return { ...condition, lastTransitionTime: same?.lastTransitionTime ?? timestamp(clock) };
  });
  await kube
    .patch(`${COMPUTE_CLASSES.path}/${nameOf(computeClass)}/status`, { status: { conditions } })
    .catch(ignoreStatus(404));
}

/** Resolves to when to try again, while the kind is not served yet. */
async function installMissing(context: AddonContext): Promise<number | undefined> {
  const present = context.objects(COMPUTE_CLASSES).map(nameOf);
  for (const computeClass of INSTALLED_CLASSES.filter((each) => !present.includes(nameOf(each)))) {
    const made = context.kube.create(COMPUTE_CLASSES.path, computeClass).catch(ignoreStatus(409));
    if (!(await made.then(() => true, ignoreStatus(404)))) return context.clock.now() + INSTALL_RETRY_MS;
  }
  return undefined;
}

/** Installs GKE's own classes, keeps each class's conditions true, and notes on each node which priority it meets. */
export function keepClasses(context: AddonContext): void {
  /** By node. Undefined until the classes are listed. */
  let priorities: Map<string | undefined, string> | undefined;

  const annotate = context.watch([NODES], () => {
    const wanted = priorities;
    if (!wanted) return undefined;
    const isStale = ({ metadata }: V1Node): boolean =>
      metadata?.annotations?.[PRIORITY_ANNOTATION] !== wanted.get(metadata?.name);
    return reconcileEach(context.objects(NODES).filter(isStale), async ({ metadata }) => {
      const annotations = { [PRIORITY_ANNOTATION]: wanted.get(metadata?.name) ?? null };
      await context.kube
        .patch(`${NODES.path}/${metadata?.name}`, { metadata: { annotations } })
        .catch(ignoreStatus(404));
    });
  });

  context.watch([COMPUTE_CLASSES], () => installMissing(context));
  context.watch(['declared', COMPUTE_CLASSES], async () => {
    const {
      cluster: { cluster },
      pools: records,
      nodes,
    } = context.declared();
    const pools = records.map(({ pool }) => pool);
    const next = new Map<string | undefined, string>();
    const judged = context.objects(COMPUTE_CLASSES).map((computeClass) => {
      const members = new Map(
        pools.flatMap((pool) => (classNameOf(cluster, pool) === nameOf(computeClass) ? [[pool.name, pool]] : [])),
      );
      const groups = Map.groupBy(
        nodes.filter(({ pool }) => members.has(pool)),
        ({ pool, zone }) => `${pool}/${zone}`,
      );
      const met = [...groups.values()].flatMap((alike) => {
        const index = bestRule(members.get(alike[0]?.pool) ?? {}, alike[0]?.zone, computeClass)?.index;
        const unmatched = scalesUpAnyway(computeClass) ? 'ccc_scale_up_anyway' : 'ccc_no_rule_matching';
        for (const { name } of alike) next.set(name, String(index ?? unmatched));
        return alike.flatMap(({ phase }) => (phase === 'running' ? [index] : []));
      });
      const faults = classFaults(cluster, pools, computeClass);
      return { computeClass, faults, view: classView(computeClass, faults, met) };
    });

    const mayDiffer = next.size > 0 || priorities?.size !== 0;
    priorities = next;
    if (mayDiffer) annotate();
    const views = judged.map(({ view }) => view);
    context.report('classes', views);
    for (const { computeClass, faults } of judged) await writeHealth(context, computeClass, faults);
  });
}
