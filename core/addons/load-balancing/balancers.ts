import { randomBytes } from 'node:crypto';
import type { AddonContext, ComponentPlace } from '../../clusters/addons/addon.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { Listeners } from '../../timing/listeners.ts';
import { GATEWAY_CLASSES } from '../../traffic/gateway/classes.ts';
import type { Balancers, BalancerState, LoadBalancer, Owner } from '../../traffic/model.ts';
import { frontAddress } from './addresses.ts';
import type { StoredCompute } from './compute.ts';
import { ProxyContainers } from './containers.ts';
import { descriptionOf, GROUP, KIND, PROXIES, recordName, recordPath, reportOf } from './records.ts';
import type { Description, ProxyRecord } from './records.ts';

/** One of the two ranges from which Google's global proxies and its probers reach backends. */
const GOOGLE_RANGE = '35.191.0.0/16';
/** The classes whose proxies are in the network's proxy-only subnet. */
const REGIONAL_CLASSES = [
  'gce-internal',
  ...GATEWAY_CLASSES.filter(({ regional }) => regional).map(({ name }) => name),
];

function localUrlsOf(balancer: LoadBalancer, { localPorts }: ComponentPlace): BalancerState['localUrls'] {
  const fronts = balancer.type === 'application' ? balancer.listeners : balancer.ports;
  const urls = fronts
    .filter(({ port, protocol }) => protocol !== 'UDP' && localPorts[port])
    .map(({ port, protocol }) => [port, `${protocol.toLowerCase()}://127.0.0.1:${localPorts[port]}`] as const);
  return Object.fromEntries(urls);
}

/** Keeps each load balancer as a record in the cluster, from which its container and its configuration follow. */
export class ProxyBalancers implements Balancers {
  /** Until this resolves, `owners` misses those that exist. */
  readonly listed: Promise<void>;
  readonly #context: AddonContext;
  readonly #compute: StoredCompute;
  readonly #containers: ProxyContainers;
  readonly #changes = new Listeners();

  constructor(context: AddonContext, compute: StoredCompute) {
    const changed = (): void => this.#changes.emit();
    const { promise, resolve } = Promise.withResolvers<void>();
    this.listed = promise;
    this.#context = context;
    this.#compute = compute;
    this.#containers = new ProxyContainers(context, changed);
    compute.onChange(changed);
    context.watch([PROXIES], () => {
      resolve();
      changed();
    });
  }

  async ensure(balancer: LoadBalancer): Promise<void> {
    const { kube } = this.#context;
    const name = recordName(balancer.owner);
    const record = this.#record(balancer.owner);
    const description = JSON.stringify({ balancer, sourceRange: this.#sourceRange(balancer) } satisfies Description);
    if (record?.spec.description === description) return;
    if (!record) {
      const spec = { description, token: randomBytes(24).toString('hex') };
      const fresh: ProxyRecord = { apiVersion: `${GROUP}/v1`, kind: KIND, metadata: { name }, spec };
      if (await kube.create(PROXIES.path, fresh).catch(ignoreStatus(409))) return;
    }
    await kube.patch(recordPath(name), { spec: { description } });
  }

  async remove(owner: Owner): Promise<void> {
    await this.#context.kube.delete(recordPath(recordName(owner))).catch(ignoreStatus(404));
  }

  owners(): Owner[] {
    return this.#context.objects(PROXIES).map((record) => descriptionOf(record).balancer.owner);
  }

  get(owner: Owner): LoadBalancer | undefined {
    const record = this.#record(owner);
    return record && descriptionOf(record).balancer;
  }

  state(owner: Owner): BalancerState | undefined {
    const record = this.#record(owner);
    if (!record) return undefined;
    const { balancer } = descriptionOf(record);
    const { place, endpoints = {}, losses, error } = reportOf(record) ?? {};
    return {
      address: place && frontAddress(balancer, place),
      localUrls: place ? localUrlsOf(balancer, place) : {},
      endpoints,
      losses,
      error: this.#containers.failure(record.metadata.name) ?? error,
    };
  }

  /** It is also called when the Compute API's resources change. */
  onChange(listener: () => void): void {
    this.#changes.add(listener, this.#context.signal);
  }

  #record(owner: Owner): ProxyRecord | undefined {
    const name = recordName(owner);
    return this.#context.objects(PROXIES).find(({ metadata }) => metadata.name === name);
  }

  #sourceRange({ type, className }: LoadBalancer): string | undefined {
    if (type === 'network') return undefined;
    return (REGIONAL_CLASSES.includes(className) && this.#compute.proxyOnlyRange()) || GOOGLE_RANGE;
  }
}
