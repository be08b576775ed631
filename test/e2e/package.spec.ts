import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listPackage } from '@electron/asar';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { chromium } from '@playwright/test';
import { ROOT } from '../../build/paths.ts';
import type { SampleView } from '../../core/protocol/sample.ts';
import { ELECTRON_FLAGS, freePort } from '../support/electron.ts';
import { expect, test } from './support/fixture.ts';
import { button, stopMotion } from './support/screens.ts';

const ON = '1'.charCodeAt(0);
const OFF = '0'.charCodeAt(0);

test.skip(process.platform !== 'linux', 'Only Linux builds the Linux package.');

test(
  'the Linux package has its fuses set, starts, and runs the sample in one click',
  { tag: '@cluster' },
  async ({ idleApp: app }) => {
    const output = join(app.profile.home, 'release');
    execFileSync(process.execPath, ['--experimental-strip-types', 'build/package.ts', '--dir', '--output', output], {
      cwd: ROOT,
    });
    const folder = join(output, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
    const executable = join(folder, 'drydock-desktop');

    expect(await getCurrentFuseWire(executable)).toMatchObject({
      [FuseV1Options.RunAsNode]: OFF,
      [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: OFF,
      [FuseV1Options.EnableNodeCliInspectArguments]: OFF,
      [FuseV1Options.GrantFileProtocolExtraPrivileges]: OFF,
      [FuseV1Options.OnlyLoadAppFromAsar]: ON,
      [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: ON,
    });
    const archived = listPackage(join(folder, 'resources/app.asar'), { isPack: false }).map(
      (path) => path.split('/')[1],
    );
    expect(new Set(archived)).toEqual(new Set(['LICENSE', 'dist', 'node_modules', 'package.json']));
    const binding = `resources/app.asar.unpacked/node_modules/better-sqlite3/prebuilds/linux-${process.arch}.node`;
    expect(existsSync(join(folder, binding))).toBe(true);

    // Playwright's own launcher needs the inspector, which a fuse has turned off.
    const port = await freePort();
    const options = { env: app.profile.env, cwd: app.profile.home, stdio: 'ignore' } as const;
    const packaged = spawn(executable, [...ELECTRON_FLAGS, `--remote-debugging-port=${port}`], options);
    const exit = once(packaged, 'exit');
    try {
      await expect(() => app.clusters()).toPass({ timeout: 60_000 });
      const [context] = (await chromium.connectOverCDP(`http://127.0.0.1:${port}`)).contexts();
      const page = context!.pages()[0] ?? (await context!.waitForEvent('page'));
      await stopMotion(page);
      // The agent's code and the planner's, which has a thread of its own, must come out of the archive too.
      await button(page, 'Run the sample').click();
      await expect(button(page, 'Run it again')).toBeVisible({ timeout: 420_000 });
      const { sides, bucket, error } = await app.api<SampleView>('/drydock/v1/sample');
      expect(error).toBeUndefined();
      for (const mode of ['Autopilot', 'Standard']) {
        const side = page.getByRole('region', { name: mode });
        await expect(side).toContainText(/\$\d+\.\d\d a month on GKE/);
        await expect(side).toContainText(/The pod read greeting\.txt.*Hello from a bucket/);
        const url = await side.getByRole('link', { name: `Open on ${mode}` }).getAttribute('href');
        expect(await (await fetch(url!)).text()).toMatch(new RegExp(`Greeter on ${mode}.*Hello from a bucket`, 's'));
      }
      const running = { runtime: 'docker', health: 'running' };
      await expect.poll(() => app.clusters()).toMatchObject([running, running]);

      // It reads as itself, and so no longer once its role is gone.
      await app.api(`/storage/v1/b/${bucket}/iam`, { bindings: [] }, 'PUT');
      for (const { url } of sides)
        expect(await (await fetch(url!)).text()).toMatch(/could not read.*storage.objects.get/s);
      const standard = page.getByRole('region', { name: 'Standard' });
      await standard.getByRole('button', { name: 'Ask again' }).click();
      await expect(standard).toContainText(/could not read.*storage.objects.get/s);

      await button(page, 'Remove…').click();
      await button(page, 'Remove sample').click();
      await expect(button(page, 'Run the sample')).toBeEnabled();
      expect(await app.clusters()).toEqual([]);
    } finally {
      packaged.kill();
    }
    expect(await exit).toEqual([0, null]);
  },
);
