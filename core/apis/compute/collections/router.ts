import * as z from 'zod';
import { invalidField } from '../../shared/errors.ts';
import { parseBody, type Body } from '../../shared/input.ts';
import type { ComputeResource } from '../vpc.ts';
import { referencedNetwork, resourceName, type Change, type Collection } from '../collection.ts';
import { referencedAddress, referencedSubnetwork } from '../regional-link.ts';

const natSchema = z.looseObject({
  name: resourceName,
  type: z.string().default('PUBLIC'),
  endpointTypes: z.array(z.string()).default(['ENDPOINT_TYPE_VM']),
  enableEndpointIndependentMapping: z.boolean().default(false),
  natIpAllocateOption: z.enum(['AUTO_ONLY', 'MANUAL_ONLY']).optional(),
  natIps: z.array(z.string()).optional(),
  sourceSubnetworkIpRangesToNat: z.enum([
    'ALL_SUBNETWORKS_ALL_IP_RANGES',
    'ALL_SUBNETWORKS_ALL_PRIMARY_IP_RANGES',
    'LIST_OF_SUBNETWORKS',
  ]),
  subnetworks: z.array(z.looseObject({ name: z.string() })).optional(),
});

const schema = z.looseObject({ name: resourceName, network: z.string(), nats: z.array(natSchema).optional() });

export type Router = ComputeResource & z.infer<typeof schema>;

function settleNat(
  { store, scope }: Change<Router>,
  network: string,
  nat: z.infer<typeof natSchema>,
  at: string,
): Body {
  if (nat.natIpAllocateOption === 'MANUAL_ONLY' && !nat.natIps) {
    throw invalidField(`${at}.natIps`, '', 'MANUAL_ONLY needs at least one address.');
  }
  const subnetworks = nat.subnetworks?.map((entry, index) => {
    const field = `${at}.subnetworks[${index}].name`;
    const subnet = referencedSubnetwork(store, scope, entry.name, field);
    if (subnet.network !== network) throw invalidField(field, entry.name, "It must be in the router's network.");
    return { ...entry, name: subnet.selfLink };
  });
  const natIps = nat.natIps?.map((address, index) =>
    referencedAddress(store, scope, address, `${at}.natIps[${index}]`),
  );
  return { ...nat, natIps, subnetworks };
}

export const routers: Collection<Router> = {
  name: 'routers',
  kind: 'compute#router',
  scopes: ['regional'],
  immutable: ['network'],

  settle(change) {
    const router = parseBody(schema, change.draft, 'resource');
    const network = referencedNetwork(change.store, change.scope.project, router.network).selfLink;
    const nats = router.nats?.map((nat, index, all) => {
      const at = `resource.nats[${index}]`;
      if (all.findIndex(({ name }) => name === nat.name) < index) {
        throw invalidField(`${at}.name`, nat.name, 'NAT names must be unique in a router.');
      }
      return settleNat(change, network, nat, at);
    });
    return { ...router, network, nats };
  },
};
