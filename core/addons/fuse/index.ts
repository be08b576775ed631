import type { Addon, AddonCluster } from '../../clusters/addons/addon.ts';
import { driverLeftovers, driverObject } from '../../csi/driver-objects.ts';
import type { PluginConfig } from '../../csi/google.ts';
import { FUSE_DRIVER } from '../../gke/fuse-sidecar.ts';
import { mutatingWebhook, webhookPath } from '../../kube/admission.ts';
import { INJECTOR } from './injector.ts';

const PLUGIN = 'gcsfusecsi-node';

/** Cloud Storage FUSE. `agent.ts` adds the sidecar to pods, and `node.ts` mounts their buckets with Google's gcsfuse. */
export const fuse: Addon = {
  name: 'fuse',
  enabled: ({ addonsConfig }) => addonsConfig?.gcsFuseCsiDriverConfig?.enabled === true,
  objects: ({ key, caCertificate }) => [
    driverObject(key, { name: FUSE_DRIVER, modes: ['Persistent', 'Ephemeral'] }),
    mutatingWebhook(INJECTOR, caCertificate),
  ],
  leftovers: [...driverLeftovers(FUSE_DRIVER, PLUGIN), webhookPath(INJECTOR)],
  agent: { config: () => ({}), rights: [] },
  nodePart: {
    name: PLUGIN,
    config: ({ agentAddress }: AddonCluster): PluginConfig => ({ agentAddress }),
    rights: [{ apiGroups: [''], resources: ['nodes', 'pods'], verbs: ['get'] }],
    programs: ['gcsfuse'],
  },
  start: async (context) => (await import('../../csi/demand.ts')).pluginOnDemand(context, FUSE_DRIVER),
};
