import { subnetworkKey } from '../../gke/vpc.ts';
import type { Store } from '../../store/store.ts';
import { invalidField } from '../shared/errors.ts';
import { computeLink, resourcePath } from '../shared/identity.ts';
import { findSubnetwork, type Subnetwork } from './vpc.ts';
import { notFound, scopePath, type Scope } from './collection.ts';

/** The name in a whole or partial link, which must point into the same project and region. */
function regionalName(scope: Scope, collection: string, reference: string, field: string): string {
  const path = resourcePath(reference);
  const whole = path.startsWith('regions/') ? `projects/${scope.project}/${path}` : path;
  const prefix = `${scopePath(scope)}/${collection}/`;
  if (path.includes('/') && !whole.startsWith(prefix)) throw invalidField(field, reference, `It must be in ${prefix}.`);
  return whole.replace(prefix, '');
}

export function referencedSubnetwork(store: Store, scope: Scope, reference: string, field: string): Subnetwork {
  // With Shared VPC, the subnet is another project's.
  const home = { project: subnetworkKey(scope.project, '', reference).project, region: scope.region ?? '' };
  const name = regionalName(home, 'subnetworks', reference, field);
  const subnet = findSubnetwork(store, { ...home, name });
  if (!subnet) throw notFound(`${scopePath(home)}/subnetworks/${name}`);
  return subnet;
}

export function referencedAddress(store: Store, scope: Scope, reference: string, field: string): string {
  const path = `${scopePath(scope)}/addresses/${regionalName(scope, 'addresses', reference, field)}`;
  if (!store.resources.get('addresses', path)) throw notFound(path);
  return computeLink(path);
}
