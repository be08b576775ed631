// GKE's policies, which attach to a Service or a Gateway in their own namespace.
import * as z from 'zod';
import { nameOf, namespaceOf } from '../../gke/objects.ts';
import { missingPolicy } from '../cloud.ts';
import {
  checkSeconds,
  checkThreshold,
  drainingSeconds,
  parseSpec,
  portNumber,
  text,
  timeoutSeconds,
  urlPath,
} from '../fields.ts';
import { GATEWAY_GROUP, type Custom } from '../inventory.ts';
import { type Advice, missing, type Site } from '../site.ts';
import { type Condition, type Failure, fails, holds } from './conditions.ts';

const probeSchema = z
  .object({
    portSpecification: z.string(),
    port: portNumber,
    portName: z.string(),
    host: text,
    requestPath: urlPath,
    response: text,
    grpcServiceName: text,
  })
  .partial()
  .optional();

export const PROBE_FIELDS = {
  HTTP: 'httpHealthCheck',
  HTTPS: 'httpsHealthCheck',
  HTTP2: 'http2HealthCheck',
  TCP: 'tcpHealthCheck',
  GRPC: 'grpcHealthCheck',
} as const;

const healthCheckSchema = z
  .object({
    checkIntervalSec: checkSeconds.default(5),
    timeoutSec: checkSeconds.optional(),
    healthyThreshold: checkThreshold.default(2),
    unhealthyThreshold: checkThreshold.default(2),
    config: z
      .object({
        type: z.enum(['HTTP', 'HTTPS', 'HTTP2', 'TCP', 'GRPC']),
        httpHealthCheck: probeSchema,
        httpsHealthCheck: probeSchema,
        http2HealthCheck: probeSchema,
        tcpHealthCheck: probeSchema,
        grpcHealthCheck: probeSchema,
      })
      .superRefine((config, context) => {
        const field = PROBE_FIELDS[config.type];
        if (!config[field]) context.addIssue(`${field} must be specified for type ${config.type}`);
      })
      .optional(),
  })
  .refine(
    ({ timeoutSec = 0, checkIntervalSec }) => timeoutSec <= checkIntervalSec,
    'timeOutSec cannot exceed checkIntervalSec',
  );

const backendSchema = z
  .object({
    timeoutSec: timeoutSeconds,
    connectionDraining: z.object({ drainingTimeoutSec: drainingSeconds.optional() }),
    sessionAffinity: z.object({ type: z.string(), cookieTtlSec: z.int().min(0).max(1_209_600) }).partial(),
    securityPolicy: z.string(),
    iap: z.object({ enabled: z.boolean().optional() }),
  })
  .partial();

const gatewaySchema = z.object({ sslPolicy: z.string().optional(), allowGlobalAccess: z.boolean().optional() });

const targetSchema = z.object({
  targetRef: z.object({
    group: z.string().default(''),
    kind: z.string(),
    name: z.string(),
    namespace: z.string().optional(),
  }),
});

export type HealthCheckSettings = z.infer<typeof healthCheckSchema>;
export type BackendSettings = z.infer<typeof backendSchema>;
export type PolicyKind = 'HealthCheckPolicy' | 'GCPBackendPolicy' | 'GCPGatewayPolicy';

export interface PolicyOutcome {
  kind: PolicyKind;
  policy: Custom;
  condition: Condition;
  advice?: Advice;
}

/** The settings in force, by their target's `namespace/name`. */
export interface Policies {
  healthChecks: Map<string, HealthCheckSettings>;
  backends: Map<string, BackendSettings>;
  gateways: Map<string, z.infer<typeof gatewaySchema>>;
  outcomes: PolicyOutcome[];
}

interface Attachment<T> {
  kind: PolicyKind;
  to: 'Service' | 'Gateway';
  schema: z.ZodType<T>;
  lacks?: (settings: T) => { message: string; advice: Advice } | undefined;
}

function attach<T>(site: Site, { kind, to, schema, lacks }: Attachment<T>, outcomes: PolicyOutcome[]): Map<string, T> {
  const settings = new Map<string, T>();
  const winners = new Map<string, string>();
  const group = to === 'Gateway' ? GATEWAY_GROUP : '';
  const judge = (policy: Custom): Failure | undefined => {
    const invalid = (message: string, fix: string): Failure => ({
      reason: 'Invalid',
      message,
      advice: { reason: 'InvalidPolicy', cause: `This ${kind} is not applied: ${message}.`, fix },
    });
    const { value, problem } = parseSpec(
      targetSchema.extend({ default: z.preprocess((given) => given ?? {}, schema) }),
      policy.spec,
    );
    if (!value) return invalid(problem, 'Correct that setting.');
    const { targetRef } = value;
    const namespace = namespaceOf(policy);
    if (targetRef.group !== group || targetRef.kind !== to)
      return invalid(`its target is not a ${to}`, `Give targetRef the kind ${to} and the group "${group}".`);
    if ((targetRef.namespace ?? namespace) !== namespace)
      return invalid('its target is in another namespace', "Move it to its target's namespace.");
    const key = `${namespace}/${targetRef.name}`;
    if (!site.objects.get(to, namespace, targetRef.name))
      return { reason: 'TargetNotFound', message: `${to} ${key} not found`, advice: missing(to, key) };
    const winner = winners.get(key);
    if (winner) {
      const advice = {
        reason: 'PolicyConflict',
        cause: `${to} ${key} already has the ${kind} ${winner}, and only the oldest counts.`,
        fix: 'Merge the two.',
      };
      return {
        reason: 'Conflicted',
        message: `conflicted with ${kind} "${winner}" of higher precedence, hence not applied`,
        advice,
      };
    }
    const absent = lacks?.(value.default);
    if (absent) return { reason: 'Invalid', ...absent };
    winners.set(key, nameOf(policy));
    settings.set(key, value.default);
    return undefined;
  };
  for (const policy of site.objects.all(kind)) {
    const failure = judge(policy);
    outcomes.push({
      kind,
      policy,
      condition: failure ? fails('Attached', failure) : holds('Attached'),
      advice: failure?.advice,
    });
  }
  return settings;
}

export function attachPolicies(site: Site): Policies {
  const outcomes: PolicyOutcome[] = [];
  const healthChecks = attach(site, { kind: 'HealthCheckPolicy', to: 'Service', schema: healthCheckSchema }, outcomes);
  const backends = attach(
    site,
    {
      kind: 'GCPBackendPolicy',
      to: 'Service',
      schema: backendSchema,
      lacks: ({ securityPolicy }) => missingPolicy(site, 'securityPolicies', securityPolicy),
    },
    outcomes,
  );
  const gateways = attach(
    site,
    {
      kind: 'GCPGatewayPolicy',
      to: 'Gateway',
      schema: gatewaySchema,
      lacks: ({ sslPolicy }) => missingPolicy(site, 'sslPolicies', sslPolicy),
    },
    outcomes,
  );
  return { healthChecks, backends, gateways, outcomes };
}
