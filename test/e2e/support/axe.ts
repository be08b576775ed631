import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

async function seriousFindings(page: Page, rules?: string[]) {
  await page.waitForFunction(() =>
    document.getAnimations().every((a) => a.playState !== 'running' || a.effect?.getTiming().iterations === Infinity),
  );
  // Sending axe's megabyte of source costs more than running it, so a page gets it once.
  const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined;
  // The default mode opens a second page, which Electron does not allow.
  const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ['violations'] });
  const { violations } = await (rules ? axe.withRules(rules) : axe).analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}\n${node.failureSummary}`));
}

/** Fails on any serious or critical finding that lasts. Text that fades while axe runs has a half-way colour. */
export async function expectAccessible(page: Page, rules?: string[]) {
  await expect.poll(() => seriousFindings(page, rules), { timeout: 60_000 }).toEqual([]);
}
