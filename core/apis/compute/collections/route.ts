import * as z from 'zod';
import { invalidField } from '../../shared/errors.ts';
import { computeLink, resourcePath } from '../../shared/identity.ts';
import { parseBody } from '../../shared/input.ts';
import { referencedNetwork, resourceName, type Collection } from '../collection.ts';

const NEXT_HOPS = ['nextHopGateway', 'nextHopIp', 'nextHopInstance', 'nextHopIlb', 'nextHopVpnTunnel'];

const schema = z.looseObject({
  name: resourceName,
  network: z.string(),
  destRange: z.union([z.cidrv4(), z.cidrv6()], 'Must be a CIDR address range.'),
  priority: z.int().min(0).max(65_535).default(1000),
  nextHopGateway: z.string().optional(),
  tags: z.array(resourceName).optional(),
});

/** Only the user's own routes: nothing follows them, so Google's default and subnet routes are left out. */
export const routes: Collection = {
  name: 'routes',
  kind: 'compute#route',
  scopes: ['global'],
  immutable: ['network', 'destRange', 'priority', ...NEXT_HOPS],

  settle({ store, scope, draft }) {
    const route = parseBody(schema, draft, 'resource');
    if (NEXT_HOPS.filter((field) => route[field]).length !== 1) {
      throw invalidField('resource', route.name, `Exactly one of ${NEXT_HOPS.join(', ')} must be specified.`);
    }
    const network = referencedNetwork(store, scope.project, route.network).selfLink;
    const gateway = route.nextHopGateway && resourcePath(route.nextHopGateway);
    const path = gateway?.startsWith('global/') ? `projects/${scope.project}/${gateway}` : gateway;
    return { ...route, network, nextHopGateway: path && computeLink(path) };
  },
};
