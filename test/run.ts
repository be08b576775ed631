// `npm test [-- SUITE...]`: runs every suite that this machine allows, and names the others with the reason.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { run, runNode, STOP_SIGNALS } from '../build/run.ts';
import { findOnPath } from './lab/host/run.ts';
import { machineSupport } from './lab/support.ts';
import { playwrightOutcome, vitestOutcome, type Outcome } from './reports.ts';

interface Suite {
  name: string;
  runner: 'vitest' | 'playwright';
  project: string;
  /** Only the project's files whose paths hold one of these. */
  files?: string[];
  needs: ('clients' | 'containerd-store' | 'display' | 'engine' | 'registry')[];
}

const SUITES: Suite[] = [
  { name: 'unit', runner: 'vitest', project: 'unit', needs: [] },
  { name: 'api', runner: 'vitest', project: 'api', needs: [] },
  { name: 'clients', runner: 'vitest', project: 'clients', needs: ['clients'] },
  { name: 'window', runner: 'playwright', project: 'window', needs: ['display'] },
  { name: 'install', runner: 'vitest', project: 'install', needs: ['registry'] },
  { name: 'engine', runner: 'vitest', project: 'engine', needs: ['engine'] },
  {
    name: 'image-store',
    runner: 'vitest',
    project: 'engine',
    files: ['offline', 'images'],
    needs: ['engine', 'containerd-store'],
  },
  { name: 'window-cluster', runner: 'playwright', project: 'cluster', needs: ['engine', 'display'] },
  // Last, because they alone keep two cores busy, and by then the suites without an engine have ended.
  { name: 'controllers', runner: 'vitest', project: 'controllers', needs: ['engine'] },
  { name: 'cluster', runner: 'vitest', project: 'cluster', needs: ['engine', 'clients'] },
];

const machine = machineSupport();
const reports = mkdtempSync(join(tmpdir(), 'drydock-reports-'));

/** The lab brings everything. Without it, the machine must have what the suite needs. */
function obstacle({ needs }: Suite): string | undefined {
  if (machine.kind === 'lab') return undefined;
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  const tools = needs.includes('clients') ? ['gcloud', 'kubectl', findOnPath('tofu') ? 'tofu' : 'terraform'] : [];
  const missing = tools.filter((tool) => !findOnPath(tool));
  if (needs.includes('engine') && machine.kind === 'none') return machine.reason;
  if (needs.includes('containerd-store')) return "only the lab can choose its engine's image store";
  if (missing.length > 0) return `${missing.join(', ')} not found on the PATH`;
  if (needs.includes('display') && process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY) return 'no display';
  return undefined;
}

function labArguments({ needs }: Suite): string[] {
  if (machine.kind !== 'lab') return ['--real'];
  if (needs.includes('containerd-store')) return ['--containerd-store'];
  // The suites on real clusters take longest, so the others give way to them.
  return needs.includes('engine') ? [] : ['--no-engine', 'nice', '-n', '3'];
}

async function runSuite(suite: Suite): Promise<Outcome> {
  const { name, runner, project, files = [], needs } = suite;
  const file = join(reports, `${name}.json`);
  const args =
    runner === 'vitest'
      ? ['run', ...files, `--project=${project}`, '--reporter=default', '--reporter=json', `--outputFile=${file}`]
      : ['test', `--project=${project}`, '--reporter=list,json', `--output=test-results/${name}`];
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: file };
  const code = await (needs.includes('registry')
    ? run(runner, args, { env })
    : runNode('test/lab/main.ts', [...labArguments(suite), runner, ...args], { env }));
  try {
    const counts = (runner === 'vitest' ? vitestOutcome : playwrightOutcome)(JSON.parse(readFileSync(file, 'utf8')));
    // A suite can fail outside any test, as when a file does not load.
    return { ...counts, failed: Math.max(counts.failed, Number(code !== 0)) };
  } catch {
    return { passed: 0, failed: 1, skipped: 0, failures: [`FAILED ${name}: it wrote no report`] };
  }
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'require-all': { type: 'boolean' } } });
const unknown = positionals.find((name) => !SUITES.some((suite) => suite.name === name));
if (unknown)
  throw new Error(`There is no suite "${unknown}". Choose from ${SUITES.map(({ name }) => name).join(', ')}.`);

const total: Outcome = { passed: 0, failed: 0, skipped: 0, failures: [] };
const lines: string[] = [];

// The running suites get the signal too, and no other starts.
let stoppedBy: NodeJS.Signals | undefined;
for (const signal of STOP_SIGNALS) process.on(signal, () => (stoppedBy = signal));

async function runInTurn(suites: Suite[]): Promise<void> {
  for (const suite of suites) {
    const why = stoppedBy ? `stopped by ${stoppedBy}` : obstacle(suite);
    const start = Date.now();
    const counts = why ? { passed: 0, failed: 0, skipped: 1, failures: [] } : await runSuite(suite);
    for (const key of ['passed', 'failed', 'skipped'] as const) total[key] += counts[key];
    total.failures.push(...counts.failures);
    const seconds = Math.round((Date.now() - start) / 1000);
    const figures = `passed ${counts.passed}, failed ${counts.failed}, skipped ${counts.skipped}; ${seconds} s`;
    const outcome = why ? `SKIPPED: ${why}` : `${counts.failed > 0 ? 'FAILED' : 'ok'} (${figures})`;
    lines.push(`${suite.name.padEnd(15)} ${outcome}`);
  }
}

// Suites on real clusters spend much of their time waiting, so the others run beside them.
const chosen = SUITES.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
await Promise.all([...Map.groupBy(chosen, ({ needs }) => needs.includes('engine')).values()].map(runInTurn));
rmSync(reports, { recursive: true });
// Again at the end, since suites run side by side and a log may keep only its last lines.
for (const failure of total.failures) console.log(`\n${failure}`);
console.log(`\n${lines.join('\n')}\n\n${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
const failed = total.failed > 0 || (values['require-all'] === true && total.skipped > 0);
process.exitCode = stoppedBy ? 128 + constants.signals[stoppedBy] : Number(failed);
