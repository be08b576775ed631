// Runs the manual's examples that are marked `console tested`, each page in one shell against an emulator of its own.
import { mkdtempSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../build/paths.ts';
import { pathWithDrydock } from '../support/cli.ts';
import { startEmulator } from '../support/emulator.ts';
import { exec } from '../support/exec.ts';

const DOCS = join(ROOT, 'docs');
const NEXT = '--- next command ---';

/** A command follows `$`, and goes on in lines that follow `>`. */
function stepsOf(page: string) {
  const blocks = [...readFileSync(join(DOCS, page), 'utf8').matchAll(/^```console tested\n(.*?)^```/gms)];
  return blocks
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((step) => {
      const [first, ...rest] = step.trimEnd().split('\n');
      const more = rest.filter((line) => line.startsWith('> ')).map((line) => line.slice(2));
      return { command: [first, ...more].join('\n'), shown: rest.slice(more.length) };
    });
}

const squeezed = (text: string) => text.replaceAll(/[ \t]+/g, ' ').trim();

/** The lines that are shown must come in this order. `…` stands for any text in a line. */
function patternOf(shown: string[]) {
  const literal = (part: string) => part.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(shown.map((line) => squeezed(line).split('…').map(literal).join('.*')).join('[^]*'));
}

const pages = readdirSync(DOCS).filter((name) => name.endsWith('.md') && stepsOf(name).length > 0);

test.each(pages)('the examples of %s do what it shows', async (page) => {
  const emulator = await startEmulator();
  onTestFinished(() => emulator.dispose());
  const home = mkdtempSync(join(emulator.dataDir, 'home-'));
  symlinkSync(join(ROOT, 'examples'), join(home, 'examples'));
  const env = {
    DRYDOCK_DATA_DIR: emulator.dataDir,
    DRYDOCK_RUNTIME: 'api-only',
    HOME: home,
    PATH: pathWithDrydock(home),
    SHELL: 'bash',
  };
  const steps = stepsOf(page);
  const script = ['exec 2>&1', ...steps.flatMap(({ command }) => [command, `echo '${NEXT}'`])].join('\n');
  const { code, stdout } = await exec('bash', ['-ec', script], { cwd: home, env });
  expect(code, stdout).toBe(0);
  const printed = stdout.split(NEXT).map(squeezed);
  for (const [index, { command, shown }] of steps.entries()) expect(printed[index], command).toMatch(patternOf(shown));
});
