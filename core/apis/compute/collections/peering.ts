// Peerings are kept on their network. They carry no traffic, as no network here does.
import * as z from 'zod';
import { overlaps } from '../../../gke/cidr.ts';
import { GkeError } from '../../../gke/errors.ts';
import { networkKey, networkPath } from '../../../gke/vpc.ts';
import type { Store } from '../../../store/store.ts';
import { invalidField } from '../../shared/errors.ts';
import { computeLink, resourcePath } from '../../shared/identity.ts';
import { parseBody, type Body } from '../../shared/input.ts';
import { notFound, resourceName, type Verb } from '../collection.ts';
import { rangeOf, rangesOf } from '../ranges.ts';
import { findNetwork, subnetsOf, type Network, type Peering, type Subnetwork } from '../vpc.ts';

const peeringSchema = z.looseObject({
  name: resourceName,
  network: z.string(),
  exchangeSubnetRoutes: z.boolean().default(true),
  exportCustomRoutes: z.boolean().default(false),
  importCustomRoutes: z.boolean().default(false),
  exportSubnetRoutesWithPublicIp: z.boolean().default(true),
  importSubnetRoutesWithPublicIp: z.boolean().default(false),
  stackType: z.enum(['IPV4_ONLY', 'IPV4_IPV6']).default('IPV4_ONLY'),
});

export const peeringsSchema = z.array(peeringSchema).max(25).optional();

const requestSchema = z.looseObject({ networkPeering: z.looseObject({ name: z.string() }) });

function peeringsOf(network: Body): Peering[] {
  return (network.peerings as Peering[] | undefined) ?? [];
}

function existing(network: Body, name: unknown): Peering {
  const found = peeringsOf(network).find((peering) => peering.name === name);
  if (!found) throw invalidField('name', name, 'There is no peering with that name.');
  return found;
}

export const PEERING_VERBS: Record<string, Verb> = {
  addPeering: {
    edit(network, body) {
      // The request has an older form, without `networkPeering`.
      const added = body.networkPeering ?? { name: body.name, network: body.peerNetwork };
      return { ...network, peerings: [...peeringsOf(network), added] };
    },
  },
  updatePeering: {
    method: 'PATCH',
    edit(network, body) {
      const changes = parseBody(requestSchema, body, 'resource').networkPeering;
      const old = existing(network, changes.name);
      const changed = { ...old, ...changes, network: old.network };
      return { ...network, peerings: peeringsOf(network).map((peering) => (peering === old ? changed : peering)) };
    },
  },
  removePeering: {
    edit(network, { name }) {
      const old = existing(network, name);
      return { ...network, peerings: peeringsOf(network).filter((peering) => peering !== old) };
    },
  },
};

function networkAt(store: Store, link: string): Network | undefined {
  const { project, name } = networkKey('', link);
  return findNetwork(store, project, name);
}

function peersBack(store: Store, link: string, { network }: Peering): boolean {
  return networkAt(store, network)?.peerings?.some((back) => back.network === link) ?? false;
}

/** The subnets that an active peering brings into a network, whose ranges its own must avoid. */
export function peeredSubnets(store: Store, link: string): Subnetwork[] {
  const active = networkAt(store, link)?.peerings?.filter((peering) => peersBack(store, link, peering)) ?? [];
  return active.flatMap(({ network }) => subnetsOf(store, network));
}

function checkRanges(store: Store, link: string, peer: string): void {
  const own = subnetsOf(store, link).flatMap(rangesOf).map(rangeOf);
  for (const theirs of subnetsOf(store, peer).flatMap(rangesOf).map(rangeOf)) {
    const clash = own.find((range) => overlaps(range, theirs));
    if (!clash) continue;
    throw new GkeError(
      'badRequest',
      `An IP range in the peer network (${theirs.text}) overlaps with an IP range in the local network (${clash.text}).`,
    );
  }
}

/** Checks the peerings that the network at `link` gains, and makes each one's network a whole link. */
export function settlePeerings(store: Store, link: string, wanted: Peering[], previous: Peering[] = []): Peering[] {
  const { project } = networkKey('', link);
  const peerings = wanted.map((each) => ({
    ...each,
    network: computeLink(networkPath(networkKey(project, each.network))),
  }));
  for (const [index, peering] of peerings.entries()) {
    const { name, network } = peering;
    const rival = peerings.slice(0, index).find((other) => other.name === name || other.network === network);
    if (rival)
      throw invalidField('networkPeering', name, `There is already a peering ${rival.name} with ${rival.network}.`);
    if (previous.some((old) => old.network === network)) continue;
    if (network === link) throw invalidField('networkPeering.network', network, 'A network cannot peer with itself.');
    if (!networkAt(store, network)) throw notFound(resourcePath(network));
    if (peersBack(store, link, peering)) checkRanges(store, link, network);
  }
  return peerings;
}

/** A peering is active while the other network has one back. */
export function withStates(store: Store, { selfLink, peerings }: Network): Peering[] | undefined {
  return peerings?.map((peering) =>
    peersBack(store, selfLink, peering)
      ? { ...peering, state: 'ACTIVE', stateDetails: 'Connected.' }
      : { ...peering, state: 'INACTIVE', stateDetails: 'Waiting for peer network to connect.' },
  );
}
