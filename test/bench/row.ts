/** One line of the benchmark table. `value` and `baseline` are medians from the same run. */
export interface Row {
  what: string;
  unit: 's' | 'ms' | 'MiB' | '%' | 'errors';
  value: number;
  baseline?: number;
  /** At most this multiple of the baseline, under this value, or at most this much over the baseline. */
  target?: { ratio?: number; under?: number; over?: number };
}

export function percentile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))] ?? Number.NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

/** In seconds. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
