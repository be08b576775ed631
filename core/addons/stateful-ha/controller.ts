import { isDeepStrictEqual } from 'node:util';
import type { V1Pod } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { byNamespacedName, namespacedName } from '../../gke/objects.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { EventRecorder } from '../../kube/events.ts';
import { podPath } from '../../kube/objects.ts';
import { NODES, objectPath, PODS, STATEFUL_SETS, STORAGE_CLASSES } from '../../kube/resources.ts';
import { timestamp } from '../../timing/clock.ts';
import { reconcileEach } from '../../timing/each.ts';
import { APPLICATIONS, GROUP, KIND, protectionOf, waitSeconds } from './applications.ts';
import type { Application, Condition } from './applications.ts';
import { Timeline, type Failover, type World } from './timeline.ts';

function keepConditions(context: AddonContext): Promise<void> {
  const sets = byNamespacedName(context.objects(STATEFUL_SETS));
  return reconcileEach(context.objects(APPLICATIONS), async (application) => {
    const { generation } = application.metadata ?? {};
    const present = application.status?.conditions?.find(({ type }) => type === 'Protected');
    const protection = protectionOf(
      application,
      sets.get(namespacedName(application)),
      context.objects(STORAGE_CLASSES),
    );
    const lastTransitionTime =
      present?.status === protection.status ? present.lastTransitionTime : timestamp(context.clock);
    const wanted: Condition = { type: 'Protected', ...protection, observedGeneration: generation, lastTransitionTime };
    if (isDeepStrictEqual(present, wanted)) return;
    await context.kube
      .patch(`${objectPath(APPLICATIONS, application)}/status`, { status: { conditions: [wanted] } })
      .catch(ignoreStatus(404));
  });
}

async function failOver(context: AddonContext, { metadata }: Application, { uid, view }: Failover): Promise<void> {
  const events = new EventRecorder(context, 'stateful-ha');
  const announce = (step: number, message: string): Promise<void> => {
    const notice = { type: 'Normal', reason: 'PodFailoverAfterNodeUnreachable', message } as const;
    return events.write(`${uid}.${step}`, KIND, { apiVersion: `${GROUP}/v1`, metadata }, notice);
  };
  const path = podPath({ metadata: { namespace: view.namespace, name: view.pod } });
  // Its successor has the same name, and the cache may not have heard of that yet.
  const pod = await context.kube.get<V1Pod>(path).catch(ignoreStatus(404));
  if (pod?.metadata?.uid !== uid) return;
  await announce(1, `Triggering failover for pod ${view.pod}`);
  await context.kube.delete(path, { gracePeriodSeconds: 0 }).catch(ignoreStatus(404));
  view.forced = true;
  await announce(2, `Failover for pod ${view.pod} successful`);
}

function worldOf(context: AddonContext, applications: Map<string, Application>): World {
  const sets = context.objects(STATEFUL_SETS).map((set) => {
    const { replicas = 1, ordinals } = set.spec ?? {};
    const wait = waitSeconds(applications.get(namespacedName(set)));
    return [namespacedName(set), { replicas, firstOrdinal: ordinals?.start ?? 0, waitSeconds: wait }] as const;
  });
  const pods = sets.length > 0 ? context.objects(PODS) : [];
  return { now: context.clock.now(), nodes: context.objects(NODES), pods, sets: new Map(sets) };
}

export function protectApplications(context: AddonContext): void {
  context.watch([APPLICATIONS, STATEFUL_SETS, STORAGE_CLASSES], () => keepConditions(context));

  const timeline = new Timeline();
  context.watch([APPLICATIONS, STATEFUL_SETS, NODES, PODS], async () => {
    const applications = byNamespacedName(context.objects(APPLICATIONS));
    const world = worldOf(context, applications);
    const waiting = timeline.follow(world).filter(({ view }) => !view.forced);
    context.report('failovers', timeline.views());
    const dueAt = ({ view }: Failover): number => Date.parse(view.dueTime ?? '');
    const due = waiting.filter((failover) => dueAt(failover) <= world.now);
    await reconcileEach(due, (failover) => failOver(context, applications.get(failover.set) ?? {}, failover));
    return Math.min(...waiting.map(dueAt).filter((moment) => moment > world.now));
  });
}
