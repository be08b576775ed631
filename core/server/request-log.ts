import type { JsonObject } from '@bufbuild/protobuf';
import type { RequestLogEntry } from '../protocol/views.ts';
import type { Clock } from '../timing/clock.ts';
import { Listeners } from '../timing/listeners.ts';
import { clientName } from './client-name.ts';
import { Redaction } from './redaction.ts';

const MAX_ENTRIES = 500;
const MAX_TEXT = 4000;

/** One request while it is served. It doubles as the manager's `Caller`. */
export interface Exchange {
  client: string;
  warnings: string[];
  body?: JsonObject;
  error?: string;
  started: number;
}

export function beginExchange(headers: Headers): Exchange {
  return { client: clientName(headers), warnings: [], started: performance.now() };
}

function cut(text: string): string {
  // A bare slice would keep the whole of a large body in memory.
  return Buffer.from(text.slice(0, MAX_TEXT)).toString() + (text.length > MAX_TEXT ? '…' : '');
}

type Outcome = Pick<RequestLogEntry, 'protocol' | 'method' | 'path' | 'status'>;

/** The latest requests to the Google APIs, in memory, with secrets hidden. */
export class RequestLog {
  readonly #entries: RequestLogEntry[] = [];
  readonly #listeners = new Listeners<RequestLogEntry>();
  readonly #token: string | undefined;
  readonly #clock: Clock;
  #lastId = 0;

  constructor(token: string | undefined, clock: Clock) {
    this.#clock = clock;
    this.#token = token;
  }

  /** Newest first. */
  list(): RequestLogEntry[] {
    return this.#entries.toReversed();
  }

  subscribe(listener: (entry: RequestLogEntry) => void, signal: AbortSignal): void {
    this.#listeners.add(listener, signal);
  }

  record({ client, warnings, body, error, started }: Exchange, outcome: Outcome): void {
    const durationMs = Math.round(performance.now() - started);
    // With room to spare, so that a secret which lies across the cut is still recognised.
    const redaction = new Redaction(this.#token, 2 * MAX_TEXT);
    const entry: RequestLogEntry = {
      ...outcome,
      id: ++this.#lastId,
      time: new Date(this.#clock.now() - durationMs).toISOString(),
      path: cut(redaction.path(outcome.path)),
      client: cut(redaction.text(client)),
      durationMs,
    };
    if (body && Object.keys(body).length > 0) entry.body = cut(redaction.body(body));
    if (error) entry.error = cut(redaction.text(error));
    if (warnings.length > 0) entry.warnings = warnings.map((warning) => cut(redaction.text(warning)));
    if (this.#entries.push(entry) > MAX_ENTRIES) this.#entries.shift();
    this.#listeners.emit(entry);
  }
}
