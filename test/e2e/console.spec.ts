import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RequestLogEntry } from '../../core/protocol/views.ts';
import type { App } from './support/app.ts';
import { expectAccessible } from './support/axe.ts';
import { fillWithCopies } from './support/crowd.ts';
import { expect, test } from './support/fixture.ts';
import { dismiss, expectPresentable, fromMenu, nodes, openTab, press, rows, submit } from './support/console.ts';
import { box, expectHealth, goTo, openCluster } from './support/screens.ts';

const MARKUP = `<img src=x onerror="document.title='owned'"> 'quoted' & "double"`;

function clustersOf(project: string) {
  return `/v1/projects/${project}/locations/us-central1-a/clusters`;
}

function create(app: App, name: string, cluster: object = {}, project = 'shop-dev') {
  const nodePools = [{ name: 'web', initialNodeCount: 2, config: { machineType: 'e2-standard-4' } }];
  return app.api(clustersOf(project), { cluster: { name, nodePools, ...cluster } });
}

test('the first run says what works without an engine, and makes a cluster in one click', async ({ app, page }) => {
  await app.resize(1024, 720);
  const engine = page.getByRole('region', { name: 'Container engine' });
  await expect(engine).toContainText('api-only: no Kubernetes runs');
  await expect(engine).toContainText('The GKE API, for gcloud and Terraform');
  await expect(engine.getByRole('link')).toHaveText(['Docker', 'Podman Desktop', 'Rancher Desktop', 'Colima']);
  await expectPresentable(page);

  await press(page, 'Copy drydock env');
  await expect.poll(() => app.native.clipboard()).toContain(app.profile.token);
  await expect(page.getByRole('main')).not.toContainText(app.profile.token);

  await press(page, 'Create Regional');
  await expectHealth(page, 'Running');
  await expect(nodes(page, 'Record')).toHaveCount(3);
  await expect(page.getByRole('note')).toContainText('no Kubernetes runs');
  await expectPresentable(page);
  for (const tab of ['Node pools', 'Workloads', 'Storage', 'Drills', 'Cost and settings']) {
    await openTab(page, tab);
    await expectPresentable(page);
  }

  await fromMenu(page, 'More actions', 'Delete…');
  await expectAccessible(page);
  await submit(page, 'Cancel');
  expect(await app.clusters()).toHaveLength(1);
  await fromMenu(page, 'More actions', 'Delete…');
  await submit(page, 'Delete cluster');
  await expect(page.getByText('This cluster has been deleted')).toBeVisible();

  for (const template of ['Starter', 'Autopilot']) {
    await goTo(page, 'Clusters');
    await press(page, `Create ${template}`);
    await expectHealth(page, 'Running');
    await app.deleteClusters();
  }
});

test('clusters of other clients appear as they are made, with their operations and requests', async ({ app, page }) => {
  await app.resize(1024, 720);
  await expect(page.getByRole('heading', { name: 'Welcome to Drydock' })).toBeVisible();
  await create(app, 'orders');
  await create(app, 'reports', {}, 'data-team');
  await expect(rows(page, 'Clusters')).toHaveText([/reports.*Running/, /orders.*Running/]);
  // The fee of $73, two machines at $97.84 and two disks at $10.
  await expect(rows(page, 'Clusters').first()).toContainText(/2 nodes.*8 vCPU, 32 GiB.*api-only.*\$289/);
  await expectPresentable(page);
  await page.getByRole('combobox', { name: 'Project' }).selectOption('shop-dev');
  await expect(rows(page, 'Clusters')).toHaveText([/orders/]);

  await goTo(page, 'Operations');
  const operations = page.getByRole('list', { name: 'Operations' }).getByRole('button');
  await expect(operations).toHaveText([/Done.*reports/, /Done.*orders/]);
  await app.api(`${clustersOf('shop-dev')}/orders/nodePools/web:setSize`, { nodeCount: 3 });
  await expect(operations.first()).toContainText(/Done.*Resize pool "web" to 3/);
  await operations.last().click();
  await expect(page.getByRole('list', { name: 'Stages' }).last()).toContainText(/\d (ms|s)/);
  await expectPresentable(page);

  await openTab(page, 'API requests');
  await expect(create(app, 'orders')).rejects.toThrow('409');
  await expect(rows(page, 'API requests').first()).toContainText(/409.*Already exists/i);
  await rows(page, 'API requests').first().getByRole('button').click();
  await expect(page.getByRole('figure', { name: 'Request body' })).toContainText('"name": "orders"');
  await expectPresentable(page);
});

test('pools are resized, added, upgraded and deleted from the cluster page', async ({ app, page }) => {
  await create(app, 'orders', { initialClusterVersion: '1.34', releaseChannel: { channel: 'REGULAR' } });
  await openCluster(page, 'orders');
  await expectHealth(page, 'Running');
  await fromMenu(page, 'Actions for pool web', 'Resize…');
  await page.getByRole('textbox', { name: 'Nodes' }).fill('3');
  await expectAccessible(page);
  await submit(page, 'Resize');
  await expect(nodes(page, 'Record')).toHaveCount(3);

  await expectHealth(page, 'Running');
  await press(page, 'Upgrade the control plane');
  await submit(page, 'Upgrade');
  await expect(page.getByText(/^1\.35\.\d+-gke/)).toBeVisible();
  await expectHealth(page, 'Running');
  await fromMenu(page, 'Actions for pool web', 'Upgrade…');
  await submit(page, 'Upgrade');
  await expect(nodes(page)).toHaveText([/1\.35/, /1\.35/, /1\.35/]);
  await expectHealth(page, 'Running');

  await openTab(page, 'Node pools');
  await press(page, 'Add node pool');
  await page.getByRole('textbox', { name: 'Name' }).fill('Not A Name');
  await press(page, 'Add pool');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('name');
  await expectPresentable(page);
  await page.getByRole('textbox', { name: 'Name' }).fill('batch');
  await submit(page, 'Add pool');
  await expect(rows(page, 'Node pools')).toHaveText([/web.*Running/, /batch.*Running/]);
  await expectHealth(page, 'Running');
  await fromMenu(page, 'Actions for pool web', 'Delete…');
  await submit(page, 'Delete pool');
  await expect(rows(page, 'Nodes')).toHaveText([/gke-orders-batch/]);

  await openTab(page, 'Cost and settings');
  await openTab(page, 'Terraform');
  const file = join(app.profile.home, 'main.tf');
  await press(page, 'Save Terraform code');
  await app.native.answerSaveDialog(file);
  await expect(page.getByText(`Saved ${file}`)).toBeVisible();
  expect(readFileSync(file, 'utf8')).toMatch(/name += "batch"/);
});

test('a blue-green upgrade is cancelled and rolled back, then completed', async ({ app, page }) => {
  const upgradeSettings = { strategy: 'BLUE_GREEN', blueGreenSettings: { nodePoolSoakDuration: '3600s' } };
  const nodePools = [{ name: 'web', initialNodeCount: 1, version: '1.34', upgradeSettings }];
  await create(app, 'orders', { initialClusterVersion: '1.35', nodePools });
  await openCluster(page, 'orders');
  const upgradeUntilSoaking = async () => {
    await expectHealth(page, 'Running');
    await fromMenu(page, 'Actions for pool web', 'Upgrade…');
    await submit(page, 'Upgrade');
    await expect(page.getByRole('status', { name: 'Running operation' })).toContainText(/soak/i);
    await expect(nodes(page)).toHaveCount(2);
  };

  await upgradeUntilSoaking();
  await expectPresentable(page);
  await press(page, 'Cancel operation');
  await expect(page.getByRole('alert')).toContainText('Did not finish: Upgrade pool "web"');
  await fromMenu(page, 'Actions for pool web', 'Roll back upgrade');
  await expect(nodes(page)).toHaveText([/1\.34/]);

  await upgradeUntilSoaking();
  await fromMenu(page, 'Actions for pool web', 'Complete upgrade');
  await expect(nodes(page)).toHaveText([/1\.35/]);
});

test('settings are checked and kept, as is the theme', async ({ app }) => {
  const { page } = app;
  await app.resize(1024, 720);
  await goTo(page, 'Settings');
  await expectPresentable(page);
  await page.getByText('Dark', { exact: true }).click();

  await openTab(page, 'Network');
  const subnet = page.getByRole('textbox', { name: 'Subnet range' });
  await subnet.fill('ten');
  await subnet.press('Enter');
  await expect(subnet).toHaveAccessibleDescription('This must be an IPv4 range, such as 172.28.0.0/16.');
  await expect(subnet).toHaveValue('ten');
  await subnet.fill('10.200.0.0/16');
  await expect(subnet).toHaveAccessibleDescription('');
  const resolvers = box(page, 'DNS servers for pods');
  await resolvers.fill('192.0.2.1\nsecond');
  await subnet.press('Enter');
  await expect(resolvers).toHaveAccessibleDescription(/^Line 2: Each server must be an IPv4 address/);
  await expectAccessible(page);
  await resolvers.fill('192.0.2.1\n192.0.2.2');

  await openTab(page, 'Delays');
  await box(page, 'Repair delay').fill('99');
  await press(page, 'Discard');
  await expect(box(page, 'Repair delay')).toHaveValue('10');
  await goTo(page, 'Operations');
  await goTo(page, 'Settings');
  await openTab(page, 'Network not saved');
  await expect(subnet).toHaveValue('10.200.0.0/16');
  await subnet.press('Enter');
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Network');
  expect(await app.api('/drydock/v1/settings')).toMatchObject({
    subnetPool: '10.200.0.0/16',
    podResolvers: ['192.0.2.1', '192.0.2.2'],
  });

  await openTab(page, 'Doctor');
  await expect(rows(page, 'Checks').first()).toContainText(/engine/i);
  await expectAccessible(page);

  await app.quit();
  await app.launch();
  await expect(app.page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'dark');
});

test('the keyboard alone gets around, and markup stays text', async ({ app, page }) => {
  await create(app, 'orders', { description: MARKUP });
  await create(app, 'reports');
  const type = (keys: string) => page.keyboard.type(keys);
  const tabTo = (name: string) =>
    expect(async () => {
      await page.keyboard.press('Tab');
      expect(await page.evaluate('document.activeElement.ariaLabel ?? document.activeElement.textContent')).toBe(name);
    }).toPass({ intervals: [0] });

  await expect(rows(page, 'Clusters')).toHaveCount(2);
  await type('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible();
  await expectAccessible(page);
  await dismiss(page);
  await type('go');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Operations');
  await type('gc');
  await expect(rows(page, 'Clusters')).toHaveCount(2);
  await type('/orders');
  await expect(rows(page, 'Clusters')).toHaveCount(1);
  await tabTo('orders');
  await page.keyboard.press('Enter');

  await expectHealth(page, 'Running');
  await expect(page.getByRole('main')).toBeFocused();
  await tabTo('Actions for pool web');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('menuitem', { name: 'Resize…' })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('textbox', { name: 'Nodes' })).toBeFocused();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(nodes(page)).toHaveCount(1);

  await openTab(page, 'Cost and settings');
  await expect(page.getByRole('region', { name: 'Basics' })).toContainText(MARKUP);
  await page.getByRole('switch', { name: 'Stored only' }).check();
  await expect(rows(page, 'Settings').filter({ hasText: 'description' })).toContainText(`${MARKUP}stored only`);
  await expect(page.getByRole('main').locator('img')).toHaveCount(0);
});

test('200 clusters and 5,000 operations are shown a page at a time', async ({ idleApp: app }) => {
  await fillWithCopies(app.profile.dataDir, { clusters: 199, operations: 4999 });
  await app.launch();
  const { page } = app;
  await create(app, 'cluster-199');
  await expect(page.getByRole('heading', { name: '200 clusters' })).toBeVisible();
  await expect(rows(page, 'Clusters')).toHaveCount(25);
  await press(page, 'Name');
  await press(page, 'Page 8');
  await expect(rows(page, 'Clusters').last()).toContainText('cluster-199');

  await goTo(page, 'Operations');
  await expect(page.getByText('1–25 of 5,000')).toBeVisible();
  await press(page, 'Page 200');
  await expect(page.getByRole('list', { name: 'Operations' }).getByRole('listitem').nth(23)).toContainText(
    /Change 1\s*cluster/,
  );
  await page.getByRole('searchbox').pressSequentially('change 4998');
  await expect(page.getByRole('list', { name: 'Operations' }).getByRole('listitem')).toHaveText([/Change 4998/]);

  // Each request for a project's networks also lists its clusters, so half-typed projects must cost none.
  await goTo(page, 'New cluster');
  await box(page, 'Name').fill('orders');
  await box(page, 'Project').evaluate((input: HTMLInputElement) => {
    input.select();
    for (const letter of 'half-typed') document.execCommand('insertText', false, letter);
  });
  const asked = async () => (await app.api<RequestLogEntry[]>('/drydock/v1/requests')).map(({ path }) => path).join();
  await expect.poll(asked).toContain('/half-typed/');
  expect(await asked()).not.toContain('/half-t/');
});
