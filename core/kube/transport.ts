import { once, setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { createSecureContext } from 'node:tls';
import { messageOf } from '../gke/errors.ts';
import { backoffMs } from '../timing/backoff.ts';
import type { Clock } from '../timing/clock.ts';
import { pause } from '../timing/waiting.ts';
import { KubernetesError, type Access } from './api.ts';

const SILENCE_MS = 30_000;
/** A quiet watch gets a bookmark each minute. */
const WATCH_SILENCE_MS = 150_000;
/** As many as work side by side, or each burst of requests would pay for new handshakes. */
const KEPT_SOCKETS = 16;
const RETRY = { firstMs: 250, longestMs: 5000 };
/** The server turned the request away without looking at it. A disruption budget's 429 has other words. */
const TURNED_AWAY = /too many requests|apiserver not ready|apiserver is shutting down|^starting$/i;
/** The server or its datastore ran out of time, so the request may or may not have been carried out. */
const OVERLOADED = /etcdserver: (request timed out|leader changed)|database is locked|^Timeout: |Handler timeout/;

export interface TransportOptions {
  clock: Clock;
  signal: AbortSignal;
  /** For how long a request is sent again to a server that is there but slow. */
  patienceMs: number;
}

export interface Call {
  method?: string;
  body?: object;
  contentType?: string;
  signal?: AbortSignal;
  once?: boolean;
}

export interface Reply {
  body: string;
  /** The values of its `Warning` headers. */
  warnings: string[];
}

class Silence extends Error {}

/** The server closed a kept connection just as it was used again. */
class StaleConnection extends Error {}

function messageIn(body: string, status: number): string {
  try {
    return (JSON.parse(body) as { message?: string }).message ?? body;
  } catch {
    return body.trim() || `HTTP ${status}`;
  }
}

/** Twice is as good as once, except where the server makes up a name each time. */
function isRepeatable(path: string, { method, body }: Call): boolean {
  const named = Boolean((body as { metadata?: { name?: string } } | undefined)?.metadata?.name);
  return method !== 'POST' || named || path.includes('dryRun=All');
}

function isWorthRepeating(error: unknown, repeatable: boolean): boolean {
  if (!(error instanceof KubernetesError)) return repeatable && error instanceof Silence;
  if ([429, 503].includes(error.status)) return TURNED_AWAY.test(error.message);
  return repeatable && (error.status === 504 || (error.status === 500 && OVERLOADED.test(error.message)));
}

/** HTTPS to one API server as one identity. The library's own requests would rebuild every reply as its classes. */
export class Transport {
  readonly access: Access;
  readonly #options: TransportOptions;
  readonly #agent: Agent;
  readonly #headers: Record<string, string> = { 'user-agent': 'drydock' };

  constructor(access: Access, options: TransportOptions) {
    const { ca, user } = access;
    this.access = access;
    this.#options = options;
    if ('token' in user) this.#headers.authorization = `Bearer ${user.token}`;
    const identity = 'token' in user ? {} : { cert: user.certificate, key: user.key };
    const secureContext = createSecureContext({ ca, ...identity });
    this.#agent = new Agent({ secureContext, keepAlive: true, maxFreeSockets: KEPT_SOCKETS });
    setMaxListeners(0, options.signal);
    options.signal.addEventListener('abort', () => this.#agent.destroy());
  }

  async json<T>(path: string, call?: Call): Promise<T> {
    return JSON.parse((await this.request(path, call)).body) as T;
  }

  /** Resolves with a successful reply. */
  async request(path: string, call: Call = {}): Promise<Reply> {
    const { clock, patienceMs } = this.#options;
    const signal = call.signal ?? this.#options.signal;
    const deadline = clock.now() + (call.once ? 0 : patienceMs);
    for (let failures = 0; ;) {
      signal.throwIfAborted();
      try {
        return await this.#send(path, call, signal);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof StaleConnection) continue;
        if (clock.now() >= deadline || !isWorthRepeating(error, isRepeatable(path, call))) throw this.#explained(error);
        await pause(backoffMs(RETRY, failures++), signal);
      }
    }
  }

  /** The lines of a reply that stays open, as a watch's does. Throws if it is cut off or falls silent. */
  async *lines(path: string, signal: AbortSignal): AsyncGenerator<string> {
    const options = { headers: this.#headers, signal, agent: this.#agent, timeout: WATCH_SILENCE_MS };
    const sent = request(`https://${this.access.endpoint}${path}`, options);
    try {
      sent.on('timeout', () => sent.destroy(new Silence()));
      sent.on('error', () => {}).end();
      const [response] = (await once(sent, 'response')) as [IncomingMessage];
      const status = response.statusCode ?? 0;
      if (status >= 300) throw new KubernetesError(status, messageIn(await text(response), status));
      // Not with readline, which throws the reply's later errors at nobody once the reader has left.
      let unfinished = '';
      for await (const chunk of response.setEncoding('utf8')) {
        const lines = (unfinished + (chunk as string)).split('\n');
        unfinished = lines.pop() ?? '';
        yield* lines;
      }
    } finally {
      sent.destroy();
    }
  }

  #explained(cause: unknown): Error {
    if (cause instanceof KubernetesError) return cause;
    const server = `https://${this.access.endpoint}`;
    return new Error(`The cluster's API at ${server} does not answer: ${messageOf(cause)}`, { cause });
  }

  async #send(path: string, call: Call, signal: AbortSignal): Promise<Reply> {
    const { method, contentType = 'application/json' } = call;
    const payload = call.body && JSON.stringify(call.body);
    const headers = {
      ...this.#headers,
      ...(payload && { 'content-type': contentType, 'content-length': Buffer.byteLength(payload) }),
    };
    const sent = request(`https://${this.access.endpoint}${path}`, { method, headers, signal, agent: this.#agent });
    let response: IncomingMessage | undefined;
    let silence: Silence | undefined;
    let heardAt = this.#options.clock.now();
    let cancel = (): void => {};
    const listen = (): void => {
      const left = heardAt + SILENCE_MS - this.#options.clock.now();
      if (left > 0) cancel = this.#options.clock.after(left, listen);
      else sent.destroy((silence = new Silence(`nothing came for ${SILENCE_MS / 1000} seconds`)));
    };
    listen();
    try {
      // Once there is a response, a fault shows there.
      sent.on('error', () => {}).end(payload);
      [response] = (await once(sent, 'response')) as [IncomingMessage];
      let body = '';
      for await (const chunk of response.setEncoding('utf8')) {
        body += chunk as string;
        heardAt = this.#options.clock.now();
      }
      const status = response.statusCode ?? 0;
      if (status >= 300) throw new KubernetesError(status, messageIn(body, status));
      return { body, warnings: response.headersDistinct.warning ?? [] };
    } catch (error) {
      const reset = !response && sent.reusedSocket && (error as NodeJS.ErrnoException).code === 'ECONNRESET';
      throw silence ?? (reset ? new StaleConnection() : error);
    } finally {
      cancel();
    }
  }
}
