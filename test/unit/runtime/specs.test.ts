import { describe, expect, test } from 'vitest';
import { SUPPORTED_MINORS } from '../../../core/gke/catalog/versions.ts';
import { overlaps, parseCidr } from '../../../core/gke/cidr.ts';
import { describeNode } from '../../../core/gke/node-identity.ts';
import { GIB } from '../../../core/gke/quantity.ts';
import { settingsSchema } from '../../../core/protocol/settings.ts';
import { createCredentials } from '../../../core/runtime/credentials.ts';
import { addressOf, guestRange, nodeAddress, spareAddresses } from '../../../core/runtime/docker/addresses.ts';
import { nodePatch } from '../../../core/runtime/docker/cluster/node-patch.ts';
import { freeSubnet, subnetBeside } from '../../../core/runtime/docker/cluster/placement.ts';
import { checkCgroups, checkDisk, checkInotify } from '../../../core/runtime/docker/doctor.ts';
import { addonImages, k3sImage } from '../../../core/runtime/docker/image-names.ts';
import { planControlPlane } from '../../../core/runtime/docker/specs/control-plane.ts';
import { kubeletMaySet, planNode } from '../../../core/runtime/docker/specs/node.ts';
import { START_SCRIPT } from '../../../core/runtime/docker/specs/node-scripts.ts';
import { K3S_CONFIG } from '../../../core/runtime/docker/specs/plan.ts';
import { planAgent } from '../../../core/runtime/docker/specs/agent.ts';
import { exec } from '../../support/exec.ts';

const key = { project: 'demo', location: 'us-central1-a', name: 'shop' };
const cluster = {
  id: 'c1',
  key,
  version: '1.34.12-gke.1011000',
  controlPlane: [],
  objects: [],
  agent: { addons: { autopilot: { allowNetAdmin: false } } },
  networkPolicy: false,
  userToken: 'user-token',
  credentials: await createCredentials(),
  placement: { endpoint: '127.0.0.1:21000', subnet: '172.28.7.0/24' },
};
const rotated = await createCredentials(cluster.credentials);
const pool = { name: 'web', version: cluster.version };
const node = { slot: 3, ...describeNode({ key, cluster: {}, pool, zone: key.location, name: 'gke-shop-web-1' }) };

function around(traits = {}, settings = {}) {
  const usual = { cgroupV2: true, rootless: false, remapsUsers: false, podman: false, storageDriver: 'overlay2' };
  return { installationId: 'home', settings: settingsSchema.parse(settings), traits: { ...usual, ...traits } };
}

const configOf = ({ files }) => JSON.parse(files[K3S_CONFIG]);

test.each(SUPPORTED_MINORS)('Kubernetes %s has its images', (minor) => {
  expect(k3sImage(minor, {})).toMatch(`rancher/k3s:v${minor}.`);
  expect(addonImages(minor)).toHaveLength(2);
});

test.each([cluster.version, '1.99.0-gke.1'])("a node's start script is sound shell on %s", async (version) => {
  const engine = around({}, { k3sImages: { '1.99': 'rancher/k3s:next' } });
  const input = planNode(cluster, { ...node, version }, engine).files[START_SCRIPT];
  expect(await exec('sh', ['-n'], { input })).toEqual({ code: 0, stdout: '', stderr: '' });
});

describe('container specs', () => {
  const plans = [
    planControlPlane(cluster, around()),
    planAgent(cluster, 'code', around()),
    planNode(cluster, node, around()),
  ];

  test('give each container a fixed address, and publish only the API and the agent, on loopback', () => {
    const endpoints = plans.flatMap(({ create }) => Object.values(create.NetworkingConfig.EndpointsConfig));
    expect(endpoints.map(({ IPAMConfig }) => IPAMConfig.IPv4Address)).toEqual([
      '172.28.7.2',
      '172.28.7.3',
      '172.28.7.13',
    ]);
    expect(endpoints.map(({ MacAddress }) => MacAddress)).toEqual([
      '02:42:ac:1c:07:02',
      '02:42:ac:1c:07:03',
      '02:42:ac:1c:07:0d',
    ]);
    expect(plans.flatMap(({ create }) => create.HostConfig.PortBindings ?? [])).toEqual([
      { '6443/tcp': [{ HostIp: '127.0.0.1', HostPort: '21000' }] },
      { '8443/tcp': [{ HostIp: '127.0.0.1', HostPort: '' }] },
    ]);
    expect(() => planNode(cluster, { ...node, slot: 200 }, around())).toThrow('room for 200 nodes');
  });

  test('take no address that the engine hands out, and none twice', () => {
    const { placement } = cluster;
    const ours = [
      ...['gateway', 'controlPlane', 'warden', 'resolver'].map((part) => addressOf(placement, part)),
      ...Array.from({ length: 200 }, (_, slot) => nodeAddress(placement, slot)),
      ...spareAddresses(placement),
    ];
    expect(guestRange(placement)).toBe('172.28.7.224/27');
    expect(ours.filter((address) => overlaps(parseCidr(`${address}/32`), parseCidr('172.28.7.224/27')))).toEqual([]);
    expect(new Set(ours).size).toBe(ours.length);
  });

  test('label everything, mount nothing of the host, and keep secrets out of what `docker inspect` shows', () => {
    for (const { create, volumes } of plans) {
      expect(create.Labels).toMatchObject({ 'drydock.installation': 'home', 'drydock.cluster': 'c1' });
      expect(volumes.filter(({ labels }) => labels['drydock.installation'] !== 'home')).toEqual([]);
      expect(create.HostConfig.Mounts.filter(({ Type }) => Type !== 'volume')).toEqual([]);
      expect(JSON.stringify(create)).not.toMatch(new RegExp(`${cluster.userToken}|${cluster.credentials.joinToken}`));
    }
    expect(plans[2].create.Labels['drydock.pool']).toBe('web');
    expect(plans.map(({ create }) => create.HostConfig.Privileged)).toEqual([true, undefined, true]);
  });

  test('give a replaced server or node the password that k3s remembers for its name', () => {
    const passwordsOf = (spec) =>
      [planControlPlane(spec, around()), planNode(spec, node, around())].map(
        ({ files }) => files['/etc/rancher/node/password'],
      );
    expect(passwordsOf(cluster)).toEqual(Array(2).fill(expect.stringMatching(/^[0-9a-f]{32}\n$/)));
    expect(passwordsOf({ ...cluster, version: '1.35.8-gke.1', credentials: rotated })).toEqual(passwordsOf(cluster));
  });

  test('allow for the engine', () => {
    const on = (traits) => planNode(cluster, node, around(traits));
    expect(on({}).create.HostConfig.CgroupnsMode).toBe('private');
    expect(on({ cgroupV2: false }).create.HostConfig.CgroupnsMode).toBeUndefined();
    expect(configOf(on({ cgroupV2: false }))['kubelet-arg']).toContain('fail-cgroupv1=false');
    expect(configOf(on({ rootless: true }))['kubelet-arg']).toContain('feature-gates=KubeletInUserNamespace=true');
    expect(configOf(on({ storageDriver: 'zfs' })).snapshotter).toBe('native');
    expect(configOf(on({ rootless: true, storageDriver: 'fuse-overlayfs' })).snapshotter).toBe('native');
    expect(configOf(on({ rootless: true, storageDriver: 'vfs' })).snapshotter).toBe('native');
    expect(configOf(on({ rootless: true })).snapshotter).toBeUndefined();
    expect(on({ remapsUsers: true, podman: true }).create.HostConfig).toMatchObject({
      UsernsMode: 'host',
      PidsLimit: -1,
    });
  });

  test.each([
    [{ version: '1.34.13-gke.1' }, ['control plane']],
    [{ userToken: 'another' }, ['control plane']],
    [{ placement: { ...cluster.placement, endpoint: '127.0.0.1:21001' } }, ['control plane']],
    [{ placement: { ...cluster.placement, subnet: '172.28.8.0/24' } }, ['control plane', 'warden', 'node']],
    [
      { placement: { ...cluster.placement, moved: { controlPlane: '172.28.7.210' } } },
      ['control plane', 'warden', 'node'],
    ],
    [{ placement: { ...cluster.placement, moved: { warden: '172.28.7.210' } } }, ['control plane', 'warden']],
    [{ networkPolicy: true }, ['control plane', 'node']],
    [{ agent: { addons: { autopilot: { allowNetAdmin: true } } } }, ['warden']],
    [{ controlPlane: [{ apiServerArgs: ['v=4'] }] }, ['control plane']],
    [{ objects: [[{ object: { kind: 'Namespace' }, mode: 'Reconcile' }]] }, []],
    [{ credentials: { ...rotated, outgoing: undefined } }, ['control plane', 'warden', 'node']],
    [{ credentials: { ...cluster.credentials, outgoing: rotated.outgoing } }, ['control plane']],
    [{ placement: { ...cluster.placement, oldEndpoint: '127.0.0.1:21001' } }, ['control plane']],
  ])('restart only what has to for change %#', (change, restarted) => {
    const changed = { ...cluster, ...change };
    const next = [
      planControlPlane(changed, around()),
      planAgent(changed, 'code', around()),
      planNode(changed, node, around()),
    ];
    const parts = ['control plane', 'warden', 'node'];
    expect(parts.filter((_, index) => next[index].revision !== plans[index].revision)).toEqual(restarted);
  });

  test('restart no node for labels, taints or settings', () => {
    const changed = { ...node, labels: { team: 'data' }, taints: [{ key: 'gpu', effect: 'NoSchedule' }] };
    const plan = planNode(cluster, changed, around({}, { httpProxy: 'http://proxy.test:3128' }));
    expect(configOf(plan)).toMatchObject({ 'node-label': ['team=data'], 'node-taint': ['gpu:NoSchedule'] });
    expect(plan.revision).toBe(plans[2].revision);
  });
});

test.each([
  ['cloud.google.com/gke-spot', true],
  ['notkubernetes.io/x', true],
  ['topology.kubernetes.io/zone', true],
  ['a.node.kubernetes.io/x', true],
  ['node-role.kubernetes.io/worker', false],
  ['node-restriction.kubernetes.io/x', false],
  ['kubernetes.io/role', false],
  ['x.k8s.io/y', false],
])('a kubelet may set %s: %s', (label, allowed) => {
  expect(kubeletMaySet(label)).toBe(allowed);
  const config = configOf(planNode(cluster, { ...node, labels: { [label]: 'x' } }, around()));
  expect(config['node-label'].includes(`${label}=x`)).toBe(allowed);
});

describe('the patch of a Node', () => {
  const [ours, theirs] = ['ours', 'theirs'].map((name) => ({ key: name, effect: 'NoSchedule' }));
  const before = { ...node, labels: { old: '1' }, annotations: { note: 'a' }, taints: [ours] };
  const { annotations } = nodePatch({}, before).metadata;
  const current = {
    metadata: { resourceVersion: '7', labels: { old: '1', mine: '1' }, annotations },
    spec: { taints: [ours, theirs] },
  };

  test('is nothing when nothing changed', () => expect(nodePatch(current, before)).toBeUndefined());

  test('removes only what came from the pool', () => {
    const patch = nodePatch(current, { ...node, labels: { 'kubernetes.io/role': 'x' }, annotations: {}, taints: [] });
    expect(patch.metadata.labels).toEqual({ old: null, 'kubernetes.io/role': 'x' });
    expect(patch).toMatchObject({ metadata: { resourceVersion: '7', annotations: { note: null } } });
    expect(patch.spec.taints).toEqual([theirs]);
  });
});

test('a subnet is a /24 of the pool that overlaps nothing', () => {
  expect(freeSubnet('172.28.0.0/22', ['172.28.0.0/23', '172.28.3.77/32', 'fd00::/64'])).toBe('172.28.2.0/24');
  expect(freeSubnet('172.28.0.0/16', ['172.16.0.0/12'])).toBeUndefined();
  expect(freeSubnet('172.28.0.0/25', [])).toBeUndefined();
});

test("a cluster's subnet is clear of its own ranges, even where they cover the pool", () => {
  expect(subnetBeside(['172.28.0.0/23', '172.28.3.0/24'], '172.28.0.0/22', [])).toBe('172.28.2.0/24');
  expect(subnetBeside(['172.16.0.0/12'], '172.28.0.0/16', [])).toMatch(/^10\.228\./);
  expect(subnetBeside(['172.16.0.0/12', '10.0.0.0/8'], '172.28.0.0/16', [])).toMatch(/^198\.18\./);
  expect(subnetBeside(['10.0.0.0/8'], '172.28.0.0/16', ['172.16.0.0/12'])).toBeUndefined();
});

test("a cluster made with k3s's own ranges keeps them", () => {
  const config = configOf(planControlPlane(cluster, around()));
  expect(JSON.stringify(config)).not.toContain('cidr');
});

test("the doctor's fixes name what is lacking", () => {
  const kernel = { controllers: ['cpu', 'memory', 'pids'], freeBytes: GIB / 2 };
  expect(checkCgroups(kernel, around({ rootless: true }).traits)).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('cpuset'),
    fix: expect.stringContaining('Delegate='),
  });
  expect(checkCgroups(kernel, around({ rootless: true, cgroupV2: false }).traits).detail).toMatch('needs cgroup v2');
  expect(checkInotify({ instances: 128, watches: 1e6 }).fix).toMatch('`sudo sysctl fs.inotify.max_user_instances=512`');
  expect([0.5, 3, 50].map((gib) => checkDisk({ freeBytes: gib * GIB }).status)).toEqual(['failed', 'warning', 'ok']);
});
