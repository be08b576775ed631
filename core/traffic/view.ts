// A load balancer as the window and `drydock describe` show it.
import { nameOf } from '../gke/objects.ts';
import { containersAreReady, describeCheck, describeFailure } from './diagnosis.ts';
import { localHostOf } from './hosts.ts';
import type { Inventory } from './inventory.ts';
import type {
  ApplicationBalancer,
  Backend,
  BalancerState,
  Endpoint,
  Listener,
  LoadBalancer,
  Match,
  NetworkBalancer,
  Owner,
  PathChange,
  Rule,
  ValueMatch,
} from './model.ts';
import { resolveTarget } from './probes.ts';
import type { Advice } from './site.ts';

export interface BalancerView {
  kind: Owner['kind'];
  namespace: string;
  name: string;
  className: string;
  /** `degraded` has an address and an error or an unhealthy backend. `failing` and `pending` have no address. */
  status: 'serving' | 'degraded' | 'failing' | 'pending';
  address?: string;
  /** The name of its reserved address. */
  reserved?: string;
  frontends: FrontendView[];
  backends: BackendView[];
  /** In GKE's words. */
  errors: string[];
  advice: Omit<Advice, 'only'>[];
}

/** The ports that share their rules. */
export interface FrontendView {
  ports: { port: number; protocol: string; localUrl?: string }[];
  /** The first that matches wins. */
  rules: RuleView[];
}

export interface RuleView {
  host?: string;
  /** Such as `/api/*`. Absent for a plain TCP or UDP port. */
  path?: string;
  /** What else a request must have, and what is changed in it, such as `header x-canary: true`. */
  details: string[];
  /** Opens the rule from this machine. Absent where a browser cannot make a request that matches. */
  url?: string;
  /** By the backend's id, with its share in percent. */
  targets: { backend: string; share: number }[];
  /** What the load balancer answers by itself, such as `404`. */
  reply?: string;
}

export interface BackendView {
  id: string;
  namespace: string;
  service: string;
  port: number;
  /** Such as `GET /healthz`. */
  check?: string;
  pods: { name: string; health: Endpoint['health'] | 'starting'; reason?: string }[];
}

function pathText({ path }: Match): string {
  if (!path) return '/*';
  return { exact: path.value, startsWith: `${path.value}*`, segments: `${path.value}/*`, regex: `~ ${path.value}` }[
    path.type
  ];
}

function urlOf({ host, path, headers, query = [] }: Match, localUrl: string | undefined): string | undefined {
  if (!localUrl || headers || [path, ...query].some((each) => each?.type === 'regex')) return undefined;
  const origin = host ? localUrl.replace('127.0.0.1', localHostOf(host)) : localUrl;
  const pairs = query.map(({ name, value }) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`);
  return `${origin}${path?.value ?? '/'}${pairs.length > 0 ? `?${pairs.join('&')}` : ''}`;
}

function changeText({ scheme, host, path }: { scheme?: string; host?: string; path?: PathChange }): string {
  const pathPart = path && (path.type === 'full' ? path.value : `${path.value}/*`);
  return host || pathPart
    ? `${scheme ? `${scheme}://` : ''}${host ?? ''}${pathPart ?? ''}`
    : (scheme?.toUpperCase() ?? 'itself');
}

function ruleView({ match, action, route }: Rule, localUrl: string | undefined, backends: Backend[]): RuleView {
  const valueText =
    (what: string) =>
    ({ name, type, value }: ValueMatch) =>
      `${what} ${name} ${type === 'regex' ? '~' : '='} ${value}`;
  const conditions = [
    ...(match.headers ?? []).map(valueText('header')),
    ...(match.query ?? []).map(valueText('query')),
  ];
  const view = {
    host: match.host,
    path: pathText(match),
    details: [...conditions, ...(route ? [`HTTPRoute ${route}`] : [])],
    targets: [],
  };
  if (action.type === 'respond') return { ...view, reply: String(action.status) };
  const url = urlOf(match, localUrl);
  if (action.type === 'redirect') return { ...view, url, reply: `${action.status} to ${changeText(action)}` };

  const total = action.targets.reduce((sum, { weight }) => sum + weight, 0);
  const shares = action.targets.map(({ backend, weight }) => ({
    backend,
    share: Math.round((1000 * weight) / total) / 10,
  }));
  const lost = shares.filter(({ backend }) => !backend).reduce((sum, { share }) => sum + share, 0);
  const mirror = backends.find(({ id }) => id === action.mirror)?.target.service;
  return {
    ...view,
    details: [
      ...(action.rewrite ? [`rewritten to ${changeText(action.rewrite)}`] : []),
      ...(mirror ? [`mirrored to ${mirror}`] : []),
      ...view.details,
    ],
    url,
    targets: shares.flatMap(({ backend, share }) => (backend ? [{ backend, share }] : [])),
    reply: shares.every(({ backend }) => backend) ? undefined : lost === 100 ? '500' : `500 for ${lost}%`,
  };
}

function backendView(objects: Inventory, { id, target, healthCheck }: Backend, endpoints: Endpoint[]): BackendView {
  const pods = endpoints.map(({ pod: name, health, failure, port }): BackendView['pods'][number] => {
    if (health !== 'unhealthy') return { name, health };
    const pod = objects.get('Pod', target.namespace, name);
    const reason = failure && `The health check ${describeFailure(failure, healthCheck, port)}.`;
    return { name, health: pod && !containersAreReady(pod) ? 'starting' : health, reason };
  });
  pods.sort((a, b) => a.name.localeCompare(b.name));
  return {
    id,
    namespace: target.namespace,
    service: target.service,
    port: target.port,
    check: describeCheck(healthCheck),
    pods,
  };
}

type Drawing = Pick<BalancerView, 'frontends' | 'backends'>;

function drawApplication(
  objects: Inventory,
  { listeners, backends }: ApplicationBalancer,
  state: BalancerState | undefined,
): Drawing {
  const groups = new Map<string, Listener[]>();
  for (const listener of listeners) {
    const key = JSON.stringify(listener.rules);
    groups.set(key, [...(groups.get(key) ?? []), listener]);
  }
  const frontends = [...groups.values()].map((group) => {
    const ports = group.map(({ port, protocol }) => ({ port, protocol, localUrl: state?.localUrls[port] }));
    // A browser does not trust every certificate, so a link takes plain HTTP where it can.
    const { localUrl } = ports.find(({ protocol }) => protocol === 'HTTP') ?? ports[0] ?? {};
    const rules = group[0]?.rules ?? [];
    // Nothing gets past a rule that matches every request.
    const last = rules.findIndex(({ match }) => Object.values(match).every((part) => part === undefined));
    return { ports, rules: rules.slice(0, last + 1).map((rule) => ruleView(rule, localUrl, backends)) };
  });
  return {
    frontends,
    backends: backends.map((backend) => backendView(objects, backend, state?.endpoints[backend.id] ?? [])),
  };
}

function drawNetwork(objects: Inventory, { ports }: NetworkBalancer, state: BalancerState | undefined): Drawing {
  const drawn = ports.map(({ protocol, port, target }) => {
    const id = `${protocol}-${port}`;
    const localUrl = protocol === 'TCP' ? state?.localUrls[port] : undefined;
    const running = resolveTarget(objects, target)?.pods.filter(({ status }) => status?.phase === 'Running') ?? [];
    const pods = running.map((pod): BackendView['pods'][number] => ({
      name: nameOf(pod),
      health: pod.metadata?.deletionTimestamp ? 'draining' : containersAreReady(pod) ? 'healthy' : 'starting',
    }));
    const url = localUrl?.startsWith('http') ? localUrl : undefined;
    return {
      frontend: {
        ports: [{ port, protocol, localUrl }],
        rules: [{ details: [], url, targets: [{ backend: id, share: 100 }] }],
      },
      backend: { id, namespace: target.namespace, service: target.service, port, pods },
    };
  });
  return { frontends: drawn.map(({ frontend }) => frontend), backends: drawn.map(({ backend }) => backend) };
}

export interface Shown {
  owner: Owner;
  className: string;
  /** The one that runs, which is an earlier version while the latest has an error. */
  balancer?: LoadBalancer;
  state?: BalancerState;
  errors: string[];
  advice: Advice[];
}

export function balancerView(
  objects: Inventory,
  { owner, className, balancer, state, errors: stated, advice }: Shown,
): BalancerView {
  const drawing = !balancer
    ? { frontends: [], backends: [] }
    : balancer.type === 'application'
      ? drawApplication(objects, balancer, state)
      : drawNetwork(objects, balancer, state);
  const errors = [...new Set([...stated, ...(state?.error ? [state.error] : [])])];
  const ailing = drawing.backends.some(
    ({ pods }) => pods.some(({ health }) => health === 'unhealthy') || !pods.some(({ health }) => health === 'healthy'),
  );
  const isIgnored = !balancer && advice.some(({ reason }) => reason === 'IngressClassIgnored');
  const unaddressed = errors.length > 0 || isIgnored ? 'failing' : 'pending';
  return {
    kind: owner.kind,
    namespace: owner.namespace,
    name: owner.name,
    className,
    status: state?.address ? (errors.length > 0 || ailing ? 'degraded' : 'serving') : unaddressed,
    address: state?.address,
    reserved: balancer?.reserved?.name,
    ...drawing,
    errors,
    advice: [
      ...new Map(advice.map(({ reason, cause, fix, harmless }) => [cause, { reason, cause, fix, harmless }])).values(),
    ],
  };
}
