// Reading networks and subnets. The `default` network, the subnets of any auto mode network, and those that clusters
// make for themselves are implied.
import { REGIONS } from '../../gke/catalog/locations.ts';
import { parseCidr } from '../../gke/cidr.ts';
import { numericId } from '../../gke/digest.ts';
import { networkKey, networkPath, subnetworkKey, subnetworkPath, type SubnetworkKey } from '../../gke/vpc.ts';
import type { ClusterRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { computeLink, fingerprintOf, PROJECT_EPOCH } from '../shared/identity.ts';
import { gatewayOf } from './ranges.ts';

export type ComputeResource = {
  kind: string;
  id: string;
  name: string;
  selfLink: string;
  creationTimestamp: string;
  /** A link; absent on a global resource. */
  region?: string;
  fingerprint?: string;
};

export type Peering = { name: string; network: string } & Record<string, unknown>;

export type Network = ComputeResource & {
  peerings?: Peering[];
  autoCreateSubnetworks: boolean;
  description?: string;
  routingConfig: { routingMode: string };
  networkFirewallPolicyEnforcementOrder: string;
};

export type Subnetwork = ComputeResource & {
  network: string;
  region: string;
  ipCidrRange: string;
  secondaryIpRanges?: { rangeName: string; ipCidrRange: string }[];
  gatewayAddress: string;
  purpose?: string;
  role?: string;
};

export const NETWORK_DEFAULTS = {
  routingConfig: { routingMode: 'REGIONAL' },
  networkFirewallPolicyEnforcementOrder: 'AFTER_CLASSIC_FIREWALL',
};

export const SUBNETWORK_DEFAULTS = {
  privateIpGoogleAccess: false,
  privateIpv6GoogleAccess: 'DISABLE_GOOGLE_ACCESS',
  purpose: 'PRIVATE',
  stackType: 'IPV4_ONLY',
};

/** The kind under which a deleted `default` network is remembered. */
export const DELETED_NETWORKS = 'deletedNetworks';

/** The second byte of each region's auto mode range. The others take what is free of 10.128.0.0/9, in order. */
const AUTO_RANGES: Record<string, number> = {
  'us-central1': 128,
  'europe-west1': 132,
  'us-west1': 138,
  'asia-east1': 140,
  'us-east1': 142,
  'asia-northeast1': 146,
  'asia-southeast1': 148,
  'us-east4': 150,
  'australia-southeast1': 152,
  'europe-west2': 154,
  'europe-west3': 156,
  'southamerica-east1': 158,
  'asia-south1': 160,
  'northamerica-northeast1': 162,
  'europe-west4': 164,
};
const FIRST_FREE_RANGE = 166;
const OTHER_REGIONS = REGIONS.map(({ name }) => name).filter((name) => !(name in AUTO_RANGES));

export function impliedIdentity(kind: string, path: string, name: string): ComputeResource {
  return { kind, id: numericId(path, 19), name, selfLink: computeLink(path), creationTimestamp: PROJECT_EPOCH };
}

function defaultNetwork(store: Store, project: string): Network | undefined {
  const path = networkPath({ project, name: 'default' });
  if (store.resources.get(DELETED_NETWORKS, path)) return undefined;
  return {
    ...impliedIdentity('compute#network', path, 'default'),
    ...NETWORK_DEFAULTS,
    description: 'Default network for the project',
    autoCreateSubnetworks: true,
  };
}

function autoSubnetwork(project: string, network: Network, region: string): Subnetwork {
  const path = subnetworkPath({ project, region, name: network.name });
  const prefix = `10.${AUTO_RANGES[region] ?? FIRST_FREE_RANGE + 2 * OTHER_REGIONS.indexOf(region)}.0`;
  return {
    ...impliedIdentity('compute#subnetwork', path, network.name),
    ...SUBNETWORK_DEFAULTS,
    network: network.selfLink,
    region: computeLink(`projects/${project}/regions/${region}`),
    ipCidrRange: `${prefix}.0/20`,
    gatewayAddress: `${prefix}.1`,
    fingerprint: fingerprintOf(path),
  };
}

/** The subnet of a cluster that was made with `createSubnetwork`. */
export function createdSubnetwork({ key, cluster }: ClusterRecord): Subnetwork | undefined {
  const { network, subnetwork: path } = cluster.networkConfig ?? {};
  const { createSubnetwork, nodeIpv4CidrBlock } = cluster.ipAllocationPolicy ?? {};
  const range = parseCidr(nodeIpv4CidrBlock);
  if (!createSubnetwork || !network || !path || !range) return undefined;
  const { project, region, name } = subnetworkKey(key.project, '', path);
  return {
    ...impliedIdentity('compute#subnetwork', path, name),
    ...SUBNETWORK_DEFAULTS,
    creationTimestamp: cluster.createTime ?? PROJECT_EPOCH,
    network: computeLink(network),
    region: computeLink(`projects/${project}/regions/${region}`),
    ipCidrRange: range.text,
    gatewayAddress: gatewayOf(range),
    fingerprint: fingerprintOf(path),
  };
}

function createdSubnetworks(store: Store, project: string): Subnetwork[] {
  return store.clusters
    .list()
    .filter(({ state }) => state.phase !== 'deleting')
    .flatMap((record) => createdSubnetwork(record) ?? [])
    .filter(({ selfLink }) => selfLink.startsWith(computeLink(`projects/${project}/`)));
}

export function findNetwork(store: Store, project: string, name: string): Network | undefined {
  const stored = store.resources.get<Network>('networks', networkPath({ project, name }));
  return stored ?? (name === 'default' ? defaultNetwork(store, project) : undefined);
}

export function findSubnetwork(store: Store, key: SubnetworkKey): Subnetwork | undefined {
  const link = computeLink(subnetworkPath(key));
  return listSubnetworks(store, key.project).find(({ selfLink }) => selfLink === link);
}

/** In order of link. A stored resource replaces the implied one. */
function combine<T extends ComputeResource>(implied: T[], stored: T[]): T[] {
  const byLink = new Map([...implied, ...stored].map((resource) => [resource.selfLink, resource]));
  return [...byLink.values()].sort((a, b) => (a.selfLink < b.selfLink ? -1 : 1));
}

export function listNetworks(store: Store, project: string): Network[] {
  const implied = defaultNetwork(store, project);
  return combine(implied ? [implied] : [], store.resources.list<Network>('networks', `projects/${project}/`));
}

export function listSubnetworks(store: Store, project: string): Subnetwork[] {
  const implied = listNetworks(store, project)
    .filter((network) => network.autoCreateSubnetworks)
    .flatMap((network) => REGIONS.map(({ name }) => autoSubnetwork(project, network, name)));
  return combine(
    [...implied, ...createdSubnetworks(store, project)],
    store.resources.list<Subnetwork>('subnetworks', `projects/${project}/`),
  );
}

/** `link` is a network's whole link. */
export function subnetsOf(store: Store, link: string): Subnetwork[] {
  return listSubnetworks(store, networkKey('', link).project).filter((subnet) => subnet.network === link);
}
