import type { V1Pod } from '@kubernetes/client-node';
import type { ComponentPlace } from '../../../clusters/addons/addon.ts';
import { isFinished } from '../../../gke/objects.ts';
import type { Clock } from '../../../timing/clock.ts';
import { Listeners, waitUntil } from '../../../timing/listeners.ts';
import type { Backend, BalancerState, Endpoint, ServicePort } from '../../../traffic/model.ts';
import { ownPorts } from '../addresses.ts';
import { MAIN_FILE } from '../haproxy/configuration.ts';
import { HOLD_SECONDS } from '../haproxy/supervisor.ts';
import { alertsIn, blame, gistOf } from '../haproxy/text.ts';
import { descriptionOf, reportOf, type Description, type ProxyRecord, type Report } from '../records.ts';
import { bundleOf, type Bundle } from './bundle.ts';
import type { ClusterView } from './cluster-view.ts';
import { ControlPort } from './control-port.ts';
import { Endpoints } from './endpoints.ts';
import { Losses } from './losses.ts';
import { StreamLimits } from './streams.ts';

/** A new load balancer shows its address once its pods are judged, or after this long. */
const FIRST_VERDICTS_MS = 1500;

/** What a proxy says when it asks for its next configuration. */
export interface Question {
  running: string;
  refused: string;
  refusal: string;
}

/** The agent's hold on one proxy, in one place. */
export class SteeredProxy {
  readonly place: ComponentPlace;
  readonly token: string;
  readonly losses: Losses;
  readonly #clock: Clock;
  readonly #onChange: () => void;
  readonly #control: ControlPort;
  readonly #health: Endpoints;
  readonly #streams: StreamLimits;
  readonly #changes = new Listeners();
  readonly #refusedParts = new Map<string, string>();
  #record: ProxyRecord;
  #description: Description;
  #endpoints: BalancerState['endpoints'] = {};
  #wanted: Bundle | undefined;
  /** Sent, and not yet answered for. */
  #applying: Bundle | undefined;
  #running: Bundle | undefined;
  /** Of a configuration in which no one part was at fault. */
  #refusal: { revision: string; gist: string } | undefined;
  #firstRanAt = Infinity;
  #isShown: boolean;

  constructor(record: ProxyRecord, place: ComponentPlace, clock: Clock, onChange: () => void) {
    const earlier = reportOf(record);
    this.place = place;
    this.token = record.spec.token;
    this.#clock = clock;
    this.#onChange = onChange;
    this.#record = record;
    this.#description = descriptionOf(record);
    this.#isShown = JSON.stringify(earlier?.place) === JSON.stringify(place);
    const port = ownPorts(this.#description.balancer).control;
    this.#control = new ControlPort({ address: place.address, port }, this.token);
    this.#health = new Endpoints({ clock, proxy: this.#control, earlier: earlier?.endpoints ?? {}, onChange });
    this.losses = new Losses(clock, onChange);
    this.#streams = new StreamLimits(this.#control, clock, this.losses);
  }

  update(record: ProxyRecord, view: ClusterView): void {
    if (record.spec.description !== this.#record.spec.description) this.#description = descriptionOf(record);
    this.#record = record;
    const { place, token } = this;
    const description = this.#description;
    const endpoints = this.#health.update(description.balancer, view);
    if (description.balancer.type === 'application') this.#streams.update(description.balancer, endpoints);
    this.#endpoints = endpoints;
    this.#wanted = bundleOf({ description, place, token, endpoints, view, refused: this.#refusedParts });
    // A new pod may have an old one's address, which changes nothing in the proxy.
    if (this.#isCurrent) this.#running = this.#wanted;
    const isJudged = Object.values(endpoints).every((all) => all.every(({ health }) => health !== 'unknown'));
    this.#isShown ||= (this.#isCurrent && isJudged) || this.#clock.now() >= this.#firstRanAt + FIRST_VERDICTS_MS;
    this.#changes.emit();
  }

  stop(): void {
    this.#health.stop();
    this.#streams.stop();
  }

  /** Resolves to the next bundle as soon as there is one, or to nothing after a while. */
  async answer({ running, refused, refusal }: Question, signal: AbortSignal): Promise<Bundle | undefined> {
    const known = (revision: string): Bundle | undefined =>
      [this.#wanted, this.#applying, this.#running].find((bundle) => bundle?.revision === revision);
    const state = (): string => [this.#running?.revision, this.#applying?.revision, this.#refusal?.revision].join();
    const before = state();
    this.#running = known(running);
    if (this.#running && this.#firstRanAt === Infinity) {
      this.#firstRanAt = this.#clock.now();
      this.#clock.after(FIRST_VERDICTS_MS + 10, this.#onChange);
    }
    const blamed = blame(known(refused)?.files[MAIN_FILE] ?? '', refusal);
    this.#applying = undefined;
    for (const [part, reason] of blamed) this.#refusedParts.set(part, reason);
    this.#refusal =
      refused && blamed.size === 0 ? { revision: refused, gist: gistOf(alertsIn(refusal)[0] ?? refusal) } : undefined;
    if (blamed.size > 0 || before !== state()) this.#onChange();

    const isNew = (): boolean => ![running, refused].includes(this.#wanted?.revision ?? running);
    const wait = { clock: this.#clock, ms: HOLD_SECONDS * 1000, signal };
    if (!(await waitUntil(isNew, (notice, until) => this.#changes.add(notice, until), wait))) return undefined;
    return (this.#applying = this.#wanted);
  }

  /** An endpoint counts as healthy only once the proxy sends it traffic. */
  report(): Report {
    const isAwaited = (id: string, endpoint: Endpoint): boolean =>
      endpoint.health === 'healthy' && this.#running !== undefined && !this.#takesTraffic(id, endpoint.pod);
    const endpoints = Object.entries(this.#endpoints).map(([id, all]) => [
      id,
      all.map((endpoint) => (isAwaited(id, endpoint) ? { ...endpoint, health: 'unknown' } : endpoint)),
    ]);
    const problems = [
      ...(this.#refusal && this.#refusal.revision === this.#wanted?.revision
        ? [`The proxy keeps its earlier configuration, and says of the new one: "${this.#refusal.gist}".`]
        : []),
      ...(this.#wanted?.problems ?? []),
    ];
    return {
      endpoints: Object.fromEntries(endpoints) as Report['endpoints'],
      losses: this.losses.counts,
      ...(this.#isShown && { place: this.place }),
      ...(problems.length > 0 && { error: problems.join(' ') }),
    };
  }

  /** The network endpoint groups that this pod belongs in, each with whether the pod takes its traffic. */
  groupsOf(pod: V1Pod, view: ClusterView): { backend: Backend; isHealthy: boolean }[] {
    const { balancer } = this.#description;
    const backends = balancer.type === 'application' ? balancer.backends : [];
    return backends
      .filter(({ neg, target }) => neg && view.selects(target, pod))
      .map((backend) => ({ backend, isHealthy: this.#takesTraffic(backend.id, pod.metadata?.name) }));
  }

  /** Whether traffic gets through to each Service that has pods. What they then say is their own affair. */
  async reachesPods(view: ClusterView, pods: V1Pod[]): Promise<boolean> {
    const { balancer } = this.#description;
    if (!this.#isCurrent) return false;
    const placed = pods.filter((pod) => pod.spec?.nodeName && !isFinished(pod));
    const hasPods = (target: ServicePort): boolean => placed.some((pod) => view.selects(target, pod));
    if (balancer.type === 'application') {
      const answers = (id: string, endpoint: Endpoint): boolean =>
        this.#health.hasAnswered(id, endpoint) && (endpoint.health === 'healthy' || endpoint.failure !== undefined);
      return balancer.backends.every(
        ({ id, target }) => !hasPods(target) || this.#endpoints[id]?.some((each) => answers(id, each)),
      );
    }
    const ports = balancer.ports.filter(({ protocol, target }) => protocol === 'TCP' && hasPods(target));
    const servers = ports.map(({ port }) => this.#running?.servers[port] ?? []);
    if (servers.some(({ length }) => length === 0)) return false;
    const outcomes = await Promise.all(servers.flat().map((server) => this.#control.isOpen(server).catch(() => false)));
    return outcomes.every(Boolean);
  }

  get #isCurrent(): boolean {
    return !this.#applying && this.#running !== undefined && this.#running.revision === this.#wanted?.revision;
  }

  #takesTraffic(backend: string, pod: string | undefined): boolean {
    const bundles = [this.#running, this.#applying ?? this.#running];
    return bundles.every((bundle) => bundle?.servers[backend]?.some((server) => server.pod === pod));
  }
}
