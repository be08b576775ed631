import { parseCidr, type Cidr } from './cidr.ts';
import type { Cluster } from './model.ts';
import { lastSegment, regionOf, type ClusterKey } from './names.ts';

export interface NetworkKey {
  project: string;
  name: string;
}

export interface SubnetworkKey extends NetworkKey {
  region: string;
}

export interface Network extends NetworkKey {
  autoCreateSubnetworks: boolean;
}

export interface Subnetwork extends SubnetworkKey {
  /** A short name. */
  network: string;
  ipCidrRange: string;
  secondaryIpRanges: { rangeName: string; ipCidrRange: string }[];
}

/** What exists around a cluster, as plain data. */
export interface VpcState {
  networks: Network[];
  subnetworks: Subnetwork[];
  /** The other clusters, with their pools. */
  clusters: Cluster[];
}

export interface UsedRange extends Cidr {
  /** Such as `the pod range of cluster "web"`. */
  owner: string;
}

/** Google's own range, which every cluster may use for its Services. */
export const MANAGED_SERVICES_RANGE = '34.118.224.0/20';

function segmentAfter(path: string, collection: string): string | undefined {
  return new RegExp(`(?:^|/)${collection}/([^/]+)/`).exec(path)?.[1];
}

/** Takes a name, a path or a URL. */
export function networkKey(project: string, reference: string): NetworkKey {
  return {
    project: segmentAfter(reference, 'projects') ?? project,
    name: lastSegment(reference),
  };
}

export function subnetworkKey(project: string, region: string, reference: string): SubnetworkKey {
  return { ...networkKey(project, reference), region: segmentAfter(reference, 'regions') ?? region };
}

export function networkPath({ project, name }: NetworkKey): string {
  return `projects/${project}/global/networks/${name}`;
}

export function subnetworkPath({ project, region, name }: SubnetworkKey): string {
  return `projects/${project}/regions/${region}/subnetworks/${name}`;
}

/** A cluster that exists has a short name, and beside it the path that says whose it is. */
function fullest(name: string | undefined, path: string | undefined): string | undefined {
  return !name || path?.endsWith(`/${name}`) ? path : name;
}

/** The network that a request names or implies. With Shared VPC it is another project's. */
export function requestedNetwork(key: ClusterKey, cluster: Cluster): NetworkKey {
  return networkKey(key.project, fullest(cluster.network, cluster.networkConfig?.network) || 'default');
}

export function requestedSubnetwork(key: ClusterKey, cluster: Cluster): SubnetworkKey | undefined {
  const reference = fullest(cluster.subnetwork, cluster.networkConfig?.subnetwork);
  return reference
    ? subnetworkKey(requestedNetwork(key, cluster).project, regionOf(key.location), reference)
    : undefined;
}

/** The subnet of a cluster that has its defaults. */
export function subnetworkOf(cluster: Cluster, vpc: VpcState | undefined): Subnetwork | undefined {
  return vpc?.subnetworks.find((subnet) => subnetworkPath(subnet) === cluster.networkConfig?.subnetwork);
}

export function secondaryRange(subnet: Subnetwork | undefined, name: string | undefined): string | undefined {
  return subnet?.secondaryIpRanges.find(({ rangeName }) => rangeName === name)?.ipCidrRange;
}

export function usedRange(text: string | undefined, owner: string): UsedRange[] {
  const cidr = text === MANAGED_SERVICES_RANGE ? undefined : parseCidr(text);
  return cidr ? [{ ...cidr, owner }] : [];
}

export function rangesOfCluster(cluster: Cluster): UsedRange[] {
  const of = `of cluster "${cluster.name}"`;
  return [
    ...usedRange(cluster.clusterIpv4Cidr, `the pod range ${of}`),
    ...usedRange(cluster.servicesIpv4Cidr, `the service range ${of}`),
    ...usedRange(cluster.ipAllocationPolicy?.nodeIpv4CidrBlock, `the node range ${of}`),
    ...usedRange(cluster.privateClusterConfig?.masterIpv4CidrBlock, `the control plane range ${of}`),
    ...(cluster.nodePools ?? []).flatMap(({ name, networkConfig }) =>
      networkConfig?.createPodRange
        ? usedRange(networkConfig.podIpv4CidrBlock, `the pod range of node pool "${name}" ${of}`)
        : [],
    ),
  ];
}

/** Every range that subnets and clusters already hold in the network at this path. */
export function rangesInNetwork(network: string | undefined, vpc: VpcState | undefined): UsedRange[] {
  const { subnetworks = [], clusters = [] } = vpc ?? {};
  return [
    ...subnetworks
      .filter((subnet) => networkPath({ project: subnet.project, name: subnet.network }) === network)
      .flatMap(({ name, region, ipCidrRange, secondaryIpRanges }) => [
        ...usedRange(ipCidrRange, `subnetwork "${name}" in ${region}`),
        ...secondaryIpRanges.flatMap((range) =>
          usedRange(range.ipCidrRange, `secondary range "${range.rangeName}" of subnetwork "${name}"`),
        ),
      ]),
    ...clusters.filter((cluster) => cluster.networkConfig?.network === network).flatMap(rangesOfCluster),
  ];
}
