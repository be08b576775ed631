import { runningContainers } from '../../gke/objects.ts';
import { podRequest } from '../../gke/pod-requests.ts';
import { MIB } from '../../gke/quantity.ts';
import {
  type ComputeClass,
  computeClassOf,
  DAEMON_FLOOR,
  EPHEMERAL_STORAGE,
  type Floor,
  type Size,
} from '../compute-classes.ts';
import {
  amountOf,
  hasRequest,
  type Requester,
  requestOf,
  type Resource,
  RESOURCES,
  setRequest,
  totalRequest,
} from '../requests.ts';
import {
  hasExtendedDuration,
  hasRequiredAntiAffinity,
  startUpContainers,
  workloadPlacement,
  type Workload,
} from '../workload.ts';

/** CPU or memory that Autopilot chose for a container. */
export interface Change {
  how: 'defaulted' | 'adjusted';
  resource: keyof Size;
  container: string;
}

type Ratio = ComputeClass['ratio'];

const PRIMARY_CONTAINER = 'autopilot.gke.io/primary-container';
const STORAGE = 'ephemeral-storage';
const SIZED = ['cpu', 'memory'] as const;

function leastMemory(cpu: number, ratio: Ratio): number {
  return Math.ceil((cpu * 1024 * ratio.min) / 1000) * MIB;
}

function leastCpu(memory: number, ratio: Ratio): number {
  return Math.ceil(((memory / MIB) * 1000) / (1024 * ratio.max));
}

/** Where the ratio is exact, rounding one side up overshoots it. That counts as met, or each side would chase the other. */
function meetRatio({ cpu, memory }: Size, ratio: Ratio): Size {
  const least = { cpu: leastCpu(memory, ratio), memory: leastMemory(cpu, ratio) };
  if (cpu < least.cpu && memory > least.memory) return { cpu: least.cpu, memory };
  if (memory < least.memory && cpu > least.cpu) return { cpu, memory: least.memory };
  return { cpu, memory };
}

function atLeast(size: Size, minimum: Size): Size {
  return { cpu: Math.max(size.cpu, minimum.cpu), memory: Math.max(size.memory, minimum.memory) };
}

function requestLimits(requester: Requester): void {
  for (const resource of RESOURCES) {
    const { resources } = requester;
    const limit = resources?.limits?.[resource];
    if (!resources || limit === undefined) continue;
    if (!hasRequest(requester, resource) || requestOf(requester, resource) > amountOf(resource, limit)) {
      (resources.requests ??= {})[resource] = limit;
    }
  }
}

/** The API server does this to a Pod for every resource, GPUs included, before any webhook sees it. */
function requestEveryLimit({ resources }: Requester): void {
  if (resources?.limits) resources.requests = { ...resources.limits, ...resources.requests };
}

function fillDefaults(requester: Requester, defaults: Size, ratio: Ratio): Change[] {
  const missing = SIZED.filter((resource) => !hasRequest(requester, resource));
  const size =
    missing.length === SIZED.length
      ? defaults
      : {
          cpu: leastCpu(requestOf(requester, 'memory'), ratio),
          memory: leastMemory(requestOf(requester, 'cpu'), ratio),
        };
  for (const resource of missing) setRequest(requester, resource, size[resource]);
  return missing.map((resource) => ({ how: 'defaulted', resource, container: requester.name ?? '' }));
}

/** Brings the total up to `target` through the first of the requesters. */
function raise(requesters: Requester[], resource: Resource, target: number): boolean {
  const [primary] = requesters;
  const shortfall = target - totalRequest(requesters, resource);
  if (!primary || shortfall <= 0) return false;
  setRequest(primary, resource, requestOf(primary, resource) + shortfall);
  return true;
}

function primaryFirst({ spec, podMetadata }: Workload): Requester[] {
  const containers = runningContainers(spec);
  const named = containers.find((container) => container.name === podMetadata?.annotations?.[PRIMARY_CONTAINER]);
  return named ? [named, ...containers.filter((container) => container !== named)] : containers;
}

/** Pod-level resources bound their containers', so with them it is the Pod that gets sized. */
function sizedAsAWhole({ spec }: Workload): boolean {
  const stated = { ...spec.resources?.limits, ...spec.resources?.requests };
  if (!SIZED.some((resource) => resource in stated)) return false;
  for (const resource of SIZED) {
    const request = podRequest({ ...spec, overhead: undefined }, resource);
    if (request > 0 && !hasRequest(spec, resource)) setRequest(spec, resource, request);
  }
  return true;
}

function sizeCpuAndMemory(workload: Workload, requesters: Requester[], computeClass: ComputeClass): Change[] {
  const { ratio, separated } = computeClass;
  const apart = Object.keys(workloadPlacement(workload).separation).length > 0 || hasExtendedDuration(workload);
  const antiAffine = !workload.daemon && hasRequiredAntiAffinity(workload.spec);
  const floor: Floor = workload.daemon ? DAEMON_FLOOR : apart || antiAffine ? separated : computeClass;

  const ownCpu = hasRequest(requesters[0] ?? {}, 'cpu');
  const changes = requesters.flatMap((requester) => fillDefaults(requester, floor.defaults, ratio));
  const total = { cpu: totalRequest(requesters, 'cpu'), memory: totalRequest(requesters, 'memory') };
  const usual = meetRatio(atLeast(total, computeClass.minimum), ratio);
  // With anti-affinity, the user's own CPU figure is not raised to the minimum, but left for the rule to refuse.
  const refused = antiAffine && !apart && ownCpu && usual.cpu < floor.minimum.cpu;
  const target = refused ? usual : meetRatio(atLeast(total, floor.minimum), ratio);
  for (const resource of SIZED) {
    if (raise(requesters, resource, target[resource])) {
      changes.push({ how: 'adjusted', resource, container: requesters[0]?.name ?? '' });
    }
  }
  return changes;
}

function sizeStorage(containers: Requester[], daemon: boolean): void {
  const defaults = daemon ? EPHEMERAL_STORAGE.daemonDefaults : EPHEMERAL_STORAGE.defaults;
  for (const container of containers) {
    if (!hasRequest(container, STORAGE)) setRequest(container, STORAGE, defaults);
  }
  raise(containers, STORAGE, EPHEMERAL_STORAGE.minimum);
}

/** Storage does not burst. */
function limitStorage({ resources }: Requester): void {
  const request = resources?.requests?.[STORAGE];
  if (resources && request !== undefined) (resources.limits ??= {})[STORAGE] = request;
}

/** An init container may use what the app containers will, since they are not running yet. */
function sizeInitContainers({ spec }: Workload, resources: readonly Resource[]): Change[] {
  const changes: Change[] = [];
  for (const resource of resources) {
    const total = totalRequest(spec.containers, resource);
    for (const container of startUpContainers(spec)) {
      if (total === 0 || requestOf(container, resource) > 0) continue;
      setRequest(container, resource, total);
      if (resource !== STORAGE) changes.push({ how: 'defaulted', resource, container: container.name });
    }
  }
  return changes;
}

/** Gives every container the requests that Autopilot would, in place. */
export function sizeWorkload(workload: Workload): Change[] {
  const { spec } = workload;
  const everyContainer = [...(spec.initContainers ?? []), ...spec.containers];
  if (workload.kind === 'Pod') everyContainer.forEach(requestEveryLimit);
  everyContainer.forEach(requestLimits);

  const containers = primaryFirst(workload);
  const computeClass = computeClassOf(workloadPlacement(workload));
  const whole = sizedAsAWhole(workload);
  const changes = computeClass ? sizeCpuAndMemory(workload, whole ? [spec] : containers, computeClass) : [];
  sizeStorage(containers, workload.daemon);
  const ofInit = workload.kind === 'Pod' ? sizeInitContainers(workload, whole ? [STORAGE] : RESOURCES) : [];
  everyContainer.forEach(limitStorage);
  return [...ofInit, ...changes];
}
