import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { conditionOf, isFinished, isSidecar } from '../../gke/objects.ts';
import { isReady } from '../../kube/objects.ts';
import type { PodView } from '../../protocol/live.ts';
import { isSimulated } from '../../protocol/simulated.ts';

/** The reasons for which a sound container waits. */
const STARTING = ['ContainerCreating', 'PodInitializing'];

/** What a pod's containers come to. */
interface Reading {
  word?: string;
  /** The container that the word is about. */
  about?: V1ContainerStatus;
  restarts: number;
}

function sidecarsOf({ spec }: V1Pod): string[] {
  return (spec?.initContainers ?? []).filter(isSidecar).map(({ name }) => name);
}

/** Undefined while it runs. */
function wordFor({ state: { waiting, terminated } = {} }: V1ContainerStatus): string | undefined {
  if (!terminated) return waiting?.reason;
  return terminated.reason || (terminated.signal ? `Signal:${terminated.signal}` : `ExitCode:${terminated.exitCode}`);
}

function isTroubled({ state: { waiting, terminated } = {} }: V1ContainerStatus): boolean {
  return Boolean(terminated?.exitCode) || (waiting?.reason !== undefined && !STARTING.includes(waiting.reason));
}

function restartsOf(containers: V1ContainerStatus[]): number {
  return containers.reduce((sum, { restartCount }) => sum + restartCount, 0);
}

/** The init containers that the pod has got past, and the one that holds it up. */
function initProgress(pod: V1Pod): { passed: V1ContainerStatus[]; holding?: V1ContainerStatus } {
  const [all, sidecars] = [pod.status?.initContainerStatuses ?? [], sidecarsOf(pod)];
  const index = all.findIndex(
    ({ name, state, started }) => state?.terminated?.exitCode !== 0 && !(started && sidecars.includes(name)),
  );
  return index < 0 ? { passed: all } : { passed: all.slice(0, index), holding: all[index] };
}

function readContainers(pod: V1Pod): Reading {
  const { passed, holding } = initProgress(pod);
  const reached = holding ? [...passed, holding] : passed;
  const progress = `${passed.length}/${pod.spec?.initContainers?.length ?? 0}`;
  const held = holding && wordFor(holding);
  const init = holding && { word: `Init:${held && held !== 'PodInitializing' ? held : progress}`, about: holding };
  if (init && conditionOf(pod, 'Initialized')?.status !== 'True') return { ...init, restarts: restartsOf(reached) };

  const main = pod.status?.containerStatuses ?? [];
  const restarts = restartsOf([...reached.filter(({ name }) => sidecarsOf(pod).includes(name)), ...main]);
  const first = main.find(wordFor);
  if (!first) return { ...init, restarts };
  if (wordFor(first) !== 'Completed') return { word: wordFor(first), about: first, restarts };
  // One container's good end says nothing of the others.
  const anyRuns = main.some(({ ready, state }) => ready && state?.running);
  if (anyRuns && isReady(pod)) return { word: 'Running', restarts };
  const failed = main.find(({ state }) => state?.terminated?.exitCode);
  if (failed) return { word: wordFor(failed), about: failed, restarts };
  return { word: anyRuns ? 'NotReady' : 'Completed', restarts };
}

function readyContainers(pod: V1Pod): string {
  const sidecars = sidecarsOf(pod);
  const { passed, holding } = initProgress(pod);
  const started = !holding || conditionOf(pod, 'Initialized')?.status === 'True';
  const counted = [
    ...passed.filter(({ name }) => sidecars.includes(name)),
    ...((started && pod.status?.containerStatuses) || []),
  ];
  const ready = counted.filter((container) => container.ready && container.state?.running);
  return `${ready.length}/${(pod.spec?.containers.length ?? 0) + sidecars.length}`;
}

function troubleOf({ name, state, lastState }: V1ContainerStatus): string | undefined {
  const ended = state?.terminated ?? (state?.waiting?.reason === 'CrashLoopBackOff' && lastState?.terminated);
  if (!ended) return state?.waiting?.message;
  const how = ended.reason === 'OOMKilled' ? 'ran out of memory' : `ended with exit code ${ended.exitCode}`;
  return `Container ${name} ${how}.${ended.message ? ` ${ended.message}` : ''}`;
}

type Status = Pick<PodView, 'status' | 'cause' | 'failing' | 'restarts' | 'readyContainers'>;

/** What kubectl's columns say of a pod, with the cause, and the name of the container that it lies in. */
export function podStatus(pod: V1Pod): Status & { culprit?: string } {
  const { phase = 'Pending', containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {};
  // A simulated pod's only mark it for kubectl.
  const { reason, message } = (!isSimulated(pod) && pod.status) || {};
  const { word, about, restarts } = readContainers(pod);
  const scheduled = conditionOf(pod, 'PodScheduled');
  const gated = scheduled?.reason === 'SchedulingGated' ? scheduled.reason : undefined;
  let status = word ?? gated ?? reason ?? phase;
  if (status === 'Running' && !isReady(pod)) status = 'NotReady';
  if (pod.metadata?.deletionTimestamp && !isFinished(pod)) status = 'Terminating';

  const troubled = [...initContainerStatuses, ...containerStatuses].find(
    // A sidecar is killed when the pod's work is done.
    (container) => phase !== 'Succeeded' && isTroubled(container),
  );
  const unready = status === 'NotReady' ? containerStatuses.find(({ ready }) => !ready) : undefined;
  const causes = [
    message,
    scheduled?.status === 'False' && scheduled.message,
    troubled && troubleOf(troubled),
    unready && `Container ${unready.name} is not ready.`,
  ];
  return {
    status,
    cause: causes.find(Boolean) || undefined,
    failing: Boolean(reason ?? troubled) || phase === 'Failed' || phase === 'Unknown',
    restarts,
    readyContainers: readyContainers(pod),
    culprit: (troubled ?? (word?.startsWith('Init:') ? about : unready))?.name,
  };
}
