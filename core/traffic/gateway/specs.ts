// The Gateway API's objects, with the defaults that their CRDs give.
import * as z from 'zod';
import { header, headerName, hostname, portNumber, preciseHostname, text, urlPath } from '../fields.ts';
import { GATEWAY_GROUP } from '../inventory.ts';

const coreReference = z.object({ group: z.string().default(''), namespace: z.string().optional(), name: z.string() });

const selectorSchema = z.object({
  matchLabels: z.record(z.string(), z.string()).default({}),
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).default([]) }))
    .default([]),
});

const listenerSchema = z.object({
  name: z.string(),
  hostname: hostname.optional(),
  port: portNumber,
  protocol: z.string(),
  tls: z
    .object({
      mode: z.string().default('Terminate'),
      certificateRefs: z.array(coreReference.extend({ kind: z.string().default('Secret') })).default([]),
      options: z.record(z.string(), z.string()).default({}),
    })
    .prefault({}),
  allowedRoutes: z
    .object({
      namespaces: z.object({ from: z.string().default('Same'), selector: selectorSchema.optional() }).prefault({}),
      kinds: z.array(z.object({ group: z.string().default(GATEWAY_GROUP), kind: z.string() })).default([]),
    })
    .prefault({}),
});

export const gatewayClassNameSchema = z.object({ gatewayClassName: z.string() });

export const gatewaySchema = z.object({
  listeners: z.array(listenerSchema).min(1),
  addresses: z.array(z.object({ type: z.string().default('IPAddress'), value: z.string().default('') })).default([]),
  infrastructure: z.object({ parametersRef: z.object({}).optional() }).optional(),
});

const valueMatch = z.object({
  type: z.enum(['Exact', 'RegularExpression']).default('Exact'),
  name: headerName,
  value: text,
});

const matchSchema = z.object({
  path: z
    .discriminatedUnion('type', [
      z.object({ type: z.enum(['Exact', 'PathPrefix']).default('PathPrefix'), value: urlPath.default('/') }),
      z.object({ type: z.literal('RegularExpression'), value: text }),
    ])
    .prefault({}),
  headers: z.array(valueMatch).default([]),
  queryParams: z.array(valueMatch).default([]),
  method: z.string().optional(),
});

const headerChanges = z.object({ set: z.array(header), add: z.array(header), remove: z.array(headerName) }).partial();
const pathChange = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ReplaceFullPath'), replaceFullPath: urlPath }),
  z.object({ type: z.literal('ReplacePrefixMatch'), replacePrefixMatch: urlPath.or(z.literal('')) }),
]);
const backendReference = coreReference.extend({ kind: z.string().default('Service'), port: portNumber.optional() });

const filterSchema = z.object({
  type: z.string(),
  requestHeaderModifier: headerChanges.optional(),
  responseHeaderModifier: headerChanges.optional(),
  requestMirror: z
    .object({ backendRef: backendReference, percent: z.number().optional(), fraction: z.object({}).optional() })
    .optional(),
  requestRedirect: z
    .object({
      scheme: z.enum(['http', 'https']).optional(),
      hostname: preciseHostname.optional(),
      path: pathChange.optional(),
      port: portNumber.optional(),
      statusCode: z.literal([301, 302, 303, 307, 308]).default(302),
    })
    .optional(),
  urlRewrite: z.object({ hostname: preciseHostname.optional(), path: pathChange.optional() }).optional(),
});

const ruleSchema = z.object({
  matches: z
    .array(matchSchema)
    .default([])
    .transform((matches) => (matches.length > 0 ? matches : [matchSchema.parse({})])),
  filters: z.array(filterSchema).default([]),
  backendRefs: z
    .array(
      backendReference.extend({
        weight: z.int().min(0).max(1_000_000).default(1),
        filters: z.array(z.unknown()).default([]),
      }),
    )
    .default([]),
  timeouts: z.object({}).optional(),
});

const parentSchema = coreReference.extend({
  group: z.string().default(GATEWAY_GROUP),
  kind: z.string().default('Gateway'),
  sectionName: z.string().optional(),
  port: z.int().optional(),
});

/** Read apart from the rest, so that a route with a wrong rule still finds the Gateway that tells it so. */
export const routeParentsSchema = z.object({ parentRefs: z.array(parentSchema).default([]) });

export const routeSchema = z.object({
  hostnames: z.array(hostname).default([]),
  rules: z.array(ruleSchema).prefault([{}]),
});

export const grantSchema = z.object({
  from: z.array(z.object({ group: z.string(), kind: z.string(), namespace: z.string() })),
  to: z.array(z.object({ group: z.string(), kind: z.string(), name: z.string().optional() })),
});

export type GatewaySpec = z.infer<typeof gatewaySchema>;
export type ListenerSpec = z.infer<typeof listenerSchema>;
export type ParentSpec = z.infer<typeof parentSchema>;
export type RouteSpec = z.infer<typeof routeSchema>;
export type RuleSpec = z.infer<typeof ruleSchema>;
export type MatchSpec = z.infer<typeof matchSchema>;
export type PathChangeSpec = z.infer<typeof pathChange>;
export type BackendReference = z.infer<typeof backendReference>;
