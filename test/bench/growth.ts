import { setTimeout as sleep } from 'node:timers/promises';
import type { Row } from './row.ts';
import { residentMib, withServer } from './served.ts';

const REST_MS = 70_000;
const WARM_UP_CYCLES = 10;
const CYCLES = Number(process.env.DRYDOCK_BENCH_CYCLES ?? 100);

/** Each reading is taken at rest, once the garbage collector has given memory back. */
export function measure(): Promise<Row[]> {
  return withServer('docker', async (server) => {
    const after = async (cycles: number): Promise<number> => {
      for (let cycle = 0; cycle < cycles; cycle++) {
        await server.create({ name: 'cycle', initialNodeCount: 1 });
        await server.change('DELETE', server.path('cycle'));
      }
      await sleep(REST_MS);
      return residentMib(server.pid);
    };
    const baseline = await after(WARM_UP_CYCLES);
    const what = `Memory after ${CYCLES} real create and delete cycles, against before`;
    return [{ what, unit: 'MiB', value: await after(CYCLES), baseline, target: { ratio: 1.1 } }];
  });
}
