import * as z from 'zod';
import type { Store } from '../../../store/store.ts';
import { invalidField } from '../../shared/errors.ts';
import { parseBody } from '../../shared/input.ts';
import { referencedNetwork, resourceName, type Collection } from '../collection.ts';
import type { ComputeResource } from '../vpc.ts';

const PORTED_PROTOCOLS = ['tcp', 'udp', 'sctp', '6', '17', '132'];

function isPortRange(text: string): boolean {
  const [, low, high = low] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  return Number(low) <= Number(high) && Number(high) <= 65_535;
}

const rule = z
  .looseObject({
    IPProtocol: z.string().regex(/^(all|tcp|udp|icmp|esp|ah|ipip|sctp|\d{1,3})$/i, 'Must be a protocol or its number.'),
    ports: z.array(z.string().refine(isPortRange, 'Must be a port or a range of ports, up to 65535.')).optional(),
  })
  .refine(
    ({ IPProtocol, ports }) => !ports || PORTED_PROTOCOLS.includes(IPProtocol.toLowerCase()),
    'Ports may only be specified on rules whose protocol is one of [TCP, UDP, SCTP].',
  );

const cidr = z.union([z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()]);
const ranges = z.array(z.string());

const schema = z.looseObject({
  name: resourceName,
  network: z.string().default('global/networks/default'),
  direction: z.enum(['INGRESS', 'EGRESS']).default('INGRESS'),
  priority: z.int().min(0).max(65_535).default(1000),
  disabled: z.boolean().default(false),
  allowed: z.array(rule).optional(),
  denied: z.array(rule).optional(),
  sourceRanges: ranges.optional(),
  destinationRanges: ranges.optional(),
  sourceTags: z.array(resourceName).optional(),
  targetTags: z.array(resourceName).optional(),
  logConfig: z.looseObject({ enable: z.boolean().default(false) }).default({ enable: false }),
});

type Firewall = ComputeResource & z.infer<typeof schema>;

/** Google's modules write `ENDPOINT/32`. A cluster's endpoint here has a port or is a name, and is taken all the same. */
function checkRanges(store: Store, firewall: z.infer<typeof schema>, previous: Firewall | undefined): void {
  const endpoints = store.clusters.list().flatMap(({ state }) => state.placement?.endpoint ?? []);
  for (const field of ['sourceRanges', 'destinationRanges'] as const) {
    const known = new Set([
      ...endpoints.flatMap((endpoint) => [endpoint, `${endpoint}/32`]),
      ...(previous?.[field] ?? []),
    ]);
    for (const [index, range] of firewall[field]?.entries() ?? []) {
      if (known.has(range) || cidr.safeParse(range).success) continue;
      throw invalidField(`resource.${field}[${index}]`, range, 'Must be a CIDR address range.');
    }
  }
}

export const firewalls: Collection<Firewall> = {
  name: 'firewalls',
  kind: 'compute#firewall',
  scopes: ['global'],
  immutable: ['network', 'direction'],

  settle({ store, scope, draft, previous }) {
    const firewall = parseBody(schema, draft, 'resource');
    checkRanges(store, firewall, previous);
    if (!firewall.allowed === !firewall.denied) {
      throw invalidField('resource.allowed', firewall.allowed, 'Exactly one of allowed and denied must be specified.');
    }
    if (firewall.direction === 'EGRESS') firewall.destinationRanges ??= ['0.0.0.0/0'];
    else if (!firewall.sourceTags && !firewall.sourceServiceAccounts) firewall.sourceRanges ??= ['0.0.0.0/0'];
    return { ...firewall, network: referencedNetwork(store, scope.project, firewall.network).selfLink };
  },
};
