// Create requests that between them set every field that the exporters express.
export const AWKWARD_TEXT = 'It\'s "ours": ${file("x")} $${y} %{if z} `id` $(id) \\n\n<b>é</b>';

export const EXPORT_CASES = {
  standard: {
    location: 'europe-west1-b',
    cluster: {
      name: 'shop',
      description: AWKWARD_TEXT,
      locations: ['europe-west1-b', 'europe-west1-c'],
      releaseChannel: { channel: 'STABLE' },
      resourceLabels: { team: 'shop', tier: 'gold' },
      loggingService: 'none',
      monitoringService: 'none',
      maintenancePolicy: { window: { dailyMaintenanceWindow: { startTime: '03:00' } } },
      addonsConfig: {
        httpLoadBalancing: { disabled: true },
        networkPolicyConfig: {},
        gcePersistentDiskCsiDriverConfig: {},
        gcsFuseCsiDriverConfig: { enabled: true },
        dnsCacheConfig: {},
      },
      networkPolicy: { enabled: true, provider: 'CALICO' },
      ipAllocationPolicy: {
        useIpAliases: true,
        clusterIpv4CidrBlock: '10.40.0.0/16',
        servicesIpv4CidrBlock: '10.41.0.0/20',
      },
      privateClusterConfig: {
        enablePrivateNodes: true,
        enablePrivateEndpoint: true,
        masterIpv4CidrBlock: '172.16.0.0/28',
      },
      masterAuthorizedNetworksConfig: { enabled: true, cidrBlocks: [{ cidrBlock: '10.9.0.0/24' }] },
      workloadIdentityConfig: { workloadPool: 'export-test.svc.id.goog' },
      verticalPodAutoscaling: { enabled: true },
      shieldedNodes: {},
      autoscaling: {
        enableNodeAutoprovisioning: true,
        autoscalingProfile: 'OPTIMIZE_UTILIZATION',
        defaultComputeClassConfig: { enabled: true },
        resourceLimits: [
          { resourceType: 'cpu', minimum: '1', maximum: '64' },
          { resourceType: 'memory', maximum: '256' },
        ],
      },
      nodePools: [
        {
          name: 'web',
          initialNodeCount: 2,
          maxPodsConstraint: { maxPodsPerNode: '64' },
          management: { autoUpgrade: true, autoRepair: true },
          upgradeSettings: { strategy: 'SURGE', maxUnavailable: 2 },
          autoscaling: { enabled: true, minNodeCount: 1, maxNodeCount: 4 },
          config: {
            machineType: 'n2-standard-4',
            imageType: 'UBUNTU_CONTAINERD',
            diskType: 'pd-ssd',
            diskSizeGb: 50,
            localSsdCount: 1,
            labels: { 'example.com/tier': 'web' },
            taints: [{ key: 'dedicated', value: 'web', effect: 'NO_SCHEDULE' }],
            tags: ['web', 'public'],
            metadata: { note: `a,b|c=${AWKWARD_TEXT}` },
            oauthScopes: ['https://www.googleapis.com/auth/cloud-platform'],
            serviceAccount: 'nodes@elsewhere.iam.gserviceaccount.com',
            preemptible: true,
          },
        },
        {
          name: 'batch',
          locations: ['europe-west1-c'],
          autoscaling: { enabled: true, totalMaxNodeCount: 6 },
          upgradeSettings: {
            strategy: 'BLUE_GREEN',
            blueGreenSettings: { standardRolloutPolicy: { batchNodeCount: 2 }, nodePoolSoakDuration: '60s' },
          },
          config: { spot: true, taints: [{ key: 'batch', effect: 'NO_EXECUTE' }] },
        },
      ],
    },
  },
  routes: {
    location: 'us-central1-a',
    cluster: {
      name: 'legacy',
      releaseChannel: {},
      initialClusterVersion: '1.34',
      enableKubernetesAlpha: true,
      clusterIpv4Cidr: '10.60.0.0/14',
      ipAllocationPolicy: { useRoutes: true },
      nodePools: [{ name: 'default-pool', initialNodeCount: 1, management: {}, version: '1.33' }],
    },
  },
  hardware: {
    location: 'us-central1-a',
    cluster: {
      name: 'ml',
      workloadIdentityConfig: { workloadPool: 'export-test.svc.id.goog' },
      networkConfig: { gatewayApiConfig: { channel: 'CHANNEL_STANDARD' } },
      secretManagerConfig: { enabled: true, rotationConfig: { enabled: true, rotationInterval: '300s' } },
      addonsConfig: { statefulHaConfig: { enabled: true } },
      nodePools: [
        {
          name: 'gpu',
          initialNodeCount: 1,
          config: {
            machineType: 'a2-highgpu-1g',
            ephemeralStorageLocalSsdConfig: { localSsdCount: 1 },
            accelerators: [
              {
                acceleratorType: 'nvidia-tesla-a100',
                acceleratorCount: '1',
                gpuPartitionSize: '1g.5gb',
                gpuSharingConfig: { gpuSharingStrategy: 'TIME_SHARING', maxSharedClientsPerGpu: '2' },
                gpuDriverInstallationConfig: { gpuDriverVersion: 'LATEST' },
              },
            ],
          },
        },
        {
          name: 'cpu',
          initialNodeCount: 1,
          config: {
            machineType: 'n2-standard-4',
            advancedMachineFeatures: { threadsPerCore: '1' },
            localNvmeSsdBlockConfig: { localSsdCount: 1 },
          },
        },
        { name: 'sandbox', config: { machineType: 'e2-standard-2', sandboxConfig: { type: 'GVISOR' } } },
        {
          name: 'tpu',
          initialNodeCount: 4,
          config: { machineType: 'ct5lp-hightpu-4t' },
          placementPolicy: { type: 'COMPACT', tpuTopology: '4x4' },
        },
      ],
    },
  },
  autopilot: {
    location: 'us-east1',
    cluster: {
      name: 'auto',
      autopilot: { enabled: true, workloadPolicyConfig: { allowNetAdmin: true } },
      releaseChannel: { channel: 'RAPID' },
      resourceLabels: { team: 'data' },
      addonsConfig: { gkeBackupAgentConfig: { enabled: true } },
      maintenancePolicy: { window: { dailyMaintenanceWindow: { startTime: '23:30' } } },
      privateClusterConfig: { enablePrivateNodes: true },
    },
  },
};
