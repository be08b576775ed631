import type { V1Ingress } from '@kubernetes/client-node';
import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { annotationOf } from '../../../gke/objects.ts';
import { EventRecorder, type Notice } from '../../../kube/events.ts';
import { reconcileEach } from '../../../timing/each.ts';
import type { Provisioning } from '../../../traffic/ingress/managed-certificates.ts';
import type { IngressTranslation } from '../../../traffic/ingress/translate.ts';
import type { Custom } from '../../../traffic/inventory.ts';
import type { ApplicationBalancer, Balancers } from '../../../traffic/model.ts';
import { resolveTarget } from '../../../traffic/probes.ts';
import type { Review } from '../../../traffic/review.ts';
import { ownerOf, type Site } from '../../../traffic/site.ts';
import type { Certificates } from '../routing/certificates.ts';
import { typed, type Writer } from '../routing/writer.ts';
import { annotatedPorts } from '../services/local-urls.ts';
import { resourcesOf, statusAnnotations } from './annotations.ts';

const FINALIZER = 'networking.gke.io/ingress-finalizer-V2';
/**
 * A health check reads the readiness probe only when it is created. GKE is slow enough that pods applied together with
 * the Ingress exist by then, so a new backend waits this long for its first pod.
 */
const FIRST_POD_MS = 8000;

function lacksPods(site: Site, { backends }: ApplicationBalancer): boolean {
  return backends.some(({ id, target, checkConfigured }) => {
    const behind = resolveTarget(site.objects, target);
    return (
      !site.createdCheck(id) &&
      !checkConfigured &&
      behind?.service.spec?.selector !== undefined &&
      behind.pods.length === 0
    );
  });
}

export class IngressController {
  readonly #context: AddonContext;
  readonly #balancers: Balancers;
  readonly #writer: Writer;
  readonly #certificates: Certificates;
  readonly #events: EventRecorder;
  readonly #certificateEvents: EventRecorder;
  /** Until when each Ingress waits for pods, by its UID. */
  #waiting = new Map<string, number>();
  #passedAt = 0;

  constructor(context: AddonContext, balancers: Balancers, writer: Writer, certificates: Certificates) {
    this.#context = context;
    this.#balancers = balancers;
    this.#writer = writer;
    this.#certificates = certificates;
    this.#events = new EventRecorder(context, 'loadbalancer-controller');
    this.#certificateEvents = new EventRecorder(context, 'managed-certificate-controller');
  }

  /** The time of the next sync that no change will ask for. */
  get waitsUntil(): number {
    return Math.min(...[...this.#waiting.values()].filter((time) => time > this.#passedAt));
  }

  async sync(site: Site, { ingresses, certificates }: Review): Promise<void> {
    this.#passedAt = this.#context.clock.now();
    const lacking = [...ingresses.values()].flatMap(({ balancer }) =>
      balancer && lacksPods(site, balancer) ? balancer.owner.uid : [],
    );
    this.#waiting = new Map(lacking.map((uid) => [uid, this.#waiting.get(uid) ?? this.#passedAt + FIRST_POD_MS]));
    const work = [
      ...site.objects.all('Ingress').map((ingress) => () => this.#syncIngress(ingress, ingresses.get(ingress))),
      ...[...certificates].map(
        ([certificate, provisioning]) =>
          () =>
            this.#syncCertificate(certificate, provisioning),
      ),
    ];
    await reconcileEach(work, (each) => each());
  }

  async #syncIngress(ingress: V1Ingress, translation: IngressTranslation | undefined): Promise<void> {
    const { finalizers = [], deletionTimestamp } = ingress.metadata ?? {};
    if (!translation?.className || deletionTimestamp)
      return finalizers.includes(FINALIZER) ? this.#release(ingress) : undefined;
    const { balancer, warnings } = translation;
    if (!finalizers.includes(FINALIZER))
      this.#record(ingress, { type: 'Normal', reason: 'Sync', message: 'Scheduled for sync' });
    await this.#writer.finalizer('Ingress', ingress, FINALIZER, true);
    for (const warning of warnings) this.#record(ingress, { type: 'Warning', ...warning });
    if (balancer && (this.#waiting.get(balancer.owner.uid) ?? 0) <= this.#passedAt)
      await this.#balancers.ensure({ ...balancer, localPorts: annotatedPorts(ingress) });
    await this.#publish(ingress);
  }

  async #publish(ingress: V1Ingress): Promise<void> {
    const owner = ownerOf('Ingress', ingress);
    const [balancer, state] = [this.#balancers.get(owner), this.#balancers.state(owner)];
    if (balancer?.type !== 'application' || !state?.address) return;
    const { clusterId } = this.#context;
    for (const { annotation, kind, name } of resourcesOf(clusterId, ingress, balancer)) {
      if (name && !annotationOf(ingress, annotation))
        this.#record(ingress, { type: 'Normal', reason: 'Sync', message: `${kind} "${name}" created` });
    }
    // Whoever waits for the address finds the local URLs there already.
    await this.#writer.localUrls('Ingress', ingress, state.localUrls);
    await this.#writer.annotate('Ingress', ingress, statusAnnotations(clusterId, ingress, balancer, state));
    if (ingress.status?.loadBalancer?.ingress?.[0]?.ip === state.address) return;
    await this.#writer.status('Ingress', ingress, { loadBalancer: { ingress: [{ ip: state.address }] } });
    this.#record(ingress, { type: 'Normal', reason: 'IPChanged', message: `IP is now ${state.address}` });
  }

  /** For one that is being deleted, or is no longer GKE's to serve. */
  async #release(ingress: V1Ingress): Promise<void> {
    await this.#balancers.remove(ownerOf('Ingress', ingress));
    if (!ingress.metadata?.deletionTimestamp) {
      // Each write makes the next one meet a newer object, so the finalizer goes last, in a pass that finds nothing else to do.
      await this.#writer.localUrls('Ingress', ingress);
      await this.#writer.annotate('Ingress', ingress, statusAnnotations(this.#context.clusterId, ingress));
      if (ingress.status?.loadBalancer?.ingress)
        await this.#writer.status('Ingress', ingress, { loadBalancer: { ingress: null } });
    }
    await this.#writer.finalizer('Ingress', ingress, FINALIZER, false);
  }

  async #syncCertificate(certificate: Custom, { name, status, domains }: Provisioning): Promise<void> {
    const expiry = status === 'Active' ? this.#certificates.expiryOf(name) : undefined;
    const fields = { certificateName: name, certificateStatus: status, domainStatus: domains };
    await this.#writer.status('ManagedCertificate', certificate, {
      ...fields,
      ...((expiry || status !== 'Active') && { expireTime: expiry }),
    });
  }

  #record(ingress: V1Ingress, notice: Notice): void {
    const recorder = notice.reason === 'MissingCertificate' ? this.#certificateEvents : this.#events;
    recorder.record('Ingress', typed('Ingress', ingress), notice);
  }
}
