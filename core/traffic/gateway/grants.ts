import { namespaceOf } from '../../gke/objects.ts';
import { GATEWAY_GROUP, type Inventory } from '../inventory.ts';
import type { Advice } from '../site.ts';
import { grantSchema } from './specs.ts';

interface Source {
  kind: 'Gateway' | 'HTTPRoute';
  namespace: string;
}

interface Target {
  kind: 'Secret' | 'Service';
  namespace: string;
  name: string;
}

/** Undefined if the reference stays in its namespace, or a ReferenceGrant allows it. */
export function missingGrant(objects: Inventory, source: Source, target: Target): Advice | undefined {
  if (source.namespace === target.namespace) return undefined;
  const granted = objects.all('ReferenceGrant').some((grant) => {
    const { from = [], to = [] } =
      (namespaceOf(grant) === target.namespace && grantSchema.safeParse(grant.spec).data) || {};
    return (
      from.some(
        ({ group, kind, namespace }) =>
          group === GATEWAY_GROUP && kind === source.kind && namespace === source.namespace,
      ) &&
      to.some(({ group, kind, name = target.name }) => group === '' && kind === target.kind && name === target.name)
    );
  });
  if (granted) return undefined;
  return {
    reason: 'MissingReferenceGrant',
    cause: `${target.kind} ${target.namespace}/${target.name} is in another namespace, and no ReferenceGrant there allows its use.`,
    fix: `Create a ReferenceGrant in ${target.namespace}, from the kind ${source.kind} in ${source.namespace} to the kind ${target.kind}.`,
    only: 'cluster',
  };
}
