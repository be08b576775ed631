import * as z from 'zod';
import { SIMULATE_NODES } from './simulated.ts';

const DEFAULT_PORT = 4588;

// People read these messages, in the window and from `drydock config set`.
const httpUrl = z.url({ protocol: /^https?$/, error: 'The address must be a whole http:// or https:// URL' });
const text = z.string('This must be text');
const imageName = text.regex(/^[a-z0-9][\w.\-/:@]*$/i, 'An image name must look like registry.example.com/name:tag');

function wholeNumber(least: number, most: number): z.ZodInt {
  return z.int(`This must be a whole number from ${least} to ${most}`).min(least).max(most);
}

function mapOf(key: z.ZodString, keyRule: string, value: z.ZodType<string>): z.ZodRecord<z.ZodString, typeof value> {
  return z.record(key, value, { error: ({ code }) => (code === 'invalid_key' ? keyRule : 'This must be a map') });
}

export const settingsSchema = z.strictObject({
  /** In the form of `DOCKER_HOST`. Unset: the first engine found. */
  engineHost: text.min(1, 'The address cannot be empty').optional(),
  /** Unset: derived from the engine's memory. */
  nodeBudget: wholeNumber(0, 100_000).optional(),
  /** Which new nodes are Node objects with no container. */
  simulateNodes: z.enum(SIMULATE_NODES, 'This must be never, beyond-budget or always').default('never'),
  /** Takes effect at the next start. */
  port: wholeNumber(1, 65_535).default(DEFAULT_PORT),
  /** Each cluster's network is a /24 out of this range. */
  subnetPool: z
    .cidrv4('This must be an IPv4 range, such as 172.28.0.0/16')
    .refine((range) => !/\/(2[5-9]|3\d)$/.test(range), 'The range must be a /24 or larger')
    .default('172.28.0.0/16'),
  /** Replaces the k3s image of a Kubernetes minor, such as `1.34`. */
  k3sImages: mapOf(text.regex(/^1\.\d+$/), 'Each image needs a minor version, such as 1.34', imageName).default({}),
  wardenImage: imageName.optional(),
  httpProxy: httpUrl.optional(),
  httpsProxy: httpUrl.optional(),
  noProxy: text.optional(),
  /** PEM certificates that nodes trust when they pull images. */
  extraCa: text.includes('-----BEGIN CERTIFICATE-----', 'This must hold a certificate in PEM').optional(),
  /** Registry host, or `*`, to the address of its mirror. */
  registryMirrors: mapOf(text.min(1), 'Each mirror needs a registry host, or *', httpUrl).default({}),
  /** Upstream DNS servers for pods. Empty: the container engine's resolver. */
  podResolvers: z
    .array(z.ipv4('Each server must be an IPv4 address, such as 192.0.2.1'), 'This must be a list')
    .max(3, 'Pods can have three DNS servers at most')
    .default([]),
  /** Where new clusters' pods find the Google APIs that Drydock serves. */
  podGoogleApis: z.enum(['emulated', 'real'], 'This must be emulated or real').default('emulated'),
  /** How long a node stays underused before the autoscaler removes it. */
  scaleDownDelaySeconds: wholeNumber(0, 86_400).default(60),
  /** How long a node stays down before auto-repair replaces it. */
  repairDelaySeconds: wholeNumber(0, 86_400).default(10),
  /** How long a drain waits on disruption budgets before it deletes the pods, as GKE does after an hour. */
  drainTimeoutSeconds: wholeNumber(1, 86_400).default(3600),
});

export type Settings = z.infer<typeof settingsSchema>;

/** `null` returns a setting to its default. */
export type SettingsPatch = { [Key in keyof Settings]?: Settings[Key] | null };
