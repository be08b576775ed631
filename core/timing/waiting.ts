import { setTimeout } from 'node:timers/promises';
import type { Clock } from './clock.ts';

/** Asks until there is an answer. The signal carries the deadline. */
export async function poll<T>(
  ask: () => Promise<T | undefined | false>,
  signal: AbortSignal,
  intervalMs = 50,
): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    const answer = await ask();
    if (answer) return answer;
    await pause(intervalMs, signal);
  }
}

/** Ends early, and quietly, when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/** Stops waiting when the signal aborts. What was awaited goes on, for whoever else waits on it. */
export async function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  const onAbort = (): void => reject(signal.reason);
  if (signal.aborted) onAbort();
  signal.addEventListener('abort', onAbort);
  try {
    return await Promise.race([aborted, promise]);
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}

/** Stops waiting, quietly, after `ms`. What was awaited goes on. */
export async function waitAtMost(promise: Promise<unknown>, ms: number, clock: Clock): Promise<void> {
  const late = Promise.withResolvers<void>();
  const cancel = clock.after(ms, late.resolve);
  await Promise.race([promise, late.promise]).finally(cancel);
}

export function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}

/** Unlike `Promise.all`, throws the first failure only once nothing is left running that could outlast a clean-up. */
export async function allEnded(work: Promise<unknown>[]): Promise<void> {
  const failure = (await Promise.allSettled(work)).find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}
