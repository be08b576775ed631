// Why a backend fails, or is likely to, and what mends it.
import type { V1Pod } from '@kubernetes/client-node';
import { annotationOf } from '../gke/objects.ts';
import { BACKEND_CONFIG } from './ingress/configs.ts';
import type { Inventory } from './inventory.ts';
import type {
  ApplicationBalancer,
  Backend,
  BalancerState,
  CheckFailure,
  Endpoint,
  HealthCheck,
  ServicePort,
} from './model.ts';
import { findProbe, type FoundProbe, resolveTarget } from './probes.ts';
import type { Advice } from './site.ts';

type Kind = 'Ingress' | 'Gateway';

const DEFAULT_TIMEOUT_SEC = 30;
const STREAMING = /(^|[^a-z])(wss?|websockets?|socket\.io|sse)($|[^a-z])/i;

const serviceOf = ({ namespace, service }: ServicePort): string => `Service ${namespace}/${service}`;
const policyOf = (kind: Kind): string => (kind === 'Ingress' ? 'a BackendConfig' : 'a GCPBackendPolicy');

function checkPathFix(kind: Kind, path = 'a path that answers 200'): string {
  return kind === 'Ingress'
    ? `set healthCheck.requestPath to ${path} in a BackendConfig, and name that in the Service's annotation ${BACKEND_CONFIG}`
    : `give the Service a HealthCheckPolicy with config.httpHealthCheck.requestPath set to ${path}`;
}

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

export function describeCheck({ protocol, path, port }: HealthCheck): string {
  const request =
    protocol === 'TCP' || protocol === 'GRPC'
      ? protocol
      : `GET ${path}${protocol === 'HTTP' ? '' : ` over ${protocol}`}`;
  return port ? `${request} on port ${port}` : request;
}

/** Completes "The health check …". */
export function describeFailure(failure: CheckFailure, check: HealthCheck, servingPort: number): string {
  const port = check.port ?? servingPort;
  if (failure.type === 'status') return `${describeCheck(check)} gets ${failure.status}, and only 200 passes`;
  if (failure.type === 'refused') return `finds nothing listening on port ${port}`;
  if (failure.type === 'timeout') return `gets no answer from port ${port}`;
  if (failure.type === 'other') return `${describeCheck(check)} fails: ${failure.message}`;
  return `${describeCheck(check)} gets a reply without the text "${check.response}"`;
}

/** The pods' own idea of health, where the load balancer asks something else. */
function unusedProbe(objects: Inventory, { target, protocol, healthCheck }: Backend): FoundProbe | undefined {
  const behind = resolveTarget(objects, target);
  const found = behind && findProbe(behind.pods, behind.port, protocol);
  const isDefault = healthCheck.path === '/' && healthCheck.protocol !== 'TCP' && healthCheck.protocol !== 'GRPC';
  // A usable probe whose path has changed since the check was created counts too.
  return found && found.path !== healthCheck.path && (isDefault || !found.obstacle) ? found : undefined;
}

function probeAdvice(kind: Kind, { container, path, obstacle }: FoundProbe, configured: boolean): Advice {
  const probe = `the readiness probe of the container ${container}`;
  const fix = checkPathFix(kind, path);
  if (configured)
    return { reason: 'UnhealthyBackend', cause: `The pods' readiness probe asks ${path}.`, fix: sentence(fix) };
  if (kind === 'Gateway')
    return {
      reason: 'MissingHealthCheckPolicy',
      cause: `A Gateway never reads ${probe}, which asks ${path}.`,
      fix: sentence(fix),
    };
  const why = obstacle?.why ?? 'it came or changed after the health check was created, and GKE reads a probe only then';
  const otherwise = `${obstacle ? `${obstacle.fix}, and then delete` : 'Delete'} the Ingress and create it again`;
  return {
    reason: 'ReadinessProbeIgnored',
    cause: `GKE does not use ${probe}, which asks ${path}, because ${why}.`,
    fix: `${otherwise}; or ${fix}.`,
  };
}

function remedy(objects: Inventory, kind: Kind, backend: Backend, { failure, port }: Endpoint): Advice {
  const reason = 'UnhealthyBackend';
  if (failure?.type === 'timeout') {
    const fix =
      'If a NetworkPolicy selects the pods, allow 35.191.0.0/16 and 130.211.0.0/22 in it, and for a regional or internal class the proxy-only subnet too.';
    return { reason, cause: '', fix };
  }
  if (failure?.type === 'refused') {
    const fix = `Have the container listen on 0.0.0.0:${backend.healthCheck.port ?? port}, or correct ${backend.healthCheck.port ? "the health check's port" : "the Service's targetPort"}.`;
    return { reason, cause: '', fix };
  }
  const probe = unusedProbe(objects, backend);
  if (probe) return probeAdvice(kind, probe, backend.checkConfigured === true);
  if (failure?.type !== 'status')
    return {
      reason,
      cause: '',
      fix: `Check that the pods speak ${backend.healthCheck.protocol} there, and give the reply that the check expects.`,
    };
  const fix = `Answer ${backend.healthCheck.path} with 200, without a redirect or a sign-in; or ${checkPathFix(kind)}.`;
  return kind === 'Gateway' && !backend.checkConfigured
    ? {
        reason: 'MissingHealthCheckPolicy',
        cause: 'Without a HealthCheckPolicy, a Gateway always checks that path.',
        fix,
      }
    : { reason, cause: '', fix };
}

export function containersAreReady(pod: V1Pod | undefined): boolean {
  return pod?.status?.conditions?.some(({ type, status }) => type === 'ContainersReady' && status === 'True') ?? false;
}

function kindOf({ owner }: ApplicationBalancer): Kind {
  return owner.kind === 'Gateway' ? 'Gateway' : 'Ingress';
}

function* healthAdvice(
  objects: Inventory,
  balancer: ApplicationBalancer,
  backend: Backend,
  endpoints: Endpoint[],
): Generator<Advice> {
  const { target, healthCheck } = backend;
  const status = balancer.flavor === 'classic' ? '502' : '503';
  const behind = resolveTarget(objects, target);
  if (behind?.service.spec?.selector && behind.pods.length === 0) {
    const cause = `${serviceOf(target)} selects no pod, so its requests get ${status}.`;
    yield { reason: 'NoEndpoints', cause, fix: "Start its pods, or make the Service's selector match their labels." };
  }
  // A pod that is still starting is expected to fail.
  const failing = endpoints.find(
    ({ health, pod }) => health === 'unhealthy' && containersAreReady(objects.get('Pod', target.namespace, pod)),
  );
  if (!failing?.failure) return;
  const { reason, cause, fix } = remedy(objects, kindOf(balancer), backend, failing);
  const outcome = endpoints.some(({ health }) => health === 'healthy')
    ? 'Some of its pods get no traffic.'
    : `Its requests get ${status}.`;
  const failure = `${serviceOf(target)} is unhealthy: its health check ${describeFailure(failing.failure, healthCheck, failing.port)}.`;
  yield { reason, cause: [failure, outcome, cause].filter(Boolean).join(' '), fix };
}

function stopsAtOnce({ spec }: V1Pod): boolean {
  return !spec?.containers.some(({ lifecycle }) => lifecycle?.preStop);
}

function noPreStop({ target }: Backend): Advice {
  return {
    reason: 'NoPreStopWait',
    cause: `The pods of ${serviceOf(target)} have no preStop wait. The load balancer still sends requests to a pod for a while after SIGTERM, so one that exits at once causes errors in each rollout.`,
    fix: 'Give the container lifecycle.preStop.sleep.seconds: 60, and the pod a longer terminationGracePeriodSeconds.',
  };
}

function* lossAdvice(
  objects: Inventory,
  kind: Kind,
  backend: Backend,
  { timeouts = 0, resets = 0 } = {},
): Generator<Advice> {
  const { target, timeoutSec } = backend;
  if (timeouts > 0) {
    const cause = `A request or WebSocket to ${serviceOf(target)} was cut off by the backend's timeout of ${timeoutSec} s.`;
    yield { reason: 'BackendTimeout', cause, fix: `Raise timeoutSec in ${policyOf(kind)} for the Service.` };
  }
  const abrupt = resolveTarget(objects, target)?.pods.filter(stopsAtOnce) ?? [];
  if (abrupt.some(({ metadata }) => metadata?.deletionTimestamp) || (resets > 0 && abrupt.length > 0))
    yield noPreStop(backend);
  if (resets === 0) return;
  yield {
    reason: 'ConnectionClosed',
    cause: `A pod of ${serviceOf(target)} closed or refused a connection that the load balancer was using, and the request failed.`,
    fix: "Keep idle connections open for longer than the load balancer's 600 s, such as 620 s, and go on serving for a while after SIGTERM.",
  };
}

/** What a running load balancer shows to be wrong. */
export function diagnose(
  objects: Inventory,
  balancer: ApplicationBalancer,
  state: BalancerState | undefined,
): Advice[] {
  return balancer.backends.flatMap((backend) => [
    ...healthAdvice(objects, balancer, backend, state?.endpoints[backend.id] ?? []),
    ...lossAdvice(objects, kindOf(balancer), backend, state?.losses?.[backend.id]),
  ]);
}

/** What the manifests show of a backend before it runs. `paths` are those that lead to it. */
export function* foresee(objects: Inventory, kind: Kind, backend: Backend, paths: string[]): Generator<Advice> {
  const behind = resolveTarget(objects, backend.target);
  if (!behind) return;
  const service = serviceOf(backend.target);
  const probe = unusedProbe(objects, backend);
  if (probe && !backend.checkConfigured) {
    const { reason, cause, fix } = probeAdvice(kind, probe, false);
    yield {
      reason,
      cause: `${cause} It checks ${service} with GET /, and unless that answers 200, every request fails.`,
      fix,
      only: 'manifests',
    };
  }
  const hints = [behind.port.name, behind.port.appProtocol, ...paths];
  if (backend.timeoutSec === DEFAULT_TIMEOUT_SEC && hints.some((hint) => STREAMING.test(hint ?? ''))) {
    const cause = `${service} seems to serve WebSockets or streams, and the load balancer's default timeout ends them after 30 s.`;
    yield { reason: 'BackendTimeout', cause, fix: `Raise timeoutSec in ${policyOf(kind)} for the Service.` };
  }
  if (behind.pods.some(stopsAtOnce)) yield { ...noPreStop(backend), only: 'manifests' };
  if (kind === 'Gateway' && annotationOf(behind.service, BACKEND_CONFIG)) {
    const cause = `A Gateway never reads the BackendConfig of ${service}.`;
    yield {
      reason: 'AnnotationIgnored',
      cause,
      fix: 'Move its settings to a HealthCheckPolicy and a GCPBackendPolicy.',
    };
  }
}
