import { isAutopilot } from '../gke/cluster-features.ts';
import type { Cluster } from '../gke/model.ts';
import { ADDONS, takeAddon } from './addons.ts';
import { flag, nodeFlags, onFlags, poolOnlyFlags, switchFlags, valueFlags, when } from './gcloud-flags.ts';
import { readPools, unreadPaths, type Blueprint } from './blueprint.ts';
import { omissionComment, Settings } from './settings.ts';
import { shellWord } from './shell.ts';

const FIRST_POOL = 'default-pool';
const ON_BY_DEFAULT = ['httpLoadBalancing', 'horizontalPodAutoscaling', 'gcePersistentDiskCsiDriverConfig'];
const COMPONENTS: Record<string, string> = {
  SYSTEM_COMPONENTS: 'SYSTEM',
  WORKLOADS: 'WORKLOAD',
  APISERVER: 'API_SERVER',
};

const GATEWAY_CHANNELS: Record<string, string> = { CHANNEL_STANDARD: 'standard', CHANNEL_DISABLED: 'disabled' };

function command(words: string[], flags: string[]): string {
  return [`gcloud container ${words.map(shellWord).join(' ')}`, ...flags].join(' \\\n  ');
}

function telemetryFlags(cluster: Settings): string[] {
  return ['logging', 'monitoring'].flatMap((name) => {
    if (cluster.take(`${name}Service`) === 'none') return flag(name, 'NONE');
    const components = cluster.take<string[]>(`${name}Config.componentConfig.enableComponents`);
    if (components?.length === 0) return flag(name, 'NONE');
    return flag(
      name,
      components?.map((component) => COMPONENTS[component] ?? component),
    );
  });
}

function accessFlags(cluster: Settings): string[] {
  const path = 'masterAuthorizedNetworksConfig.cidrBlocks';
  const blocks = cluster.peek<{ cidrBlock?: string; displayName?: string }[]>(path);
  // gcloud cannot give the blocks names.
  if (!blocks?.some((block) => block.displayName)) cluster.take(path);
  return [
    ...onFlags(cluster, {
      'privateClusterConfig.enablePrivateNodes': 'enable-private-nodes',
      'privateClusterConfig.enablePrivateEndpoint': 'enable-private-endpoint',
      'privateClusterConfig.masterGlobalAccessConfig.enabled': 'enable-master-global-access',
      'masterAuthorizedNetworksConfig.enabled': 'enable-master-authorized-networks',
    }),
    ...flag('master-ipv4-cidr', cluster.take('privateClusterConfig.masterIpv4CidrBlock')),
    ...flag('master-authorized-networks', blocks?.length ? blocks.map((block) => block.cidrBlock) : undefined),
  ];
}

function networkFlags(cluster: Settings): string[] {
  const name = cluster.take<string>('ipAllocationPolicy.subnetworkName');
  const range = cluster.take<string>('ipAllocationPolicy.nodeIpv4CidrBlock');
  const newSubnet = [...when(name, `name=${name}`), ...when(range, `range=${range}`)];
  return [
    ...valueFlags(cluster, {
      network: 'network',
      subnetwork: 'subnetwork',
      clusterIpv4Cidr: 'cluster-ipv4-cidr',
      'ipAllocationPolicy.clusterIpv4CidrBlock': 'cluster-ipv4-cidr',
      'ipAllocationPolicy.servicesIpv4CidrBlock': 'services-ipv4-cidr',
      'ipAllocationPolicy.clusterSecondaryRangeName': 'cluster-secondary-range-name',
      'ipAllocationPolicy.servicesSecondaryRangeName': 'services-secondary-range-name',
    }),
    ...flag('create-subnetwork', cluster.take('ipAllocationPolicy.createSubnetwork') ? newSubnet : undefined),
  ];
}

/** What both `create` and `create-auto` take. */
function commonFlags(cluster: Settings): string[] {
  const channel = cluster.take<string>('releaseChannel.channel')?.toLowerCase();
  return [
    ...flag('release-channel', cluster.peek('releaseChannel') ? (channel ?? 'None') : undefined),
    ...valueFlags(cluster, {
      initialClusterVersion: 'cluster-version',
      resourceLabels: 'labels',
      'fleet.project': 'fleet-project',
    }),
    ...networkFlags(cluster),
    ...accessFlags(cluster),
    ...telemetryFlags(cluster),
    ...onFlags(cluster, {
      'secretManagerConfig.enabled': 'enable-secret-manager',
      'autoscaling.defaultComputeClassConfig.enabled': 'enable-default-compute-class',
    }),
  ];
}

function maintenanceFlags(cluster: Settings): string[] {
  return valueFlags(cluster, {
    'maintenancePolicy.window.dailyMaintenanceWindow.startTime': 'maintenance-window',
    'maintenancePolicy.window.recurringWindow.window.startTime': 'maintenance-window-start',
    'maintenancePolicy.window.recurringWindow.window.endTime': 'maintenance-window-end',
    'maintenancePolicy.window.recurringWindow.recurrence': 'maintenance-window-recurrence',
  });
}

/** `--addons` turns off what it does not list, so it must repeat the defaults. It cannot be empty. */
function addonFlags(cluster: Settings): string[] {
  const states = ADDONS.map((addon) => ({ ...addon, on: takeAddon(cluster, addon) }));
  if (states.every(({ on }) => on === undefined)) return [];
  const items = states.flatMap(({ field, gcloud, on }) =>
    // The DNS cache alone stays on when it is not listed.
    field === 'dnsCacheConfig' && on === false
      ? `${gcloud}=DISABLED`
      : when(on ?? ON_BY_DEFAULT.includes(field), gcloud),
  );
  return flag('addons', items.length > 0 ? items : ['HttpLoadBalancing=DISABLED']);
}

function provisioningFlags(cluster: Settings): string[] {
  const profile = cluster.take<string>('autoscaling.autoscalingProfile');
  const profileFlag = flag('autoscaling-profile', profile?.toLowerCase().replace('_', '-'));
  if (!cluster.take('autoscaling.enableNodeAutoprovisioning')) return profileFlag;
  const limits =
    cluster.peek<NonNullable<Cluster['autoscaling']>['resourceLimits']>('autoscaling.resourceLimits') ?? [];
  const known = limits.filter(({ resourceType }) => resourceType === 'cpu' || resourceType === 'memory');
  if (known.length === limits.length) cluster.take('autoscaling.resourceLimits');
  return [
    '--enable-autoprovisioning',
    ...known.flatMap(({ resourceType, minimum, maximum }) => [
      ...flag(`min-${resourceType}`, minimum),
      ...flag(`max-${resourceType}`, maximum),
    ]),
    ...valueFlags(cluster, {
      'autoscaling.autoprovisioningLocations': 'autoprovisioning-locations',
      'autoscaling.autoprovisioningNodePoolDefaults.serviceAccount': 'autoprovisioning-service-account',
      'autoscaling.autoprovisioningNodePoolDefaults.oauthScopes': 'autoprovisioning-scopes',
      'autoscaling.autoprovisioningNodePoolDefaults.imageType': 'autoprovisioning-image-type',
    }),
    ...profileFlag,
  ];
}

/** gcloud has no name for the experimental channel. */
function gatewayFlags(cluster: Settings): string[] {
  const path = 'networkConfig.gatewayApiConfig.channel';
  const channel = GATEWAY_CHANNELS[cluster.peek<string>(path) ?? ''];
  if (channel) cluster.take(path);
  return flag('gateway-api', channel);
}

function standardFlags(cluster: Settings): string[] {
  const dataplaneV2 = cluster.take('networkConfig.datapathProvider') === 'ADVANCED_DATAPATH';
  cluster.take('networkPolicy.provider');
  return [
    // Without either form, gcloud refuses the flags that depend on IP aliases.
    cluster.take('ipAllocationPolicy.useRoutes') ? '--no-enable-ip-alias' : '--enable-ip-alias',
    ...valueFlags(cluster, {
      locations: 'node-locations',
      'defaultMaxPodsConstraint.maxPodsPerNode': 'default-max-pods-per-node',
      'workloadIdentityConfig.workloadPool': 'workload-pool',
    }),
    ...when(dataplaneV2, '--enable-dataplane-v2'),
    ...gatewayFlags(cluster),
    ...onFlags(cluster, {
      enableKubernetesAlpha: 'enable-kubernetes-alpha',
      'networkPolicy.enabled': 'enable-network-policy',
      'networkConfig.enableIntraNodeVisibility': 'enable-intra-node-visibility',
      'verticalPodAutoscaling.enabled': 'enable-vertical-pod-autoscaling',
      'legacyAbac.enabled': 'enable-legacy-authorization',
      'costManagementConfig.enabled': 'enable-cost-allocation',
    }),
    ...switchFlags(cluster, {
      'shieldedNodes.enabled': 'enable-shielded-nodes',
      'monitoringConfig.managedPrometheusConfig.enabled': 'enable-managed-prometheus',
    }),
    ...addonFlags(cluster),
    ...provisioningFlags(cluster),
    ...maintenanceFlags(cluster),
  ];
}

function autopilotCommands(name: string, place: string[], cluster: Settings): string[] {
  cluster.take('autopilot.enabled');
  const flags = [
    ...commonFlags(cluster),
    ...when(cluster.take('autopilot.workloadPolicyConfig.allowNetAdmin'), '--workload-policies=allow-net-admin'),
    ...valueFlags(cluster, {
      'autoscaling.autoprovisioningNodePoolDefaults.serviceAccount': 'service-account',
      'autoscaling.autoprovisioningNodePoolDefaults.oauthScopes': 'scopes',
    }),
    ...onFlags(cluster, {
      'addonsConfig.gkeBackupAgentConfig.enabled': 'enable-backup-restore',
      'addonsConfig.rayOperatorConfig.enabled': 'enable-ray-operator',
    }),
  ];
  // `create-auto` has no flags for a maintenance window.
  const window = maintenanceFlags(cluster);
  return [
    command(['clusters', 'create-auto', name], [...place, ...flags]),
    ...when(window.length > 0, command(['clusters', 'update', name], [...place, ...window])),
  ];
}

/** `clusters create` always makes a pool named default-pool, which either is the first pool or must go. */
function standardCommands(name: string, place: string[], cluster: Settings, pools: Settings[]): string[] {
  const flags = [...place, ...commonFlags(cluster), ...standardFlags(cluster)];
  const inCluster = [...flag('cluster', name), ...place];
  const addPool = (pool: Settings): string =>
    command(
      ['node-pools', 'create', pool.take('name') ?? ''],
      [...inCluster, ...nodeFlags(pool), ...poolOnlyFlags(pool)],
    );
  const [first, ...others] = pools;
  if (first?.take('name') === FIRST_POOL && first.peek('initialNodeCount') && poolOnlyFlags(first).length === 0) {
    return [command(['clusters', 'create', name], [...flags, ...nodeFlags(first)]), ...others.map(addPool)];
  }
  const unmanaged = when(cluster.peek('enableKubernetesAlpha'), '--no-enable-autorepair', '--no-enable-autoupgrade');
  return [
    command(['clusters', 'create', name], [...flags, '--num-nodes=1', ...unmanaged]),
    command(['node-pools', 'delete', FIRST_POOL], [...inCluster, '--quiet']),
    ...pools.map(addPool),
  ];
}

/** The one add-on that `clusters create` cannot turn off. */
function diskDriverCommands(name: string, place: string[], cluster: Settings): string[] {
  const off = cluster.takeSwitch('addonsConfig.gcePersistentDiskCsiDriverConfig.enabled') === false;
  const flags = [...place, '--update-addons=GcePersistentDiskCsiDriver=DISABLED'];
  return when(off, command(['clusters', 'update', name], flags));
}

/**
 * Each command runs only if the one before it worked, or it could change a cluster that was there already. `set -e` or
 * `exit` would close a terminal that this is pasted into. The `false` is for a script that has `set -e` itself, which
 * passes over a failure inside a chain.
 */
function chained(commands: string[]): string {
  return commands.join(' &&\n\n') + (commands.length > 1 ? ' || false' : '');
}

export function toGcloud({ project, location, cluster: json }: Blueprint): string {
  const cluster = new Settings(json);
  const pools = readPools(cluster);
  const name = cluster.take<string>('name') ?? '';
  const place = [...flag('project', project), ...flag('location', location)];
  const commands = isAutopilot(json)
    ? autopilotCommands(name, place, cluster)
    : [...standardCommands(name, place, cluster, pools), ...diskDriverCommands(name, place, cluster)];
  return `${[chained(commands), ...omissionComment('script', unreadPaths(cluster, pools))].join('\n\n')}\n`;
}
