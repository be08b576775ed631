// Which of a backup's objects a restore brings back.
import type { KubernetesObject } from '@kubernetes/client-node';
import { valueAt } from '../../../gke/json.ts';
import type { RestoreConfig } from '../../../protocol/backups.ts';
import { hasLabels } from '../../../gke/selectors.ts';
import type { Orders } from '../rules/restore.ts';
import { kindKey, type GroupKind } from '../rules/scope.ts';
import { kindOf, ofKind, shortName, VOLUME } from './objects.ts';

type Selector = NonNullable<NonNullable<Orders['filter']>['inclusionFilters']>[number];

/** Each makes its dependents again by itself. */
const MAKERS = /^(apps\/.*|batch\/.*|ReplicationController|Service|Endpoints|Pod)$/;

/** Whether it is its controller's to make, or has had its day. */
export function isDerived(object: KubernetesObject): boolean {
  const { ownerReferences = [], labels = {}, deletionTimestamp } = object.metadata ?? {};
  const maker = ownerReferences.find(({ controller }) => controller);
  const kind = kindOf(object);
  // A StatefulSet that owns its claims would make them again empty.
  const isKeptClaim = kind === 'PersistentVolumeClaim' && maker?.kind === 'StatefulSet';
  if (deletionTimestamp || (maker && MAKERS.test(kindOf(maker)) && !isKeptClaim)) return true;
  if (kind === 'Pod') return ['Succeeded', 'Failed'].includes(valueAt(object, 'status.phase') as string);
  if (kind === 'Endpoints') return 'endpoints.kubernetes.io/managed-by' in labels;
  if (kind !== 'batch/Job') return false;
  const conditions = (valueAt(object, 'status.conditions') ?? []) as { type: string; status: string }[];
  return conditions.some(({ type, status }) => ['Complete', 'Failed'].includes(type) && status === 'True');
}

function takesNamespace(config: RestoreConfig, name: string): boolean {
  if (config.selectedNamespaces) return config.selectedNamespaces.namespaces?.includes(name) ?? false;
  return config.excludedNamespaces
    ? !config.excludedNamespaces.namespaces?.includes(name)
    : config.allNamespaces === true;
}

function takesKind({ clusterResourceRestoreScope: scope = {} }: RestoreConfig, kind: string): boolean {
  const has = (kinds: GroupKind[] = []): boolean => kinds.some((each) => kindKey(each) === kind);
  return scope.excludedGroupKinds
    ? !has(scope.excludedGroupKinds)
    : (scope.allGroupKinds ?? has(scope.selectedGroupKinds));
}

function matches({ groupKind, name, namespace, labels }: Selector, object: KubernetesObject): boolean {
  const { metadata = {} } = object;
  return (
    (!groupKind || kindKey(groupKind) === kindOf(object)) &&
    (!name || name === metadata.name) &&
    (!namespace || namespace === metadata.namespace) &&
    hasLabels(metadata.labels ?? {}, labels)
  );
}

/** Volumes are not among them: each follows its claim. */
export function select(
  saved: KubernetesObject[],
  { restoreConfig: config = {}, filter = {} }: Orders,
): KubernetesObject[] {
  const { inclusionFilters, exclusionFilters } = filter;
  const chosen = saved.filter((object) => {
    const [kind, namespace] = [kindOf(object), object.metadata?.namespace];
    // A snapshot's content cannot be restored, and without it the object would take a new one under the old name.
    if (['Namespace', VOLUME, 'snapshot.storage.k8s.io/VolumeSnapshot'].includes(kind) || isDerived(object))
      return false;
    if (!(namespace ? takesNamespace(config, namespace) : takesKind(config, kind))) return false;
    const isMatch = (selector: Selector): boolean => matches(selector, object);
    return (inclusionFilters?.some(isMatch) ?? true) && !exclusionFilters?.some(isMatch);
  });
  const inUse = new Set(chosen.map(({ metadata }) => metadata?.namespace));
  const isFiltered = Boolean(inclusionFilters ?? exclusionFilters);
  const namespaces = ofKind(saved, 'Namespace').filter((each) =>
    isFiltered ? inUse.has(shortName(each)) : takesNamespace(config, shortName(each)),
  );
  return [...namespaces, ...chosen];
}
