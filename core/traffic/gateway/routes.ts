// One HTTPRoute on one Gateway.
import { namespacedName, namespaceOf } from '../../gke/objects.ts';
import { storedOnly } from '../cloud.ts';
import { foresee } from '../diagnosis.ts';
import { parseSpec } from '../fields.ts';
import { covers } from '../hosts.ts';
import { GATEWAY_GROUP, type Custom } from '../inventory.ts';
import type { Backend, Rule } from '../model.ts';
import type { Advice, Site } from '../site.ts';
import { resolveBackend, type Unresolved } from './backends.ts';
import type { GatewayClass } from './classes.ts';
import { type Condition, type Failure, unless } from './conditions.ts';
import { allowsNamespace, type GatewayListener } from './listeners.ts';
import type { Policies } from './policies.ts';
import { translateRule } from './rules.ts';
import { type BackendReference, type ParentSpec, routeParentsSchema, routeSchema, type RouteSpec } from './specs.ts';
import { unsupportedIn } from './support.ts';

export interface Parent {
  site: Site;
  policies: Policies;
  gateway: Custom;
  gatewayClass: GatewayClass;
  listeners: GatewayListener[];
  /** The version of a route that this Gateway last accepted. It goes on serving while a later one is refused. */
  acceptedBefore(route: Custom): RouteSpec | undefined;
}

export interface RouteOutcome {
  route: Custom;
  parents: { parentRef: ParentSpec; conditions: Condition[] }[];
  /** The version that serves. */
  accepted?: RouteSpec;
  /** What GKE's event says of it. */
  error?: string;
  /** Its rules on each listener that it is attached to. */
  rules: Map<GatewayListener, Rule[]>;
  backends: Backend[];
  advice: Advice[];
}

type Hosts = (string | undefined)[];

function sharedHosts(listener: string | undefined, route: string[]): Hosts {
  if (route.length === 0) return [listener];
  return route.flatMap((host) => (covers(listener, host) ? [host] : covers(host, listener) ? [listener] : []));
}

function attach(
  { site, gateway, listeners }: Parent,
  route: Custom,
  hostnames: string[],
  { sectionName, port }: ParentSpec,
): Map<GatewayListener, Hosts> | Failure {
  const refuse = (reason: string, why: string, fix: string, only?: Advice['only']): Failure => {
    const message = `Gateway ${namespacedName(gateway)} has no listener ${why}.`;
    return { reason, message, advice: { reason: 'RouteNotAttached', cause: message, fix, only } };
  };
  const named = listeners.filter(
    ({ spec }) => (sectionName ?? spec.name) === spec.name && (port ?? spec.port) === spec.port,
  );
  if (named.length === 0)
    return refuse(
      'NoMatchingParent',
      'with the name and port in parentRefs',
      'Correct sectionName or port, or leave them out.',
    );
  const open = named.filter(
    ({ spec, takesRoutes }) => takesRoutes && allowsNamespace(site, gateway, spec, namespaceOf(route)),
  );
  if (open.length === 0)
    return refuse(
      'NotAllowedByListeners',
      `that allows HTTPRoutes from the namespace ${namespaceOf(route)}`,
      "Allow it in the listener's allowedRoutes.",
      'cluster',
    );
  const attached = open
    .map((listener) => [listener, sharedHosts(listener.spec.hostname, hostnames)] as const)
    .filter(([, hosts]) => hosts.length > 0);
  if (attached.length > 0) return new Map(attached);
  return refuse(
    'NoMatchingListenerHostname',
    `for ${hostnames.join(', ')}`,
    "Make the route's hostnames agree with the listener's.",
  );
}

function read(route: Custom, gatewayClass: GatewayClass): { spec?: RouteSpec; invalid?: Failure } {
  const { value, problem } = parseSpec(routeSchema, route.spec);
  const [unsupported] = value
    ? value.rules.flatMap((rule) => [...unsupportedIn(rule, gatewayClass)])
    : [{ message: `${problem}.`, fix: 'Correct that field.' }];
  if (!unsupported) return { spec: value };
  const advice = {
    reason: 'UnsupportedRoute',
    cause: `GKE refuses this route: ${unsupported.message}`,
    fix: unsupported.fix,
  };
  return { invalid: { reason: 'Invalid', message: misconfigured(route, unsupported.message), advice } };
}

function misconfigured(route: Custom, message: string): string {
  return `Error GWCER104: HTTPRoute "${namespacedName(route)}" is misconfigured, err: ${message}`;
}

function* notActedOn({ rules }: RouteSpec): Generator<Advice> {
  for (const { type, requestMirror } of rules.flatMap(({ filters }) => filters)) {
    if (type === 'CORS') yield storedOnly('The CORS filter', 'it adds no header');
    if (requestMirror?.fraction || (requestMirror?.percent ?? 100) < 100)
      yield storedOnly("A mirror's share", 'every request is mirrored');
  }
}

export function gatewaysOf(route: Custom): { namespace: string; name: string; parentRef: ParentSpec }[] {
  return (routeParentsSchema.safeParse(route.spec).data?.parentRefs ?? [])
    .filter(({ group, kind }) => group === GATEWAY_GROUP && kind === 'Gateway')
    .map((parentRef) => ({ namespace: parentRef.namespace ?? namespaceOf(route), name: parentRef.name, parentRef }));
}

/** Undefined for a route that does not name the Gateway. */
export function translateRoute(parent: Parent, route: Custom): RouteOutcome | undefined {
  const parentRefs = gatewaysOf(route)
    .filter(({ namespace, name }) => `${namespace}/${name}` === namespacedName(parent.gateway))
    .map(({ parentRef }) => parentRef);
  if (parentRefs.length === 0) return undefined;

  const { spec = parent.acceptedBefore(route), invalid } = read(route, parent.gatewayClass);
  const advice = [...(invalid ? [invalid.advice] : []), ...(spec ? notActedOn(spec) : [])];
  const backends: Backend[] = [];
  let unresolved: Unresolved | undefined;
  const resolve = (reference: BackendReference): string | undefined => {
    const found = resolveBackend(parent.site, parent.policies, namespaceOf(route), reference);
    advice.push(...[found.advice].flat());
    if ('backend' in found) backends.push(found.backend);
    else unresolved ??= { ...found, message: misconfigured(route, found.message) };
    return 'backend' in found ? found.backend.id : undefined;
  };
  const translated = (spec?.rules ?? []).flatMap((rule) => translateRule(rule, namespacedName(route), resolve));
  for (const backend of new Map(backends.map((each) => [each.id, each])).values()) {
    const leading = translated.filter(
      ({ action }) => action.type === 'forward' && action.targets.some((target) => target.backend === backend.id),
    );
    advice.push(
      ...foresee(
        parent.site.objects,
        'Gateway',
        backend,
        leading.flatMap(({ match }) => match.path?.value ?? []),
      ),
    );
  }
  const error = (invalid ?? unresolved)?.message;

  const rules = new Map<GatewayListener, Rule[]>();
  const parents = parentRefs.map((parentRef) => {
    const attached = attach(parent, route, spec?.hostnames ?? [], parentRef);
    const detached = attached instanceof Map ? undefined : attached;
    if (detached) advice.push(detached.advice);
    for (const [listener, hosts] of spec && attached instanceof Map ? attached : [])
      rules.set(
        listener,
        hosts.flatMap((host) => translated.map((rule) => ({ ...rule, match: { ...rule.match, host } }))),
      );
    const failure = error ?? detached?.message;
    const reconciled = unless(
      'Reconciled',
      failure ? { reason: 'Invalid', message: failure } : undefined,
      'ReconciliationSucceeded',
    );
    return {
      parentRef,
      conditions: [unless('ResolvedRefs', unresolved), unless('Accepted', detached ?? invalid), reconciled],
    };
  });
  return { route, parents, accepted: spec, error, rules, backends: rules.size > 0 ? backends : [], advice };
}
