// Makes the README's pictures from the built app and a real cluster: npm run -s lab -- node test/e2e/screenshots.ts
import { join } from 'node:path';
import { expect as hastyExpect } from '@playwright/test';
import { buildIfStale } from '../../build/build.ts';
import { ROOT } from '../../build/paths.ts';
import { createProfile } from '../support/electron.ts';
import { App } from './support/app.ts';
import { nodes, runningPods } from './support/console.ts';
import { deployment, yaml } from './support/manifests.ts';
import { box, button, goTo, openCluster, tab } from './support/screens.ts';

const expect = hastyExpect.configure({ timeout: 180_000 });
const SHOP = '/drydock/v1/clusters/shop-prod/us-central1/storefront';

async function capture({ page }: App, name: string) {
  await page.mouse.move(0, 0);
  await page.evaluate('document.activeElement.blur()');
  await page.screenshot({ path: join(ROOT, 'docs/images', `${name}.png`), animations: 'disabled' });
}

function workload(name: string, pool: string, replicas: number, cpu: string, memory: string) {
  const spec = { nodeSelector: { 'cloud.google.com/gke-nodepool': pool } };
  return deployment(name, { replicas, requests: { cpu, memory }, spec });
}

/** Caught while the autoscaler adds a node for a pod that waits. */
async function clusterPage(app: App) {
  const { page } = app;
  const nodePools = [
    { name: 'web', initialNodeCount: 1, config: { machineType: 'e2-standard-4' } },
    {
      name: 'batch',
      config: { machineType: 'c3-standard-4', spot: true },
      autoscaling: { enabled: true, maxNodeCount: 1 },
    },
  ];
  const locations = ['us-central1-a', 'us-central1-b', 'us-central1-c'];
  await app.api('/v1/projects/shop-prod/locations/us-central1/clusters', {
    cluster: { name: 'storefront', locations, nodePools },
  });
  await openCluster(page, 'storefront');
  await expect(nodes(page, 'Ready')).toHaveCount(3);

  const apply = (...objects: object[]) => app.api(`${SHOP}/apply`, { manifests: yaml(...objects) });
  const reports = (replicas: number) => workload('reports', 'batch', replicas, '1200m', '3Gi');
  await apply(
    workload('frontend', 'web', 8, '400m', '512Mi'),
    workload('checkout', 'web', 4, '750m', '2Gi'),
    workload('search', 'web', 2, '1', '4Gi'),
    reports(6),
  );
  await expect(runningPods(page)).toHaveCount(20);
  await apply(reports(8));
  await expect(nodes(page, 'Starting')).toHaveCount(1);
  await capture(app, 'cluster');
}

async function sample(app: App) {
  const { page } = app;
  await button(page, 'Run the sample').click();
  await expect(page.getByRole('link', { name: /^Open on / })).toHaveCount(2);
  await expect(button(page, 'Run it again')).toBeVisible();
  await expect(page.getByText('The pod read greeting.txt')).toHaveCount(2);
  await capture(app, 'sample');
  await app.deleteClusters();
}

async function comparison(app: App) {
  await goTo(app.page, 'Autopilot or Standard');
  await expect(app.page.getByRole('region', { name: 'Verdict' })).toBeVisible();
  await expect(app.page.getByRole('textbox', { name: 'Manifests to compare' })).toBeVisible();
  await capture(app, 'compare');
}

async function form(app: App) {
  const { page } = app;
  await page.emulateMedia({ colorScheme: 'dark' });
  await goTo(page, 'New cluster');
  await box(page, 'Name').fill('orders');
  await tab(page, 'Node pools').click();
  await capture(app, 'form');
}

await buildIfStale();
const app = new App(await createProfile('docker'));
try {
  await app.launch();
  await app.resize(1400, 930);
  await app.page.emulateMedia({ colorScheme: 'light' });
  await sample(app);
  await clusterPage(app);
  await comparison(app);
  await form(app);
} finally {
  if (app.running) await app.deleteClusters();
  await app.terminate();
  app.profile.remove();
}
