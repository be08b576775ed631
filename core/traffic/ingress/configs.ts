// BackendConfig and FrontendConfig.
import type { V1Service, V1ServicePort } from '@kubernetes/client-node';
import * as z from 'zod';
import { annotationOf, namespacedName, namespaceOf } from '../../gke/objects.ts';
import {
  checkSeconds,
  checkThreshold,
  drainingSeconds,
  header,
  parseJson,
  parseSpec,
  portNumber,
  timeoutSeconds,
  urlPath,
} from '../fields.ts';
import type { Inventory } from '../inventory.ts';
import { missing, Refusal } from '../site.ts';

export const BACKEND_CONFIG = 'cloud.google.com/backend-config';
export const FRONTEND_CONFIG = 'networking.gke.io/v1beta1.FrontendConfig';

const headerLine = z
  .string()
  .includes(':', 'must be "Name:value"')
  .transform((line) => ({
    name: line.slice(0, line.indexOf(':')).trim(),
    value: line.slice(line.indexOf(':') + 1).trim(),
  }))
  .pipe(header);
const headers = z.object({ headers: z.array(headerLine).optional() }).optional();

const backendConfigSchema = z.object({
  timeoutSec: timeoutSeconds.optional(),
  healthCheck: z
    .object({
      checkIntervalSec: checkSeconds,
      timeoutSec: checkSeconds,
      healthyThreshold: checkThreshold,
      unhealthyThreshold: checkThreshold,
      type: z.enum(['HTTP', 'HTTPS', 'HTTP2']),
      port: portNumber,
      requestPath: urlPath,
    })
    .partial()
    .optional(),
  connectionDraining: z.object({ drainingTimeoutSec: drainingSeconds.optional() }).optional(),
  sessionAffinity: z.object({ affinityType: z.string(), affinityCookieTtlSec: z.int() }).partial().optional(),
  customRequestHeaders: headers,
  customResponseHeaders: headers,
  securityPolicy: z.object({ name: z.string().optional() }).optional(),
  iap: z
    .object({ enabled: z.boolean(), oauthclientCredentials: z.object({ secretName: z.string().optional() }) })
    .partial()
    .optional(),
  cdn: z.object({ enabled: z.boolean().optional() }).optional(),
  logging: z.object({ sampleRate: z.number().optional() }).optional(),
});

export type BackendConfig = z.infer<typeof backendConfigSchema>;

export const REDIRECT_CODES: Record<string, number> = {
  MOVED_PERMANENTLY_DEFAULT: 301,
  FOUND: 302,
  SEE_OTHER: 303,
  TEMPORARY_REDIRECT: 307,
  PERMANENT_REDIRECT: 308,
};

export const frontendConfigSchema = z.object({
  sslPolicy: z.string().optional(),
  redirectToHttps: z
    .object({ enabled: z.boolean(), responseCodeName: z.enum(Object.keys(REDIRECT_CODES)) })
    .partial()
    .optional(),
});

const referenceSchema = z.object({
  default: z.string().optional(),
  ports: z.record(z.string(), z.string()).optional(),
});

function problemWith({ iap, cdn, sessionAffinity, logging }: BackendConfig): string | undefined {
  const { affinityType = 'NONE', affinityCookieTtlSec: ttl = 0 } = sessionAffinity ?? {};
  const { sampleRate = 0 } = logging ?? {};
  if (iap?.enabled && cdn?.enabled) return 'iap and cdn cannot be enabled at the same time';
  if (!['', 'NONE', 'CLIENT_IP', 'GENERATED_COOKIE'].includes(affinityType))
    return `unsupported AffinityType: ${affinityType}, should be one of NONE, CLIENT_IP, or GENERATED_COOKIE`;
  if (ttl < 0 || ttl > 86_400) return `unsupported AffinityCookieTtlSec: ${ttl}, should be between 0 and 86400`;
  if (sampleRate < 0 || sampleRate > 1)
    return `unsupported SampleRate: ${sampleRate.toFixed(6)}, should be between 0.0 and 1.0`;
  return undefined;
}

function readBackendConfig(objects: Inventory, namespace: string, name: string, spec: unknown): BackendConfig {
  const invalid = `BackendConfig ${namespace}/${name} is not valid`;
  const { value, problem = value && problemWith(value) } = parseSpec(backendConfigSchema, spec);
  if (!value || problem) {
    const advice = { reason: 'InvalidBackendConfig', cause: `${invalid}: ${problem}.`, fix: 'Correct that setting.' };
    throw new Refusal(`${invalid}: ${problem}`, advice);
  }
  const secret = value.iap?.enabled && value.iap.oauthclientCredentials?.secretName;
  if (secret && !objects.get('Secret', namespace, secret))
    throw new Refusal(
      `${invalid}: error retrieving secret ${secret}: secrets "${secret}" not found`,
      missing('Secret', `${namespace}/${secret}`),
    );
  return value;
}

/** Empty for a port that names none. `portText` is how GKE's errors print the Ingress's reference to the port. */
export function backendConfigOf(
  objects: Inventory,
  service: V1Service,
  port: V1ServicePort,
  portText: string,
): BackendConfig {
  const annotation = annotationOf(service, BACKEND_CONFIG) ?? annotationOf(service, `beta.${BACKEND_CONFIG}`);
  if (annotation === undefined) return {};
  const failed = `error getting BackendConfig for port "${portText}" on service "${namespacedName(service)}", err: `;
  const names = parseJson(referenceSchema, annotation);
  const ports = new Map(Object.entries(names?.ports ?? {}));
  if (!names || (!names.default && ports.size === 0)) {
    throw new Refusal(
      failed + (names ? "no BackendConfig's found in annotation" : 'BackendConfig annotation is invalid json'),
      {
        reason: 'InvalidAnnotation',
        cause: `The annotation ${BACKEND_CONFIG} of Service ${namespacedName(service)} names no BackendConfig.`,
        fix: `Write it as JSON, such as '{"default":"NAME"}'.`,
      },
    );
  }
  const name = ports.get(port.name ?? '') ?? ports.get(String(port.port)) ?? names.default;
  if (!name) return {};
  const namespace = namespaceOf(service);
  const config = objects.get('BackendConfig', namespace, name);
  if (!config)
    throw new Refusal(
      `${failed}no BackendConfig for service port exists.`,
      missing('BackendConfig', `${namespace}/${name}`),
    );
  return readBackendConfig(objects, namespace, name, config.spec);
}
