import type { V1Pod } from '@kubernetes/client-node';
import { isManagedNamespace } from '../../autopilot/namespaces.ts';
import { AUTOPILOT_SCHEDULER } from '../../gke/managed.ts';
import { isFinished } from '../../gke/objects.ts';
import { largestFirst, simPod, volumeNeeds, type SimPod } from '../index.ts';
import { isMarkedUnschedulable } from '../outage.ts';
import type { Snapshot } from './types.ts';

/** Below this priority a pod neither starts a node nor keeps one. */
const EXPENDABLE_BELOW = -10;
const OWN_SCHEDULERS = [undefined, 'default-scheduler', AUTOPILOT_SCHEDULER];

export interface Workload extends SimPod {
  source: V1Pod;
  /** Where it runs, or where the scheduler is making room for it. */
  node: string | undefined;
  system: boolean;
  priority: number;
  /** It is pending, and a new node may be started for it. */
  unschedulable: boolean;
}

export function isExpendable(pod: Workload): boolean {
  return pod.priority < EXPENDABLE_BELOW;
}

function needsRoom(pod: V1Pod): boolean {
  if (isFinished(pod)) return false;
  if (pod.spec?.nodeName) return true;
  if (pod.metadata?.deletionTimestamp || pod.spec?.schedulingGates?.length) return false;
  // Another scheduler may never look at the pod, or not exist.
  return OWN_SCHEDULERS.includes(pod.spec?.schedulerName) || isMarkedUnschedulable(pod);
}

/** The pods that hold room or wait for it. */
export function readWorkloads(snapshot: Snapshot): Workload[] {
  const volumesOf = volumeNeeds(snapshot.storage);
  const usable = new Set(snapshot.nodes.filter(({ state }) => state === 'ready').map(({ name }) => name));
  // k3s starts its scheduler only once it has a node, so until then nothing is marked.
  const unmarkedCount = usable.size === 0;

  return snapshot.pods.filter(needsRoom).map((source) => {
    const pod = simPod(source, volumesOf(source));
    const nominated = source.status?.nominatedNodeName;
    const node = source.spec?.nodeName || (nominated && usable.has(nominated) ? nominated : undefined);
    const priority = source.spec?.priority ?? 0;
    const waits = !node && !pod.daemon && priority >= EXPENDABLE_BELOW;
    const unschedulable = waits && (unmarkedCount || isMarkedUnschedulable(source));
    return { ...pod, source, node, priority, unschedulable, system: isManagedNamespace(pod.namespace) };
  });
}

/** The same order in every plan, whatever order the API lists pods in. */
export function placingOrder(pods: Workload[]): Workload[] {
  const id = ({ namespace, name }: Workload): string => `${namespace}/${name}`;
  const bySize = largestFirst(pods.toSorted((a, b) => (id(a) < id(b) ? -1 : 1)));
  // A scarce node goes to the user's pods before the system's, which would be of no use alone.
  return bySize.sort((a, b) => Number(a.system) - Number(b.system) || b.priority - a.priority);
}
