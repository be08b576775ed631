import type { KubernetesObject } from '@kubernetes/client-node';
import jsonPatch from 'fast-json-patch';
import type { AgentContext } from '../../agent/addon.ts';
import { mutate } from '../../autopilot/mutate.ts';
import { hiddenNamespaces } from '../../autopilot/mutations/webhooks.ts';
import { MANAGED_ADMISSION_SUFFIX } from '../../gke/managed.ts';
import { ADMISSION_GROUP } from '../../kube/admission.ts';
import { ignoreStatus, type KubernetesApi } from '../../kube/api.ts';
import { resource } from '../../kube/resources.ts';
import { reconcileEach } from '../../timing/each.ts';
import type { RecordDecision } from './decisions.ts';

const API_VERSION = `${ADMISSION_GROUP}/v1`;
const PLURALS = {
  MutatingWebhookConfiguration: 'mutatingwebhookconfigurations',
  ValidatingAdmissionPolicy: 'validatingadmissionpolicies',
};

function needsEdit(stored: KubernetesObject): boolean {
  const { name = '' } = stored.metadata ?? {};
  return !name.endsWith(MANAGED_ADMISSION_SUFFIX) && jsonPatch.compare(stored, mutate(stored).object).length > 0;
}

async function edit(kube: KubernetesApi, collection: string, name: string, record: RecordDecision): Promise<void> {
  const path = `${collection}/${encodeURIComponent(name)}`;
  // The cache does not keep the managed fields.
  const stored = await kube.get<KubernetesObject>(path).catch(ignoreStatus(404));
  if (!stored || !needsEdit(stored)) return;
  const { managedFields } = stored.metadata ?? {};
  await kube.replace(path, mutate(stored).object);
  record({
    user: managedFields?.findLast(({ subresource }) => !subresource)?.manager ?? '',
    verb: 'update',
    kind: stored.kind ?? '',
    namespace: '',
    name,
    dryRun: false,
    allowed: true,
    violations: {},
    warnings: [`Autopilot excluded the namespaces [${hiddenNamespaces(stored)?.join(', ')}] from ${name}.`],
  });
  // GKE edits during admission and so owns no field. Owning one here would make the next server-side apply conflict.
  await kube.patch(path, { metadata: { managedFields } });
}

/** No admission webhook sees webhook configurations or policies, so the warden edits them just after they are stored. */
export function editInterceptors(context: AgentContext<unknown>, record: RecordDecision): void {
  for (const [kind, plural] of Object.entries(PLURALS)) {
    const collection = resource(API_VERSION, plural);
    context.watch([collection], () =>
      reconcileEach(
        context.objects(collection).filter((object) => needsEdit({ ...object, apiVersion: API_VERSION, kind })),
        ({ metadata }) => edit(context.kube, collection.path, metadata?.name ?? '', record),
      ),
    );
  }
}
