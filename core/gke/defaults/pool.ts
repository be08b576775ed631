import { bootDiskTypes, DEFAULT_DISK_SIZE_GB, DEFAULT_IMAGE_TYPE } from '../catalog/disks.ts';
import { attachesToN1, gpuModelOf } from '../catalog/gpus.ts';
import { DEFAULT_MACHINE_TYPE, findMachineType } from '../catalog/machine-types.ts';
import { poolZones } from '../cluster-features.ts';
import { compact } from '../json.ts';
import type { Cluster, NodeConfig, NodePool, NodePoolAutoscaling, UpgradeSettings } from '../model.ts';
import { maxPodsOf } from '../node-identity.ts';
import { scopeUrl } from '../scopes.ts';
import { resolveNodeVersion } from '../versioning.ts';

export const DEFAULT_POOL_NAME = 'default-pool';

export const DEFAULT_SCOPES = [
  'devstorage.read_only',
  'logging.write',
  'monitoring',
  'service.management.readonly',
  'servicecontrol',
  'trace.append',
].map(scopeUrl);

/** The prefix length of a node's share of the pod range, which holds twice its pods. */
function podCidrSize(maxPods: number): number {
  return 32 - Math.ceil(Math.log2(2 * Math.max(1, maxPods)));
}

/** Google's guide calls the machine type optional for N1's GPUs. Which N1 type GKE then takes is inferred. */
function defaultMachineType({ accelerators = [] }: NodeConfig): string {
  const needsN1 = accelerators.some(({ acceleratorType = '' }) => attachesToN1(gpuModelOf(acceleratorType)));
  return needsN1 ? 'n1-standard-1' : DEFAULT_MACHINE_TYPE;
}

function configOf(config: NodeConfig = {}): NodeConfig {
  const machineType = config.machineType || defaultMachineType(config);
  const diskSizeGb = config.diskSizeGb || Number(config.bootDisk?.sizeGb ?? 0) || DEFAULT_DISK_SIZE_GB;
  const [familyDiskType] = bootDiskTypes(findMachineType(machineType)?.family ?? '');
  const diskType = config.diskType || config.bootDisk?.diskType || familyDiskType;
  return {
    oauthScopes: DEFAULT_SCOPES,
    shieldedInstanceConfig: { enableIntegrityMonitoring: true },
    ...config,
    machineType,
    diskSizeGb,
    diskType,
    bootDisk: { diskType, sizeGb: String(diskSizeGb), ...config.bootDisk },
    imageType: config.imageType?.toUpperCase() || DEFAULT_IMAGE_TYPE,
    serviceAccount: config.serviceAccount || 'default',
    metadata: { 'disable-legacy-endpoints': 'true', ...config.metadata },
  };
}

function upgradeSettingsOf(settings: UpgradeSettings = { maxSurge: 1 }): UpgradeSettings {
  const stated = settings.strategy === 'NODE_POOL_UPDATE_STRATEGY_UNSPECIFIED' ? undefined : settings.strategy;
  const strategy = stated ?? (settings.blueGreenSettings ? 'BLUE_GREEN' : 'SURGE');
  if (strategy !== 'BLUE_GREEN') return { ...settings, strategy };
  const { blueGreenSettings: sent = {} } = settings;
  const policy = sent.standardRolloutPolicy;
  const batch = policy?.batchPercentage === undefined ? { batchNodeCount: 1 } : {};
  const standardRolloutPolicy = sent.autoscaledRolloutPolicy
    ? undefined
    : { ...batch, batchSoakDuration: '0s', ...policy };
  return {
    ...settings,
    strategy,
    blueGreenSettings: { nodePoolSoakDuration: '3600s', ...sent, standardRolloutPolicy },
  };
}

function autoscalingOf({ autoscaling, config }: NodePool): NodePoolAutoscaling | undefined {
  return autoscaling?.enabled ? { locationPolicy: config?.spot ? 'ANY' : 'BALANCED', ...autoscaling } : autoscaling;
}

/** Fills the gaps in a pool and keeps all that is there. It runs again after every change. */
export function withPoolDefaults(cluster: Cluster, sent: NodePool): NodePool {
  const pool = compact(sent);
  return compact({
    ...pool,
    config: configOf(pool.config),
    version: resolveNodeVersion(cluster, pool.version),
    locations: poolZones(cluster, pool),
    autoscaling: autoscalingOf(pool),
    upgradeSettings: upgradeSettingsOf(pool.upgradeSettings),
  });
}

/** Adds what a pool takes from its cluster once, when it is made. */
export function withNewPoolDefaults(cluster: Cluster, sent: NodePool): NodePool {
  const pool = compact(sent);
  const maxPodsPerNode = pool.maxPodsConstraint?.maxPodsPerNode ?? String(maxPodsOf(cluster, pool));
  const hasWorkloadIdentity = Boolean(cluster.workloadIdentityConfig?.workloadPool);
  return withPoolDefaults(cluster, {
    management: cluster.enableKubernetesAlpha ? {} : { autoRepair: true, autoUpgrade: true },
    ...pool,
    config: { workloadMetadataConfig: hasWorkloadIdentity ? { mode: 'GKE_METADATA' } : undefined, ...pool.config },
    maxPodsConstraint: { ...pool.maxPodsConstraint, maxPodsPerNode },
    podIpv4CidrSize: podCidrSize(Number(maxPodsPerNode)),
    networkConfig: {
      podRange: cluster.ipAllocationPolicy?.clusterSecondaryRangeName,
      podIpv4CidrBlock: cluster.clusterIpv4Cidr,
      enablePrivateNodes: cluster.networkConfig?.defaultEnablePrivateNodes ?? false,
      ...pool.networkConfig,
    },
  });
}
