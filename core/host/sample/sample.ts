import type { ManagerContext } from '../../clusters/context.ts';
import { DEFAULT_VERSION, minorOf } from '../../gke/catalog/versions.ts';
import { SAMPLE_IMAGE } from '../../autopilot/samples.ts';
import type { AppClient } from '../../protocol/client.ts';
import {
  downloadView,
  type DownloadView,
  type SampleAnswer,
  type SampleSide,
  type SampleView,
} from '../../protocol/sample.ts';
import { NODE_PROGRAMS, REGISTRY_PROGRAM } from '../../runtime/docker/image-names.ts';
import { allEnded, unlessAborted } from '../../timing/waiting.ts';
import { BUCKET, OBJECT, PROJECT } from './application.ts';
import { MEMBER, provideBucket, removeBucket } from './bucket.ts';
import { Side } from './side.ts';

const MINORS = [minorOf(DEFAULT_VERSION)];
const UNUSED_IMAGES = [SAMPLE_IMAGE, REGISTRY_PROGRAM.image, ...Object.values(NODE_PROGRAMS).map(({ image }) => image)];

/** One application that reads a bucket, on an Autopilot cluster and a Standard one. It is made through Google's APIs. */
export class Sample {
  readonly #context: ManagerContext;
  readonly #client: AppClient;
  readonly #sides: [Side, Side];

  constructor(context: ManagerContext, client: AppClient) {
    this.#context = context;
    this.#client = client;
    this.#sides = [new Side('autopilot', client, context), new Side('standard', client, context)];
  }

  async view(): Promise<Omit<SampleView, 'state'>> {
    const sides = await Promise.all(this.#sides.map((side) => side.view()));
    const manifests = this.#sides[0].manifests();
    return { sides, project: PROJECT, bucket: BUCKET, object: OBJECT, member: MEMBER, manifests };
  }

  answer(mode: SampleSide['mode']): Promise<SampleAnswer> {
    return new Side(mode, this.#client, this.#context).answer();
  }

  async provide(signal: AbortSignal, onDownload: (view?: DownloadView) => void): Promise<void> {
    await provideBucket(this.#client);
    await unlessAborted(this.#download(onDownload), signal).finally(() => onDownload());
    await allEnded(this.#sides.map((side) => side.provide(signal)));
  }

  async remove(signal: AbortSignal): Promise<void> {
    await allEnded(this.#sides.map((side) => side.remove(signal)));
    await removeBucket(this.#client);
  }

  /** The clusters would fetch these by themselves, but each only when it comes to it, so nobody could tell the time left. */
  async #download(onDownload: (view?: DownloadView) => void): Promise<void> {
    const { monitor, clock } = this.#context;
    const { runtime, images } = await this.#client.read('/status');
    const missing = images.filter(({ name, present }) => !present && !UNUSED_IMAGES.includes(name));
    if (runtime === 'api-only' || missing.length === 0) return;
    const began = clock.now();
    await monitor.engine.images.prepare(
      MINORS,
      (progress) => onDownload(downloadView(missing, progress, clock.now() - began)),
      (image) => missing.some(({ name }) => name === image),
    );
  }
}
