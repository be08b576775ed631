import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { namespacedName } from '../../gke/objects.ts';
import { ignoreStatus, KubernetesError, type KubernetesApi } from '../../kube/api.ts';
import { budgetsOver, staysWithNode } from '../../kube/eviction.ts';
import { SIMULATED_LABEL } from '../../protocol/simulated.ts';
import type { Work } from '../../runtime/runtime.ts';
import type { Clock } from '../../timing/clock.ts';
import { isReady, podPath, podsOn } from '../../kube/objects.ts';

const POLL_MS = 200;
const BLOCKED_POLL_MS = 1000;
/** How long past its grace period a pod that a finalizer holds is waited for. */
const OVERDUE_MS = 10_000;
const REPLACEMENT_PATIENCE_MS = 20_000;
/** A simulated pod gets its label as it starts, and there can be thousands of them. */
const MAY_BE_STARTING = `/api/v1/pods?fieldSelector=spec.nodeName!=&labelSelector=!${SIMULATED_LABEL}`;

export interface DrainOptions {
  /** After this time, pods are deleted whatever their disruption budgets say. */
  respectBudgetsUntil: number;
  gracePeriodSeconds?: number;
  /** Told after each round what blocks the drain, if anything does. */
  onRound?(blocker: string | undefined): void;
  /** Called while a budget blocks. True gives the drain up. */
  giveUp?(): boolean;
}

interface Refusal {
  pod: V1Pod;
  message: string;
}

function mustLeave(pod: V1Pod, clock: Clock): boolean {
  const due = pod.metadata?.deletionTimestamp;
  return !staysWithNode(pod) && (!due || clock.now() < new Date(due).getTime() + OVERDUE_MS);
}

function ownerOf({ metadata }: V1Pod): string | undefined {
  return metadata?.ownerReferences?.[0]?.uid;
}

/** Resolves to why the pod may not go yet, if it may not. */
async function evict(kube: KubernetesApi, pod: V1Pod): Promise<Refusal | undefined> {
  const metadata = { name: pod.metadata?.name, namespace: pod.metadata?.namespace };
  try {
    await kube.create(`${podPath(pod)}/eviction`, { apiVersion: 'policy/v1', kind: 'Eviction', metadata });
    return undefined;
  } catch (error) {
    // 429 is a spent budget, and 500 a pod under two budgets.
    if (error instanceof KubernetesError && [429, 500].includes(error.status)) return { pod, message: error.message };
    return ignoreStatus(404)(error);
  }
}

/** Kubernetes' own message does not name the budget. */
async function explain(kube: KubernetesApi, { pod, message }: Refusal): Promise<string> {
  const path = `/apis/policy/v1/namespaces/${pod.metadata?.namespace}/poddisruptionbudgets`;
  const { items } = await kube.get<{ items: V1PodDisruptionBudget[] }>(path);
  const names = budgetsOver(pod, items).map(({ metadata }) => `"${metadata?.name}"`);
  if (names.length === 0) return `pod ${namespacedName(pod)}: ${message.replace(/\.$/, '')}`;
  if (names.length === 1)
    return `pod ${namespacedName(pod)}, whose disruption budget ${names.join()} allows no eviction`;
  return `pod ${namespacedName(pod)}, which cannot be evicted under several disruption budgets (${names.join(', ')})`;
}

/** Empties a cordoned node. Resolves to the pods that it moved, or to undefined when it gave up. */
export async function drain(
  kube: KubernetesApi,
  clock: Clock,
  node: string,
  work: Work,
  options: DrainOptions,
): Promise<V1Pod[] | undefined> {
  let moved: V1Pod[] | undefined;
  // A pod that names its node, or tolerates the cordon, is replaced on the same node, and would be evicted for ever.
  const cameBack = (pod: V1Pod): boolean =>
    ownerOf(pod) !== undefined &&
    !moved?.some(({ metadata }) => metadata?.uid === pod.metadata?.uid) &&
    moved?.some((earlier) => ownerOf(earlier) === ownerOf(pod)) === true;
  for (;;) {
    const pods = (await podsOn(kube, node)).filter((pod) => mustLeave(pod, clock) && !cameBack(pod));
    moved ??= pods;
    if (pods.length === 0) return moved;
    const { gracePeriodSeconds } = options;
    const attempts = pods.map(async (pod) => {
      if (pod.metadata?.deletionTimestamp && gracePeriodSeconds !== 0) return undefined;
      if (clock.now() < options.respectBudgetsUntil) return evict(kube, pod);
      await kube.delete(podPath(pod), { gracePeriodSeconds }).catch(ignoreStatus(404));
      return undefined;
    });
    const refusal = (await Promise.all(attempts)).find((each) => each !== undefined);
    const blocked = refusal && `Draining ${node} is blocked by ${await explain(kube, refusal)}`;
    options.onRound?.(blocked);
    work.report(blocked ?? `Draining ${node}: waiting for ${pods.map(namespacedName).slice(0, 3).join(', ')}`);
    if (blocked && options.giveUp?.()) return undefined;
    await sleep(blocked ? BLOCKED_POLL_MS : POLL_MS, undefined, { signal: work.signal });
  }
}

/** On GKE minutes pass between two nodes, and moved pods start meanwhile. Here they are given that chance. */
export async function awaitReplacements(kube: KubernetesApi, clock: Clock, moved: V1Pod[], work: Work): Promise<void> {
  const owners = new Set(moved.filter(isReady).flatMap((pod) => ownerOf(pod) ?? []));
  const deadline = clock.now() + REPLACEMENT_PATIENCE_MS;
  while (owners.size > 0 && clock.now() < deadline) {
    const { items } = await kube.get<{ items: V1Pod[] }>(MAY_BE_STARTING);
    const active = items.filter((pod) => ['Pending', 'Running'].includes(pod.status?.phase ?? ''));
    const starting = active.find((pod) => owners.has(ownerOf(pod) ?? '') && !isReady(pod));
    if (!starting) return;
    work.report(`Waiting for pod ${namespacedName(starting)} to be ready`);
    await sleep(POLL_MS, undefined, { signal: work.signal });
  }
}
