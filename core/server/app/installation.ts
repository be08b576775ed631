import { DEFAULT_VERSION, minorOf, SUPPORTED_MINORS } from '../../gke/catalog/versions.ts';
import { asRefusal, GkeError, messageOf } from '../../gke/errors.ts';
import type { Check, Leftover } from '../../protocol/engine.ts';
import type { LoadedImage } from '../../protocol/registry.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { AppStatus } from '../../protocol/views.ts';
import type { Engine } from '../../runtime/runtime.ts';
import { budgetOf } from '../../clusters/budget.ts';
import { pruneLeftovers, unknownClusters } from '../../clusters/leftovers.ts';
import { requireEngine } from '../../clusters/declare/guard.ts';
import type { Feed } from './feed.ts';
import type { Dependencies } from '../../clusters/dependencies.ts';

const DEFAULT_MINORS = [minorOf(DEFAULT_VERSION)];

function supported(minors: string[] | undefined): string[] {
  const unknown = minors?.find((minor) => !SUPPORTED_MINORS.includes(minor));
  if (unknown === undefined) return minors?.length ? minors : DEFAULT_MINORS;
  const message = `Kubernetes version "${unknown}" is unsupported. Choose from ${SUPPORTED_MINORS.join(', ')}.`;
  throw new GkeError('badRequest', message, { field: 'minors' });
}

/** What concerns this machine and no one cluster: the engine, images and settings. */
export class Installation {
  /** Known once the server listens. */
  endpoint = '';
  readonly #base: Dependencies;
  readonly #feed: Feed;

  constructor(base: Dependencies, feed: Feed) {
    this.#base = base;
    this.#feed = feed;
    feed.statusChanges.add(
      () => void this.#announce().catch((error: unknown) => base.signal.aborted || base.log(messageOf(error))),
      base.signal,
    );
  }

  async status(): Promise<AppStatus> {
    const { monitor, version, dataDir, signal } = this.#base;
    const { runtime, status: engine } = monitor;
    const nodeBudget = budgetOf(this.#base, runtime);
    // The engine may have gone since it was last seen.
    const images = engine.reachable ? await monitor.engine.images.list(DEFAULT_MINORS).catch(() => []) : [];
    // The store may have been closed meanwhile.
    signal.throwIfAborted();
    return {
      version,
      endpoint: this.endpoint,
      dataDir,
      runtime,
      engine,
      nodeBudget,
      images,
      unknownClusters: unknownClusters(this.#base),
    };
  }

  settings(): Settings {
    return this.#base.store.settings.get();
  }

  /** `null` returns a setting to its default. */
  async changeSettings(changes: Record<string, unknown>): Promise<Settings> {
    this.#base.store.settings.set(changes);
    if ('engineHost' in changes) await this.#base.monitor.refresh();
    return this.settings();
  }

  doctor(port?: number): Promise<Check[]> {
    const { store, monitor } = this.#base;
    const used = store.clusters.onRuntime('docker').map(({ state }) => minorOf(state.masterVersion));
    return monitor.engine.doctor({ minors: [...new Set([...DEFAULT_MINORS, ...used])], port });
  }

  prune(dryRun: boolean, unknown: string[]): Promise<Leftover[]> {
    // A stopped cluster has no container whose removal would be announced.
    return this.onEngine(() => pruneLeftovers(this.#base, unknown, dryRun)).finally(() => this.#base.monitor.refresh());
  }

  prepareImages(minors?: string[]): Promise<AppStatus> {
    return this.#changeImages(({ images }) =>
      images.prepare(supported(minors), (progress) => this.#feed.publish({ type: 'images', progress })),
    );
  }

  exportImages(file: string, minors?: string[], force?: boolean): Promise<AppStatus> {
    return this.#changeImages(({ images }) => images.export(supported(minors), file, force));
  }

  importImages(file: string): Promise<AppStatus> {
    return this.#changeImages(({ images }) => images.import(file));
  }

  async loadImages(images: string[], files: string[]): Promise<AppStatus & { loaded: LoadedImage[] }> {
    const loaded = await this.onEngine(({ registry }) => registry.load(images, files));
    return { ...(await this.#announce()), loaded };
  }

  async onEngine<T>(work: (engine: Engine) => Promise<T>): Promise<T> {
    await this.#base.monitor.refresh();
    requireEngine(this.#base, 'docker');
    return work(this.#base.monitor.engine).catch(asRefusal);
  }

  async #changeImages(work: (engine: Engine) => Promise<void>): Promise<AppStatus> {
    await this.onEngine(work);
    return this.#announce();
  }

  async #announce(): Promise<AppStatus> {
    const status = await this.status();
    this.#feed.publish({ type: 'status', status });
    return status;
  }
}
