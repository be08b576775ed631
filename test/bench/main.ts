// `npm run bench [-- NAME...]`: measures each row beside its baseline, and prints medians and ratios.
import { cpus, totalmem } from 'node:os';
import { runNode } from '../../build/run.ts';
import { table } from '../../core/cli/print.ts';
import { machineSupport } from '../lab/support.ts';
import type { Row } from './row.ts';

/** Each is a module in this folder with a `measure` function. */
const BENCHMARKS = [
  'api',
  'terraform',
  'warden',
  'check',
  'compare',
  'launch',
  'clusters',
  'kinds',
  'scale-up',
  'reset',
  'failover',
  'mounts',
  'host-folders',
  'snapshots',
  'images',
  'traffic',
  'storage',
  'backups',
  'token',
  'planner',
  'simulated',
  'idle',
  'growth',
];

function figure(value: number | undefined, unit: string): string {
  return value === undefined ? '' : `${Number(value.toPrecision(3))} ${unit}`;
}

function cells({ what, unit, value, baseline, target: wanted }: Row): string[] {
  if (!wanted) return [what, figure(value, unit), '', '', '', ''];
  const { ratio, under, over } = wanted;
  const limit = under ?? (ratio === undefined ? (baseline ?? 0) + (over ?? 0) : ratio * (baseline ?? 0));
  const target = under !== undefined ? `under ${under} ${unit}` : ratio ? `${ratio}x` : `+${over} ${unit}`;
  const measured = baseline ? `${(value / baseline).toFixed(2)}x` : '';
  const met = under === undefined ? value <= limit : value < limit;
  return [what, figure(value, unit), figure(baseline, unit), measured, target, met ? 'met' : 'MISSED'];
}

async function measureAll(names: string[]): Promise<number> {
  const rows: Row[] = [];
  let failed = false;
  for (const name of names) {
    console.error(`Measuring ${name}.`);
    const { measure } = (await import(`./${name}.ts`)) as { measure: () => Promise<Row[]> };
    try {
      rows.push(...(await measure()));
    } catch (error) {
      console.error(`${name} could not be measured:`, error);
      failed = true;
    }
  }
  console.log(
    `${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
  );
  console.log(table(['WHAT', 'MEDIAN', 'BASELINE', 'RATIO', 'TARGET', ''], rows.map(cells)));
  return Number(failed);
}

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !BENCHMARKS.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from ${BENCHMARKS.join(', ')}.`);
if (process.env.DRYDOCK_LAB) {
  process.exitCode = await measureAll(chosen.length > 0 ? chosen : BENCHMARKS);
} else {
  const mode = machineSupport().kind === 'lab' ? [] : ['--real'];
  const again = [process.execPath, ...process.execArgv, import.meta.filename, ...chosen];
  process.exitCode = await runNode('test/lab/main.ts', [...mode, ...again]);
}
