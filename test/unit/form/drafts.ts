import { planCluster } from '../../../core/gke/plan/create-cluster.ts';
import { changeDraft } from '../../../renderer/screens/form/model/changes.ts';
import { newDraft, newPool, type Draft, type PoolDraft } from '../../../renderer/screens/form/model/draft.ts';
import { keyOf, toCluster } from '../../../renderer/screens/form/model/to-cluster.ts';

export function draftWith(patch: Partial<Draft> = {}, pool: Partial<PoolDraft> = {}) {
  const draft = newDraft('demo');
  return changeDraft({ ...draft, name: 'shop', pools: [{ ...draft.pools[0]!, ...pool }] }, patch);
}

/** What the API would store for the draft. */
export function created(draft: Draft) {
  return planCluster(keyOf(draft), toCluster(draft));
}

export const BUSY_POOL: PoolDraft = {
  ...newPool([]),
  nodeCount: 2,
  autoscaling: true,
  limits: 'total',
  minNodes: 1,
  maxNodes: 9,
  autoRepair: false,
  strategy: 'BLUE_GREEN',
  batchNodes: 2,
  soakSeconds: 30,
  machineType: 'n2-standard-4',
  imageType: 'UBUNTU_CONTAINERD',
  diskType: 'pd-ssd',
  diskSize: 50,
  localSsds: 1,
  maxPods: 64,
  provisioning: 'spot',
  labels: [{ key: 'tier', value: 'batch' }],
  taints: [{ key: 'batch', value: 'yes', effect: 'NO_EXECUTE' }],
  tags: ['batch'],
  serviceAccount: 'nodes@demo.iam.gserviceaccount.com',
  access: 'full',
};

/** Every setting that an edit can change, away from its default. */
export const EDITABLE: Partial<Draft> = {
  zones: ['us-central1-a', 'us-central1-c'],
  labels: [{ key: 'team', value: 'web' }],
  networkPolicyAddon: true,
  networkPolicy: true,
  privateNodes: true,
  privateEndpoint: true,
  authorizedNetworks: true,
  authorizedRanges: [{ key: 'office', value: '203.0.113.0/24' }],
  workloadIdentity: true,
  shieldedNodes: false,
  logging: false,
  monitoring: false,
  httpLoadBalancing: false,
  horizontalPodAutoscaling: false,
  verticalPodAutoscaling: true,
  persistentDiskCsi: false,
  filestoreCsi: true,
  gcsFuseCsi: true,
  dnsCache: false,
  backupAgent: true,
  statefulHa: true,
  gatewayApi: true,
  secretManager: true,
  maintenanceStart: '03:00',
};
