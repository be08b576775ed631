// All that GKE's controllers make of a cluster's objects, or of a set of manifests.
import type { KubernetesObject, V1Ingress } from '@kubernetes/client-node';
import { namespacedName } from '../gke/objects.ts';
import { attachPolicies, type PolicyOutcome } from './gateway/policies.ts';
import { gatewaysOf } from './gateway/routes.ts';
import type { RouteSpec } from './gateway/specs.ts';
import { type GatewayTranslation, translateGateway } from './gateway/translate.ts';
import { provision, type Provisioning } from './ingress/managed-certificates.ts';
import { type IngressTranslation, translateIngress } from './ingress/translate.ts';
import type { Custom } from './inventory.ts';
import type { Backend } from './model.ts';
import { type Advice, missing, type Site } from './site.ts';

export interface Review {
  ingresses: Map<V1Ingress, IngressTranslation>;
  certificates: Map<Custom, Provisioning>;
  /** Only those of GKE's classes. */
  gateways: Map<Custom, GatewayTranslation>;
  policies: PolicyOutcome[];
  /** Routes that name a Gateway which does not exist. No controller says anything of them. */
  strays: Advised[];
}

const serviceKey = ({ target }: Backend): string => `${target.namespace}/${target.service}`;

/** Google rules this out and does not say how it fails, so both go on serving here. */
function adviseOnSharing({ ingresses, gateways }: Review): void {
  const users = new Map(
    [...ingresses].flatMap(([ingress, { backends }]) => backends.map((backend) => [serviceKey(backend), ingress])),
  );
  for (const route of [...gateways.values()].flatMap(({ routes }) => routes)) {
    for (const service of new Set(route.backends.map(serviceKey))) {
      const ingress = users.get(service);
      if (!ingress) continue;
      const cause = `Service ${service} also backs Ingress ${namespacedName(ingress)}, and GKE does not support one Service behind both an Ingress and a Gateway.`;
      route.advice.push({
        reason: 'ServiceShared',
        cause,
        fix: 'Give the route a second Service with the same selector.',
      });
    }
  }
}

export function reviewTraffic(
  site: Site,
  acceptedBefore?: (gateway: Custom, route: Custom) => RouteSpec | undefined,
): Review {
  const { objects } = site;
  const policies = attachPolicies(site);
  const gateways = objects.all('Gateway').flatMap((gateway) => {
    const translation = translateGateway(gateway, site, policies, (route) => acceptedBefore?.(gateway, route));
    return translation ? [[gateway, translation] as const] : [];
  });
  const review: Review = {
    ingresses: new Map(objects.all('Ingress').map((ingress) => [ingress, translateIngress(ingress, site)])),
    certificates: new Map(objects.all('ManagedCertificate').map((each) => [each, provision(each, objects)])),
    gateways: new Map(gateways),
    policies: policies.outcomes,
    strays: objects.all('HTTPRoute').flatMap((object) =>
      gatewaysOf(object)
        .filter(({ namespace, name }) => !objects.get('Gateway', namespace, name))
        .map(({ namespace, name }) => ({
          kind: 'HTTPRoute',
          object,
          advice: missing('Gateway', `${namespace}/${name}`),
        })),
    ),
  };
  adviseOnSharing(review);
  return review;
}

export interface Advised {
  kind: 'Ingress' | 'ManagedCertificate' | 'Gateway' | 'HTTPRoute' | PolicyOutcome['kind'];
  object: KubernetesObject;
  advice: Advice;
}

/** Each piece of advice, with the object that it is about. */
export function adviceIn({ ingresses, certificates, gateways, policies, strays }: Review): Advised[] {
  const about = (kind: Advised['kind'], object: KubernetesObject, advice: Advice[] | Advice = []): Advised[] =>
    [advice].flat().map((each) => ({ kind, object, advice: each }));
  return [
    ...[...ingresses].flatMap(([ingress, { advice }]) => about('Ingress', ingress, advice)),
    ...[...certificates].flatMap(([certificate, { advice }]) => about('ManagedCertificate', certificate, advice)),
    ...[...gateways].flatMap(([gateway, { advice, routes }]) => [
      ...about('Gateway', gateway, advice),
      ...routes.flatMap((outcome) => about('HTTPRoute', outcome.route, outcome.advice)),
    ]),
    ...policies.flatMap(({ kind, policy, advice }) => about(kind, policy, advice)),
    ...strays,
  ];
}
