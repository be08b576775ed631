import { canPartition, GPU_MODELS, gpuCounts, gpuModelOf, machineWith, partitionsPerGpu } from '../catalog/gpus.ts';
import { localSsdCounts } from '../catalog/local-ssds.ts';
import { DEFAULT_MACHINE_TYPE, type MachineType } from '../catalog/machine-types.ts';
import { valueAt } from '../json.ts';
import type { Cluster, NodeConfig } from '../model.ts';
import { inGkeWords, invalid, ledBy, outOfRange, type Problems } from '../problem.ts';
import { MAX_GPU_CLIENTS } from '../shapes.ts';
import { isWindows } from './node-image.ts';

type Accelerator = NonNullable<NodeConfig['accelerators']>[number];

/** Confidential VMs use AMD's SEV unless they ask for Intel's TDX. */
const SEV_FAMILIES = ['n2d', 'n4d', 'c2d', 'c3d', 'c4d', 'g4'];
const TDX_FAMILIES = ['c3', 'c4', 'a3', 'a4'];

const BEFORE_CASCADE_LAKE = /^Intel (Sandy Bridge|Ivy Bridge|Haswell|Broadwell|Skylake)$/;

function oneOf(counts: number[]): string {
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(counts.map(String));
}

function* acceleratorProblems(at: string, machine: MachineType | undefined, accelerator: Accelerator): Problems {
  const { acceleratorType: type = '', acceleratorCount = 0 } = accelerator;
  const [typeField, countField] = [`${at}.accelerator_type`, `${at}.accelerator_count`];
  const [model, count] = [gpuModelOf(type), Number(acceleratorCount)];
  const malformed = [...outOfRange(countField, 'The number of accelerators', count, 1)];
  if (!GPU_MODELS.includes(model))
    malformed.unshift(invalid(typeField, `Accelerator type "${type}" must be one of ${GPU_MODELS.join(', ')}.`));
  yield* malformed;
  if (!machine || malformed.length > 0) return;
  const counts = gpuCounts(machine, model);
  if (counts.length === 0) {
    const advice = `Machine type "${machine.name}" takes no ${type}. Choose one that does, such as ${machineWith(model)}.`;
    const lead = `Cannot use default machine type (${machine.name}) with GPUs; choose a different machine type.`;
    yield machine.name === DEFAULT_MACHINE_TYPE ? ledBy(lead, invalid(typeField, advice)) : invalid(typeField, advice);
  } else if (!counts.includes(count)) {
    yield invalid(countField, `Machine type "${machine.name}" takes ${oneOf(counts)} of ${type}, not ${count}.`);
  }
}

function* sharingProblems(
  at: string,
  { acceleratorType = '', gpuPartitionSize, gpuSharingConfig }: Accelerator,
): Problems {
  if (gpuPartitionSize && !canPartition(gpuModelOf(acceleratorType)))
    yield invalid(`${at}.gpu_partition_size`, `A GPU of type ${acceleratorType} cannot be partitioned.`);
  else if (gpuPartitionSize && !partitionsPerGpu(gpuPartitionSize))
    yield invalid(`${at}.gpu_partition_size`, `"${gpuPartitionSize}" is not the size of a partition, such as 1g.5gb.`);
  const clients = Number(gpuSharingConfig?.maxSharedClientsPerGpu ?? 0);
  const field = `${at}.gpu_sharing_config.max_shared_clients_per_gpu`;
  if (clients > MAX_GPU_CLIENTS)
    yield invalid(field, `At most ${MAX_GPU_CLIENTS} containers can share a GPU, not ${clients}.`);
}

export function* gpuProblems(at: string, machine: MachineType | undefined, config: NodeConfig): Problems {
  const { accelerators = [] } = config;
  for (const [index, accelerator] of accelerators.entries()) {
    yield* acceleratorProblems(`${at}.accelerators[${index}]`, machine, accelerator);
    yield* sharingProblems(`${at}.accelerators[${index}]`, accelerator);
  }
  if ((accelerators.length > 0 || machine?.gpus) && isWindows(config))
    yield invalid(`${at}.image_type`, 'Windows nodes cannot have GPUs.');
}

export function* confidentialProblems(
  at: string,
  machine: MachineType,
  cluster: Cluster,
  config: NodeConfig,
): Problems {
  const asked = [config.confidentialNodes, cluster.confidentialNodes];
  if (!asked.some((each) => each?.enabled || each?.confidentialInstanceType)) return;
  const type = asked.find((each) => each?.confidentialInstanceType)?.confidentialInstanceType ?? 'SEV';
  const families = type === 'TDX' ? TDX_FAMILIES : SEV_FAMILIES;
  if (!families.includes(machine.family))
    yield ledBy(
      `Confidential nodes feature is not supported for instance type ${type} on machine type ${machine.name}.`,
      invalid(
        `${at}.machine_type`,
        `Confidential nodes with ${type} need a series that has it, such as ${families[0]}.`,
      ),
    );
}

export function* cpuPlatformProblems(at: string, machine: MachineType, { minCpuPlatform = '' }: NodeConfig): Problems {
  const older = BEFORE_CASCADE_LAKE.exec(minCpuPlatform)?.[1]?.replace(' ', '').toLowerCase();
  if (older && ['n2', 'c2'].includes(machine.family))
    yield inGkeWords(
      `${at}.min_cpu_platform`,
      `The selected machine type (${machine.name}) has a required CPU platform of cascadelake. The minimum CPU platform must match this, but was ${older}.`,
    );
}

function* localSsdUseProblems(at: string, config: NodeConfig): Problems {
  const ephemeral =
    config.ephemeralStorageLocalSsdConfig?.localSsdCount || valueAt(config, 'ephemeralStorageConfig.localSsdCount');
  if (ephemeral && config.localSsdCount)
    yield inGkeWords(
      `${at}.local_ssd_count`,
      'Can not use local SSDs as volumes when using ephemeral storage backed by local SSDs.',
    );
  if (ephemeral && config.localNvmeSsdBlockConfig?.localSsdCount)
    yield invalid(
      `${at}.local_nvme_ssd_block_config`,
      'Local SSDs are ephemeral storage or raw block devices, not both.',
    );
}

export function* localSsdProblems(at: string, machine: MachineType | undefined, config: NodeConfig): Problems {
  yield* localSsdUseProblems(at, config);
  yield* outOfRange(`${at}.local_ssd_count`, 'The number of local SSDs', config.localSsdCount ?? 0, 0, 32);
  const counts = machine && localSsdCounts(machine);
  if (!counts) return;
  const asked = {
    local_ssd_count: config.localSsdCount,
    'ephemeral_storage_local_ssd_config.local_ssd_count': config.ephemeralStorageLocalSsdConfig?.localSsdCount,
    'local_nvme_ssd_block_config.local_ssd_count': config.localNvmeSsdBlockConfig?.localSsdCount,
  };
  for (const [field, count = 0] of Object.entries(asked)) {
    if (count <= 0 || counts.includes(count)) continue;
    const takes = counts.length === 0 ? 'no local SSDs' : `${oneOf(counts)} local SSDs, not ${count}`;
    yield invalid(`${at}.${field}`, `Machine type "${machine.name}" takes ${takes}.`);
  }
}
