/** The time, and waiting for it. Whatever acts on a deadline is given one, so that a test can move it. */
export interface Clock {
  now(): number;
  /** Returns the function that cancels the call. A pending call does not keep the process alive. */
  after(ms: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.max(0, ms)).unref();
    return () => clearTimeout(timer);
  },
};

/** The present as Google's APIs and Kubernetes write it. */
export function timestamp(clock: Clock): string {
  return new Date(clock.now()).toISOString();
}

export function elapse(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}
