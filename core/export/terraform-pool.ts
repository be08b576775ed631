import type { Block } from './hcl.ts';
import { Settings } from './settings.ts';
import { copy, copyBlocks, copyNumber, copySwitches } from './terraform-attributes.ts';

function writeSize(pool: Settings, block: Block): void {
  const count = pool.take('initialNodeCount') ?? 0;
  // Beside an autoscaler, node_count would undo its work at every apply.
  if (!pool.take('autoscaling.enabled')) return void block.set('node_count', count);
  block.set('initial_node_count', count);
  const total = pool.peek('autoscaling.totalMaxNodeCount');
  block.set(`autoscaling.${total ? 'total_' : ''}min_node_count`, 0);
  copy(pool, block, [
    'autoscaling.minNodeCount',
    'autoscaling.maxNodeCount',
    'autoscaling.totalMinNodeCount',
    'autoscaling.totalMaxNodeCount',
    'autoscaling.locationPolicy',
  ]);
}

function writeUpgradeSettings(pool: Settings, block: Block): void {
  if (!pool.peek('upgradeSettings')) return;
  const strategy = pool.take('upgradeSettings.strategy') ?? 'SURGE';
  block.set('upgrade_settings.strategy', strategy);
  if (strategy === 'SURGE') block.set('upgrade_settings.max_surge', 0).set('upgrade_settings.max_unavailable', 0);
  const policy = 'upgradeSettings.blueGreenSettings.standardRolloutPolicy';
  copy(pool, block, [
    'upgradeSettings.maxSurge',
    'upgradeSettings.maxUnavailable',
    'upgradeSettings.blueGreenSettings.nodePoolSoakDuration',
    `${policy}.batchNodeCount`,
    `${policy}.batchPercentage`,
    `${policy}.batchSoakDuration`,
  ]);
}

function writeAccelerators(pool: Settings, block: Block): void {
  for (const item of pool.take<object[]>('config.accelerators') ?? []) {
    const [gpu, into] = [new Settings(item), block.add('node_config.guest_accelerator')];
    copy(gpu, into, [
      ['acceleratorType', 'type'],
      'gpuPartitionSize',
      'gpuDriverInstallationConfig.gpuDriverVersion',
      'gpuSharingConfig.gpuSharingStrategy',
    ]);
    copyNumber(gpu, into, 'acceleratorCount', 'count');
    copyNumber(gpu, into, 'gpuSharingConfig.maxSharedClientsPerGpu', 'gpu_sharing_config.max_shared_clients_per_gpu');
  }
}

/** The provider demands a type, which gcloud leaves out beside a topology. */
function writePlacement(pool: Settings, block: Block): void {
  if (!pool.peek('placementPolicy')) return;
  block.set('placement_policy.type', pool.take('placementPolicy.type') ?? 'COMPACT');
  copy(pool, block, ['placementPolicy.policyName', 'placementPolicy.tpuTopology']);
}

function writeNodeConfig(pool: Settings, block: Block): void {
  copy(pool, block, [
    'config.machineType',
    'config.imageType',
    'config.diskType',
    'config.diskSizeGb',
    'config.localSsdCount',
    'config.spot',
    'config.preemptible',
    'config.minCpuPlatform',
    'config.bootDiskKmsKey',
    'config.serviceAccount',
    'config.oauthScopes',
    'config.tags',
    'config.labels',
    'config.resourceLabels',
    'config.metadata',
    'config.workloadMetadataConfig.mode',
    'config.sandboxConfig.type',
    'config.kubeletConfig.allowedUnsafeSysctls',
    'config.ephemeralStorageLocalSsdConfig.localSsdCount',
    'config.localNvmeSsdBlockConfig.localSsdCount',
  ]);
  const threads = 'config.advancedMachineFeatures.threadsPerCore';
  copyNumber(pool, block, threads, 'node_config.advanced_machine_features.threads_per_core');
  writeAccelerators(pool, block);
  copySwitches(pool, block, [
    'config.shieldedInstanceConfig.enableSecureBoot',
    'config.shieldedInstanceConfig.enableIntegrityMonitoring',
    'config.gvnic.enabled',
    'config.gcfsConfig.enabled',
  ]);
  copyBlocks(pool, block, ['config.taints', 'node_config.taint'], { key: '', value: '', effect: '' });
}

/** Fills a `google_container_node_pool`. */
export function writePool(pool: Settings, block: Block): void {
  writeSize(pool, block);
  copy(pool, block, [
    'version',
    ['locations', 'node_locations'],
    'networkConfig.podRange',
    'networkConfig.enablePrivateNodes',
  ]);
  copyNumber(pool, block, 'maxPodsConstraint.maxPodsPerNode', 'max_pods_per_node');
  copySwitches(pool, block, ['management.autoRepair', 'management.autoUpgrade']);
  writeUpgradeSettings(pool, block);
  writePlacement(pool, block);
  writeNodeConfig(pool, block);
}
