import type { Cluster } from '../../core/gke/model.ts';
import type { OperationView } from '../../core/protocol/views.ts';
import { expectAccessible } from './support/axe.ts';
import { expect, test } from './support/fixture.ts';
import { otherProgram } from './support/other-program.ts';
import { box, button, choose, expectHealth, goTo, openCluster, startDraft, tab, toggle } from './support/screens.ts';

function clustersIn(location: string) {
  return `/v1/projects/demo/locations/${location}/clusters`;
}

test('errors, cost and code follow the typing, and the cluster is what was typed', async ({ app, page }) => {
  const compute = '/compute/v1/projects/demo';
  await app.api(`${compute}/global/networks`, { name: 'vpc', autoCreateSubnetworks: false });
  await app.api(`${compute}/regions/europe-west1/subnetworks`, {
    name: 'apps',
    network: 'projects/demo/global/networks/vpc',
    ipCidrRange: '10.1.0.0/20',
    secondaryIpRanges: [{ rangeName: 'pods', ipCidrRange: '10.16.0.0/14' }],
  });
  await app.resize(1024, 768);
  const create = button(page, 'Create cluster');
  const description = `"<b>it's</b>" $(date)`;

  await test.step('basics', async () => {
    await startDraft(page, '1st');
    await expect(box(page, 'Name')).toHaveAccessibleDescription(/must start with a letter/);
    await expect(create).toBeDisabled();
    await expectAccessible(page);
    await box(page, 'Name').fill('shop');
    await box(page, 'Description').fill(description);
    await choose(page, 'Zone', 'europe-west1-b');
    await page.getByRole('group', { name: 'Node zones' }).getByText('europe-west1-d').click();
    await choose(page, 'Release channel', 'Stable');
    await expect(box(page, 'Version')).toHaveValue(/^1\.35/);
  });

  await test.step('pools', async () => {
    await tab(page, 'Node pools').click();
    await box(page, 'Machine type').fill('n2-standard-4');
    await expectAccessible(page);
    await page.keyboard.press('Enter');
    await page.getByText('Spot', { exact: true }).click();
    await expect(page.getByRole('region', { name: 'Estimated cost' })).toContainText('6 × n2-standard-4 (Spot)');
    await expect(page.getByRole('region', { name: 'Equivalent code' })).toContainText(/--machine-type.n2-standard-4/);
    await button(page, 'Add taint').click();
    await page.keyboard.type('batch');
    await toggle(page, 'Autoscaling').check();
    await box(page, 'Minimum nodes').fill('5');
    await expectAccessible(page);
  });

  await test.step('a problem marks its tab, and the footer leads to it', async () => {
    await tab(page, 'Features').click();
    await toggle(page, 'Workload Identity').check();
    await expect(toggle(page, 'Cloud Logging')).toHaveAccessibleName(/stored only/);
    await expectAccessible(page);
    await expect(tab(page, 'Node pools')).toContainText('1 to fix');
    await button(page, 'Fix 1 problem').click();
    await expect(box(page, 'Minimum nodes')).toBeFocused();
    await box(page, 'Minimum nodes').fill('1');
  });

  await test.step('networking', async () => {
    await tab(page, 'Networking').click();
    await choose(page, 'Network', 'vpc');
    await expect(box(page, 'Subnet')).toHaveAccessibleDescription(/requires specifying a subnetwork/);
    await choose(page, 'Subnet', 'apps');
    await choose(page, 'Secondary range for pods', 'pods');
    await expect(box(page, 'Pod range')).toHaveValue('10.16.0.0/14');
    await expect(box(page, 'Pod range')).toBeDisabled();
    await box(page, 'Service range').fill('10.16.0.0/20');
    await expect(box(page, 'Service range')).toHaveAccessibleDescription(/overlaps/);
    await box(page, 'Service range').fill('10.32.0.0/20');
    await toggle(page, 'Private nodes').check();
    await expect(toggle(page, 'Authorized networks')).toBeChecked();
    await expectAccessible(page);
  });

  await create.click();
  await expectHealth(page, 'Running');
  expect(await app.api(`${clustersIn('europe-west1-b')}/shop`)).toMatchObject({
    description,
    locations: ['europe-west1-b', 'europe-west1-d'],
    releaseChannel: { channel: 'STABLE' },
    subnetwork: 'apps',
    clusterIpv4Cidr: '10.16.0.0/14',
    servicesIpv4Cidr: '10.32.0.0/20',
    privateClusterConfig: { enablePrivateNodes: true },
    workloadIdentityConfig: { workloadPool: 'demo.svc.id.goog' },
    nodePools: [
      {
        autoscaling: { enabled: true, minNodeCount: 1, maxNodeCount: 3 },
        config: { machineType: 'n2-standard-4', spot: true, taints: [{ key: 'batch', effect: 'NO_SCHEDULE' }] },
      },
    ],
  });
});

test('Autopilot is regional, has no pools, and a taken name is refused', async ({ app, page }) => {
  await app.api(clustersIn('us-central1'), { cluster: { name: 'taken', autopilot: { enabled: true } } });
  await startDraft(page, 'taken');
  await page.getByRole('radio', { name: 'Standard' }).press('ArrowRight');
  await expect(box(page, 'Region')).toHaveValue('us-central1 (Iowa)');
  await expect(tab(page, 'Node pools')).toHaveCount(0);
  await expect(box(page, 'Name')).toHaveAccessibleDescription(/Already exists/);
  await box(page, 'Name').fill('pilot');
  await goTo(page, 'Settings');
  await goTo(page, 'New cluster');
  await expect(box(page, 'Name')).toHaveValue('pilot');
  await tab(page, 'Features').click();
  await expect(toggle(page, 'Workload Identity')).toBeDisabled();
  await toggle(page, 'Allow NET_ADMIN').check();
  await button(page, 'Create cluster').press('Enter');
  await expectHealth(page, 'Running');
  expect(await app.api(`${clustersIn('us-central1')}/pilot`)).toMatchObject({
    autopilot: { enabled: true, workloadPolicyConfig: { allowNetAdmin: true } },
  });
});

test('an edit shows its changes, and sends only those', async ({ app, page }) => {
  const path = `${clustersIn('us-central1-c')}/shop`;
  const metadata = { 'not-in-the-form': 'kept' };
  const nodePools = ['web', 'old'].map((name) => ({ name, initialNodeCount: 1, config: { metadata } }));
  await app.api(clustersIn('us-central1-c'), { cluster: { name: 'shop', nodePools } });
  await openCluster(page, 'shop');
  await expectHealth(page, 'Running');
  await button(page, 'Edit').click();

  await expect(button(page, 'Review changes')).toBeDisabled();
  await expect(box(page, 'Name')).toBeDisabled();
  await expect(box(page, 'Name')).toHaveAccessibleDescription('GKE cannot rename a cluster.');
  await button(page, 'Add label').click();
  await page.keyboard.type('team');
  await box(page, 'Value of label 1').fill('web');
  await tab(page, 'Networking').click();
  await toggle(page, 'Network policy on nodes').check();
  await tab(page, 'Node pools').click();
  await box(page, 'Machine type').fill('e2-custom-2-6144');
  await page.getByRole('option', { name: 'e2-custom-2-6144' }).click();
  await expect(box(page, 'Pods per node')).toBeDisabled();

  await app.api(`${path}/nodePools/web:setSize`, { nodeCount: 2 });
  await expect(box(page, 'Nodes per zone')).toHaveValue('2');
  await expectAccessible(page);

  await tab(page, 'old').click();
  await button(page, 'Remove pool').click();
  await button(page, 'Add pool').click();
  await box(page, 'Pods per node').fill('32');

  // A visit to another screen loses none of it.
  await openCluster(page, 'shop');
  await button(page, 'Edit').click();

  const operations = () => app.api<OperationView[]>('/drydock/v1/operations');
  await button(page, 'Review changes').click();
  const review = page.getByRole('dialog', { name: 'Changes to shop' });
  await expect(review).toContainText(
    /Update the nodes of web\s*Replaces nodes\s*Machine type: e2-medium → e2-custom-2-6144/,
  );
  await expect(review).toContainText(/Delete pool old\s*Removes nodes/);
  await expect(review).toContainText('6 requests');
  await expectAccessible(page);
  expect(await operations()).toHaveLength(2);

  await button(page, 'Apply changes').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('shop');
  expect(await operations()).toHaveLength(8);
  expect(await app.api<Cluster>(path)).toMatchObject({
    resourceLabels: { team: 'web' },
    networkPolicy: { enabled: true },
    currentNodeCount: 5,
    nodePools: [
      { name: 'web', config: { machineType: 'e2-custom-2-6144', metadata } },
      { name: 'pool-1', maxPodsConstraint: { maxPodsPerNode: '32' } },
    ],
  });
});

test('a refused request loses nothing, and only the rest is sent again', async ({ app, page }) => {
  await app.api('/drydock/v1/settings', { nodeBudget: 2 });
  await startDraft(page, 'shop');
  await expect(page.getByRole('region', { name: 'Estimated cost' })).toContainText('over the budget');
  await button(page, 'Create cluster').click();
  const refusal = page.getByRole('alert').filter({ hasText: 'Could not create' });
  await expect(refusal).toContainText('nodeBudget');
  await refusal.getByRole('button', { name: 'Close' }).click();
  await tab(page, 'Node pools').click();
  await box(page, 'Nodes per zone').fill('1');
  await button(page, 'Create cluster').click();
  await expectHealth(page, 'Running');

  await button(page, 'Edit').click();
  await choose(page, 'Release channel', 'Rapid');
  await tab(page, 'Node pools').click();
  await box(page, 'Nodes per zone').fill('3');
  await button(page, 'Review changes').click();
  await button(page, 'Apply changes').click();
  await expect(page.getByRole('dialog')).toContainText('Step 2 failed');
  await button(page, 'Back to the form').click();
  await expect(button(page, 'Review changes')).toBeFocused();
  await expect(page.getByText('1 change', { exact: true })).toBeVisible();
  await expect(box(page, 'Nodes per zone')).toHaveValue('3');
});

test('the code holds the ranges that the form shows, and in an edit the settings that it does not', async ({
  app,
  page,
}) => {
  async function expectCopied(...texts: string[]) {
    const code = page.getByRole('region', { name: /^(Equivalent code|The same cluster on GKE)$/ });
    for (const format of ['gcloud', 'Terraform', 'REST']) {
      await code.getByRole('tab', { name: format }).click();
      await expect(code.getByRole('figure')).toContainText(texts[0]);
      await code.getByRole('button', { name: /^Cop(y|ied)/ }).click();
      const shown = await code.locator('pre').textContent();
      await expect.poll(() => app.native.clipboard()).toBe(shown);
      for (const text of texts) expect(shown).toContain(text);
    }
  }
  await startDraft(page, 'typed');
  await tab(page, 'Networking').click();
  await box(page, 'Pod range').fill('10.112.0.0/14');
  await expectCopied('10.112.0.0/14');
  await button(page, 'Create cluster').click();
  await expectHealth(page, 'Running');
  await tab(page, 'Cost and settings').click();
  await expectCopied('10.112.0.0/14');

  const ipAllocationPolicy = {
    useIpAliases: true,
    clusterIpv4CidrBlock: '10.4.0.0/14',
    servicesIpv4CidrBlock: '10.8.0.0/20',
  };
  const nodeConfig = { metadata: { 'not-in-the-form': 'kept' } };
  await app.api(clustersIn('us-central1-c'), {
    cluster: { name: 'shop', initialNodeCount: 1, nodeConfig, ipAllocationPolicy },
  });
  await openCluster(page, 'shop');
  await expectHealth(page, 'Running');
  await button(page, 'Edit').click();
  await button(page, 'Add label').click();
  await page.keyboard.type('state');
  await box(page, 'Value of label 1').fill('unsent');
  await expectCopied('unsent', '10.4.0.0/14', '10.8.0.0/20', 'not-in-the-form');
});

test('a switch says what it took along, and gives that back', async ({ page }) => {
  const note = page.getByRole('note').filter({ hasText: 'Also changed' });
  await startDraft(page, 'shop');
  await page.getByRole('radio', { name: 'Autopilot' }).click();
  await page.getByRole('radio', { name: 'Standard' }).click();
  await expect(box(page, 'Zone')).toHaveValue('us-central1-c');
  await expect(note).toContainText('3 nodes in all');
  await page.getByText('Regional', { exact: true }).click();
  await expect(note).toContainText('9 nodes in all');

  await tab(page, 'Networking').click();
  await toggle(page, 'Private nodes').check();
  await expect(note).toContainText('Authorized networks: On');
  await expectAccessible(page);
  await toggle(page, 'Private nodes').uncheck();
  await expect(toggle(page, 'Authorized networks')).not.toBeChecked();
});

test('after a failed step the rest is planned from the cluster as it is', async ({ app, page }) => {
  const path = `${clustersIn('us-central1-c')}/shop`;
  await app.api('/drydock/v1/settings', { nodeBudget: 3 });
  const nodePools = ['old', 'web'].map((name) => ({ name, initialNodeCount: 1 }));
  await app.api(clustersIn('us-central1-c'), { cluster: { name: 'shop', nodePools } });
  await openCluster(page, 'shop');
  await expectHealth(page, 'Running');
  await button(page, 'Edit').click();
  await button(page, 'Add label').click();
  await page.keyboard.type('mine');

  await tab(page, 'Node pools').click();
  await button(page, 'Remove pool').click();
  await box(page, 'Nodes per zone').fill('5');
  await toggle(page, 'Autoscaling').check();
  await expect(page.getByRole('note').filter({ hasText: 'above its autoscaling maximum of 3' })).toBeVisible();
  await button(page, 'Add pool').click();
  await box(page, 'Pool name').fill('old');
  await box(page, 'Nodes per zone').fill('1');
  await page.getByText('Spot', { exact: true }).click();
  await button(page, 'Add taint').click();
  await page.keyboard.type('batch');

  await button(page, 'Review changes').click();
  const review = page.getByRole('dialog', { name: 'Changes to shop' });
  await expect(review).toContainText(/Add pool old.*Autoscaling: Off.*Provisioning: Spot.*Taints: batch:NoSchedule/);
  await expect(review).toContainText(/Resize web.*above its autoscaling maximum of 3/);
  await expectAccessible(page);
  const { labelFingerprint } = await app.api<Cluster>(path);
  await app.api(`${path}:setResourceLabels`, { resourceLabels: { theirs: 'kept' }, labelFingerprint });
  await expect(review).toContainText('Labels: theirs=kept → mine, theirs=kept');
  await button(page, 'Apply changes').click();
  await expect(review).toContainText('Step 5 failed');

  await button(page, 'Back to the form').click();
  await app.api('/drydock/v1/settings', { nodeBudget: 6 });
  await button(page, 'Review changes').click();
  await expect(review).toContainText(/1 request\..*Resize web/);
  await button(page, 'Apply changes').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('shop');
  expect(await app.api<Cluster>(path)).toMatchObject({
    resourceLabels: { mine: '', theirs: 'kept' },
    currentNodeCount: 6,
  });
  const operations = await app.api<OperationView[]>('/drydock/v1/operations');
  expect(operations.filter(({ type }) => type === 'DELETE_NODE_POOL')).toHaveLength(1);
});

test('an edit is held while its cluster is stopped, and when it has been deleted', async ({ app, page }) => {
  await app.api(clustersIn('us-central1-c'), { cluster: { name: 'shop', initialNodeCount: 1 } });
  await openCluster(page, 'shop');
  await expectHealth(page, 'Running');
  await button(page, 'Edit').click();
  await choose(page, 'Release channel', 'Rapid');
  await expect(button(page, 'Review changes')).toBeEnabled();
  await app.api('/drydock/v1/clusters/demo/us-central1-c/shop/stop', {});
  await expect(page.getByText('The cluster is stopped. Start it first.')).toBeVisible();
  await expect(button(page, 'Review changes')).toBeDisabled();
  await app.deleteClusters();
  await expect(page.getByText('The cluster has been deleted.')).toBeVisible();
  await expect(button(page, 'Review changes')).toBeDisabled();
});

test('after a failed creation every field opens again for a retry', { tag: '@cluster' }, async ({ app, page }) => {
  const emptyRegistry = await otherProgram();
  await app.api('/drydock/v1/settings', { k3sImages: { '1.35': `${emptyRegistry.host}/k3s:no-such-tag` } });
  await startDraft(page, 'first');
  await box(page, 'Description').fill('kept');
  await choose(page, 'Version', /^1\.35/);
  await tab(page, 'Node pools').click();
  await box(page, 'Nodes per zone').fill('1');
  await tab(page, 'Networking').click();
  await toggle(page, 'Create a subnet').check();
  await button(page, 'Create cluster').click();
  await button(page, 'Review and retry').click({ timeout: 120_000 });

  await expect(page.getByRole('alert').filter({ hasText: 'first could not be created' })).toContainText('no-such-tag');
  emptyRegistry.close();
  await box(page, 'Name').fill('second');
  await choose(page, 'Version', /^1\.36/);

  // Only the emulator knows of the budget. Its refusal costs neither the failed cluster nor the edits.
  await app.api('/drydock/v1/settings', { nodeBudget: 0 });
  await button(page, 'Delete and retry').click();
  await expect(page.getByRole('alert').filter({ hasText: 'Could not create' })).toContainText('nodeBudget');
  expect(await app.clusters()).toMatchObject([{ name: 'first', health: 'failed' }]);
  await app.api('/drydock/v1/settings', { nodeBudget: null });
  await goTo(page, 'Clusters');
  await expect(page.getByRole('definition').first()).toHaveText('0');
  await openCluster(page, 'first');
  await button(page, 'Review and retry').click();
  await expect(box(page, 'Name')).toHaveValue('second');

  await button(page, 'Delete and retry').click();
  await expectHealth(page, 'Running');
  expect(await app.api(clustersIn('-'))).toMatchObject({
    clusters: [{ name: 'second', description: 'kept', currentNodeCount: 1 }],
  });
});
