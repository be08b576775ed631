import { MANAGED_ADMISSION_SUFFIX } from '../../gke/managed.ts';
import type { MutatingWebhook } from '../../kube/admission.ts';

export const STORAGE_ROUTE = '/stateful-ha/storage';

/** When it is not reached, the application's condition says that its storage is not regional. */
export const WEBHOOK: MutatingWebhook = {
  name: `stateful-ha${MANAGED_ADMISSION_SUFFIX}`,
  webhook: 'regional-storage.ha.gke.io',
  route: STORAGE_ROUTE,
  rules: [{ apiGroups: ['apps'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['statefulsets'] }],
  matchConditions: [{ name: 'has-claims', expression: 'has(object.spec.volumeClaimTemplates)' }],
};
