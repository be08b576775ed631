import * as z from 'zod';
import { cidrAt, freeRange, lastBlock, overlaps, parseCidr, type Cidr } from '../../../gke/cidr.ts';
import { labelFingerprint } from '../../../gke/digest.ts';
import { GkeError } from '../../../gke/errors.ts';
import { invalidField } from '../../shared/errors.ts';
import { parseBody } from '../../shared/input.ts';
import { subnetsOf, type ComputeResource } from '../vpc.ts';
import { inUse, referencedNetwork, resourceName, setter, type Change, type Collection } from '../collection.ts';
import { listForwardingRules } from '../derived/forwarding-rules.ts';
import { contains, firstAddress, rangeOf, rangesOf } from '../ranges.ts';
import { referencedSubnetwork } from '../regional-link.ts';
import { isProxyOnly } from './proxy-only.ts';
import type { Router } from './router.ts';

/** Set aside for benchmarks, so an address from it can never be somebody's real one. */
const EXTERNAL_POOL = rangeOf('198.18.0.0/15');
const PRIVATE_POOL = rangeOf('10.0.0.0/8');

const schema = z.looseObject({
  name: resourceName,
  address: z.ipv4('Must be an IPv4 address.').optional(),
  addressType: z.enum(['EXTERNAL', 'INTERNAL']).default('EXTERNAL'),
  ipVersion: z.literal('IPV4', 'Drydock does not emulate IPv6 addresses.').optional(),
  networkTier: z.enum(['PREMIUM', 'STANDARD']).default('PREMIUM'),
  prefixLength: z.int().min(8).max(32).optional(),
  network: z.string().optional(),
  subnetwork: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional(),
});

type Draft = z.infer<typeof schema>;
type Address = ComputeResource & Draft;

/** Where an address may lie, and the links that say so. */
interface Home {
  pool: Cidr;
  taken: Cidr[];
  links: Pick<Draft, 'network' | 'subnetwork'>;
}

function homeOf({ store, scope }: Change<Address>, draft: Draft): Home {
  if (draft.addressType === 'EXTERNAL') {
    return { pool: EXTERNAL_POOL, taken: [cidrAt(EXTERNAL_POOL.start, 32)], links: {} };
  }
  if (scope.region) {
    const subnet = referencedSubnetwork(store, scope, draft.subnetwork ?? 'default', 'resource.subnetwork');
    if (isProxyOnly(subnet))
      throw invalidField(
        'resource.subnetwork',
        draft.subnetwork,
        'No address can be reserved in a proxy-only subnetwork.',
      );
    const pool = rangeOf(subnet.ipCidrRange);
    // Google keeps two addresses at each end of a subnet.
    return { pool, taken: [cidrAt(pool.start, 31), lastBlock(pool, 31)], links: { subnetwork: subnet.selfLink } };
  }
  const network = referencedNetwork(store, scope.project, draft.network ?? '').selfLink;
  const subnets = subnetsOf(store, network);
  const pool = draft.address ? rangeOf('0.0.0.0/0') : PRIVATE_POOL;
  return { pool, taken: subnets.flatMap(rangesOf).map(rangeOf), links: { network } };
}

function blockOf({ address, prefixLength = 32 }: Draft): Cidr | undefined {
  return parseCidr(`${address}/${prefixLength}`);
}

function allocate(change: Change<Address>, draft: Draft, { pool, taken, links }: Home): string {
  const reserved = change.store.resources
    .list<Address>('addresses', links.subnetwork ? 'projects/' : `projects/${change.scope.project}/`)
    .filter((other) => other.network === links.network && other.subnetwork === links.subnetwork)
    .flatMap((other) => blockOf(other) ?? [])
    .concat(taken);
  if (draft.address) {
    const refuse = (problem: string): GkeError => invalidField('resource.address', draft.address, problem);
    const block = blockOf(draft);
    if (!block) throw refuse('It must be the first address of its range.');
    if (!contains(pool, block)) throw refuse('It is outside the range that it can be reserved from.');
    if (reserved.some((range) => overlaps(range, block))) throw refuse('It is already reserved or in use.');
    return draft.address;
  }
  const free = freeRange(draft.prefixLength ?? 32, reserved, [pool]);
  if (!free) throw new GkeError('badRequest', `No IP space is left for the address '${draft.name}'.`);
  return firstAddress(free);
}

export const addresses: Collection<Address> = {
  name: 'addresses',
  kind: 'compute#address',
  scopes: ['global', 'regional'],
  immutable: ['address', 'addressType', 'prefixLength', 'network', 'subnetwork'],
  verbs: { setLabels: setter('labels', 'labelFingerprint') },

  settle(change) {
    const draft = parseBody(schema, change.draft, 'resource');
    const labelled = { ...draft, status: 'RESERVED', labelFingerprint: btoa(labelFingerprint(draft.labels)) };
    if (change.previous) return labelled;
    const home = homeOf(change, draft);
    const purpose = home.links.subnetwork && 'GCE_ENDPOINT';
    const { network, subnetwork } = home.links;
    return { purpose, ...labelled, network, subnetwork, address: allocate(change, draft, home) };
  },

  liveUsers: (context, project, { address, subnetwork }) =>
    listForwardingRules(context, project)
      .filter((rule) => rule.IPAddress === address && (!subnetwork || rule.subnetwork === subnetwork))
      .map(({ selfLink }) => selfLink),

  release({ resources }, project, address) {
    const user = resources
      .list<Router>('routers', `projects/${project}/`)
      .find((router) => router.nats?.some((nat) => nat.natIps?.includes(address.selfLink)));
    if (user) throw inUse('address', address, user.selfLink);
  },
};
