import { expectPresentable, openTab } from './support/console.ts';
import { expect, test } from './support/fixture.ts';
import { openCluster } from './support/screens.ts';

const ROUTE = '/drydock/v1/clusters/demo/us-central1/shop';

/** The classes are routed for their looks. test/cluster has real ones. */
test('a stockout is begun and lifted on the Drills tab, beside the compute classes', async ({ app }) => {
  const { page } = app;
  await app.api('/v1/projects/demo/locations/us-central1/clusters', { cluster: { name: 'shop', initialNodeCount: 1 } });
  await expect.poll(async () => (await app.api(ROUTE)).summary.health).toBe('running');
  const priorities = [
    { index: 0, summary: 'N2, Spot', nodes: 0 },
    { index: 1, summary: 'N2D, 8 vCPUs or more', nodes: 3 },
  ];
  const classes = [
    { name: 'autopilot', builtIn: true, priorities: [priorities[0]], otherNodes: 0, faults: [] },
    { name: 'cheap', priorities, otherNodes: 0, migrates: true, faults: [] },
    {
      name: 'wrong',
      priorities: [{ index: 0, summary: 'N9', nodes: 0 }],
      otherNodes: 1,
      scalesUpAnyway: true,
      faults: ['Machine family n9 is not a known family.'],
    },
  ];
  const json = { revision: '', whole: true, changed: classes.map((each) => [each.name, each]), removed: [] };
  await page.addInitScript((reply) => {
    const send = window.fetch;
    window.fetch = async (path, init) => (path.includes('/classes/changes') ? Response.json(reply) : send(path, init));
  }, json);
  await page.reload();
  await openCluster(page, 'shop');
  await openTab(page, 'Drills');
  await expect(page.getByRole('region', { name: /^Compute class / })).toHaveText([
    /^cheapHealthy.*3 nodes/,
    /Not healthy.*not a known family/,
  ]);

  await page.getByRole('combobox', { name: 'What runs out' }).click();
  await page.getByRole('option', { name: 'E2 machines' }).click();
  await page.getByRole('combobox', { name: 'Where' }).click();
  await page.getByRole('option', { name: 'us-central1-b' }).click();
  await page.getByRole('button', { name: 'Begin stockout' }).click();
  await expect(page.getByText('us-central1-b is out of E2 machines')).toBeVisible();
  expect((await app.api(ROUTE)).stockouts).toEqual([{ zone: 'us-central1-b', resource: 'e2' }]);
  await expectPresentable(page);

  await page.getByRole('button', { name: 'Lift stockout' }).click();
  await expect(page.getByText('A failure is being rehearsed')).toBeHidden();

  await page.getByRole('button', { name: 'Turn on Stateful HA' }).click();
  await expect(page.getByText('Stateful HA is off')).toBeHidden();
  expect((await app.api(ROUTE)).cluster.addonsConfig.statefulHaConfig).toEqual({ enabled: true });
});
