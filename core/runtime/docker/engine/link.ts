import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../gke/errors.ts';
import type { EngineStatus, ImageProgress } from '../../../protocol/engine.ts';
import type { Settings } from '../../../protocol/settings.ts';
import { Listeners } from '../../../timing/listeners.ts';
import { Turns } from '../../../timing/turns.ts';
import { EngineUnreachableError } from '../../errors.ts';
import type { RegistrySource } from '../../registry.ts';
import { answers, dial, type Connection } from './dial.ts';
import { findCandidates, type Candidate, type Machine } from './discovery.ts';
import { codeOf, withDiskFix } from './failures.ts';

const START_AN_ENGINE = 'Start Docker, Podman, Colima or Rancher Desktop.';
const LOST_CONNECTION = ['ECONNRESET', 'ECONNREFUSED', 'EPIPE'];

/** One installation's dealings with the engine that answers at present. */
export interface Session extends Connection {
  id: string;
  installationId: string;
  settings: () => Settings;
  machine: Machine;
  /** The progress of every pull. */
  pulls: Listeners<ImageProgress>;
  /** By the name of an image archive, a container through which it was seen. */
  witnesses: Map<string, string>;
  /** Absent on a link that only looks or sweeps. */
  registry?: RegistrySource;
  /** By a node's container, the hosts for which it has been told to ask the registry. */
  mirrored: Map<string, string>;
  /** Aborts when the link lets go of this engine. */
  ended: AbortSignal;
  /** Runs the task, or joins the run that is under way for the same key. */
  once<T>(key: string, task: () => Promise<T>): Promise<T>;
  /** For a task that cannot join one that is under way, which may have read what is now old. */
  turns: Turns;
}

type Owner = Pick<Session, 'installationId' | 'settings' | 'registry'>;

function refusal({ host, namedBy }: Candidate, error: unknown): EngineUnreachableError {
  const code = codeOf(error);
  if (code === 'EACCES') {
    const fix = 'Add your user to the group that owns the socket (usually docker), then log in again.';
    return new EngineUnreachableError(`You may not use the container engine at ${host}.`, fix);
  }
  const silent = ['ENOENT', 'ABORT_ERR', ...LOST_CONNECTION].includes(code ?? '');
  const problem = silent
    ? `No container engine answers at ${host}.`
    : `The container engine at ${host} cannot be used: ${messageOf(error).trim()}.`;
  return new EngineUnreachableError(problem, namedBy ? `Start that engine, or change ${namedBy}.` : START_AN_ENGINE);
}

function sharedRuns(): Session['once'] {
  const runs = new Map<string, Promise<unknown>>();
  return <T>(key: string, task: () => Promise<T>) => {
    const run = runs.get(key) ?? task().finally(() => runs.delete(key));
    runs.set(key, run);
    return run as Promise<T>;
  };
}

/** Finds the engine, keeps hold of it while it answers, and looks again when it does not. */
export class EngineLink {
  readonly #owner: Owner;
  readonly #machine: Machine;
  readonly #once = sharedRuns();
  #held: { session: Session; setting: string | undefined; end: AbortController } | undefined;

  constructor(owner: Owner, machine: Machine) {
    this.#owner = owner;
    this.#machine = machine;
  }

  async status(): Promise<EngineStatus> {
    try {
      const held = this.#held?.session;
      if (held && !(await answers(held.docker))) this.release(held);
      const { engineId: id, host, product, version, cpus, memoryBytes } = await this.session();
      return { reachable: true, id, host, product, version, cpus, memoryBytes };
    } catch (error) {
      if (error instanceof EngineUnreachableError) return { reachable: false, problem: error.problem, fix: error.fix };
      return { reachable: false, problem: messageOf(error), fix: START_AN_ENGINE };
    }
  }

  async session(): Promise<Session> {
    const setting = this.#owner.settings().engineHost;
    if (this.#held && this.#held.setting !== setting) this.release(this.#held.session);
    return this.#held?.session ?? this.#once(setting ?? '', () => this.#connect(setting));
  }

  /** Runs a task on the engine. If it fails because the engine went away or filled up, the error says so. */
  async use<T>(task: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.session();
    try {
      return await task(session);
    } catch (error) {
      const lost = LOST_CONNECTION.includes(codeOf(error) ?? '');
      if (!lost && (await answers(session.docker))) throw withDiskFix(error);
      this.release(session);
      throw new EngineUnreachableError(`The container engine at ${session.host} stopped answering.`, START_AN_ENGINE);
    }
  }

  release(session: Session): void {
    if (this.#held?.session !== session) return;
    this.#held.end.abort();
    this.#held = undefined;
  }

  #candidates(setting: string | undefined): Candidate[] {
    try {
      return findCandidates(setting, this.#machine);
    } catch (error) {
      throw new EngineUnreachableError(messageOf(error), 'Correct that, or name an engine in the setting engineHost.');
    }
  }

  async #connect(setting: string | undefined): Promise<Session> {
    let firstRefusal: EngineUnreachableError | undefined;
    for (const candidate of this.#candidates(setting)) {
      try {
        const end = new AbortController();
        const connection = await dial(candidate);
        const session: Session = {
          ...connection,
          ...this.#owner,
          id: randomUUID(),
          machine: this.#machine,
          pulls: new Listeners(),
          witnesses: new Map(),
          mirrored: new Map(),
          ended: end.signal,
          once: sharedRuns(),
          turns: new Turns(),
        };
        this.#held = { session, setting, end };
        return session;
      } catch (error) {
        firstRefusal ??= refusal(candidate, error);
      }
    }
    throw firstRefusal ?? new EngineUnreachableError('No container engine was found.', START_AN_ENGINE);
  }
}
