import * as z from 'zod';
import { GkeError } from '../../../gke/errors.ts';
import { clusterPath } from '../../../gke/names.ts';
import { networkPath } from '../../../gke/vpc.ts';
import type { Store } from '../../../store/store.ts';
import { invalidField } from '../../shared/errors.ts';
import { computeLink, resourcePath } from '../../shared/identity.ts';
import { parseBody } from '../../shared/input.ts';
import { DELETED_NETWORKS, listNetworks, listSubnetworks, NETWORK_DEFAULTS, subnetsOf } from '../vpc.ts';
import type { ComputeResource, Network } from '../vpc.ts';
import { inUse, resourceName, type Collection } from '../collection.ts';
import { PEERING_VERBS, peeringsSchema, settlePeerings, withStates } from './peering.ts';

const schema = z.looseObject({
  name: resourceName,
  autoCreateSubnetworks: z.boolean().default(true),
  peerings: peeringsSchema,
  mtu: z.int().min(1300).max(8896).optional(),
  routingConfig: z.looseObject({ routingMode: z.enum(['REGIONAL', 'GLOBAL']).default('REGIONAL') }).optional(),
});

function userOf(store: Store, project: string, network: Network): string | undefined {
  const path = resourcePath(network.selfLink);
  const cluster = store.clusters.list().find((record) => record.cluster.networkConfig?.network === path);
  if (cluster) return clusterPath(cluster.key);
  // An auto mode network takes its subnets with it, once nothing uses them.
  const kinds = [
    'firewalls',
    'routes',
    'routers',
    'addresses',
    ...(network.autoCreateSubnetworks ? [] : ['subnetworks']),
  ];
  const subnets = subnetsOf(store, network.selfLink).map((subnet) => subnet.selfLink);
  return kinds
    .flatMap((kind) =>
      store.resources.list<ComputeResource & { network?: string; subnetwork?: string }>(
        kind,
        kind === 'addresses' ? 'projects/' : `projects/${project}/`,
      ),
    )
    .find((user) => user.network === network.selfLink || subnets.includes(user.subnetwork ?? ''))?.selfLink;
}

export const networks: Collection<Network> = {
  name: 'networks',
  kind: 'compute#network',
  scopes: ['global'],
  immutable: ['autoCreateSubnetworks', 'description'],
  // Each auto mode network implies a subnet in every region.
  limit: 100,
  verbs: PEERING_VERBS,

  list(store, project) {
    const byNetwork = Map.groupBy(listSubnetworks(store, project), (subnet) => subnet.network);
    return listNetworks(store, project).map((network) => ({
      ...network,
      peerings: withStates(store, network),
      subnetworks: byNetwork.get(network.selfLink)?.map((subnet) => subnet.selfLink),
    }));
  },

  settle({ store, scope, draft, previous }) {
    const network = parseBody(schema, { ...draft, subnetworks: null }, 'resource');
    if (network.IPv4Range) throw invalidField('resource.IPv4Range', network.IPv4Range, 'Legacy networks are retired.');
    const namesake = listSubnetworks(store, scope.project).find(({ name }) => name === network.name);
    if (!previous && network.autoCreateSubnetworks && namesake) {
      throw new GkeError('alreadyExists', `The resource '${resourcePath(namesake.selfLink)}' already exists`);
    }
    const link = computeLink(networkPath({ project: scope.project, name: network.name }));
    const peerings = network.peerings && settlePeerings(store, link, network.peerings, previous?.peerings);
    return { ...NETWORK_DEFAULTS, ...network, peerings };
  },

  release(store, project, network) {
    const user = userOf(store, project, network);
    if (user) throw inUse('network', network, user);
    for (const { selfLink } of subnetsOf(store, network.selfLink)) {
      store.resources.delete('subnetworks', resourcePath(selfLink));
    }
    if (network.name === 'default') store.resources.put(DELETED_NETWORKS, resourcePath(network.selfLink), {});
  },
};
