// What a kubelet would report of a pod whose containers all do well.
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { isFinished, isSidecar } from '../../gke/objects.ts';
import { isReady } from '../../kube/objects.ts';
import { RUNNING_SIMULATED } from '../../kube/simulated.ts';
import { READINESS_GATE } from '../../traffic/neg-names.ts';
import { missedThePolicy } from './system-pods.ts';

const SECONDS = 'drydock/simulated-seconds';
const EXIT_CODE = 'drydock/simulated-exit-code';
const JOB_SECONDS = 5;
const MESSAGE = 'This pod is on a simulated node. It has no containers and no address, and gets no traffic.';
const SIGTERM_EXIT = 143;

export type Step = { status: object } | { remove: true } | { wakeAt: number };

function annotated({ metadata }: V1Pod, key: string): number | undefined {
  const text = metadata?.annotations?.[key] ?? '';
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** Only a Job's pod is known to end. */
function endTime(pod: V1Pod): number {
  if (pod.spec?.restartPolicy === 'Always') return Infinity;
  const ofJob = pod.metadata?.ownerReferences?.some(({ kind }) => kind === 'Job');
  const seconds = annotated(pod, SECONDS) ?? (ofJob ? JOB_SECONDS : Infinity);
  return new Date(pod.status?.startTime ?? 0).getTime() + seconds * 1000;
}

/** The load balancer's gate waits for a health check, which a pod with no address never gets. */
function gatesAreOpen({ spec, status }: V1Pod): boolean {
  return (spec?.readinessGates ?? []).every(
    ({ conditionType }) =>
      conditionType === READINESS_GATE ||
      status?.conditions?.some((each) => each.type === conditionType && each.status === 'True'),
  );
}

/** The pod's own conditions with these set. One that stays as it is keeps its time. */
function conditions({ spec, status }: V1Pod, wanted: Record<string, boolean>, time: string, reason?: string): object[] {
  const gated = spec?.readinessGates?.some(({ conditionType }) => conditionType === READINESS_GATE);
  const all = new Map<string, object>(status?.conditions?.map((each) => [each.type, each]));
  for (const [type, holds] of Object.entries({
    PodScheduled: true,
    ...(gated && { [READINESS_GATE]: true }),
    ...wanted,
  })) {
    const verdict = holds ? 'True' : 'False';
    if (status?.conditions?.some((each) => each.type === type && each.status === verdict)) continue;
    all.set(type, { type, status: verdict, lastTransitionTime: time, ...(!holds && { reason }) });
  }
  return [...all.values()];
}

/** With an exit code, all have ended. */
function containers({ spec, status }: V1Pod, time: string, exitCode?: number): object {
  const startedAt = status?.startTime ?? time;
  const common = ({ name, image }: V1Container): object => ({ name, image, imageID: '', restartCount: 0 });
  const ended = (container: V1Container, code: number, finishedAt: unknown): object => {
    const terminated = { exitCode: code, reason: code === 0 ? 'Completed' : 'Error', startedAt, finishedAt };
    return { ...common(container), ready: false, started: false, state: { terminated } };
  };
  const lasting = (container: V1Container, code?: number): object =>
    code === undefined
      ? { ...common(container), ready: true, started: true, state: { running: { startedAt } } }
      : ended(container, code, time);
  return {
    startTime: startedAt,
    initContainerStatuses: spec?.initContainers?.map((each) =>
      isSidecar(each)
        ? lasting(each, exitCode === undefined ? undefined : 0)
        : { ...ended(each, 0, startedAt), ready: true },
    ),
    containerStatuses: spec?.containers.map((each) => lasting(each, exitCode)),
  };
}

function running(pod: V1Pod, time: string): Step {
  const wanted = {
    PodReadyToStartContainers: true,
    Initialized: true,
    ContainersReady: true,
    Ready: gatesAreOpen(pod),
  };
  const marks = { reason: RUNNING_SIMULATED, message: MESSAGE };
  const all = conditions(pod, wanted, time, 'ReadinessGatesNotReady');
  return { status: { phase: 'Running', ...marks, conditions: all, ...containers(pod, time) } };
}

function finished(pod: V1Pod, time: string, exitCode: number): Step {
  const wanted = { PodReadyToStartContainers: false, ContainersReady: false, Ready: false };
  const [phase, reason] = exitCode === 0 ? ['Succeeded', 'PodCompleted'] : ['Failed', 'PodFailed'];
  const all = conditions(pod, wanted, time, reason);
  return { status: { phase, reason: null, message: MESSAGE, conditions: all, ...containers(pod, time, exitCode) } };
}

/** What is to be done next about a pod on a simulated node, if anything. */
export function nextStep(pod: V1Pod, nodeIsUp: boolean, now: number): Step | undefined {
  const { metadata, spec, status } = pod;
  const time = (): string => new Date(now).toISOString();
  if (!nodeIsUp)
    return isReady(pod) ? { status: { conditions: conditions(pod, { Ready: false }, time()) } } : undefined;
  if (metadata?.deletionTimestamp) {
    // Whoever holds a finalizer, as a Job does, waits to see how the pod ended.
    if (metadata.finalizers?.length && !isFinished(pod)) return finished(pod, time(), SIGTERM_EXIT);
    return metadata.deletionGracePeriodSeconds === 0 ? undefined : { remove: true };
  }
  if (isFinished(pod)) return undefined;
  if (missedThePolicy(pod)) return { remove: true };
  if (status?.phase !== 'Running' || isReady(pod) !== gatesAreOpen(pod)) return running(pod, time());
  const wakeAt = endTime(pod);
  if (wakeAt > now) return wakeAt < Infinity ? { wakeAt } : undefined;
  // Under OnFailure a container is started again until it succeeds.
  return finished(pod, time(), spec?.restartPolicy === 'Never' ? (annotated(pod, EXIT_CODE) ?? 0) : 0);
}
