import type { V1Service, V1ServicePort } from '@kubernetes/client-node';
import { nameOf, namespacedName, namespaceOf } from '../../gke/objects.ts';
import { storedOnly } from '../cloud.ts';
import type { Backend, HealthCheck } from '../model.ts';
import { targetOf } from '../probes.ts';
import { type Advice, cloudName, missing, type Site } from '../site.ts';
import { missingGrant } from './grants.ts';
import { type BackendSettings, type HealthCheckSettings, type Policies, PROBE_FIELDS } from './policies.ts';
import type { BackendReference } from './specs.ts';

const PROTOCOLS = new Map<string, Backend['protocol']>([
  ['HTTPS', 'HTTPS'],
  ['HTTP2', 'HTTP2'],
  ['kubernetes.io/h2c', 'H2C'],
]);

export interface Unresolved {
  reason: 'InvalidKind' | 'RefNotPermitted' | 'BackendNotFound';
  message: string;
  advice: Advice;
}

/** Neither a readiness probe nor a BackendConfig is ever read. */
function healthCheckOf(protocol: Backend['protocol'], settings: HealthCheckSettings | undefined): HealthCheck {
  const { checkIntervalSec = 15, timeoutSec, healthyThreshold = 1, unhealthyThreshold = 2, config } = settings ?? {};
  const probe = config?.[PROBE_FIELDS[config.type]] ?? {};
  return {
    protocol: config?.type ?? (protocol === 'H2C' ? 'HTTP' : protocol),
    port: probe.portSpecification === 'USE_SERVING_PORT' ? undefined : probe.port,
    path: probe.requestPath ?? '/',
    host: probe.host,
    response: probe.response,
    grpcService: probe.grpcServiceName,
    intervalSec: checkIntervalSec,
    timeoutSec: timeoutSec ?? Math.min(checkIntervalSec, settings ? 5 : 15),
    healthyThreshold,
    unhealthyThreshold,
  };
}

function affinityOf({
  sessionAffinity: { type, cookieTtlSec: ttlSec = 0 } = {},
}: BackendSettings): Backend['affinity'] {
  if (type === 'CLIENT_IP') return { type: 'client-ip' };
  return type === 'GENERATED_COOKIE' ? { type: 'cookie', name: 'GCLB', ttlSec } : undefined;
}

function backendOf(
  site: Site,
  policies: Policies,
  service: V1Service,
  port: V1ServicePort,
): { backend: Backend; advice: Advice[] } {
  const protocol = PROTOCOLS.get(port.appProtocol ?? '') ?? 'HTTP';
  const settings = policies.backends.get(namespacedName(service)) ?? {};
  const check = policies.healthChecks.get(namespacedName(service));
  const backend: Backend = {
    id: cloudName(`gkegw1-${site.clusterId.slice(0, 4)}`, [namespaceOf(service), nameOf(service), port.port]),
    target: targetOf(service, port),
    neg: true,
    protocol,
    timeoutSec: settings.timeoutSec ?? 30,
    drainingTimeoutSec: settings.connectionDraining?.drainingTimeoutSec ?? 0,
    affinity: affinityOf(settings),
    requestHeaders: [],
    responseHeaders: [],
    healthCheck: healthCheckOf(protocol, check),
    checkConfigured: check?.config !== undefined,
  };
  const of = `of Service ${nameOf(service)}`;
  const advice = [
    ...(settings.securityPolicy ? [storedOnly(`The Cloud Armor policy ${of}`, 'it blocks no request')] : []),
    ...(settings.iap?.enabled ? [storedOnly(`The IAP setting ${of}`, 'nobody is asked to sign in')] : []),
  ];
  return { backend, advice };
}

/** `from` is the route's namespace. */
export function resolveBackend(
  site: Site,
  policies: Policies,
  from: string,
  reference: BackendReference,
): { backend: Backend; advice: Advice[] } | Unresolved {
  const { group, kind, namespace = from, name } = reference;
  const key = `${namespace}/${name}`;
  if (group !== '' || kind !== 'Service') {
    const advice = {
      reason: 'UnsupportedBackend',
      cause: `The backend ${name} is a ${kind}, so its requests get 500.`,
      fix: 'Name a Service.',
    };
    return { reason: 'InvalidKind', message: `backend kind "${kind}" of group "${group}" is not supported`, advice };
  }
  const ungranted = missingGrant(site.objects, { kind: 'HTTPRoute', namespace: from }, { kind, namespace, name });
  if (ungranted)
    return {
      reason: 'RefNotPermitted',
      message: `reference to Service ${key} is not permitted by any ReferenceGrant`,
      advice: ungranted,
    };
  const service = site.objects.get('Service', namespace, name);
  if (!service)
    return {
      reason: 'BackendNotFound',
      message: `Error GWCER102: services ${key} not found`,
      advice: missing('Service', key),
    };
  const ports = service.spec?.ports ?? [];
  const port = ports.find((candidate) => candidate.port === reference.port);
  if (port) return backendOf(site, policies, service, port);
  const advice = {
    reason: 'MissingServicePort',
    cause: `Service ${key} has no port ${reference.port ?? 'that the route names'}, so its requests get 500.`,
    fix: `Name one of its ports (${ports.map((each) => each.port).join(', ')}), and not a targetPort.`,
  };
  return {
    reason: 'BackendNotFound',
    message: `Error GWCER102: port ${reference.port ?? 0} of service ${key} not found`,
    advice,
  };
}
