import * as z from 'zod';
import { overlaps } from '../../../gke/cidr.ts';
import { GkeError } from '../../../gke/errors.ts';
import { clusterPath } from '../../../gke/names.ts';
import type { ClusterRecord } from '../../../store/records.ts';
import type { Store } from '../../../store/store.ts';
import { invalidField } from '../../shared/errors.ts';
import { fingerprintOf, resourcePath } from '../../shared/identity.ts';
import { parseBody } from '../../shared/input.ts';
import { createdSubnetwork, findNetwork, listSubnetworks, SUBNETWORK_DEFAULTS, subnetsOf } from '../vpc.ts';
import type { ComputeResource, Subnetwork } from '../vpc.ts';
import { inUse, referencedNetwork, resourceName, setter, type Collection } from '../collection.ts';
import { contains, gatewayOf, rangeOf, rangesOf, subnetRange, type SubnetRanges } from '../ranges.ts';
import { peeredSubnets } from './peering.ts';
import { isProxyOnly, settleProxyOnly } from './proxy-only.ts';

const schema = z.looseObject({
  name: resourceName,
  network: z.string(),
  ipCidrRange: subnetRange,
  privateIpGoogleAccess: z.boolean().optional(),
  purpose: z.string().optional(),
  role: z.enum(['ACTIVE', 'BACKUP']).optional(),
  secondaryIpRanges: z
    .array(z.looseObject({ rangeName: resourceName, ipCidrRange: subnetRange }))
    .max(170)
    .optional(),
});

function checkRanges(subnet: SubnetRanges, neighbours: Subnetwork[]): void {
  const ranges = rangesOf(subnet);
  for (const [index, cidr] of ranges.entries()) {
    const field = index === 0 ? 'resource.ipCidrRange' : `resource.secondaryIpRanges[${index - 1}].ipCidrRange`;
    const meets = (other: string): boolean => overlaps(rangeOf(cidr), rangeOf(other));
    const own = ranges.slice(0, index).find(meets);
    if (own) throw invalidField(field, cidr, `It overlaps ${own} of the same subnetwork.`);
    const rival = neighbours.find((neighbour) => rangesOf(neighbour).some(meets));
    if (rival)
      throw invalidField(field, cidr, `It conflicts with existing subnetwork '${resourcePath(rival.selfLink)}'.`);
  }
  const names = subnet.secondaryIpRanges?.map((range) => range.rangeName) ?? [];
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw invalidField('resource.secondaryIpRanges', repeated, 'Range names must be unique.');
}

function clustersOn(store: Store, subnet: Subnetwork): ClusterRecord[] {
  const path = resourcePath(subnet.selfLink);
  return store.clusters.list().filter(({ cluster }) => cluster.networkConfig?.subnetwork === path);
}

/** In any project, since Shared VPC lends a subnet to others. */
function usersOf(store: Store, subnet: Subnetwork): string[] {
  type User = ComputeResource & { subnetwork?: string; nats?: { subnetworks?: { name: string }[] }[] };
  const resources = ['addresses', 'routers']
    .flatMap((kind) => store.resources.list<User>(kind, 'projects/'))
    .filter(
      ({ subnetwork, nats = [] }) =>
        subnetwork === subnet.selfLink ||
        nats.some((nat) => nat.subnetworks?.some(({ name }) => name === subnet.selfLink)),
    );
  return [
    ...clustersOn(store, subnet).map(({ key }) => clusterPath(key)),
    ...resources.map(({ selfLink }) => selfLink),
  ];
}

function rangeNamesOf(store: Store, { id, cluster }: ClusterRecord): (string | undefined)[] {
  const { clusterSecondaryRangeName, servicesSecondaryRangeName, additionalPodRangesConfig } =
    cluster.ipAllocationPolicy ?? {};
  const ofPools = store.pools.list(id).map(({ pool }) => pool.networkConfig?.podRange);
  return [
    clusterSecondaryRangeName,
    servicesSecondaryRangeName,
    ...(additionalPodRangesConfig?.podRangeNames ?? []),
    ...ofPools,
  ];
}

function checkChange(store: Store, previous: Subnetwork, next: SubnetRanges): void {
  if (!contains(rangeOf(next.ipCidrRange), rangeOf(previous.ipCidrRange))) {
    throw invalidField('resource.ipCidrRange', next.ipCidrRange, `It must contain ${previous.ipCidrRange}.`);
  }
  for (const { rangeName, ipCidrRange } of previous.secondaryIpRanges ?? []) {
    const kept = next.secondaryIpRanges?.find((range) => range.rangeName === rangeName);
    if (kept && kept.ipCidrRange !== ipCidrRange) {
      throw invalidField('resource.secondaryIpRanges', rangeName, 'Existing secondary range cannot be modified.');
    }
    const user = !kept && clustersOn(store, previous).find((record) => rangeNamesOf(store, record).includes(rangeName));
    if (user) throw inUse(`secondary range '${rangeName}' of the subnetwork`, previous, clusterPath(user.key));
  }
}

export const subnetworks: Collection<Subnetwork> = {
  name: 'subnetworks',
  kind: 'compute#subnetwork',
  scopes: ['regional'],
  immutable: ['network'],
  list: listSubnetworks,
  hasPolicy: true,
  patchParameters: ['drainTimeoutSeconds'],
  verbs: { setPrivateIpGoogleAccess: setter('privateIpGoogleAccess'), expandIpCidrRange: setter('ipCidrRange') },

  settle({ store, scope, draft, previous }) {
    const subnet = parseBody(schema, { ...draft, fingerprint: null }, 'resource');
    const network = referencedNetwork(store, scope.project, subnet.network).selfLink;
    if (previous) checkChange(store, previous, subnet);
    const neighbours = subnetsOf(store, network).filter((other) => other.selfLink !== previous?.selfLink);
    checkRanges(subnet, [...neighbours, ...peeredSubnets(store, network)]);
    const inRegion = neighbours.filter(({ region }) => region.endsWith(`/${scope.region}`));
    settleProxyOnly(store, subnet, inRegion, previous);
    const gatewayAddress = gatewayOf(rangeOf(subnet.ipCidrRange));
    const state = isProxyOnly(subnet) ? 'READY' : undefined;
    return { ...SUBNETWORK_DEFAULTS, ...subnet, state, network, gatewayAddress, fingerprint: fingerprintOf(subnet) };
  },

  release(store, project, subnet) {
    const namesake = findNetwork(store, project, subnet.name);
    if (namesake?.autoCreateSubnetworks && namesake.selfLink === subnet.network) {
      throw new GkeError('badRequest', 'Cannot delete auto subnetwork from an auto subnet mode network.');
    }
    const [user] = usersOf(store, subnet);
    if (user) throw inUse('subnetwork', subnet, user);
  },
};

/** Call it as a cluster is deleted. The subnet that the cluster made goes with it, unless something else uses it. */
export function keepSharedSubnetwork(store: Store, record: ClusterRecord): void {
  const subnet = createdSubnetwork(record);
  if (!subnet || usersOf(store, subnet).every((user) => user === clusterPath(record.key))) return;
  const path = resourcePath(subnet.selfLink);
  if (!store.resources.get('subnetworks', path)) store.resources.put('subnetworks', path, subnet);
}
