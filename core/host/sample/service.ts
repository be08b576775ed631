import { messageOf } from '../../gke/errors.ts';
import type { DownloadView, SampleAnswer, SampleSide, SampleView } from '../../protocol/sample.ts';
import type { SampleControl } from '../../server/app/sample.ts';
import type { Host } from '../host.ts';
import { clientOf } from '../own-client.ts';
import type { Sample } from './sample.ts';

const KIND = 'sample';

/** There is none while the sample is absent. */
type SampleRecord = Pick<SampleView, 'state' | 'error'>;

interface Run {
  task: 'starting' | 'removing';
  stop: AbortController;
  download?: DownloadView;
  ended?: Promise<void>;
}

/** Makes and removes the sample. What was asked for is stored first, so the next start finishes what a kill broke off. */
export class SampleService implements SampleControl {
  readonly #owner: () => Host;
  #run: Run | undefined;

  constructor(owner: () => Host) {
    this.#owner = owner;
  }

  async view(): Promise<SampleView> {
    // Read first, so that the sides are never older than the state.
    const { state, error } = this.#record();
    return { state, error, download: this.#run?.download, ...(await (await this.#sample()).view()) };
  }

  async answer(mode: SampleSide['mode']): Promise<SampleAnswer> {
    return (await this.#sample()).answer(mode);
  }

  resume(): void {
    const { state } = this.#record();
    if (state === 'starting' || state === 'removing') this.begin(state);
  }

  /** Takes the place of the other task, if that is under way. */
  begin(task: Run['task']): void {
    const previous = this.#run;
    if (previous?.task === task) return;
    const { store, log } = this.#owner().manager.context;
    store.resources.put(KIND, KIND, { state: task });
    previous?.stop.abort();
    const run: Run = { task, stop: new AbortController() };
    this.#run = run;
    run.ended = this.#carryOut(run, previous).catch((error: unknown) => log(messageOf(error)));
  }

  async close(): Promise<void> {
    this.#run?.stop.abort();
    await this.#run?.ended;
  }

  #record(): SampleRecord {
    return this.#owner().manager.context.store.resources.get<SampleRecord>(KIND, KIND) ?? { state: 'absent' };
  }

  async #sample(): Promise<Sample> {
    const { Sample } = await import('./sample.ts');
    return new Sample(this.#owner().manager.context, clientOf(this.#owner(), 'Drydock sample'));
  }

  async #carryOut(run: Run, previous: Run | undefined): Promise<void> {
    const { signal } = run.stop;
    let outcome: SampleRecord | undefined;
    try {
      await previous?.ended;
      const sample = await this.#sample();
      if (run.task === 'removing') await sample.remove(signal);
      else await sample.provide(signal, (download) => (run.download = download));
      outcome = run.task === 'removing' ? undefined : { state: 'made' };
    } catch (error) {
      outcome = { state: 'failed', error: messageOf(error) };
    }
    if (signal.aborted) return;
    this.#run = undefined;
    const { resources } = this.#owner().manager.context.store;
    if (outcome) resources.put(KIND, KIND, outcome);
    else resources.delete(KIND, KIND);
  }
}
