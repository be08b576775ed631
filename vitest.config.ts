import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const MINUTE = 60_000;
// Loading the emulator anew for each file takes seconds, and it keeps no state in modules.
const SHARED = { isolate: false };
const QUICK = { ...SHARED, testTimeout: 2 * MINUTE, hookTimeout: 2 * MINUTE };
const SLOW = { ...SHARED, testTimeout: 8 * MINUTE, hookTimeout: 8 * MINUTE };

/** These stop the engine or the registry, or count all that the engine holds, so nothing runs beside them. */
const ENGINE_TESTS = ['doctor', 'failures', 'images', 'lab', 'nodes', 'offline'].map(
  (name) => `test/cluster/${name}.test.ts`,
);

/** Vitest starts the smallest files last, and these are small but slow, so they would end with the other workers idle. */
const STARTED_FIRST = /test\/cluster\/(clients|crashes|release-1|simulated-benchmark)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!STARTED_FIRST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: SlowFirst },
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.ts'], ...QUICK } },
      { test: { name: 'api', include: ['test/api/**/*.test.ts'], ...QUICK } },
      { test: { name: 'clients', include: ['test/clients/**/*.test.ts'], ...SLOW } },
      { test: { name: 'install', include: ['test/install/**/*.test.ts'], ...SLOW } },
      {
        test: {
          name: 'cluster',
          include: ['test/cluster/**/*.test.ts'],
          exclude: ENGINE_TESTS,
          globalSetup: 'test/support/shared-emulator.ts',
          ...SLOW,
          // They mostly wait on Kubernetes.
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'controllers',
          include: ['test/controllers/**/*.test.ts'],
          ...SLOW,
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
        },
      },
      { test: { name: 'engine', include: ENGINE_TESTS, ...SLOW, maxWorkers: 1, sequence: { groupOrder: 2 } } },
    ],
  },
});
