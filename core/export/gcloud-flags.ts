import { DEFAULT_SCOPES } from '../gke/defaults/pool.ts';
import { isObject } from '../gke/json.ts';
import type { NodeConfig } from '../gke/model.ts';
import { TAINT_EFFECTS } from '../gke/node-identity.ts';
import type { Settings } from './settings.ts';
import { shellWord } from './shell.ts';

/** A setting's path, and its flag. */
export type FlagTable = Record<string, string>;

const GPU_WORDS: Record<string, string> = {
  DEFAULT: 'default',
  LATEST: 'latest',
  INSTALLATION_DISABLED: 'disabled',
  TIME_SHARING: 'time-sharing',
  MPS: 'mps',
};

/** gcloud splits lists at commas, unless the value starts by naming another separator between carets. */
function joinList(items: string[]): string {
  if (!items.some((item) => item.includes(',')) && !items[0]?.startsWith('^')) return items.join(',');
  let separator = '|';
  for (let count = 1; items.some((item) => item.includes(separator)); count++) separator = `|${count};`;
  return `^${separator}^${items.join(separator)}`;
}

function flagText(value: unknown): string {
  if (Array.isArray(value)) return joinList(value.map(String));
  return isObject(value) ? flagText(Object.entries(value).map((entry) => entry.join('='))) : String(value);
}

export function flag(name: string, value: unknown): string[] {
  return value === undefined ? [] : [`--${name}=${shellWord(flagText(value))}`];
}

export function when(condition: unknown, ...flags: string[]): string[] {
  return condition ? flags : [];
}

export function valueFlags(settings: Settings, table: FlagTable): string[] {
  return Object.entries(table).flatMap(([path, name]) => flag(name, settings.take(path)));
}

/** For what is off unless asked for. */
export function onFlags(settings: Settings, table: FlagTable): string[] {
  return Object.entries(table).flatMap(([path, name]) => when(settings.take(path), `--${name}`));
}

/** For what may be on by default, and so has a `--no-` form. */
export function switchFlags(settings: Settings, table: FlagTable): string[] {
  return Object.entries(table).flatMap(([path, name]) => {
    const on = settings.takeSwitch(path);
    return when(on !== undefined, `--${on ? '' : 'no-'}${name}`);
  });
}

function taintFlags(pool: Settings): string[] {
  const taints = pool.peek<NonNullable<NodeConfig['taints']>>('config.taints') ?? [];
  // gcloud holds one taint for each key.
  if (new Set(taints.map(({ key }) => key)).size === taints.length) pool.take('config.taints');
  const effects: Record<string, string> = TAINT_EFFECTS;
  const items = taints.map(({ key = '', value = '', effect = '' }) => `${key}=${value}:${effects[effect] ?? effect}`);
  return flag('node-taints', items.length > 0 ? items : undefined);
}

/** A flag whose value is a list of `key=value`, of those that are set. */
function dictFlag(name: string, values: Record<string, unknown>): string[] {
  const entries = Object.entries(values).filter(([, value]) => value !== undefined);
  return flag(name, entries.length > 0 ? Object.fromEntries(entries) : undefined);
}

function acceleratorFlags(pool: Settings): string[] {
  const [gpu, ...others] = pool.peek<NonNullable<NodeConfig['accelerators']>>('config.accelerators') ?? [];
  // gcloud holds one.
  if (others.length === 0) pool.take('config.accelerators');
  const { gpuSharingConfig: sharing, gpuDriverInstallationConfig: driver } = gpu ?? {};
  return dictFlag('accelerator', {
    type: gpu?.acceleratorType,
    count: gpu?.acceleratorCount,
    'gpu-driver-version': GPU_WORDS[driver?.gpuDriverVersion ?? ''],
    'gpu-partition-size': gpu?.gpuPartitionSize,
    'gpu-sharing-strategy': GPU_WORDS[sharing?.gpuSharingStrategy ?? ''],
    'max-shared-clients-per-gpu': sharing?.maxSharedClientsPerGpu,
  });
}

function autoscalingFlags(pool: Settings): string[] {
  if (!pool.take('autoscaling.enabled')) return [];
  const limits = pool.peek('autoscaling.totalMaxNodeCount')
    ? { 'total-min-nodes': 'totalMinNodeCount', 'total-max-nodes': 'totalMaxNodeCount' }
    : { 'min-nodes': 'minNodeCount', 'max-nodes': 'maxNodeCount' };
  return [
    '--enable-autoscaling',
    ...Object.entries(limits).flatMap(([name, field]) => flag(name, pool.take(`autoscaling.${field}`) ?? 0)),
    ...flag('location-policy', pool.take('autoscaling.locationPolicy')),
  ];
}

function surgeFlags(pool: Settings): string[] {
  if (!pool.peek('upgradeSettings') || (pool.peek('upgradeSettings.strategy') ?? 'SURGE') !== 'SURGE') return [];
  pool.take('upgradeSettings.strategy');
  return [
    ...flag('max-surge-upgrade', pool.take('upgradeSettings.maxSurge') ?? 0),
    ...flag('max-unavailable-upgrade', pool.take('upgradeSettings.maxUnavailable') ?? 0),
  ];
}

/** The flags that `clusters create` and `node-pools create` share. */
export function nodeFlags(pool: Settings): string[] {
  return [
    ...flag('num-nodes', pool.take('initialNodeCount') ?? 0),
    ...valueFlags(pool, {
      version: 'node-version',
      'config.machineType': 'machine-type',
      'config.imageType': 'image-type',
      'config.diskType': 'disk-type',
      'config.diskSizeGb': 'disk-size',
      'config.localSsdCount': 'local-ssd-count',
      'config.minCpuPlatform': 'min-cpu-platform',
      'config.advancedMachineFeatures.threadsPerCore': 'threads-per-core',
      'config.bootDiskKmsKey': 'boot-disk-kms-key',
      'config.serviceAccount': 'service-account',
      'config.labels': 'node-labels',
      'config.metadata': 'metadata',
      'config.tags': 'tags',
      'config.workloadMetadataConfig.mode': 'workload-metadata',
      'maxPodsConstraint.maxPodsPerNode': 'max-pods-per-node',
    }),
    // Beside a service account, gcloud's default is full access and not GKE's.
    ...flag(
      'scopes',
      pool.take('config.oauthScopes') ?? (pool.peek('config.serviceAccount') ? DEFAULT_SCOPES : undefined),
    ),
    ...taintFlags(pool),
    ...acceleratorFlags(pool),
    ...dictFlag('ephemeral-storage-local-ssd', {
      count: pool.take('config.ephemeralStorageLocalSsdConfig.localSsdCount'),
    }),
    ...dictFlag('local-nvme-ssd-block', { count: pool.take('config.localNvmeSsdBlockConfig.localSsdCount') }),
    ...onFlags(pool, {
      'config.spot': 'spot',
      'config.preemptible': 'preemptible',
      'config.gvnic.enabled': 'enable-gvnic',
      'config.gcfsConfig.enabled': 'enable-image-streaming',
    }),
    ...switchFlags(pool, {
      'config.shieldedInstanceConfig.enableSecureBoot': 'shielded-secure-boot',
      'config.shieldedInstanceConfig.enableIntegrityMonitoring': 'shielded-integrity-monitoring',
      'management.autoRepair': 'enable-autorepair',
      'management.autoUpgrade': 'enable-autoupgrade',
    }),
    ...autoscalingFlags(pool),
    ...surgeFlags(pool),
  ];
}

function blueGreenFlags(pool: Settings): string[] {
  if (pool.peek('upgradeSettings.strategy') !== 'BLUE_GREEN') return [];
  pool.take('upgradeSettings.strategy');
  const settings = 'upgradeSettings.blueGreenSettings';
  const policy = `${settings}.standardRolloutPolicy`;
  return [
    '--enable-blue-green-upgrade',
    ...dictFlag('standard-rollout-policy', {
      'batch-node-count': pool.take(`${policy}.batchNodeCount`),
      'batch-percent': pool.take(`${policy}.batchPercentage`),
      'batch-soak-duration': pool.take(`${policy}.batchSoakDuration`),
    }),
    ...flag('node-pool-soak-duration', pool.take(`${settings}.nodePoolSoakDuration`)),
  ];
}

/** The flags that only `node-pools create` has. */
export function poolOnlyFlags(pool: Settings): string[] {
  const privateNodes = pool.take<boolean>('networkConfig.enablePrivateNodes');
  return [
    ...valueFlags(pool, {
      locations: 'node-locations',
      'config.resourceLabels': 'labels',
      'networkConfig.podRange': 'pod-ipv4-range',
      'placementPolicy.type': 'placement-type',
      'placementPolicy.policyName': 'placement-policy',
      'placementPolicy.tpuTopology': 'tpu-topology',
    }),
    ...when(pool.take('config.sandboxConfig.type') === 'GVISOR', '--sandbox=type=gvisor'),
    ...when(privateNodes !== undefined, `--${privateNodes ? '' : 'no-'}enable-private-nodes`),
    ...onFlags(pool, { 'autoscaling.autoprovisioned': 'enable-autoprovisioning' }),
    ...blueGreenFlags(pool),
  ];
}
