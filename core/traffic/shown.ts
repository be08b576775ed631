import type { KubernetesObject } from '@kubernetes/client-node';
import { namespacedName, namespaceOf } from '../gke/objects.ts';
import { managedCertificatesOf } from './ingress/managed-certificates.ts';
import type { Balancers, Owner } from './model.ts';
import type { Advised, Review } from './review.ts';
import { type Advice, ownerOf } from './site.ts';
import type { Shown } from './view.ts';

/** Every load balancer that runs or was asked for, with the advice on its own object and on those that serve it. */
export function shownIn(
  review: Review,
  advised: Advised[],
  balancers: Pick<Balancers, 'owners' | 'get' | 'state'>,
): Shown[] {
  const byObject = Map.groupBy(advised, ({ kind, object }) => `${kind} ${namespacedName(object)}`);
  const adviceOn = (kind: Advised['kind'], key: string): Advice[] =>
    byObject.get(`${kind} ${key}`)?.map(({ advice }) => advice) ?? [];
  const running = (owner: Owner): Pick<Shown, 'owner' | 'balancer' | 'state'> => ({
    owner,
    balancer: balancers.get(owner),
    state: balancers.state(owner),
  });

  const ingresses = [...review.ingresses].flatMap(([ingress, { className, warnings, advice }]): Shown[] => {
    if (!className && advice.length === 0) return [];
    const certificates = managedCertificatesOf(ingress).flatMap((name) =>
      adviceOn('ManagedCertificate', `${namespaceOf(ingress)}/${name}`),
    );
    const errors = warnings.map(({ message }) => message);
    return [
      {
        ...running(ownerOf('Ingress', ingress)),
        className: className ?? 'no class',
        errors,
        advice: [...adviceOn('Ingress', namespacedName(ingress)), ...certificates],
      },
    ];
  });

  const gateways = [...review.gateways].map(([gateway, { className, failure, routes }]): Shown => {
    const objects: KubernetesObject[] = [gateway, ...routes.map(({ route }) => route)];
    const namespaces = new Set(objects.map(namespaceOf));
    const policies = review.policies.filter(({ policy }) => namespaces.has(namespaceOf(policy)));
    return {
      ...running(ownerOf('Gateway', gateway)),
      className,
      errors: [failure?.message, ...routes.map(({ error }) => error)].filter((error) => error !== undefined),
      advice: [
        ...adviceOn('Gateway', namespacedName(gateway)),
        ...routes.flatMap(({ route, advice }) =>
          advice
            .filter(({ only }) => only !== 'manifests')
            .map((each) => ({ ...each, cause: `HTTPRoute ${namespacedName(route)}: ${each.cause}` })),
        ),
        ...policies.flatMap(({ kind, policy, advice }) =>
          advice ? { ...advice, cause: `${kind} ${namespacedName(policy)}: ${advice.cause}` } : [],
        ),
      ],
    };
  });

  const services = balancers
    .owners()
    .filter(({ kind }) => kind === 'Service')
    .map(running);
  return [
    ...ingresses,
    ...gateways,
    ...services.map((each) => ({ ...each, className: each.balancer?.className ?? '', errors: [], advice: [] })),
  ];
}
