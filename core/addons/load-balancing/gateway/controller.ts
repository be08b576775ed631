import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { namespacedName } from '../../../gke/objects.ts';
import { EventRecorder } from '../../../kube/events.ts';
import { timestamp } from '../../../timing/clock.ts';
import { reconcileEach } from '../../../timing/each.ts';
import type { RouteOutcome } from '../../../traffic/gateway/routes.ts';
import type { RouteSpec } from '../../../traffic/gateway/specs.ts';
import type { GatewayTranslation } from '../../../traffic/gateway/translate.ts';
import type { Custom, Inventory } from '../../../traffic/inventory.ts';
import type { Balancers } from '../../../traffic/model.ts';
import type { Review } from '../../../traffic/review.ts';
import { ownerOf } from '../../../traffic/site.ts';
import { typed, type Writer } from '../routing/writer.ts';
import { annotatedPorts } from '../services/local-urls.ts';
import { gatewayStatus, policyStatus, routeStatus } from './status.ts';

const FINALIZER = 'gateway.finalizer.networking.gke.io';

type Kind = 'Gateway' | 'HTTPRoute';

const pairOf = (gateway: Custom, route: Custom): string => `${gateway.metadata?.uid} ${route.metadata?.uid}`;

export class GatewayController {
  readonly #context: AddonContext;
  readonly #balancers: Balancers;
  readonly #writer: Writer;
  readonly #events: EventRecorder;
  #accepted = new Map<string, RouteSpec | undefined>();
  readonly #told = new WeakSet<Custom>();

  constructor(context: AddonContext, balancers: Balancers, writer: Writer) {
    this.#context = context;
    this.#balancers = balancers;
    this.#writer = writer;
    this.#events = new EventRecorder(context, 'sc-gateway-controller');
  }

  acceptedBefore(gateway: Custom, route: Custom): RouteSpec | undefined {
    return this.#accepted.get(pairOf(gateway, route));
  }

  async sync(objects: Inventory, { gateways, policies }: Review): Promise<void> {
    const outcomes = [...gateways].flatMap(([gateway, { routes }]) =>
      routes.map((outcome) => ({ gateway, ...outcome })),
    );
    this.#accepted = new Map(outcomes.map(({ gateway, route, accepted }) => [pairOf(gateway, route), accepted]));
    const byRoute = Map.groupBy(outcomes, ({ route }) => route);
    const now = timestamp(this.#context.clock);
    const work = [
      ...objects.all('Gateway').map((gateway) => () => this.#syncGateway(gateway, gateways.get(gateway), now)),
      ...objects.all('HTTPRoute').map((route) => () => this.#syncRoute(route, byRoute.get(route) ?? [], now)),
      ...policies.map(
        ({ kind, policy, condition }) =>
          () =>
            this.#writer.status(kind, policy, policyStatus(policy, condition, now)),
      ),
    ];
    await reconcileEach(work, (each) => each());
  }

  async #syncGateway(gateway: Custom, translation: GatewayTranslation | undefined, now: string): Promise<void> {
    const owner = ownerOf('Gateway', gateway);
    if (!translation || gateway.metadata?.deletionTimestamp) {
      if (!gateway.metadata?.finalizers?.includes(FINALIZER)) return;
      await this.#balancers.remove(owner);
      await this.#writer.localUrls('Gateway', gateway);
      return this.#writer.finalizer('Gateway', gateway, FINALIZER, false);
    }
    const { balancer, failure, routes } = translation;
    await this.#writer.finalizer('Gateway', gateway, FINALIZER, true);
    if (balancer) await this.#balancers.ensure({ ...balancer, localPorts: annotatedPorts(gateway) });
    const state = this.#balancers.state(owner);
    const errors = [failure?.message, ...routes.map(({ error }) => error)].filter((error) => error !== undefined);
    const prefixed = errors.map((error) => `failed to translate Gateway "${namespacedName(gateway)}": ${error}`);
    this.#tell('Gateway', gateway, prefixed, state?.address !== undefined);
    if (state?.address) await this.#writer.localUrls('Gateway', gateway, state.localUrls);
    await this.#writer.status('Gateway', gateway, gatewayStatus(gateway, translation, state, now));
  }

  async #syncRoute(route: Custom, outcomes: RouteOutcome[], now: string): Promise<void> {
    const parents = outcomes.flatMap((outcome) => outcome.parents);
    const isAttached = outcomes.some(({ rules }) => rules.size > 0);
    if (outcomes.length > 0)
      this.#tell(
        'HTTPRoute',
        route,
        outcomes.flatMap(({ error }) => error ?? []),
        isAttached,
      );
    await this.#writer.status('HTTPRoute', route, routeStatus(route, parents, now));
  }

  #tell(kind: Kind, object: Custom, errors: string[], isServing: boolean): void {
    const key = namespacedName(object);
    const record = (type: 'Normal' | 'Warning', reason: string, message: string): void =>
      this.#events.record(kind, typed(kind, object), { type, reason, message });
    for (const error of errors) record('Warning', 'SYNC', error);
    // Good news is told once for each version of the object.
    if (this.#told.has(object)) return;
    record('Normal', object.metadata?.generation === 1 ? 'ADD' : 'UPDATE', key);
    if (!isServing || errors.length > 0) return;
    record('Normal', 'SYNC', `SYNC on ${key} was a success`);
    this.#told.add(object);
  }
}
