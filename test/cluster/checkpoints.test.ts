import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../core/kube/client.ts';
import { isReady } from '../../core/kube/objects.ts';
import { systemClock } from '../../core/timing/clock.ts';
import { PROJECT } from '../support/api.ts';
import { drydock, serve } from '../support/cli.ts';
import { startEmulator } from '../support/emulator.ts';
import { containersWith, engineParts } from '../support/engine-parts.ts';
import { docker } from '../support/exec.ts';
import { kubectlWith } from '../support/kubectl.ts';
import { ledgers } from '../support/ledgers.ts';
import { until } from '../support/until.ts';
import { deployment, readyPods } from '../support/workloads.ts';
import { read, server as webServer, service } from './web-servers.ts';

// One cluster is saved, spoiled and reset here, so the tests run in order. A zone's outage is among what spoils it.

const OTHER_ZONE = 'us-central1-b';
const dataDir = mkdtempSync(join(tmpdir(), 'drydock-checkpoints-'));
const closing = new AbortController();
let server, kubectl, id, url, watched, nodesBefore, disksBefore;

async function cli(...args) {
  const { code, stdout, stderr } = await drydock([...args, '--data-dir', dataDir]);
  expect([code, stderr]).toEqual([0, '']);
  return stdout;
}
const claim = (name) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
const withDisk = (name) =>
  deployment(name, {
    volumes: [
      { name: 'data', persistentVolumeClaim: { claimName: name } },
      { name: 'scratch', emptyDir: {} },
    ],
    container: {
      volumeMounts: [
        { name: 'data', mountPath: '/data' },
        { name: 'scratch', mountPath: '/scratch' },
      ],
    },
  });
const settings = (name, mode) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { mode } });
const inDb = (script) => kubectl('exec', 'deploy/db', '--', 'sh', '-ec', script);
const names = async (kind) => (await kubectl.items(kind)).map(({ metadata }) => metadata.name).sort();
const nodeContainers = () => containersWith({ cluster: id, role: 'node' });
const onNode = async (...command) => docker('exec', (await nodeContainers())[0], ...command);
const disks = async () =>
  (await onNode('ls', '/var/lib/drydock/disks')).split('\n').filter((name) => name.startsWith('pvc-'));
const modes = () =>
  Object.fromEntries(watched.list().flatMap(({ metadata, data }) => (data.mode ? [[metadata.name, data.mode]] : [])));

beforeAll(async () => {
  server = await serve(dataDir, ['--runtime', 'docker']);
  const config = { machineType: 'e2-standard-4' };
  const cluster = await server.create({
    name: 'c',
    addonsConfig: { statefulHaConfig: { enabled: true } },
    nodePools: [{ name: 'main', initialNodeCount: 1, config }],
  });
  id = cluster.id;
  const kubeconfig = join(dataDir, 'kubeconfig');
  writeFileSync(kubeconfig, (await server.app(`${server.route('c')}/kubeconfig`)).text);
  kubectl = kubectlWith(kubeconfig);
  const ca = Buffer.from(cluster.masterAuth.clusterCaCertificate, 'base64').toString();
  const options = { clock: systemClock, signal: closing.signal, patienceMs: 60_000 };
  const kube = connect({ endpoint: cluster.endpoint, ca, user: { token: server.token } }, options);
  watched = kube.inform('/api/v1/namespaces/default/configmaps', () => {}, closing.signal);

  await kubectl.apply(claim('db'), withDisk('db'), webServer('web', 8080, 1), service('web'), settings('app', 'good'));
  await Promise.all([readyPods(kubectl, 'db'), readyPods(kubectl, 'web')]);
  await inDb('echo saved >/data/rows; chown 7:8 /data/rows; chmod 640 /data/rows; ln -s rows /data/link');
  url = await until(
    async () => JSON.parse((await kubectl.get('service/web')).metadata.annotations['drydock/local-urls'])[80],
  );
  await until(
    () => read(url),
    (text) => text.startsWith('web-'),
  );
});

afterAll(async () => {
  closing.abort();
  await server?.end();
  await (await startEmulator({ dataDir })).dispose();
  rmSync(dataDir, { recursive: true });
});

async function expectAsSaved() {
  const pods = await kubectl.items('pods');
  expect(pods.map((pod) => [pod.metadata.labels.app, isReady(pod)])).toEqual([
    ['db', true],
    ['web', true],
  ]);
  expect(await inDb('cat /data/link; stat -c "%u %g %a" /data/rows; ls /data; ls /scratch')).toMatch(
    /^saved\n7 8 640\nlink\nrows\s*$/,
  );
  expect(await read(url)).toBe(pods[1].metadata.name);
  expect(await until(modes, ({ app, later }) => app === 'good' && !later)).toEqual({ app: 'good' });
}

test('a checkpoint is listed with its size, and prune leaves it', async () => {
  [nodesBefore, disksBefore] = [await nodeContainers(), await disks()];
  await cli('checkpoint', 'c', 'good');
  await cli('prune', '--yes');
  const [saved] = JSON.parse(await cli('checkpoints', 'c', '-o', 'json'));
  expect(saved).toMatchObject({ name: 'good', nodes: 1, disks: 1 });
  expect(saved.sizeBytes).toBeGreaterThan(10_000);
  expect((await engineParts(dataDir)).volumes.filter((name) => name.includes('-checkpoint-'))).toHaveLength(1);
});

test("in a zone's outage a protected StatefulSet moves with its data, and an unprotected one stays stuck", async () => {
  const inLedgers = (...args) => kubectl('-n', 'ledgers', ...args);
  const pod = (name) => kubectl.get('-n', 'ledgers', `pod/${name}-0`);
  const [main] = await names('nodes');
  const nodePool = { name: 'extra', initialNodeCount: 1, locations: [OTHER_ZONE] };
  await server.change('POST', `${server.path('c')}/nodePools`, { nodePool });
  await kubectl('cordon', main);
  await kubectl.apply(...ledgers(2));
  const [first, stuck] = await Promise.all(['protected', 'unprotected'].map((name) => until(() => pod(name), isReady)));
  await until(() => inLedgers('logs', 'protected-0'));
  await kubectl('uncordon', main);
  await kubectl.apply(...ledgers(2));
  expect(await inLedgers('get', 'pvc', '-o=jsonpath={..storageClassName}')).toBe('standard-rwo-regional standard-rwo');
  expect(await inLedgers('get', 'highavailabilityapplications')).toMatch(/^NAME +PROTECTED.*\nprotected +True/);

  await cli('zone', 'down', 'c', OTHER_ZONE);
  await until(
    () => pod('protected'),
    (now) => now.spec.nodeName === main && isReady(now),
  );
  const log = await until(() => inLedgers('logs', 'protected-0'));
  expect(log.match(/gke-\S+/g)).toEqual([first.spec.nodeName, main]);
  const events = [
    'get',
    'events',
    '--field-selector=reason=PodFailoverAfterNodeUnreachable',
    '-o=jsonpath={..message}',
  ];
  expect(await inLedgers(...events)).toBe(
    'Triggering failover for pod protected-0 Failover for pod protected-0 successful',
  );
  const failovers = await until(
    () => server.app(`${server.route('c')}/failovers`),
    (all) => all.some(({ readyTime }) => readyTime),
  );
  const moved = failovers.find((each) => each.pod === 'protected-0');
  expect(moved).toMatchObject({ forced: true, from: { zone: OTHER_ZONE }, to: { node: main } });
  expect(Date.parse(moved.goneTime) - Date.parse(moved.downTime)).toBeGreaterThanOrEqual(2000);

  expect((await pod('unprotected')).metadata.uid).toBe(stuck.metadata.uid);
  await inLedgers('delete', 'pod/unprotected-0', '--force');
  await until(
    () => pod('unprotected'),
    ({ status }) => status.conditions[0].reason === 'Unschedulable',
  );
});

test('a reset undoes changes to objects, data, load balancers, pools and drills, and keeps the node', async () => {
  await inDb('echo spoiled >/data/rows; touch /data/junk /scratch/junk');
  await kubectl('delete', 'deployment/web', 'service/web');
  const stubborn = deployment('stubborn', {
    terminationGracePeriodSeconds: 3600,
    container: { command: ['sleep', '54321'] },
  });
  await kubectl.apply(claim('later'), withDisk('later'), stubborn, settings('app', 'bad'), settings('later', 'bad'));
  await Promise.all([readyPods(kubectl, 'later'), readyPods(kubectl, 'stubborn')]);
  await kubectl.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'broken' },
    webhooks: [
      {
        name: 'broken.example.com',
        clientConfig: { service: { namespace: 'default', name: 'gone' } },
        rules: [{ apiGroups: ['', 'apps'], apiVersions: ['*'], resources: ['*'], operations: ['*'] }],
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
      },
    ],
  });
  const spoiled = await kubectl.get('configmap/app');

  await cli('reset', 'c', 'good', '--yes');
  await expectAsSaved();
  const restored = await kubectl.get('configmap/app');
  expect(restored.metadata.uid).toBe(spoiled.metadata.uid);
  expect(Number(restored.metadata.resourceVersion)).toBeGreaterThan(Number(spoiled.metadata.resourceVersion));
  expect([await nodeContainers(), await disks()]).toEqual([nodesBefore, disksBefore]);
  expect(await names('pv')).toEqual(disksBefore.map((folder) => folder.split('.')[0]));
  expect(await names('nodes')).toHaveLength(1);
  expect((await server.detail('c')).downZones).toEqual([]);
  expect((await server.cluster('c')).nodePools.map(({ name }) => name)).toEqual(['main']);
  expect(await onNode('sh', '-c', 'cat /proc/[0-9]*/cmdline 2>/dev/null; true')).not.toContain('54321');

  const recorded = async () => {
    const { items } = await server.ok('GET', `/compute/v1/projects/${PROJECT}/aggregated/disks`);
    return Object.values(items).flatMap((scope) => (scope.disks ?? []).map(({ name }) => name));
  };
  expect(await until(recorded, (all) => all.length === 1)).toEqual(await names('pv'));

  // The controllers go on with what was put back.
  await kubectl('scale', 'deployment/web', '--replicas=2');
  await readyPods(kubectl, 'web', 2);
  await until(
    () => kubectl.items('endpointslices', '-l', 'kubernetes.io/service-name=web'),
    ([slice]) => slice.endpoints.length === 2,
  );
});

test('a reset with no name empties the cluster, whose checkpoints still work and go with it', async () => {
  // As a reset that failed after it had copied its checkpoint's disks leaves it.
  await onNode('mkdir', '-p', '/var/lib/drydock/disks/_reset/pvc-stale.1');
  await cli('reset', 'c', '--yes');
  expect([await names('deployments,pods,pv,pvc'), await disks()]).toEqual([[], []]);
  expect((await kubectl.items('nodes')).map(isReady)).toEqual([true]);
  expect(await names('storageclasses')).toContain('standard-rwo');
  await until(modes, (all) => Object.keys(all).length === 0);

  await cli('reset', 'c', 'good', '--yes');
  await expectAsSaved();
  await server.change('DELETE', server.path('c'));
  expect(await engineParts(dataDir)).toEqual({ containers: [], networks: [], volumes: [] });
});
