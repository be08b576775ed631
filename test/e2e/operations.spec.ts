import type { Locator, Page } from '@playwright/test';
import type { ClusterDetail } from '../../core/protocol/views.ts';
import type { App } from './support/app.ts';
import {
  dismiss,
  expectPresentable,
  fromMenu,
  nodes,
  openTab,
  press,
  rows,
  runningPods,
  submit,
} from './support/console.ts';
import { expect, test } from './support/fixture.ts';
import { deployment, disruptionBudget, pod, yaml } from './support/manifests.ts';
import { button, expectHealth, goTo, openCluster } from './support/screens.ts';

const CLUSTERS = '/v1/projects/demo/locations/us-central1-a/clusters';
const POOL = `${CLUSTERS}/orders/nodePools/web`;
const OWN = '/drydock/v1/clusters/demo/us-central1-a/orders';

async function open(app: App, pool: object = {}) {
  await app.api(CLUSTERS, { cluster: { name: 'orders', nodePools: [{ name: 'web', initialNodeCount: 2, ...pool }] } });
  await openCluster(app.page, 'orders');
  await expectHealth(app.page, 'Running');
}

const item = (page: Page, name: string) => page.getByRole('menuitem', { name });

/** Nothing lies over any part of it. */
function isUncovered(target: Locator) {
  return target.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const corners = [left + 4, right - 4].flatMap((x) => [top + 4, bottom - 4].map((y) => [x, y]));
    return corners.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  });
}

test('a soak shows its end and its controls, and a cancelled upgrade waits to be resumed', async ({ app, page }) => {
  await app.resize(1024, 768);
  await open(app, {
    upgradeSettings: { strategy: 'BLUE_GREEN', blueGreenSettings: { nodePoolSoakDuration: '3600s' } },
  });
  const [dock, band] = [
    page.getByRole('status', { name: 'Running operation' }),
    page.getByRole('region', { name: 'Node pool web' }),
  ];
  const upgrade = () => app.api(POOL, { machineType: 'e2-standard-4' }, 'PUT');

  await fromMenu(page, 'Actions for pool web', 'Resize…');
  await upgrade();
  await expect(page.getByRole('dialog')).toContainText('The cluster is busy: Replace the nodes of pool "web".');
  await expect(button(page, 'Resize')).toBeDisabled();
  await dismiss(page);

  await expect(dock).toContainText(/They are deleted in (1 h 0 min|59 min \d+ s) \(at \d\d:\d\d:\d\d\)/);
  await expect(dock).not.toContainText(/\dT\d\d:/);
  await expect(band).toContainText('2 × e2-medium + 2 × e2-standard-4Target: 2 × e2-standard-4');
  await expect(page.getByRole('definition').first()).toHaveText(/^4\s+→ 2$/);
  await expectPresentable(page);
  await press(page, 'More actions');
  await expect(item(page, 'Delete…')).toBeDisabled();
  await expect(page.getByRole('menu')).toContainText('The cluster is busy: Replace the nodes of pool "web".');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('menu')).toHaveCount(0);

  await goTo(page, 'Clusters');
  await button(page, 'Actions for orders').press('Enter');
  await expect(page.getByRole('menu')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(button(page, 'Actions for orders')).toBeFocused();
  await openCluster(page, 'orders');

  await press(page, 'Roll back');
  await expect(band).toHaveText(/2 × e2-medium(?! \+|Target)/);
  await expectHealth(page, 'Running');
  await expect(page.getByRole('alert')).toHaveCount(0);

  await upgrade();
  await expect(button(page, 'Complete upgrade')).toBeVisible();
  await press(page, 'Cancel operation');
  const halted = page.getByRole('alert');
  await expect(halted).toContainText(
    /It was cancelled. Pool web has 2 nodes still to delete on its way to e2-standard-4/,
  );
  await app.api(POOL, { labels: { labels: { team: 'blue' } } }, 'PUT');
  await openTab(page, 'Activity');
  await expect(page.getByRole('list', { name: 'Operations' })).toContainText(/^Done: Update pool.*Cancelled: Replace/);
  await openTab(page, 'Node pools');
  await expect(rows(page, 'Node pools')).toHaveText([/e2-medium, e2-standard-4.*4 nodesTarget: 2 nodes/]);
  await expectPresentable(page);

  await press(page, 'Resume');
  await expect(dock).toContainText('Resume the upgrade of pool "web"');
  await expect(halted).toHaveCount(0);
  await press(page, 'Complete upgrade');
  await expect(rows(page, 'Nodes')).toHaveCount(2);
});

test("a failed upgrade's cause stays when other work follows it", async ({ app, page }) => {
  await open(app);
  await app.api(`${OWN}/zone-down`, { zone: 'us-central1-a' });
  await app.api(POOL, { machineType: 'e2-standard-4' }, 'PUT');
  const failure = page.getByRole('alert');
  await expect(failure).toContainText('Zone us-central1-a is down, so its nodes cannot be replaced');
  await expectPresentable(page);
  await press(page, 'Bring zone back');
  await expectHealth(page, 'Running');
  await page.reload();
  await expect(failure).toContainText(/Did not finish: Replace the nodes.*Zone us-central1-a is down/);
  await press(page, 'Resume');
  await expect(failure).toHaveCount(0);
  await expect(page.getByRole('region', { name: 'Node pool web' })).toHaveText(/2 × e2-standard-4(?! \+|Target)/);
});

test('dialogs and menus say what will happen, and what cannot', async ({ app, page }) => {
  await app.resize(1024, 720);
  await open(app, { autoscaling: { enabled: true, minNodeCount: 1, maxNodeCount: 3 } });
  const dialog = page.getByRole('dialog');
  await fromMenu(page, 'Actions for pool web', 'Resize…');
  await page.getByRole('textbox', { name: 'Nodes' }).fill('0');
  await expect(dialog).toContainText(/2 nodes will be drained and removed.*No node will be left, so no pod can run/);
  await expect(dialog).toContainText('below its autoscaling minimum of 1');
  await expectPresentable(page);
  await dismiss(page);
  await fromMenu(page, 'Actions for pool web', 'Delete…');
  await expect(dialog).toContainText(/only pool.*No node will be left/);
  await expect(button(page, 'Cancel')).toBeFocused();

  await app.api(`${OWN}/stop`, {});
  await expect(dialog).toContainText('The cluster is stopped. Start it first.');
  await expect(button(page, 'Delete pool')).toBeDisabled();
  await dismiss(page);
  await expectHealth(page, 'Stopped');
  for (const name of ['Edit', 'Upgrade the control plane']) await expect(button(page, name)).toBeDisabled();
  await press(page, 'Actions for pool web');
  await expect(page.getByRole('menuitem', { disabled: false })).toHaveCount(0);
  await expect(page.getByRole('menu')).toContainText('The cluster is stopped');
  await expect(page.getByRole('menu')).toBeFocused();
  await page.keyboard.press('Escape');

  await test.step('a menu whose first item is disabled is worked by keyboard', async () => {
    await button(page, 'More actions').press('Enter');
    await expect(item(page, 'Start')).toBeFocused();
    await page.keyboard.press('ArrowDown');
    await expect(item(page, 'Delete…')).toBeFocused();
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Enter');
    await expectHealth(page, 'Running');
  });

  await fromMenu(page, 'Actions for pool web', 'Resize…');
  await app.deleteClusters();
  await expect(dialog).toContainText('The cluster has been deleted.');
  await expect(button(page, 'Resize')).toBeDisabled();
  await dismiss(page);

  await test.step("Autopilot's upgrade says that it replaces the nodes", async () => {
    const cluster = { name: 'auto', autopilot: { enabled: true }, initialClusterVersion: '1.34' };
    await app.api('/v1/projects/demo/locations/us-central1/clusters', { cluster });
    await openCluster(page, 'auto');
    await press(page, 'Upgrade the control plane');
    await expect(dialog).toContainText('Autopilot drains and replaces every node, so every pod stops');
    await expect(dialog).not.toContainText('keep running');
    await submit(page, 'Cancel');
  });
});

test('a notification covers neither Cancel nor Create', async ({ app, page }) => {
  await app.resize(1024, 720);
  await open(app);
  await app.api(`${OWN}/stop`, {});
  await app.api('/drydock/v1/settings', { nodeBudget: 1 });
  await press(page, 'Start cluster');
  const notification = page.getByRole('alert').filter({ hasText: 'Could not start orders' });
  // Under the pointer it does not close.
  await notification.hover();
  await page.keyboard.type('gn');
  for (const name of ['Cancel', 'Create cluster']) await expect.poll(() => isUncovered(button(page, name))).toBe(true);
  await expect(notification.getByText('Could not start orders')).toBeInViewport();
});

test(
  "Autopilot outlives its only node's zone, and a held upgrade says why",
  { tag: '@cluster' },
  async ({ app, page }) => {
    const own = '/drydock/v1/clusters/demo/us-central1/auto';
    const apply = (...objects: object[]) => app.api(`${own}/apply`, { manifests: yaml(...objects) });
    const cluster = { name: 'auto', autopilot: { enabled: true }, initialClusterVersion: '1.35' };
    await app.api('/v1/projects/demo/locations/us-central1/clusters', { cluster });
    await openCluster(page, 'auto');
    await expectHealth(page, 'Running');
    await apply(deployment('hello'));
    await expect(runningPods(page, 'hello')).toHaveCount(1);
    // It can come later, and would then get a node of its own in another zone.
    await expect(nodes(page, 'Ready').getByTitle(/^kube-system\/coredns.*: Running$/)).toHaveCount(1);

    await test.step('the drill counts down to the eviction, which can be skipped', async () => {
      const [{ zone }] = (await app.api<ClusterDetail>(own)).nodes;
      await fromMenu(page, `Actions for zone ${zone}`, 'Take zone down');
      const drill = page.getByRole('note', { name: 'A failure is being rehearsed' });
      await expect(drill).toContainText(/1 pod of yours is still bound.*Eviction begins in [345] min/);
      await expect(nodes(page, 'Down')).toHaveCount(1);
      await expectPresentable(page);
      await press(page, 'Evict pods now');
      await expect(drill).toContainText('1 evicted pod will stay Terminating');
      await expect(runningPods(page, 'hello')).toHaveCount(1);
      await press(page, 'Bring zone back');
      await expect(drill).toHaveCount(0);
      await expectHealth(page, 'Running');
    });

    await test.step('the upgrade foretells its losses, names what holds it up, and is cancelled', async () => {
      const idle = { command: ['sleep', '3600'] };
      await apply(disruptionBudget('hello', 0), pod('bare', idle, { terminationGracePeriodSeconds: 0 }));
      await expect(runningPods(page, 'bare')).toHaveCount(1);
      await press(page, 'Upgrade the control plane');
      await expect(page.getByRole('dialog')).toContainText(
        /1 pod with no controller will be lost for good: bare.*Disruption budget hello allows no eviction of hello-/,
      );
      await submit(page, 'Upgrade');
      await expect(
        page.getByRole('status', { name: 'Running operation' }).filter({ hasText: 'Upgrade' }),
      ).toContainText(
        /blocked by pod default\/hello-\S+, whose disruption budget "hello" .*The pod is deleted anyway in 5\d min/,
      );
      await expectPresentable(page);
      await press(page, 'Cancel operation');
      await expect(page.getByRole('alert').first()).toContainText(
        /It was cancelled. Pool \S+ has \d nodes? still to replace/,
      );
      await expect(button(page, 'Resume').first()).toBeEnabled();
      await expect(runningPods(page, 'hello')).toHaveCount(1);
    });
  },
);
