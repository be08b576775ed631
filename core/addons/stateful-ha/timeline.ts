import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { isFinished, namespacedName } from '../../gke/objects.ts';
import { isReady } from '../../kube/objects.ts';
import type { FailoverView } from '../../protocol/failovers.ts';
import { ZONE_LABEL } from '../../scheduling/index.ts';

const KEPT_FINISHED = 20;

export interface World {
  now: number;
  nodes: V1Node[];
  pods: V1Pod[];
  /** The StatefulSets that exist, as `NAMESPACE/NAME`, each with its wait if it is protected. */
  sets: Map<string, { replicas: number; firstOrdinal: number; waitSeconds?: number }>;
}

export interface Failover {
  /** `NAMESPACE/NAME`. */
  set: string;
  /** The pod that was on the silent node. */
  uid: string;
  view: FailoverView;
}

function timeOf(moment: number): string {
  return new Date(moment).toISOString();
}

function setOf({ metadata }: V1Pod): string | undefined {
  const owner = metadata?.ownerReferences?.find(({ controller, kind }) => controller && kind === 'StatefulSet');
  return owner && `${metadata?.namespace}/${owner.name}`;
}

/** Kubernetes drops the fraction of the second, and no wait may be cut short. Undefined for a node that answers. */
function silentSince(node: V1Node | undefined, now: number): number | undefined {
  const ready = node?.status?.conditions?.find(({ type }) => type === 'Ready');
  if (ready?.status !== 'Unknown') return undefined;
  return Math.min(now, new Date(ready.lastTransitionTime ?? now).getTime() + 1000);
}

/** Follows each pod of a StatefulSet from its node's silence until a pod of that name is ready again. */
export class Timeline {
  readonly #open = new Map<string, Failover>();
  #finished: FailoverView[] = [];

  /** Newest first. */
  views(): FailoverView[] {
    const all = [...[...this.#open.values()].map(({ view }) => view), ...this.#finished];
    return structuredClone(all).sort((a, b) => b.downTime.localeCompare(a.downTime));
  }

  /** Returns the protected pods that are still on a silent node. Each has a `dueTime`. */
  follow(world: World): Failover[] {
    const nodes = new Map(world.nodes.map((node) => [node.metadata?.name, node]));
    const placeOf = ({ spec }: V1Pod): FailoverView['from'] => ({
      node: spec?.nodeName ?? '',
      zone: nodes.get(spec?.nodeName)?.metadata?.labels?.[ZONE_LABEL] ?? '',
    });
    const pods = new Map(world.pods.filter(setOf).map((pod) => [namespacedName(pod), pod]));
    const stranded = new Set<string>();
    for (const [name, pod] of pods) {
      const since = silentSince(nodes.get(pod.spec?.nodeName), world.now);
      if (since === undefined || isFinished(pod)) continue;
      const { uid = '', namespace = '', name: short = '' } = pod.metadata ?? {};
      stranded.add(name);
      const open = this.#open.get(name);
      // A node that answered in between starts the wait again.
      if (open?.uid === uid && since - Date.parse(open.view.downTime) <= 1000) continue;
      const view = { id: `${uid} ${since}`, namespace, pod: short, from: placeOf(pod), downTime: timeOf(since) };
      this.#open.set(name, { set: setOf(pod) ?? '', uid, view });
    }

    const now = timeOf(world.now);
    for (const [name, { set: setName, uid, view }] of this.#open) {
      const [pod, set] = [pods.get(name), world.sets.get(setName)];
      const position = Number(name.slice(setName.length + 1)) - (set?.firstOrdinal ?? 0);
      if (!set || (!pod && position >= set.replicas)) this.#open.delete(name);
      if (pod?.metadata?.uid === uid) {
        view.waitSeconds = set?.waitSeconds;
        const waits = stranded.has(name) && view.waitSeconds !== undefined;
        view.dueTime = waits ? timeOf(Date.parse(view.downTime) + (view.waitSeconds ?? 0) * 1000) : undefined;
        if (pod.metadata.deletionTimestamp && !view.forced) view.evictedTime ??= now;
      } else {
        view.goneTime ??= now;
        if (pod?.spec?.nodeName) view.to ??= { ...placeOf(pod), time: now };
        view.unschedulable = pod?.status?.conditions?.find(({ reason }) => reason === 'Unschedulable')?.message;
      }
      if (pod && isReady(pod) && !stranded.has(name) && !pod.metadata?.deletionTimestamp && this.#open.delete(name))
        this.#finished = [{ ...view, readyTime: now }, ...this.#finished].slice(0, KEPT_FINISHED);
    }
    return [...this.#open].flatMap(([name, failover]) => (stranded.has(name) && failover.view.dueTime ? failover : []));
  }
}
