import { essentials } from '../../../../core/export/essentials.ts';
import { defaultZones } from '../../../../core/gke/catalog/locations.ts';
import { allowsNetAdmin, channelOf, hasDataplaneV2, isAutopilot } from '../../../../core/gke/cluster-features.ts';
import type { PoolSizes } from '../../../../core/gke/cost.ts';
import { managedName } from '../../../../core/gke/defaults/network.ts';
import { hasGatewayApi } from '../../../../core/gke/kinds/gateway.ts';
import type { Cluster } from '../../../../core/gke/model.ts';
import type { ClusterKey } from '../../../../core/gke/names.ts';
import { MANAGED_SERVICES_RANGE } from '../../../../core/gke/vpc.ts';
import { addonsOf } from './addons.ts';
import { mapToRows, newDraft, type Draft } from './draft.ts';
import { fromNodePool } from './pool-conversion.ts';
import { toCluster } from './to-cluster.ts';

function readNetworking(cluster: Cluster): Partial<Draft> {
  const { ipAllocationPolicy: ranges = {}, privateClusterConfig: isolation = {} } = cluster;
  const authorized = cluster.masterAuthorizedNetworksConfig ?? {};
  return {
    network: cluster.network ?? 'default',
    subnetwork: cluster.subnetwork ?? '',
    createSubnetwork: ranges.createSubnetwork === true,
    newSubnetwork: ranges.subnetworkName ?? '',
    nodeRange: ranges.nodeIpv4CidrBlock ?? '',
    ipAliases: ranges.useIpAliases === true,
    clusterRange: ranges.useIpAliases ? '' : (cluster.clusterIpv4Cidr ?? ''),
    podRangeName: ranges.clusterSecondaryRangeName ?? '',
    podRange: ranges.clusterIpv4CidrBlock ?? '',
    serviceRangeName: ranges.servicesSecondaryRangeName ?? '',
    serviceRange: ranges.servicesIpv4CidrBlock ?? '',
    dataplaneV2: hasDataplaneV2(cluster),
    networkPolicy: cluster.networkPolicy?.enabled === true,
    privateNodes: isolation.enablePrivateNodes === true,
    privateEndpoint: isolation.enablePrivateEndpoint === true,
    controlPlaneRange: isolation.masterIpv4CidrBlock ?? '',
    authorizedNetworks: authorized.enabled === true,
    authorizedRanges: (authorized.cidrBlocks ?? []).map(({ displayName = '', cidrBlock = '' }) => ({
      key: displayName,
      value: cidrBlock,
    })),
  };
}

export function fromCluster(key: ClusterKey, cluster: Cluster, sizes: PoolSizes = {}): Draft {
  const defaults = newDraft(key.project);
  const zones = cluster.locations ?? defaultZones(key.location);
  const sizeOf = new Map(Object.entries(sizes));
  const pools = (cluster.nodePools ?? []).map((pool) => fromNodePool(pool, zones, sizeOf.get(pool.name ?? '')));
  return {
    ...defaults,
    mode: isAutopilot(cluster) ? 'autopilot' : 'standard',
    name: key.name,
    description: cluster.description ?? '',
    location: key.location,
    zones,
    channel: channelOf(cluster) ?? 'UNSPECIFIED',
    version: cluster.currentMasterVersion ?? cluster.initialClusterVersion ?? defaults.version,
    labels: mapToRows(cluster.resourceLabels),
    // Autopilot's pools are its own business.
    pools: isAutopilot(cluster) ? defaults.pools : pools,
    workloadIdentity: Boolean(cluster.workloadIdentityConfig?.workloadPool),
    shieldedNodes: cluster.shieldedNodes ? cluster.shieldedNodes.enabled === true : defaults.shieldedNodes,
    allowNetAdmin: allowsNetAdmin(cluster),
    logging: cluster.loggingService !== 'none',
    monitoring: cluster.monitoringService !== 'none',
    verticalPodAutoscaling: cluster.verticalPodAutoscaling?.enabled === true,
    maintenanceStart: cluster.maintenancePolicy?.window?.dailyMaintenanceWindow?.startTime ?? '',
    gatewayApi: hasGatewayApi(cluster),
    secretManager: cluster.secretManagerConfig?.enabled === true,
    alpha: cluster.enableKubernetesAlpha === true,
    ...readNetworking(cluster),
    // GKE turns the cache on only when it makes a cluster.
    dnsCache: cluster.currentMasterVersion === undefined,
    ...addonsOf(cluster),
  };
}

/** A failed cluster as a new one. The names that GKE made up for it are not the user's to give. */
export function retryDraft(key: ClusterKey, cluster: Cluster): Draft {
  const draft = fromCluster(key, cluster);
  const controls = {
    ...draft,
    ...(draft.podRangeName === managedName(key, 'pods') && { podRangeName: '' }),
    ...(draft.serviceRangeName === managedName(key, 'services') && { serviceRangeName: '' }),
    ...(draft.serviceRange === MANAGED_SERVICES_RANGE && { serviceRange: '' }),
    pools: draft.pools.map((pool) => (pool.version === draft.version ? { ...pool, version: '' } : pool)),
  };
  return { ...controls, retried: { shown: toCluster(controls), whole: essentials({ ...key, cluster }).cluster } };
}
