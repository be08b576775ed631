import { FUSE_ANNOTATION } from '../../gke/fuse-sidecar.ts';
import { MANAGED_ADMISSION_SUFFIX } from '../../gke/managed.ts';
import { cel, type MutatingWebhook } from '../../kube/admission.ts';

export const INJECT_ROUTE = '/fuse/inject';

export const INJECTOR: MutatingWebhook = {
  // Webhooks run in the order of their names, so Autopilot's warden then sees the sidecar.
  name: `gcsfuse-sidecar-injector${MANAGED_ADMISSION_SUFFIX}`,
  webhook: 'gcsfuse-sidecar-injector.csi.storage.gke.io',
  route: INJECT_ROUTE,
  rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
  matchConditions: [
    {
      name: 'annotated',
      expression: `has(object.metadata.annotations) && ${cel(FUSE_ANNOTATION)} in object.metadata.annotations`,
    },
  ],
};
