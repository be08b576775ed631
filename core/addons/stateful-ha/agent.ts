import type { V1StatefulSet } from '@kubernetes/client-node';
import type { AgentAddon } from '../../agent/addon.ts';
import { admissionRoute, allowedWith, type AdmissionRequest } from '../../kube/admission-review.ts';
import { ignoreStatus, type KubernetesApi } from '../../kube/api.ts';
import { objectPath } from '../../kube/resources.ts';
import { APPLICATIONS, REGIONAL_CLASS, requiresRegionalStorage, type Application } from './applications.ts';
import { STORAGE_ROUTE } from './webhook.ts';

async function patchFor(
  kube: KubernetesApi,
  { namespace, object, oldObject }: AdmissionRequest<V1StatefulSet>,
): Promise<object[]> {
  // Not from a cache: the application is usually applied a moment before its StatefulSet.
  const application = await kube
    .get<Application>(objectPath(APPLICATIONS, { metadata: { namespace, name: object.metadata?.name } }))
    .catch(ignoreStatus(404));
  if (!requiresRegionalStorage(application)) return [];
  return (object.spec?.volumeClaimTemplates ?? []).flatMap((template, index) => {
    // Templates cannot change. The same manifest, applied again, must come out as it did the first time.
    const was = oldObject?.spec?.volumeClaimTemplates?.[index]?.spec?.storageClassName;
    if (!template.spec || (oldObject && was !== REGIONAL_CLASS)) return [];
    return { op: 'add', path: `/spec/volumeClaimTemplates/${index}/spec/storageClassName`, value: REGIONAL_CLASS };
  });
}

export const start: AgentAddon<object> = ({ kube }) => ({
  [STORAGE_ROUTE]: admissionRoute<V1StatefulSet>(async (request) => allowedWith(await patchFor(kube, request))),
});
