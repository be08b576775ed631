import { nameOf, namespacedName, namespaceOf } from '../../gke/objects.ts';
import { missingAddress, missingProxyOnlySubnet, noProxyOnlySubnet, reservedAddress } from '../cloud.ts';
import { parseSpec } from '../fields.ts';
import { GATEWAY_GROUP, type Custom } from '../inventory.ts';
import { NOT_FOUND } from '../ingress/url-map.ts';
import type { Action, ApplicationBalancer, Backend, Listener, LoadBalancer } from '../model.ts';
import { type Advice, cloudName, ownerOf, type Site } from '../site.ts';
import { GATEWAY_CLASSES, type GatewayClass } from './classes.ts';
import { type Condition, type Failure, fails, holds, unless } from './conditions.ts';
import { type GatewayListener, listenerAdvice, listenersOf } from './listeners.ts';
import type { Policies } from './policies.ts';
import { type Parent, type RouteOutcome, translateRoute } from './routes.ts';
import { byPrecedence } from './rules.ts';
import { gatewayClassNameSchema, gatewaySchema, type GatewaySpec } from './specs.ts';

const NO_ROUTE: Action = { type: 'respond', status: 404, body: 'fault filter abort' };

export interface ListenerOutcome {
  name: string;
  supportedKinds: { group: string; kind: string }[];
  attachedRoutes: number;
  /** `Accepted` and `ResolvedRefs`. The others depend on the data plane. */
  conditions: Condition[];
}

export interface GatewayTranslation {
  className: string;
  accepted: Condition;
  /** Why it cannot be programmed. What was made of an earlier version then stays as it is. */
  failure?: Failure;
  balancer?: ApplicationBalancer;
  listeners: ListenerOutcome[];
  routes: RouteOutcome[];
  advice: Advice[];
}

/** Undefined for another controller's Gateway. */
function gatewayClassOf(gateway: Custom): GatewayClass | undefined {
  const className = gatewayClassNameSchema.safeParse(gateway.spec).data?.gatewayClassName;
  return GATEWAY_CLASSES.find(({ name }) => name === className);
}

function invalid(gateway: Custom, why: string, fix: string, reason = 'Invalid'): Failure {
  const advice = { reason: 'InvalidGateway', cause: `GKE refuses this Gateway: ${why}`, fix };
  return { reason, message: `Error GWCER106: Gateway "${namespacedName(gateway)}" is invalid, err: ${why}.`, advice };
}

function addressOf(
  { site, gateway, gatewayClass }: Parent,
  { addresses }: GatewaySpec,
): { reserved?: LoadBalancer['reserved']; failure?: Failure } {
  for (const { type, value } of addresses) {
    if (type !== 'NamedAddress') {
      const why = `unsupported address type "${type}", only "NamedAddress" is supported.`;
      return { failure: invalid(gateway, why, 'Reserve an address, and give its name with the type NamedAddress.') };
    }
    if (reservedAddress(site, value, gatewayClass.regional)) continue;
    const advice = missingAddress(site, value, gatewayClass.regional);
    return { failure: { reason: 'Invalid', message: `Error GWCER106: address "${value}" does not exist`, advice } };
  }
  return { reserved: addresses[0] && reservedAddress(site, addresses[0].value, gatewayClass.regional) };
}

function subnetFailure({ site, gateway, gatewayClass }: Parent): Failure | undefined {
  if (!gatewayClass.regional || site.compute.hasProxyOnlySubnet) return undefined;
  const proxy = cloudName(`gkegw1-${site.clusterId.slice(0, 4)}`, [namespaceOf(gateway), nameOf(gateway)]);
  const message = `error cause: gceSync: generic::invalid_argument: Insert: ${noProxyOnlySubnet(`regions/${site.region}/targetHttpProxies/${proxy}`)}`;
  return { reason: 'Pending', message, advice: missingProxyOnlySubnet(site, gatewayClass.name) };
}

/** The Gateway's listeners that share a port are one listener of the load balancer. */
function portsOf({ site, gatewayClass, listeners }: Parent, routes: RouteOutcome[]): Listener[] {
  const served = listeners.filter(({ refusal }) => !refusal);
  return [...new Set(served.map(({ spec }) => spec.port))].map((port) => {
    const sharing = served.filter(({ spec }) => spec.port === port);
    const rules = byPrecedence(
      routes.flatMap((route) => sharing.flatMap((listener) => route.rules.get(listener) ?? [])),
    );
    const hosts = [...new Set(rules.flatMap(({ match }) => match.host ?? []))].sort();
    return {
      port,
      protocol: sharing[0]?.spec.protocol === 'HTTPS' ? 'HTTPS' : 'HTTP',
      certificates: sharing.flatMap(({ certificates, preShared }) => [
        ...certificates,
        ...preShared.flatMap((name) => site.issued(name, hosts) ?? []),
      ]),
      rules: [...rules, { match: {}, action: gatewayClass.classic ? NOT_FOUND : NO_ROUTE }],
    };
  });
}

function outcomeOf(listener: GatewayListener, routes: RouteOutcome[]): ListenerOutcome {
  const { spec, refusal, takesRoutes, wrongKinds, wrongCertificate } = listener;
  return {
    name: spec.name,
    supportedKinds: takesRoutes ? [{ group: GATEWAY_GROUP, kind: 'HTTPRoute' }] : [],
    attachedRoutes: routes.filter(({ rules }) => rules.has(listener)).length,
    conditions: [unless('ResolvedRefs', wrongCertificate ?? wrongKinds), unless('Accepted', refusal)],
  };
}

function rejectionOf({ gateway, listeners }: Parent, spec: GatewaySpec): Failure | undefined {
  if (spec.infrastructure?.parametersRef)
    return invalid(
      gateway,
      'infrastructure.parametersRef is not supported.',
      'Remove it, and use a GCPGatewayPolicy.',
      'InvalidParameters',
    );
  if (listeners.some(({ refusal }) => !refusal)) return undefined;
  return invalid(gateway, 'none of its listeners is valid.', 'Give it an HTTP or HTTPS listener.', 'ListenersNotValid');
}

/** Undefined for another controller's Gateway. A route that is refused holds up no other. */
export function translateGateway(
  gateway: Custom,
  site: Site,
  policies: Policies,
  acceptedBefore: Parent['acceptedBefore'] = () => undefined,
): GatewayTranslation | undefined {
  const gatewayClass = gatewayClassOf(gateway);
  if (!gatewayClass) return undefined;
  const className = gatewayClass.name;
  const { value: spec, problem } = parseSpec(gatewaySchema, gateway.spec);
  if (!spec) {
    const failure = invalid(gateway, `${problem}.`, 'Correct that field.');
    return {
      className,
      accepted: fails('Accepted', failure),
      failure,
      listeners: [],
      routes: [],
      advice: [failure.advice],
    };
  }

  const listeners = listenersOf(site, gateway, spec.listeners);
  const parent: Parent = { site, policies, gateway, gatewayClass, listeners, acceptedBefore };
  const routes = site.objects.all('HTTPRoute').flatMap((route) => translateRoute(parent, route) ?? []);
  const rejection = rejectionOf(parent, spec);
  const { reserved, failure: wrongAddress } = addressOf(parent, spec);
  const [wrongCertificate] = listeners.flatMap((listener) => listener.wrongCertificate ?? []);
  const noSubnet = subnetFailure(parent);
  const untranslated = rejection ?? wrongCertificate ?? wrongAddress;
  const failure = untranslated ? { ...untranslated, reason: 'Invalid' } : noSubnet;

  const backends = new Map<string, Backend>(
    routes.flatMap((route) => route.backends.map((backend) => [backend.id, backend])),
  );
  const { namespace, name } = ownerOf('Gateway', gateway);
  const reach = policies.gateways.get(`${namespace}/${name}`)?.allowGlobalAccess ? 'global' : 'region';
  const balancer: ApplicationBalancer = {
    type: 'application',
    owner: ownerOf('Gateway', gateway),
    className,
    flavor: gatewayClass.classic ? 'classic' : 'envoy',
    reserved,
    internal: className === 'gke-l7-rilb' ? reach : undefined,
    listeners: portsOf(parent, routes),
    backends: [...backends.values()],
  };
  const partly = listeners.some(({ refusal }) => refusal);
  return {
    className,
    accepted: rejection ? fails('Accepted', rejection) : holds('Accepted', partly ? 'ListenersNotValid' : 'Accepted'),
    failure,
    balancer: failure ? undefined : balancer,
    listeners: listeners.map((listener) => outcomeOf(listener, routes)),
    routes,
    advice: [
      ...listeners.flatMap(listenerAdvice),
      ...[rejection, wrongAddress, noSubnet].flatMap((each) => each?.advice ?? []),
    ],
  };
}
