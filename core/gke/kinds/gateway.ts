import { compareVersions } from '../catalog/versions.ts';
import type { Cluster } from '../model.ts';
import { masterVersionOf } from '../versioning.ts';
import { GATEWAY_GROUP, gatewaySchema } from './gateway-api.ts';
import { conditionColumn, type Family, type Kind } from './kind.ts';
import { between, FLAG, NUMBER, object, oneOf, TEXT, WHOLE, withRules, withSpec, type Schema } from './schema.ts';

export { GATEWAY_GROUP };
export const GATEWAY_CONTROLLER = 'networking.gke.io/gateway';
export const GATEWAY_CLASS_NAMES = [
  'gke-l7-global-external-managed',
  'gke-l7-gxlb',
  'gke-l7-regional-external-managed',
  'gke-l7-rilb',
] as const;

/** The first GKE version with each release of the API, newest first. */
const RELEASES = { 'v1.5.0': '1.35.2', 'v1.4.0': '1.34.1', 'v1.3.0': '1.33' };

export function hasGatewayApi({ networkConfig }: Cluster): boolean {
  const channel = networkConfig?.gatewayApiConfig?.channel;
  return channel === 'CHANNEL_STANDARD' || channel === 'CHANNEL_EXPERIMENTAL';
}

function standard(name: string, rest: Partial<Kind>): Kind {
  const schema = gatewaySchema(name);
  return { group: GATEWAY_GROUP, name, versions: ['v1'], categories: ['gateway-api'], schema, ...rest };
}

const HOSTNAMES = { Hostnames: '.spec.hostnames' };

const STANDARD_KINDS = [
  standard('GatewayClass', {
    acts: true,
    versions: ['v1', 'v1beta1'],
    clusterScoped: true,
    shortNames: ['gc'],
    columns: { Controller: '.spec.controllerName', Accepted: conditionColumn('Accepted') },
  }),
  standard('Gateway', {
    acts: true,
    versions: ['v1', 'v1beta1'],
    shortNames: ['gtw'],
    columns: {
      Class: '.spec.gatewayClassName',
      Address: '.status.addresses[*].value',
      Programmed: conditionColumn('Programmed'),
    },
  }),
  standard('HTTPRoute', { acts: true, versions: ['v1', 'v1beta1'], columns: HOSTNAMES }),
  standard('GRPCRoute', { columns: HOSTNAMES }),
  standard('ReferenceGrant', {
    acts: true,
    versions: ['v1beta1', 'v1'],
    since: { v1: RELEASES['v1.5.0'] },
    shortNames: ['refgrant'],
  }),
  standard('BackendTLSPolicy', { since: { v1: RELEASES['v1.4.0'] }, shortNames: ['btlspolicy'] }),
  standard('ListenerSet', { since: { v1: RELEASES['v1.5.0'] }, shortNames: ['lset'] }),
  standard('TLSRoute', { since: { v1: RELEASES['v1.5.0'] } }),
];

const PROBE = object({ port: between(1, 65535), portName: TEXT, portSpecification: TEXT });
const HTTP_PROBE = object({ ...PROBE.properties, host: TEXT, requestPath: TEXT, response: TEXT, proxyHeader: TEXT });
const PROBES = { HTTP: HTTP_PROBE, HTTPS: HTTP_PROBE, HTTP2: HTTP_PROBE, TCP: PROBE, GRPC: PROBE };
const probeField = (type: string): string => `${type.toLowerCase()}HealthCheck`;

const PROBE_CONFIG = withRules(
  object({
    type: oneOf(...Object.keys(PROBES)),
    ...Object.fromEntries(Object.entries(PROBES).map(([type, probe]) => [probeField(type), probe])),
  }),
  Object.fromEntries(
    Object.keys(PROBES).map((type) => [
      `${probeField(type)} must be specified for type ${type}`,
      `!has(self.type) || self.type != '${type}' || has(self.${probeField(type)})`,
    ]),
  ),
);

const HEALTH_CHECK = withRules(
  object({
    checkIntervalSec: between(1, 300),
    timeoutSec: between(1, 300),
    healthyThreshold: between(1, 10),
    unhealthyThreshold: between(1, 10),
    logConfig: object({ enabled: FLAG }),
    config: PROBE_CONFIG,
  }),
  {
    'timeOutSec cannot exceed checkIntervalSec':
      '!has(self.timeoutSec) || !has(self.checkIntervalSec) || self.timeoutSec <= self.checkIntervalSec',
  },
);

const BACKEND = object({
  timeoutSec: WHOLE,
  connectionDraining: object({ drainingTimeoutSec: WHOLE }),
  sessionAffinity: object({ type: TEXT, cookieTtlSec: WHOLE }),
  securityPolicy: TEXT,
  iap: object({ enabled: FLAG, clientID: TEXT, oauth2ClientSecret: object({ name: TEXT }) }),
  logging: object({ enabled: FLAG, sampleRate: between(0, 1_000_000) }),
  maxRatePerEndpoint: NUMBER,
  backendPreference: TEXT,
});

const FRONTEND = object({ allowGlobalAccess: FLAG, sslPolicy: TEXT, region: TEXT });

function policy(settings: Schema): Schema {
  const targetRef = object({ group: TEXT, kind: TEXT, name: TEXT }, 'group', 'kind', 'name');
  return withSpec(object({ targetRef, default: settings }, 'targetRef'));
}

const group = 'networking.gke.io';

export const GATEWAY: Family = {
  feature: 'The Gateway API',
  setting: 'networkConfig.gatewayApiConfig',
  isOn: hasGatewayApi,
  kinds: [
    ...STANDARD_KINDS,
    { group, name: 'HealthCheckPolicy', acts: true, versions: ['v1'], schema: policy(HEALTH_CHECK) },
    { group, name: 'GCPBackendPolicy', acts: true, versions: ['v1'], schema: policy(BACKEND) },
    { group, name: 'GCPGatewayPolicy', acts: true, versions: ['v1'], schema: policy(FRONTEND) },
    { group, name: 'GCPTrafficDistributionPolicy', versions: ['v1'], schema: withSpec() },
    { group, name: 'GCPTrafficExtension', versions: ['v1'], schema: withSpec() },
    { group, name: 'GCPRoutingExtension', versions: ['v1'], schema: withSpec() },
    {
      group: 'inference.networking.k8s.io',
      name: 'InferencePool',
      versions: ['v1'],
      since: { v1: '1.34.0-gke.1626000' },
      schema: withSpec(),
    },
  ],
  // Other Gateway controllers read these to learn what they may rely on.
  annotations(kind, cluster): Record<string, string> {
    if (kind.group !== GATEWAY_GROUP) return {};
    const version = masterVersionOf(cluster);
    const [release = ''] = Object.entries(RELEASES).find(([, since]) => compareVersions(version, since) >= 0) ?? [];
    return { [`${GATEWAY_GROUP}/bundle-version`]: release, [`${GATEWAY_GROUP}/channel`]: 'standard' };
  },
};
