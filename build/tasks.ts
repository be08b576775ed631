import { join } from 'node:path';
import { buildIfStale } from './build.ts';
import { unlinkTemporaryClone } from './git-install.ts';
import { DIST, ROOT } from './paths.ts';
import { run, runNode } from './run.ts';
import { start } from './start.ts';

// npm runs scripts in the package's folder, but paths in arguments are the caller's.
const fromCaller = { cwd: process.env.INIT_CWD ?? process.cwd() };

function tool(name: string, ...args: string[]): Promise<number> {
  return run(name, args, { shell: process.platform === 'win32' });
}

async function lint(): Promise<number> {
  // oxlint's settings are TypeScript, which Node reads unasked only from 22.18 on.
  process.env.NODE_OPTIONS = [process.env.NODE_OPTIONS ?? '', ...process.execArgv].join(' ');
  const codes = await Promise.all([
    tool('prettier', '--check', '--log-level', 'warn', '.'),
    tool('oxlint', '--type-aware', '--deny-warnings'),
    tool('tsc', '--project', '.'),
    tool('tsc', '--project', 'renderer'),
  ]);
  return Math.max(...codes);
}

/** Each npm script, with the last build step that it needs. */
const TASKS: Record<string, { needs?: string; run(args: string[]): Promise<number> }> = {
  build: { needs: 'screens', run: async () => 0 },
  prepare: {
    needs: 'screens',
    run: async () => {
      unlinkTemporaryClone();
      return 0;
    },
  },
  start: { needs: 'screens', run: start },
  drydock: { needs: 'screens', run: (args) => run(process.execPath, [join(DIST, 'drydock.js'), ...args], fromCaller) },
  lab: { needs: 'screens', run: (args) => runNode(join(ROOT, 'test/lab/main.ts'), args, fromCaller) },
  test: { needs: 'screens', run: (args) => runNode('test/run.ts', args) },
  bench: { needs: 'screens', run: (args) => runNode('test/bench/main.ts', args) },
  package: { needs: 'screens', run: (args) => runNode('build/package.ts', args) },
  lint: { needs: 'protos', run: lint },
  format: { run: () => tool('prettier', '--write', '--log-level', 'warn', '.') },
};

const [name = '', ...args] = process.argv.slice(2);
const task = TASKS[name];
if (!task) throw new Error(`There is no task "${name}".`);
if (task.needs) await buildIfStale(task.needs);
process.exitCode = await task.run(args);
