import { defaultZones } from '../../../../core/gke/catalog/locations.ts';
import { cachesDnsByDefault } from '../../../../core/gke/defaults/cluster.ts';
import { LOGGING_SERVICE, MONITORING_SERVICE } from '../../../../core/gke/defaults/telemetry.ts';
import type { Cluster } from '../../../../core/gke/model.ts';
import { workloadPoolOf, type ClusterKey } from '../../../../core/gke/names.ts';
import { ADDON_FIELDS, addonsConfig } from './addons.ts';
import { filledRows, newDraft, rowsToMap, type Draft } from './draft.ts';
import { sameSet, toNodePool } from './pool-conversion.ts';
import { withUnshown } from './retry.ts';

export function keyOf({ project, location, name }: ClusterKey): ClusterKey {
  return { project, location, name };
}

export function telemetryOf(draft: Draft): Pick<Cluster, 'loggingService' | 'monitoringService'> {
  return {
    loggingService: draft.logging ? LOGGING_SERVICE : 'none',
    monitoringService: draft.monitoring ? MONITORING_SERVICE : 'none',
  };
}

export function workloadIdentityOf(draft: Draft): Cluster['workloadIdentityConfig'] {
  return draft.workloadIdentity ? { workloadPool: workloadPoolOf(draft.project) } : {};
}

export function networkPolicyOf(draft: Draft): Cluster['networkPolicy'] {
  return draft.networkPolicy ? { enabled: true, provider: 'CALICO' } : { enabled: false };
}

export function gatewayApiOf(draft: Draft): NonNullable<Cluster['networkConfig']>['gatewayApiConfig'] {
  return { channel: draft.gatewayApi ? 'CHANNEL_STANDARD' : 'CHANNEL_DISABLED' };
}

export function authorizedNetworksOf(draft: Draft): Cluster['masterAuthorizedNetworksConfig'] {
  const rows = filledRows(draft.authorizedRanges);
  const cidrBlocks = rows.map(({ key, value }) => ({ ...(key && { displayName: key }), cidrBlock: value }));
  return { enabled: draft.authorizedNetworks, cidrBlocks };
}

function addresses(draft: Draft): Cluster {
  if (!draft.ipAliases) {
    const ipAllocationPolicy = { useIpAliases: false, useRoutes: true };
    return { ipAllocationPolicy, ...(draft.clusterRange && { clusterIpv4Cidr: draft.clusterRange }) };
  }
  const { podRangeName, podRange, serviceRangeName, serviceRange, newSubnetwork, nodeRange } = draft;
  return {
    ipAllocationPolicy: {
      useIpAliases: true,
      ...(podRangeName ? { clusterSecondaryRangeName: podRangeName } : podRange && { clusterIpv4CidrBlock: podRange }),
      ...(serviceRangeName
        ? { servicesSecondaryRangeName: serviceRangeName }
        : serviceRange && { servicesIpv4CidrBlock: serviceRange }),
      ...(draft.createSubnetwork && {
        createSubnetwork: true,
        ...(newSubnetwork && { subnetworkName: newSubnetwork }),
        ...(nodeRange && { nodeIpv4CidrBlock: nodeRange }),
      }),
    },
  };
}

function networking(draft: Draft): Cluster {
  const privateClusterConfig = {
    enablePrivateNodes: true,
    ...(draft.privateEndpoint && { enablePrivateEndpoint: true }),
    ...(draft.controlPlaneRange && { masterIpv4CidrBlock: draft.controlPlaneRange }),
  };
  return {
    network: draft.network,
    ...(draft.subnetwork && !draft.createSubnetwork && { subnetwork: draft.subnetwork }),
    ...addresses(draft),
    ...(draft.privateNodes && { privateClusterConfig }),
    ...(draft.authorizedNetworks && { masterAuthorizedNetworksConfig: authorizedNetworksOf(draft) }),
  };
}

function standard(draft: Draft): Cluster {
  const defaults = { ...newDraft(draft.project), dnsCache: cachesDnsByDefault(draft.version) };
  const addons = ADDON_FIELDS.filter((addon) => draft[addon] !== defaults[addon]);
  const networkConfig: Cluster['networkConfig'] = {
    ...(draft.dataplaneV2 && { datapathProvider: 'ADVANCED_DATAPATH' }),
    ...(draft.gatewayApi && { gatewayApiConfig: gatewayApiOf(draft) }),
  };
  return {
    ...(!sameSet(draft.zones, defaultZones(draft.location)) && { locations: draft.zones }),
    ...(addons.length > 0 && { addonsConfig: addonsConfig(draft, addons) }),
    ...(!(draft.logging && draft.monitoring) && telemetryOf(draft)),
    ...(Object.keys(networkConfig).length > 0 && { networkConfig }),
    ...(draft.networkPolicy && { networkPolicy: networkPolicyOf(draft) }),
    ...(draft.workloadIdentity && { workloadIdentityConfig: workloadIdentityOf(draft) }),
    ...(!draft.shieldedNodes && { shieldedNodes: { enabled: false } }),
    ...(draft.verticalPodAutoscaling && { verticalPodAutoscaling: { enabled: true } }),
    ...(draft.alpha && { enableKubernetesAlpha: true }),
    nodePools: draft.pools.map(toNodePool),
  };
}

function autopilot(draft: Draft): Cluster {
  return {
    autopilot: { enabled: true, ...(draft.allowNetAdmin && { workloadPolicyConfig: { allowNetAdmin: true } }) },
    ...(draft.backupAgent && { addonsConfig: addonsConfig(draft, ['backupAgent']) }),
  };
}

/** The cluster of a create request. What is left at GKE's default is left out, which keeps the generated code short. */
export function toCluster(draft: Draft): Cluster {
  const dailyMaintenanceWindow = { startTime: draft.maintenanceStart };
  const request: Cluster = {
    name: draft.name,
    ...(draft.description && { description: draft.description }),
    releaseChannel: { channel: draft.channel },
    initialClusterVersion: draft.version,
    ...(filledRows(draft.labels).length > 0 && { resourceLabels: rowsToMap(draft.labels) }),
    ...(draft.maintenanceStart && { maintenancePolicy: { window: { dailyMaintenanceWindow } } }),
    ...(draft.secretManager && { secretManagerConfig: { enabled: true } }),
    ...networking(draft),
    ...(draft.mode === 'autopilot' ? autopilot(draft) : standard(draft)),
  };
  const origins = draft.pools.map(({ id }) => id);
  return draft.retried ? withUnshown(request, origins, draft.retried) : request;
}
