import type { V1APIResourceList } from '@kubernetes/client-node';
import { hasGatewayApi } from '../../gke/kinds/gateway.ts';
import type { Cluster } from '../../gke/model.ts';
import { ignoreStatus, type KubernetesApi } from '../../kube/api.ts';
import { ensureObject } from '../../kube/managed-objects.ts';
import { poll } from '../../timing/waiting.ts';
import { DEFINITIONS, digestOf, isOurs, wantedIn, type Definition, type Wanted } from './definitions.ts';
import { addGatewayClasses, removeGatewayClasses } from './gateway-classes.ts';

const pathOf = ({ metadata }: Definition): string => `${DEFINITIONS.path}/${metadata?.name}`;

function storedAt({ spec }: Definition): string {
  return `/apis/${spec.group}/${spec.versions.find(({ storage }) => storage)?.name}`;
}

/** A user's own kind of the same group may have taken one of its names, and then it is never served. */
async function isRefused(kube: KubernetesApi, definition: Definition): Promise<boolean> {
  const stored = await kube.get<Definition>(pathOf(definition)).catch(ignoreStatus(404));
  return !stored || (stored.status?.conditions ?? []).some((c) => c.type === 'NamesAccepted' && c.status === 'False');
}

/** Discovery follows a definition's conditions by a moment, and it is what clients go by. */
async function untilDiscovered(kube: KubernetesApi, path: string, kinds: Wanted[], signal: AbortSignal): Promise<void> {
  await poll(async () => {
    const listed = (await kube.get<V1APIResourceList>(path).catch(ignoreStatus(404)))?.resources ?? [];
    for (const { isServed, definition } of kinds) {
      if (isServed === listed.some(({ name }) => name === definition.spec.names.plural)) continue;
      if (!isServed || !(await isRefused(kube, definition))) return false;
    }
    return true;
  }, signal);
}

function needsChange({ isServed, definition }: Wanted, present: Definition | undefined): boolean {
  if (!present) return isServed;
  if (!isOurs(present) || present.metadata?.deletionTimestamp) return false;
  return isServed ? digestOf(present) !== digestOf(definition) : present.spec.versions.some(({ served }) => served);
}

/** Deleting a definition deletes its objects, so one that has any stays, and only stops being served. */
async function change(kube: KubernetesApi, { isServed, definition }: Wanted): Promise<void> {
  const objects = `${storedAt(definition)}/${definition.spec.names.plural}?limit=1`;
  const left = isServed ? undefined : await kube.get<{ items: unknown[] }>(objects).catch(ignoreStatus(404));
  if (left?.items.length === 0) await kube.delete(pathOf(definition)).catch(ignoreStatus(404));
  else await ensureObject(kube, { object: definition, mode: 'Reconcile' });
}

/** Resolves once the cluster serves just the kinds that its settings call for. A user's own definition is left alone. */
export async function installKinds(cluster: Cluster, kube: KubernetesApi, signal: AbortSignal): Promise<void> {
  const [{ items }] = await Promise.all([
    kube.get<{ items: Definition[] }>(DEFINITIONS.path),
    !hasGatewayApi(cluster) && removeGatewayClasses(kube),
  ]);
  const present = new Map(items.map((definition) => [definition.metadata?.name, definition]));
  const changed = wantedIn(cluster).filter((wanted) => needsChange(wanted, present.get(wanted.name)));
  await Promise.all(changed.map((wanted) => change(kube, wanted)));
  const groups = [...Map.groupBy(changed, ({ definition }) => storedAt(definition))];
  // In turn, since asking takes time from the API server that is working on them.
  for (const [path, kinds] of groups) await untilDiscovered(kube, path, kinds, signal);
  if (hasGatewayApi(cluster)) await addGatewayClasses(kube);
}
