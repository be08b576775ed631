import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { REGION, ZONE } from '../support/api.ts';
import { serve } from '../support/cli.ts';
import { startEmulator } from '../support/emulator.ts';
import { engineParts } from '../support/engine-parts.ts';
import { kubectlWith } from '../support/kubectl.ts';
import { buildRelease } from '../support/release.ts';
import { until } from '../support/until.ts';
import { deployment, readyPods } from '../support/workloads.ts';
import { read, server, service } from './web-servers.ts';
import { dropHome, homesIn } from '../../core/clusters/disks/records.ts';

// Clusters that the release of format 1 made, and left running, are taken over by this code.

const folder = mkdtempSync(join(tmpdir(), 'drydock-release-'));
const dataDir = join(folder, 'data');
let emulator, standard, autopilot, pod, url;

const logged = vi.spyOn(console, 'error');
const localUrl = async () =>
  JSON.parse((await standard.get('service', 'blog')).metadata.annotations['drydock/local-urls'])[80];

beforeAll(async () => {
  const release = await serve(dataDir, ['--runtime', 'docker'], {}, await buildRelease('3b00456', folder));
  const made = async (cluster, location) => {
    await release.create(cluster, location);
    const file = join(folder, `kubeconfig-${cluster.name}`);
    writeFileSync(file, (await release.app(`${release.route(cluster.name, location)}/kubeconfig`)).text);
    return kubectlWith(file);
  };
  try {
    [standard, autopilot] = await Promise.all([
      made({ name: 'standard', nodePools: [{ name: 'web', initialNodeCount: 1 }] }, ZONE),
      made({ name: 'pilot', autopilot: { enabled: true } }, REGION),
    ]);
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
    await standard.apply(
      { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec: claim },
      deployment('db', { volumes, container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] } }),
      server('blog', 9090, 1),
      service('blog'),
    );
    url = await until(localUrl);
    [pod] = await readyPods(standard, 'db');
    await until(() => standard('exec', 'deployment/db', '--', 'sh', '-c', 'echo kept | tee /data/row'));
  } finally {
    await release.end();
    emulator = await startEmulator({ runtime: 'docker', dataDir });
  }
});
afterAll(async () => {
  logged.mockRestore();
  await emulator?.dispose();
  rmSync(folder, { recursive: true });
});

test('they open whole, and their pods and kubeconfigs carry on', async () => {
  const repairs = async () => (await emulator.app('/operations')).filter(({ type }) => type === 'REPAIR_CLUSTER');
  const done = await until(repairs, (all) => all.length === 2 && all.every(({ status }) => status === 'DONE'), 240_000);
  expect(done.map(({ error }) => error)).toEqual([undefined, undefined]);
  await until(
    () => emulator.app('/clusters'),
    (all) => all.every(({ health }) => health === 'running'),
  );
  expect(await until(() => standard('exec', 'deployment/db', '--', 'cat', '/data/row'))).toBe('kept');
  const [{ metadata, status }] = await readyPods(standard, 'db');
  expect([metadata.uid, status.containerStatuses[0].restartCount]).toEqual([pod.metadata.uid, 0]);
  const { stderr } = await autopilot.attempt(['run', 'root', '--image=none', '--privileged']);
  expect(stderr).toContain('GKE Warden rejected the request');
});

test("they gain GKE's kinds, and their critical pods need no quota", async () => {
  expect(await standard.items('podmonitorings')).toEqual([]);
  expect(await autopilot.items('gatewayclasses')).toHaveLength(4);
  const spec = { priorityClassName: 'system-node-critical', containers: [{ name: 'main', image: 'main' }] };
  const critical = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'critical' }, spec };
  expect(await standard.attempt(['create', '--dry-run=server', '-f', '-'], critical)).toMatchObject({ code: 0 });
});

test('a load balancer keeps its local URL', async () => {
  expect(await until(() => read(url))).toMatch(/^blog-/);
  expect(await localUrl()).toBe(url);
  expect(logged.mock.calls.flat().join('\n')).not.toContain('load-balancing keeps failing');
});

test('they scale, and keep their room on new nodes too', async () => {
  await autopilot.apply(deployment('web'));
  await emulator.change('POST', `${emulator.path('standard')}/nodePools/web:setSize`, { nodeCount: 2 });
  expect((await standard.items('nodes')).map(({ status }) => status.allocatable.cpu)).toEqual(['940m', '940m']);
  expect(await readyPods(autopilot, 'web')).toHaveLength(1);
});

test('they are deleted, and leave only the disk, even one that nothing has recorded', async () => {
  // As for a cluster that has been stopped since the upgrade.
  const { id } = await emulator.cluster('standard');
  await emulator.finish(await emulator.app(`${emulator.route('standard')}/stop`, {}));
  const { store } = emulator.host.manager.context;
  for (const home of homesIn(store, id)) dropHome(store, home);
  store.clusters.setState(id, { provisionedWith: 'an earlier version', hasStock: undefined });

  await Promise.all([
    emulator.change('DELETE', emulator.path('standard')),
    emulator.change('DELETE', emulator.path('pilot', REGION)),
  ]);
  expect(await engineParts(dataDir)).toEqual({ containers: [], networks: [], volumes: [] });
  const disks = await emulator.app('/cloud/disks');
  expect(disks).toMatchObject([
    { madeIn: 'standard', madeFor: 'default/data', sizeGb: 1, storedBytes: expect.toSatisfy((bytes) => bytes > 1024) },
  ]);
});
