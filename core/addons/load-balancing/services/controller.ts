import type { V1Service } from '@kubernetes/client-node';
import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { regionOf } from '../../../gke/names.ts';
import { namespacedName } from '../../../gke/objects.ts';
import { ignoreStatus } from '../../../kube/api.ts';
import { EventRecorder } from '../../../kube/events.ts';
import { objectPath, SERVICES } from '../../../kube/resources.ts';
import { reconcileEach } from '../../../timing/each.ts';
import type { Balancers, ComputeResources } from '../../../traffic/model.ts';
import { wantsLoadBalancer } from '../../../traffic/services.ts';
import { describeService, ownerOf } from './describe.ts';
import { LOCAL_URLS, localUrlsName, localUrlsOf, schemeOf, TERRAFORM_LOCAL_URLS } from './local-urls.ts';

class ServiceController {
  readonly #context: AddonContext;
  readonly #balancers: Balancers;
  readonly #compute: () => ComputeResources;
  readonly #events: EventRecorder;

  constructor(context: AddonContext, balancers: Balancers, compute: () => ComputeResources) {
    this.#context = context;
    this.#balancers = balancers;
    this.#compute = compute;
    this.#events = new EventRecorder(context, 'service-controller');
  }

  async reconcile(): Promise<void> {
    const services = this.#context.objects(SERVICES);
    const wanted = services.filter(wantsLoadBalancer);
    const former = services.filter((service) => service.spec?.type !== 'LoadBalancer' && localUrlsOf(service));
    this.#context.report('localUrls', Object.fromEntries(wanted.map((it) => [namespacedName(it), this.#urls(it)])));
    const uids = new Set(wanted.map(({ metadata }) => metadata?.uid));
    const gone = this.#balancers.owners().filter(({ kind, uid }) => kind === 'Service' && !uids.has(uid));
    await reconcileEach(gone, (owner) => this.#balancers.remove(owner));

    const ours = regionOf(this.#context.declared().cluster.key.location);
    const addresses = wanted.length > 0 ? this.#compute().addresses.filter(({ region }) => region === ours) : [];
    await reconcileEach([...wanted, ...former], async (service) => {
      if (!wantsLoadBalancer(service)) return this.#annotate(service, null);
      await this.#balancers.ensure(describeService(service, addresses));
      await this.#show(service);
    });
  }

  /** By the Service's port. */
  #urls(service: V1Service): Record<number, string> {
    const served = this.#balancers.state(ownerOf(service))?.localUrls ?? {};
    const urls = (service.spec?.ports ?? []).flatMap((port) => {
      const url = port.protocol === 'TCP' && served[port.port];
      return url ? [[port.port, url.replace(/^\w+/, schemeOf(port))] as const] : [];
    });
    return Object.fromEntries(urls);
  }

  async #show(service: V1Service): Promise<void> {
    const { address: ip, error } = this.#balancers.state(ownerOf(service)) ?? {};
    if (error) {
      const message = `Error syncing load balancer: ${error}`;
      this.#events.record('Service', service, { type: 'Warning', reason: 'SyncLoadBalancerFailed', message });
    }
    if (!ip) return;
    const urls = this.#urls(service);
    if (localUrlsOf(service) !== JSON.stringify(urls)) await this.#annotate(service, JSON.stringify(urls));
    if (service.status?.loadBalancer?.ingress?.[0]?.ip === ip) return;
    // As on GKE, each node takes its own pods' traffic for the address straight to the Service's pods.
    const status = { loadBalancer: { ingress: [{ ip, ipMode: 'VIP' }] } };
    await this.#context.kube.patch(`${objectPath(SERVICES, service)}/status`, { status }).catch(ignoreStatus(404));
    const where = Object.entries(urls).map(([port, url]) => `; port ${port} answers at ${url}`);
    const message = `Ensured load balancer${where.join('')}`;
    this.#events.record('Service', service, { type: 'Normal', reason: 'EnsuredLoadBalancer', message });
  }

  async #annotate(service: V1Service, urls: string | null): Promise<void> {
    // The cache drops managedFields.
    const whole = await this.#context.kube.get<V1Service>(objectPath(SERVICES, service)).catch(ignoreStatus(404));
    if (!whole) return;
    const annotations = { [LOCAL_URLS]: null, [TERRAFORM_LOCAL_URLS]: null, [localUrlsName(whole)]: urls };
    await this.#context.kube
      .patch(objectPath(SERVICES, service), { metadata: { annotations } })
      .catch(ignoreStatus(404));
  }
}

/** Gives each Service of the type LoadBalancer a load balancer, an address and its local URLs. */
export function serveServices(context: AddonContext, balancers: Balancers, compute: () => ComputeResources): void {
  const controller = new ServiceController(context, balancers, compute);
  balancers.onChange(context.watch([SERVICES], () => controller.reconcile()));
}
