import type { V1IngressBackend, V1Service, V1ServicePort } from '@kubernetes/client-node';
import * as z from 'zod';
import { annotationOf, namespacedName } from '../../gke/objects.ts';
import { parseJson, text, urlPath } from '../fields.ts';
import type { Backend, HealthCheck } from '../model.ts';
import { NEG, NEG_FOR_INGRESS } from '../neg-names.ts';
import { hasIngressNegs, negName } from '../neg.ts';
import { findProbe, type FoundProbe, targetOf } from '../probes.ts';
import { missing, Refusal, type Site } from '../site.ts';
import { type BackendConfig, backendConfigOf } from './configs.ts';

const APP_PROTOCOLS = 'cloud.google.com/app-protocols';
const protocolsSchema = z.record(z.string(), z.enum(['HTTP', 'HTTPS', 'HTTP2']));

type Protocol = 'HTTP' | 'HTTPS' | 'HTTP2';

export interface IngressBackend {
  backend: Backend;
  config: BackendConfig;
}

function protocolOf(service: V1Service, port: V1ServicePort): Protocol {
  const annotation =
    annotationOf(service, 'service.alpha.kubernetes.io/app-protocols') ?? annotationOf(service, APP_PROTOCOLS);
  const protocols = parseJson(protocolsSchema, annotation ?? '{}');
  if (protocols) return new Map(Object.entries(protocols)).get(port.name ?? '') ?? 'HTTP';
  throw new Refusal(
    `could not parse "${APP_PROTOCOLS}" annotation on service "${namespacedName(service)}", err: invalid port application protocol`,
    {
      reason: 'InvalidAnnotation',
      cause: `GKE cannot read the annotation ${APP_PROTOCOLS} of Service ${namespacedName(service)}.`,
      fix: `Write it as JSON from a port's name to HTTP, HTTPS or HTTP2, such as '{"https":"HTTPS"}'.`,
    },
  );
}

function inferCheck(found: FoundProbe | undefined, neg: boolean, protocol: Protocol): HealthCheck {
  const seconds = neg ? 15 : 60;
  const defaults = {
    protocol,
    path: '/',
    intervalSec: seconds,
    timeoutSec: seconds,
    healthyThreshold: 1,
    unhealthyThreshold: neg ? 2 : 10,
  };
  if (!found || found.obstacle) return defaults;
  const { httpGet, periodSeconds = 10, timeoutSeconds = 1 } = found.probe;
  const host = httpGet?.httpHeaders?.[0]?.value;
  return {
    ...defaults,
    path: found.path,
    host,
    timeoutSec: timeoutSeconds,
    intervalSec: periodSeconds + (neg ? 0 : 60),
  };
}

/** What the BackendConfig leaves out stays as the check has it, even if the BackendConfig once set it. */
function configureCheck(check: HealthCheck, protocol: Protocol, { healthCheck: set = {} }: BackendConfig): HealthCheck {
  return {
    ...check,
    protocol: set.type ?? protocol,
    port: set.port ?? check.port,
    path: set.requestPath ?? check.path,
    intervalSec: set.checkIntervalSec ?? check.intervalSec,
    timeoutSec: set.timeoutSec ?? check.timeoutSec,
    healthyThreshold: set.healthyThreshold ?? check.healthyThreshold,
    unhealthyThreshold: set.unhealthyThreshold ?? check.unhealthyThreshold,
  };
}

/** What the Compute API refuses when GKE makes the backend's health check. */
export function checkRefusal({
  healthCheck: { timeoutSec, intervalSec, path, host = '' },
  target,
}: Backend): Refusal | undefined {
  const refuse = (field: string, value: string | number, why: string, cause: string, fix: string): Refusal =>
    new Refusal(
      `error ensuring health check: googleapi: Error 400: Invalid value for field 'resource.${field}': '${value}'. ${why}, invalid`,
      {
        reason: 'InvalidHealthCheck',
        cause: `The health check of Service ${target.namespace}/${target.service} ${cause}.`,
        fix,
      },
    );
  if (timeoutSec > intervalSec) {
    const cause = `would wait ${timeoutSec} s for a reply and run every ${intervalSec} s`;
    const fix = "Keep the timeout within the interval, in the BackendConfig's healthCheck or in the readiness probe.";
    return refuse('timeoutSec', timeoutSec, 'TimeoutSec should be less than checkIntervalSec', cause, fix);
  }
  if (urlPath.safeParse(path).success && text.safeParse(host).success) return undefined;
  const cause = 'has a space or a control character in its path or host';
  return refuse('httpHealthCheck.requestPath', path, 'Invalid request path', cause, 'Correct the readiness probe.');
}

function affinityOf({ sessionAffinity = {} }: BackendConfig): Backend['affinity'] {
  const { affinityType, affinityCookieTtlSec: ttlSec = 0 } = sessionAffinity;
  if (affinityType === 'CLIENT_IP') return { type: 'client-ip' };
  return affinityType === 'GENERATED_COOKIE' ? { type: 'cookie', name: 'GCLB', ttlSec } : undefined;
}

function needsNegs(service: V1Service): Refusal {
  const [key, type] = [namespacedName(service), service.spec?.type ?? 'ClusterIP'];
  const unannotated = annotationOf(service, NEG) === undefined;
  const why = unannotated
    ? ' GKE adds the annotation only to new Services, and only in a VPC-native cluster without Network Policy.'
    : '';
  return new Refusal(`service "${key}" is type "${type}", expected "NodePort" or "LoadBalancer" when not using NEGs`, {
    reason: 'ServiceWithoutNEG',
    cause: `Service ${key} is of the type ${type} and does not ask for network endpoint groups, so the load balancer has no way to its pods.${why}`,
    fix: `Annotate the Service with ${NEG}: '${NEG_FOR_INGRESS}', or make it a NodePort.`,
  });
}

export function resolveBackend(
  site: Site,
  namespace: string,
  reference: V1IngressBackend,
  internal: boolean,
): IngressBackend {
  if (!reference.service) {
    const advice = {
      reason: 'UnsupportedBackend',
      cause: 'A backend names a resource.',
      fix: 'Name a Service, which is all that GKE takes.',
    };
    throw new Refusal('Ingress Backend is not a service', advice);
  }
  const { name, port: { name: portName = '', number = 0 } = {} } = reference.service;
  const key = `${namespace}/${name}`;
  const service = site.objects.get('Service', namespace, name);
  if (!service) throw new Refusal(`could not find service "${key}"`, missing('Service', key));

  const portText = `&ServiceBackendPort{Name:${portName},Number:${number},}`;
  const { ports = [], type = 'ClusterIP' } = service.spec ?? {};
  const port = ports.find((candidate) => (portName ? candidate.name === portName : candidate.port === number));
  if (!port) {
    throw new Refusal(`could not find port "${portText}" in service "${key}"`, {
      reason: 'MissingServicePort',
      cause: `Service ${key} has no port ${portName || number}.`,
      fix: `Name one of its ports (${ports.map((each) => each.port).join(', ')}), and not a targetPort.`,
    });
  }
  if (!hasIngressNegs(service) && type !== 'NodePort' && type !== 'LoadBalancer') throw needsNegs(service);

  const neg = internal || hasIngressNegs(service);
  const protocol = protocolOf(service, port);
  const config = backendConfigOf(site.objects, service, port, portText);
  const id =
    neg || !port.nodePort
      ? negName(site.clusterId, service, port.port)
      : `k8s-be-${port.nodePort}--${site.clusterId.replaceAll('-', '').slice(0, 16)}`;
  // A readiness probe is read only when the check is created.
  const check =
    site.createdCheck(id) ?? inferCheck(findProbe(site.objects.podsOf(service), port, protocol), neg, protocol);
  const backend: Backend = {
    id,
    target: targetOf(service, port),
    neg,
    protocol,
    timeoutSec: config.timeoutSec ?? 30,
    drainingTimeoutSec: config.connectionDraining?.drainingTimeoutSec ?? 0,
    affinity: affinityOf(config),
    requestHeaders: config.customRequestHeaders?.headers ?? [],
    responseHeaders: config.customResponseHeaders?.headers ?? [],
    healthCheck: configureCheck(check, protocol, config),
    checkConfigured: config.healthCheck?.requestPath !== undefined,
  };
  return { backend, config };
}
