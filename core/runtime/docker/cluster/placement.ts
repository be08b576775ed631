import { randomInt } from 'node:crypto';
import { networkInterfaces } from 'node:os';
import { freeRange, overlaps, parseCidr, rangeAround } from '../../../gke/cidr.ts';
import { GkeError } from '../../../gke/errors.ts';
import type { Cluster } from '../../../gke/model.ts';
import { podRangeOf } from '../../../gke/pod-ranges.ts';
import type { Placement } from '../../runtime.ts';
import { publishedPort } from '../addresses.ts';
import type { Session } from '../engine/link.ts';
import { freePort, PORTS } from '../ports.ts';

/** For a cluster whose own ranges cover the setting subnetPool. Each is a corner that engines and home routers leave alone. */
const OTHER_POOLS = ['172.28.0.0/16', '10.228.0.0/16', '198.18.0.0/16', '100.108.0.0/16'];

/** A /24 of the pool that overlaps none of the ranges. Chosen at random, so that two installations seldom race. */
export function freeSubnet(pool: string, used: string[]): string | undefined {
  const space = rangeAround(pool);
  if (!space || space.prefix > 24) return undefined;
  const taken = used.flatMap((range) => rangeAround(range) ?? []);
  const fromAnywhere = { ...space, start: randomInt(space.start, space.end) };
  return freeRange(24, taken, [fromAnywhere, space])?.text;
}

/** As `freeSubnet`, but also clear of the ranges that a cluster declares, wherever those lie. */
export function subnetBeside(declared: string[], pool: string, used: string[]): string | undefined {
  const space = rangeAround(pool);
  const inTheWay = declared.flatMap((range) => parseCidr(range) ?? []).some((range) => space && overlaps(range, space));
  const pools = inTheWay ? [pool, ...OTHER_POOLS] : [pool];
  return pools.map((each) => freeSubnet(each, [...declared, ...used])).find(Boolean);
}

/** The ranges of the engine's networks and of this machine's own interfaces, a VPN's among them. */
export async function usedRanges({ docker }: Session): Promise<string[]> {
  const networks = (await docker.listNetworks()).flatMap(({ IPAM }) => IPAM?.Config ?? []);
  const interfaces = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return [...networks.map(({ Subnet }) => Subnet), ...interfaces.map(({ cidr }) => cidr)].flatMap(
    (range) => range ?? [],
  );
}

export function noSubnetLeft(pool: string): { problem: string; fix: string } {
  return {
    problem: `The range ${pool} has no /24 left that is clear of the engine's and this machine's networks.`,
    fix: 'Choose another range in the setting subnetPool, or remove unused networks with `docker network prune`.',
  };
}

export async function place(
  session: Session,
  cluster: Cluster,
  taken: Placement[],
  keep?: Placement,
): Promise<Placement> {
  const endpoint = `127.0.0.1:${await freePort(PORTS.controlPlanes, [...taken, ...(keep ? [keep] : [])].map(publishedPort))}`;
  if (keep?.subnet) return { ...keep, endpoint };
  const pool = session.settings().subnetPool;
  const { clusterIpv4Cidr: pods = '', servicesIpv4Cidr: services = '', nodePools = [] } = cluster;
  const declared = [pods, services, ...nodePools.flatMap((each) => podRangeOf(each)?.text ?? [])];
  const used = [...taken.flatMap((other) => other.subnet ?? []), ...(await usedRanges(session))];
  const subnet = subnetBeside(declared, pool, used);
  if (subnet) return { endpoint, subnet, ranges: { pods, services } };
  const { problem, fix } = noSubnetLeft(pool);
  throw new GkeError('badRequest', `${problem} ${fix}`);
}
