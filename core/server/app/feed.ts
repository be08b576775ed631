import { isAutopilot } from '../../gke/cluster-features.ts';
import type { LiveTopic } from '../../protocol/live.ts';
import type { AppEvent } from '../../protocol/routes.ts';
import { coalesce } from '../../timing/coalesce.ts';
import type { ManagerContext } from '../../clusters/context.ts';
import { Listeners } from '../../timing/listeners.ts';
import { gapFor, pace } from '../../timing/pace.ts';
import type { LiveCluster } from '../../clusters/live-cluster.ts';
import { isDown } from '../../clusters/nodes.ts';
import { realClusters } from '../../clusters/runtimes.ts';
import { NODES, PODS } from '../../kube/resources.ts';
import type { MemoryUse } from './memory-use.ts';
import { operationView, type AppViews } from './views.ts';
import { LIVE_TOPICS } from './live-views.ts';

const BATCH_MS = 60;
const LIVE_BATCH_MS = 250;
const MEMORY_INTERVAL_MS = 10_000;
const TOPICS = Object.keys(LIVE_TOPICS) as LiveTopic[];

/** Turns changes into the events that windows and commands follow. With nobody listening it does no work. */
export class Feed {
  /** Something that `AppStatus` shows may have changed. */
  readonly statusChanges = new Listeners();
  readonly #context: ManagerContext;
  readonly #memory: MemoryUse;
  readonly #subscribers = new Listeners<AppEvent>();
  readonly #clusterChanged: (id: string) => void;
  #sampling = false;

  constructor(context: ManagerContext, views: AppViews, memory: MemoryUse) {
    const { store, monitor, live, signal } = context;
    this.#context = context;
    this.#memory = memory;
    const batched = <Key>(ms: number, send: (key: Key) => void): ((key: Key) => void) => {
      const trigger = coalesce<Key>(ms, signal, (keys) => keys.forEach((key) => send(key)));
      return (key) => {
        if (this.#subscribers.size > 0) trigger(key);
      };
    };
    const statusChanged = batched<void>(LIVE_BATCH_MS, () => this.statusChanges.emit());
    // A window reads all of a cluster's nodes after each of these.
    const announcers = new Map<string, () => void>();
    const announcerOf = (id: string): (() => void) =>
      pace(
        () => gapFor(store.nodes.list(id).length * 2),
        signal,
        () => {
          const record = store.clusters.get(id);
          if (record) this.publish({ type: 'cluster', cluster: views.summary(record) });
        },
      );
    this.#clusterChanged = batched<string>(BATCH_MS, (id) => {
      if (!store.clusters.get(id)) return;
      if (!announcers.has(id)) announcers.set(id, announcerOf(id));
      announcers.get(id)?.();
    });
    const operationChanged = batched<string>(BATCH_MS, (name) => {
      const record = store.operations.get(name);
      if (!record) return this.publish({ type: 'operation-removed', name });
      this.publish({ type: 'operation', operation: operationView(record) });
      this.#clusterChanged(record.clusterId);
    });

    store.subscribe((change) => {
      if (change.kind === 'operation') return operationChanged(change.id);
      if (change.kind === 'cluster') this.#clusterChanged(change.id);
      if (change.kind === 'cluster-removed') announcers.delete(change.id);
      if (change.kind === 'cluster-removed') this.publish({ type: change.kind, id: change.id, cluster: change.key });
      statusChanged();
    }, signal);
    monitor.changes.add(() => {
      for (const { id } of realClusters(context)) this.#clusterChanged(id);
      statusChanged();
    }, signal);
    memory.changes.add(this.#clusterChanged, signal);
    live.opened.add(({ id, live: cluster }) => this.#follow(id, cluster), signal);
    live.closed.add((id) => this.#publishLive(id, TOPICS), signal);
  }

  publish(event: AppEvent): void {
    this.#subscribers.emit(event);
  }

  subscribe(listener: (event: AppEvent) => void, signal: AbortSignal): void {
    this.#subscribers.add(listener, signal);
    if (!this.#sampling) this.#sampleWhileWatched();
  }

  #sampleWhileWatched(): void {
    this.#sampling = this.#subscribers.size > 0 && !this.#context.signal.aborted;
    if (!this.#sampling) return;
    this.#context.clock.after(MEMORY_INTERVAL_MS, () => this.#sampleWhileWatched());
    void this.#memory.sample();
  }

  #follow(id: string, cluster: LiveCluster): void {
    const { caches, reported, signal } = cluster;
    const batch = coalesce<LiveTopic>(LIVE_BATCH_MS, signal, (topics) => this.#publishLive(id, [...topics]));
    const summaryChanged = coalesce(LIVE_BATCH_MS, signal, () => this.#clusterChanged(id));
    for (const topic of TOPICS) {
      const { kinds, report } = LIVE_TOPICS[topic];
      const changed = (): unknown => this.#subscribers.size > 0 && batch(topic);
      caches.onChange(kinds, changed, signal);
      reported.add((name) => name === report && changed(), signal);
    }
    // Pods show in a cluster's summary and detail only through Autopilot's bill, and during a drill.
    const billsPods = isAutopilot(this.#context.store.clusters.get(id)?.cluster ?? {});
    const podsChanged = coalesce(
      LIVE_BATCH_MS,
      signal,
      () => (billsPods || this.#inDrill(id)) && this.#clusterChanged(id),
    );
    caches.onChange([NODES], () => this.#subscribers.size > 0 && summaryChanged(), signal);
    // Load balancers are part of the bill.
    reported.add((name) => name === 'traffic' && this.#subscribers.size > 0 && summaryChanged(), signal);
    caches.onChange([PODS], () => this.#subscribers.size > 0 && podsChanged(), signal);
    this.#publishLive(id, TOPICS);
  }

  #inDrill(id: string): boolean {
    const { clusters, nodes } = this.#context.store;
    const record = clusters.get(id);
    return record !== undefined && nodes.list(id).some((node) => isDown(node, record));
  }

  #publishLive(id: string, topics: LiveTopic[]): void {
    const key = this.#context.store.clusters.get(id)?.key;
    if (key && topics.length > 0) this.publish({ type: 'live', cluster: key, topics });
  }
}
