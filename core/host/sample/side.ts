import { podMonthlyCost } from '../../autopilot/cost.ts';
import type { ManagerContext } from '../../clusters/context.ts';
import { DEFAULT_REGION, DEFAULT_ZONE } from '../../gke/catalog/locations.ts';
import { clusterCost, forwardingRulesItem } from '../../gke/cost.ts';
import { messageOf } from '../../gke/errors.ts';
import type { Cluster } from '../../gke/model.ts';
import { clusterPath, locationPath, workloadPoolOf, type ClusterKey } from '../../gke/names.ts';
import { ApiError, type AppClient } from '../../protocol/client.ts';
import { MODE_NAMES, type SampleAnswer, type SampleSide } from '../../protocol/sample.ts';
import type { ClusterDetail, OperationView } from '../../protocol/views.ts';
import { poll, unlessAborted } from '../../timing/waiting.ts';
import { podImage } from '../live-doctor/pods.ts';
import { answerAt } from '../local-url.ts';
import { manifests, NAME, NAMESPACE, podSpec, PROJECT } from './application.ts';
import { LABEL } from './bucket.ts';

const LOOK_EVERY_MS = 400;
const LONGEST_ANSWER = 600;
const PATIENCE_MINUTES = 5;

const CLUSTERS: Record<SampleSide['mode'], Cluster & { location: string }> = {
  autopilot: { location: DEFAULT_REGION, autopilot: { enabled: true } },
  standard: {
    location: DEFAULT_ZONE,
    workloadIdentityConfig: { workloadPool: workloadPoolOf(PROJECT) },
    nodePools: [{ name: 'default-pool', initialNodeCount: 1, config: { machineType: 'e2-medium' } }],
  },
};

type Standing = Pick<SampleSide, 'status' | 'url'>;

function isOurs({ cluster }: ClusterDetail): boolean {
  return cluster.resourceLabels?.[LABEL] !== undefined;
}

/** The sample on one cluster. Every step starts from what is there, so any can be broken off and taken again. */
export class Side {
  readonly #mode: SampleSide['mode'];
  readonly #key: ClusterKey;
  readonly #client: AppClient;
  readonly #context: ManagerContext;
  readonly #image: string;

  constructor(mode: SampleSide['mode'], client: AppClient, context: ManagerContext) {
    this.#mode = mode;
    this.#key = { project: PROJECT, location: CLUSTERS[mode].location, name: `sample-${mode}` };
    this.#client = client;
    this.#context = context;
    this.#image = podImage(context.store.settings.get());
  }

  manifests(): string {
    return manifests(podSpec(this.#image, MODE_NAMES[this.#mode]));
  }

  async view(): Promise<SampleSide> {
    const detail = await this.#find();
    const ours = detail && isOurs(detail) ? detail : undefined;
    const standing = ours ? await this.#standing(ours) : { status: 'Not created' };
    return { mode: this.#mode, key: this.#key, exists: ours !== undefined, ...standing, cost: this.#cost(ours) };
  }

  async answer(): Promise<SampleAnswer> {
    const answer = await this.#read(this.#context.signal).then(
      (text) => ({ hasRead: true, text }),
      (error: unknown) => ({ hasRead: false, text: messageOf(error) }),
    );
    return { ...answer, text: answer.text.slice(0, LONGEST_ANSWER) };
  }

  /** Resolves once the application has read the bucket, or with no engine once the cluster is on record. */
  async provide(signal: AbortSignal): Promise<void> {
    const found = await this.#settled(signal);
    if (found && !isOurs(found)) {
      throw new Error(`The sample needs the name "${this.#key.name}" in ${PROJECT}, and a cluster of yours has it.`);
    }
    const { runtime } = await this.#client.read('/status');
    const isSpent =
      found?.summary.health === 'failed' || (found?.summary.runtime === 'api-only' && runtime !== 'api-only');
    if (isSpent) await this.remove(signal);
    if (!found || isSpent) await this.#create(signal);
    else if (found.summary.health === 'stopped') {
      await this.#finish(await this.#client.actOnCluster(this.#key, '/start', {}), signal);
    }
    const { summary, nodes } = await this.#client.readCluster(this.#key, '');
    if (summary.runtime === 'api-only') return;
    // The engine has the pod's image, so a node that takes this offer need not download it again.
    const { nodeParts } = this.#context.monitor.engine;
    await unlessAborted(Promise.allSettled(nodes.map(({ name }) => nodeParts.offerImage(summary.id, name))), signal);
    await this.#until(() => this.#apply(), signal);
    await this.#until(() => this.#read(signal), signal);
  }

  async remove(signal: AbortSignal): Promise<void> {
    const found = await this.#settled(signal);
    if (found && isOurs(found)) await this.#finish(await this.#client.gke('DELETE', clusterPath(this.#key)), signal);
  }

  #find(): Promise<ClusterDetail | undefined> {
    return this.#client.readCluster(this.#key, '').catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    });
  }

  async #running(): Promise<OperationView[]> {
    const { project, location, name: cluster } = this.#key;
    return (await this.#client.operations({ project, location, cluster, outcome: 'running' })).items;
  }

  /** A creation or a deletion that was begun before a restart goes on by itself. */
  async #settled(signal: AbortSignal): Promise<ClusterDetail | undefined> {
    await poll(async () => (await this.#running()).every(({ automatic }) => automatic), signal, LOOK_EVERY_MS);
    return this.#find();
  }

  async #create(signal: AbortSignal): Promise<void> {
    const { location, ...settings } = CLUSTERS[this.#mode];
    const cluster = { ...settings, name: this.#key.name, resourceLabels: { [LABEL]: 'true' } };
    await this.#finish(
      await this.#client.gke('POST', `${locationPath(PROJECT, location)}/clusters`, { cluster }),
      signal,
    );
  }

  async #finish({ name }: { name?: string }, signal: AbortSignal): Promise<void> {
    const ended = async (): Promise<OperationView | false> => {
      const operation = await this.#client.read(`/operations/${name}`);
      return operation.status === 'DONE' && operation;
    };
    const { error } = await poll(ended, signal, LOOK_EVERY_MS);
    if (error) throw new Error(error);
  }

  /** An attempt that throws means "not yet", and says why. */
  async #until(attempt: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
    const deadline = this.#context.clock.now() + PATIENCE_MINUTES * 60_000;
    const tolerate = async (cause: unknown): Promise<false> => {
      // The user may delete the cluster meanwhile.
      if (!(await this.#find())) throw new Error(`Cluster "${this.#key.name}" was deleted.`);
      if (this.#context.clock.now() < deadline) return false;
      const gaveUp = `The sample on ${MODE_NAMES[this.#mode]} was not ready within ${PATIENCE_MINUTES} minutes.`;
      throw new Error(`${gaveUp} ${messageOf(cause)}`, { cause });
    };
    await poll(() => attempt().then(() => true, tolerate), signal, LOOK_EVERY_MS);
  }

  async #apply(): Promise<void> {
    const results = await this.#client.actOnCluster(this.#key, '/apply', { manifests: this.manifests() });
    const refused = results.find(({ error }) => error);
    if (refused) throw new Error(`Its ${refused.kind} was refused: ${refused.error}`);
  }

  async #read(signal: AbortSignal): Promise<string> {
    const { url, status } = await this.view();
    if (!url) throw new Error(status);
    const answer = await answerAt(`${url}/text`, signal);
    if (answer.status !== 200) throw new Error(`It answers ${answer.status}: ${answer.text}`);
    return answer.text;
  }

  async #standing({ summary }: ClusterDetail): Promise<Standing> {
    const { health, message, runtime } = summary;
    if (health === 'deleting') return { status: 'Deleting the cluster' };
    if (health === 'stopped') return { status: 'The cluster is stopped' };
    if (health === 'failed' || health === 'unreachable') return { status: message ?? health };
    if (health === 'provisioning') {
      const stage = (await this.#running())[0]?.stages.findLast(({ endTime }) => !endTime);
      return { status: `Creating the cluster${stage ? `: ${stage.detail ?? stage.name}` : ''}` };
    }
    if (runtime === 'api-only') return { status: 'A record only, since there was no engine to run it' };
    return this.#applicationStanding();
  }

  async #applicationStanding(): Promise<Standing> {
    const [pods, balancers] = await Promise.all([
      this.#client.readCluster(this.#key, '/pods'),
      this.#client.readCluster(this.#key, '/traffic'),
    ]).catch(() => []);
    const pod = pods?.find(
      ({ namespace, owner, terminating }) => namespace === NAMESPACE && owner?.name === NAME && !terminating,
    );
    const balancer = balancers?.find(({ namespace, name }) => namespace === NAMESPACE && name === NAME);
    const url = balancer?.frontends[0]?.ports[0]?.localUrl;
    if (balancer?.status === 'serving' && url) return { status: 'Serving', url };
    if (!pod) return { status: 'The application has no pod yet' };
    if (!pod.node) return { status: (await this.#whyNoNode(pod.name)) ?? 'Waiting for a node that fits the pod' };
    if (!pod.ready) return { status: pod.failing ? `The pod is in ${pod.status}: ${pod.cause}` : 'Starting the pod' };
    return { status: balancer?.errors[0] ?? "Waiting for the load balancer's health check" };
  }

  async #whyNoNode(pod: string): Promise<string | undefined> {
    const events = await this.#client.readCluster(this.#key, '/events').catch(() => []);
    return events.find(({ object, reason }) => object === `Pod/${pod}` && reason === 'FailedScaleUp')?.message;
  }

  #cost(detail: ClusterDetail | undefined): SampleSide['cost'] {
    const { items } = clusterCost(detail?.cluster ?? CLUSTERS[this.#mode], detail?.sizes);
    const pod = { label: "The pod's requests", monthly: podMonthlyCost(podSpec(this.#image, '')) ?? 0 };
    return [...items, ...(this.#mode === 'autopilot' ? [pod] : []), forwardingRulesItem(1)];
  }
}
