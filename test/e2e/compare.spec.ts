import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Page } from '@playwright/test';
import { SAMPLES } from '../../core/autopilot/samples.ts';
import { expectAccessible } from './support/axe.ts';
import { editor, expectFitsProjector, openComparison, verdict } from './support/comparison.ts';
import { expect, test } from './support/fixture.ts';
import { deployment, yaml } from './support/manifests.ts';
import { box, button, choose, goTo, tab, toggle } from './support/screens.ts';

function pod(name: string, cpu: string) {
  const containers = [{ name: 'app', image: 'app', resources: { requests: { cpu } } }];
  return JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: { containers } });
}

const object = (page: Page, name: string) =>
  page.getByRole('table', { name: 'Objects' }).getByRole('rowgroup', { name });

async function openFiles(page: Page, files: Record<string, string | Buffer>) {
  const choosing = page.waitForEvent('filechooser');
  await button(page, 'Open files…').click();
  const chosen = Object.entries(files).map(([name, text]) => ({
    name,
    mimeType: 'text/plain',
    buffer: Buffer.from(text),
  }));
  await (await choosing).setFiles(chosen);
}

test('compares without an engine', async ({ app, page }) => {
  await openComparison(app);
  const nodes = page.getByRole('list', { name: 'Nodes' }).getByRole('listitem');
  const onStandard = page.getByRole('region', { name: 'Cost on Standard' });

  await test.step('a sample: the changes, the packing and both costs', async () => {
    await expect(verdict(page)).toContainText(/Autopilot costs \$[\d.]+ a month less.*Your pods fill \d+% of the pool/);
    await button(page, 'Full diff of checkout').click();
    await expect(object(page, 'checkout').getByRole('figure')).toContainText(/\+ +cpu: 500m/);
    await expect(button(page, 'Deploy to both')).toBeDisabled();
    await expectFitsProjector(page);
    await expectAccessible(page);

    await tab(page, 'Costs').click();
    await expect(page.getByRole('region', { name: 'Cost on Autopilot' })).toContainText('3 × Deployment storefront');
    await expect(onStandard).toContainText('Load balancing, 1 forwarding rule');
    await expectFitsProjector(page);
  });

  await test.step('the cheapest pools, three zones, and a pool of your own', async () => {
    await tab(page, 'Standard pool').click();
    const plans = page.getByRole('radio', { name: /\d × .*\$/ });
    await expect(plans).toHaveCount(3);
    await expect(plans.first()).toBeChecked();
    await plans.last().click();
    await expect(verdict(page)).toContainText('On the cheapest pool that fits, Standard would cost');
    await toggle(page, 'Three zones').click();
    await expect(nodes).toContainText([/central1-a/, /central1-b/, /central1-c/]);
    await toggle(page, 'Three zones').click();

    await page.getByRole('radio', { name: 'A pool of my own' }).click();
    await choose(page, 'Machine type', /^e2-standard-4/);
    await expect(nodes).toHaveText([/e2-standard-4/]);
    await box(page, 'Nodes per zone').fill('3');
    await expect(nodes).toHaveText([/e2-standard-4/, /e2-standard-4/, /e2-standard-4/]);
    await expectFitsProjector(page);
    await expectAccessible(page);
    await tab(page, 'Costs').click();
    await expect(onStandard).toContainText('3 × e2-standard-4');
    await tab(page, 'Manifests').click();
  });

  await test.step('opened files, with a pod too large for the pool', async () => {
    const role = '{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "<b>bold"}}';
    const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
    await openFiles(page, { '0.json': pod('small', '1'), '1.json': utf16(pod('large', '6')), '2.json': utf16(role) });
    await expect(verdict(page)).toContainText('Autopilot runs it all; this pool does not');
    await expect(object(page, 'large')).toContainText('1 pod would wait');
    await expect(object(page, 'small')).toBeVisible();
    await expect(object(page, '<b>bold')).toBeVisible();
  });

  await test.step('a refusal comes with its fix, and is marked in the text', async () => {
    await button(page, 'Privileged node agent').click();
    await expect(verdict(page)).toContainText('Only Standard runs this as written');
    await expect(object(page, 'node-agent')).toContainText(/Admitted as written.*Refused.*is privileged.*Fix:/s);
    await expect(page.locator('.cm-lintRange-warning').first()).toContainText('hostPID');
    await expectFitsProjector(page);
    await expectAccessible(page);
  });

  await test.step('a reload keeps the sample', async () => {
    await page.reload();
    await expect(verdict(page)).toContainText('Only Standard runs this as written');
  });

  await test.step('an autoscaler is priced from its minimum to its maximum', async () => {
    const spec = {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'api' },
      minReplicas: 14,
      maxReplicas: 28,
    };
    const autoscaler = {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'api' },
      spec,
    };
    const busy = SAMPLES.find(({ id }) => id === 'busy-api')!.yaml.replace('  replicas: 14\n', '');
    await editor(page).fill(`${busy}---\n${yaml(autoscaler)}`);
    await expect(verdict(page)).toContainText(/Standard costs \$[\d.]+ to \$[\d.]+ a month less/);
    await expect(object(page, 'Deployment api')).toContainText('× 14 to 28');
  });

  await test.step('an error names its line, and the text outlives the screen', async () => {
    await editor(page).fill('kind: Pod\nmetadata: [');
    await expect(editor(page)).toHaveAccessibleDescription(/^Line 2: /);
    await expect(verdict(page)).toContainText('Neither mode takes this as written');
    await expect(verdict(page)).not.toContainText('$');
    await goTo(page, 'Operations');
    await goTo(page, 'Autopilot or Standard');
    await expect(editor(page).locator('.cm-line')).toHaveText(['kind: Pod', 'metadata: [']);
  });

  await test.step("the window's shortcuts leave typing alone", async () => {
    await editor(page).press('Control+End');
    await editor(page).pressSequentially('g?gc');
    await expect(editor(page)).toContainText('metadata: [g?gc');
  });
});

test('judges files, folders, charts and kustomizations as "drydock check" does', async ({ app, page }) => {
  await openComparison(app);
  const errors = page.getByRole('tabpanel').getByRole('listitem');
  const web = yaml(deployment('web'));
  const inShop = yaml({ ...deployment('cart'), metadata: { name: 'cart', namespace: 'shop' } });
  const broken = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n   namespace: default\n';

  await test.step('typed text is replaced only after a question', async () => {
    await editor(page).fill(pod('pasted', '1'));
    await openFiles(page, { 'a.yaml': web });
    await button(page, 'Cancel').click();
    await expect(object(page, 'pasted')).toBeVisible();
    await openFiles(page, { 'a.yaml': web, 'b.yaml': broken, 'c.yaml': inShop });
    await button(page, 'Replace').click();
  });

  await test.step('a broken file is named with its own line, and the others are judged', async () => {
    await expect(errors).toHaveText([/^b\.yaml, line 5: /]);
    await expect(verdict(page)).toContainText(/Neither mode.*1 error in b\.yaml.*2 objects.*lacks the namespace shop/);
    await expect(object(page, 'web')).toContainText('a.yaml, line 1');
    await expect(object(page, 'cart')).toContainText('Nothing before it creates the namespace shop');
    await errors.getByRole('button').click();
    await expect(editor(page)).toBeFocused();
    await expect(page.locator('.cm-lintRange-error').first()).toContainText('namespace');
    await expectFitsProjector(page);
    await expectAccessible(page);
  });

  await test.step('what the API server refuses is an error, and an object given twice counts once', async () => {
    await editor(page).fill(web.replace('apps/v1', 'extensions/v1beta1'));
    await expect(errors).toHaveText([/^b\.yaml, line 1: .*no matches for kind/]);
    await editor(page).fill(web);
    await expect(object(page, 'web').first()).toContainText(/Given again, and counted once.*b\.yaml, line 1/);
    await expect(verdict(page)).toContainText('Both run everything');
  });

  const folder = join(app.profile.home, 'repo');
  const contents = {
    'package.json': '{}',
    'plain/web.yaml': web,
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    'chart/values.yaml': 'name: charted\n',
    'chart/templates/app.yaml': yaml(deployment('NAME')).replaceAll('NAME', '{{ .Values.name }}'),
    'overlay/kustomization.yaml': 'namePrefix: prod-\nresources: [app.yaml]\n',
    'overlay/app.yaml': yaml(deployment('base')),
    '../prod.yaml': 'name: valued\n',
  };
  for (const [name, text] of Object.entries(contents)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }

  await test.step('a folder is searched and rendered, and a wrong path loses nothing', async () => {
    await button(page, 'Open folder…').click();
    await box(page, 'Folder').fill(join(folder, 'absent'));
    await button(page, 'Replace').click();
    await expect(page.getByRole('dialog')).toContainText('It cannot be read: no such file or directory.');
    await button(page, 'Browse for a folder').click();
    await app.native.answerOpenDialog(folder);
    await expect(box(page, 'Folder')).toHaveValue(folder);
    await button(page, 'Replace').click();
    await expect(object(page, 'charted')).toContainText('chart/templates/app.yaml');
    await expect(object(page, 'prod-base')).toContainText('overlay/kustomization.yaml');
    await expect(object(page, 'Deployment')).toHaveCount(3);
    await expect(page.getByText('Skipped 1 file. package.json')).toBeVisible();
  });

  await test.step('a chart takes a values file, and cannot be opened as a file', async () => {
    await button(page, 'Open folder…').click();
    await box(page, 'Folder').fill(join(folder, 'chart'));
    await box(page, 'Values file').fill(join(folder, '../prod.yaml'));
    await button(page, 'Open').click();
    await expect(object(page, 'Deployment')).toHaveText([/^valued/]);
    await expect(page.getByText('as rendered')).toBeVisible();
    await openFiles(page, { 'Chart.yaml': contents['chart/Chart.yaml'] });
    await expect(errors).toHaveText([/A chart has to be rendered/]);
  });
});
