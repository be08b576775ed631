import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../../../build/paths.ts';
import { compare } from '../../../core/autopilot/compare.ts';
import { readManifests } from '../../../core/autopilot/manifests/index.ts';
import { SAMPLES } from '../../../core/autopilot/samples.ts';
import { MACHINE_TYPES } from '../../../core/gke/catalog/machine-types.ts';
import { hasOwnPrice } from '../../../core/gke/cost.ts';
import { ordersOf } from '../../../renderer/screens/compare/trial/orders.ts';
import { ANTI_AFFINITY, container, pod, workload } from '../../cases/autopilot/objects.ts';

const CHEAPEST = { spot: false, regional: false };
const E2_4 = { machineType: 'e2-standard-4' };
const E2_8 = { machineType: 'e2-standard-8' };
const LOAD_BALANCER = 0.025 * 730;

function compareText(text, pool = {}) {
  const { manifests, errors } = readManifests(text, 'app.yaml');
  return compare(manifests, { ...CHEAPEST, ...pool }, errors);
}

const compareObjects = (objects, pool) => compareText(objects.map((each) => JSON.stringify(each)).join('\n'), pool);

function compareSample(id, pool = {}, edit = (yaml) => yaml) {
  const text = edit(SAMPLES.find((each) => each.id === id).yaml);
  expect(readManifests(text, id).errors).toEqual([]);
  return compareText(text, pool);
}

function deployment(name, replicas, requests, spec = {}) {
  const base = workload('Deployment', { containers: [container('app', requests)], ...spec });
  return { ...base, metadata: { name }, spec: { ...base.spec, replicas } };
}

function autoscaler(name, minReplicas, maxReplicas) {
  const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, minReplicas, maxReplicas };
  return { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name }, spec };
}

test.each([
  ['web-shop', E2_4, 'autopilot', /^Autopilot costs/],
  ['spot-batch', { ...E2_4, spot: true }, 'autopilot', /^Autopilot costs/],
  ['busy-api', E2_8, 'standard', /^Standard costs/],
  ['node-agent', E2_4, 'standard', /^Only Standard/],
  ['spot-batch', E2_4, 'autopilot', /this pool does not/],
  ['node-agent', { ...E2_4, nodeCount: 0 }, 'neither', /^Neither/],
  ['web-shop', {}, 'autopilot', /^Autopilot costs/],
  ['busy-api', {}, 'standard', /^Standard costs/],
  ['node-agent', {}, 'standard', /^Only Standard/],
])('%s on %j', (id, pool, choice, headline) => {
  expect(compareSample(id, pool).verdict).toMatchObject({ choice, headline: expect.stringMatching(headline) });
});

test('itemises both bills', () => {
  const { autopilot, standard } = compareSample('busy-api', E2_8);
  expect(standard.nodes.map((node) => node.pods.length)).toEqual([7, 7]);
  expect(standard.monthly).toBeCloseTo(73 + LOAD_BALANCER + 2 * ((8 * 0.0218116 + 32 * 0.0029235) * 730 + 10), 1);
  expect(autopilot.monthly).toBeCloseTo(73 + LOAD_BALANCER + 14 * (0.0445 + 3.5 * 0.0049225 + 0.0001389) * 730, 1);
});

test('a regional pool of fixed size has idle nodes in each zone, each with the DaemonSet', () => {
  const { nodes } = compareSample('node-agent', { ...E2_4, regional: true, nodeCount: 2 }).standard;
  expect(Object.values(Object.groupBy(nodes, (node) => node.zone)).map((zone) => zone.length)).toEqual([2, 2, 2]);
  expect(nodes.map((node) => node.pods.filter((each) => each.daemon).length)).toEqual([1, 1, 1, 1, 1, 1]);
});

test.each([{}, E2_8])('three zones have a node each, however small the load: %j', (pool) => {
  const { nodes } = compareObjects([pod()], { ...pool, regional: true }).standard;
  expect(nodes.map(({ zone }) => zone).sort()).toEqual(['us-central1-a', 'us-central1-b', 'us-central1-c']);
});

test('says what does not fit, and when there is too much to simulate', () => {
  const one = { ...E2_8, nodeCount: 1 };
  expect(compareSample('busy-api', one).standard.unplaced).toMatchObject([{ object: 0, pods: 7 }]);
  const huge = compareSample('busy-api', one, (yaml) => yaml.replace('replicas: 14', 'replicas: 1000000000'));
  expect(huge.verdict.headline).toBe('Too many Pods to compare costs');
});

describe('what a cluster would make of the input', () => {
  test.each([
    ['matchLabels: { app: cart }', 'matchLabels: { app: other }'],
    ['apps/v1', 'extensions/v1beta1'],
    ['resources:', 'resource:'],
  ])('with %s as %s, neither takes it, and the rest is judged', (from, to) => {
    const { verdict, objects, breakEven } = compareText(SAMPLES[0].yaml.replace(from, to));
    expect(verdict).toMatchObject({ choice: 'neither', detail: expect.stringContaining('1 error in app.yaml') });
    expect([objects.length, breakEven]).toEqual([3, undefined]);
  });

  test('of an object that is given twice, the last counts', () => {
    const [first, last] = [deployment('web', 9, { cpu: '1' }), deployment('web', 2, { cpu: '1' })];
    const [twice, once] = [compareObjects([first, last]), compareObjects([last])];
    expect([twice.autopilot.monthly, twice.standard.monthly]).toEqual([once.autopilot.monthly, once.standard.monthly]);
    expect(twice.objects.map(({ replacedBy }) => replacedBy?.line)).toEqual([2, undefined]);
    const generated = pod({}, { name: undefined, generateName: 'web-' });
    expect(compareObjects([generated, generated]).standard.nodes.flatMap(({ pods }) => pods)).toHaveLength(2);
  });

  test('a namespace has to be created first', () => {
    const [inShop, shop] = [
      pod({}, { namespace: 'shop' }),
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } },
    ];
    for (const objects of [[inShop], [inShop, shop]]) {
      expect(compareObjects(objects).verdict.detail).toContain('lacks the namespace shop');
    }
    expect(compareObjects([shop, inShop, pod()]).verdict.detail).not.toContain('namespace');
  });

  test("check's advice on an Ingress is there too", () => {
    const { objects } = compareText(readFileSync(join(ROOT, 'examples/traffic/ingress.yaml'), 'utf8'));
    expect(objects.find(({ kind }) => kind === 'Ingress').warnings).toEqual([expect.stringContaining('Fix: ')]);
  });

  test('only Autopilot takes a request above its limit', () => {
    const resources = { requests: { cpu: '2' }, limits: { cpu: '1' } };
    const { verdict, objects } = compareObjects([pod({ containers: [container('app', undefined, { resources })] })]);
    expect(verdict.headline).toBe('Only Autopilot runs this as written');
    expect(objects[0].refusedOnStandard).toContain('must be less than or equal to cpu limit of 1');
  });
});

describe('autoscalers', () => {
  const API = { cpu: '1', memory: '3584Mi' };

  test('both ends of the range are priced as that many replicas would be', () => {
    const ranged = compareObjects([deployment('api', undefined, API), autoscaler('api', 14, 28)], E2_8);
    const [least, most] = [14, 28].map((replicas) => compareObjects([deployment('api', replicas, API)], E2_8));
    for (const mode of ['standard', 'autopilot']) {
      expect([ranged[mode].monthly, ranged.peak[mode].monthly]).toEqual([least[mode].monthly, most[mode].monthly]);
    }
    expect(ranged.verdict.headline).toMatch(/^Standard costs \$[\d.]+ to \$[\d.]+ a month less$/);
  });

  test('the verdict says when the load decides', () => {
    const { verdict } = compareObjects([deployment('api', undefined, API), autoscaler('api', 1, 14)], E2_8);
    expect(verdict.headline).toBe('Autopilot costs less at the fewest replicas; Standard costs less at the most');
  });

  test('one scales only its own target, and none that is scaled to zero', () => {
    const objects = [deployment('api', 0, API), deployment('web', 2, API), autoscaler('api', 5, 9)];
    const elsewhere = { ...autoscaler('web', 5, 9), metadata: { name: 'web', namespace: 'other' } };
    expect(compareObjects([...objects, elsewhere]).peak).toBeUndefined();
  });
});

describe('the search for pools', () => {
  test.each([
    ['many equal Pods', [deployment('api', 14, { cpu: '1', memory: '3584Mi' })]],
    [
      'much memory',
      [deployment('cache', 3, { cpu: '200m', memory: '20Gi' }), deployment('web', 9, { cpu: '1', memory: '1Gi' })],
    ],
    ['a node for each Pod', [deployment('web', 6, { cpu: '500m', memory: '1Gi' }, ANTI_AFFINITY)]],
  ])('finds the three that trying every machine finds: %s', (_name, objects) => {
    const every = MACHINE_TYPES.filter((machine) => hasOwnPrice(machine) && machine.billedVcpus >= 1)
      .map(({ name }) => compareObjects(objects, { machineType: name }).plan)
      .filter(({ fits }) => fits)
      .map(({ monthly }) => monthly.least);
    const { cheapest, standard } = compareObjects(objects);
    expect(cheapest.map(({ monthly }) => monthly.least)).toEqual(every.sort((a, b) => a - b).slice(0, 3));
    expect(standard.monthly).toBe(every[0]);
  });

  test('a runner-up can be chosen, and a pool of your own is told of the cheapest', () => {
    const [first, second] = compareSample('busy-api').cheapest;
    expect(compareSample('busy-api', { prefer: second.pools[0].pool.machineType }).plan).toEqual(second);
    expect(compareSample('busy-api', { machineType: 'n2-standard-32' }).verdict.detail).toContain(
      `Standard would cost $${first.monthly.least.toFixed(2)}`,
    );
  });

  test('Pods that need other nodes get pools of their own', () => {
    const size = { cpu: '1', memory: '2Gi' };
    const gpu = container('app', undefined, { resources: { limits: { ...size, 'nvidia.com/gpu': 1 } } });
    const { plan, standard, verdict } = compareObjects([
      deployment('web', 2, size),
      deployment('batch', 2, size, { nodeSelector: { 'cloud.google.com/gke-spot': 'true' } }),
      deployment('arm', 1, size, { nodeSelector: { 'kubernetes.io/arch': 'arm64' } }),
      deployment('model', 1, size, {
        containers: [gpu],
        nodeSelector: { 'cloud.google.com/gke-accelerator': 'nvidia-l4' },
      }),
    ]);
    expect(plan.fits).toBe(true);
    expect(plan.pools.map(({ pool }) => [pool.machineType.split('-')[0], pool.spot])).toEqual(
      expect.arrayContaining([
        ['g2', false],
        [expect.stringMatching(/a$/), false],
        ['e2', false],
        [expect.any(String), true],
      ]),
    );
    expect(standard.items).toContainEqual(expect.objectContaining({ label: '1 × nvidia-l4', monthly: 0.56 * 730 }));
    expect(verdict.headline).toContain('the costs do not compare');
  });

  test("Pods without requests are given Autopilot's, so that the smallest machine does not win", () => {
    const [bare, sized] = [undefined, { cpu: '500m', memory: '2Gi' }].map((requests) =>
      compareObjects([deployment('web', 20, requests)]),
    );
    expect(bare.plan).toEqual(sized.plan);
  });

  test('says when no pool can take a Pod', () => {
    const { verdict, standard } = compareObjects([
      pod({ nodeSelector: { 'cloud.google.com/compute-class': 'Balanced' } }),
    ]);
    expect(verdict.headline).toBe('Only Autopilot runs this as written');
    expect(standard.unplaced[0].reason).toContain('affinity/selector');
  });
});

test('with the pool as full as the break-even says, both modes cost the same', () => {
  const at = (replicas) =>
    compareObjects([deployment('api', replicas, { cpu: '1', memory: '2Gi' })], { ...E2_8, nodeCount: 10 });
  const { used, at: even } = at(70).breakEven;
  expect(at(Math.round((70 * even) / used)).verdict.headline).toBe('They cost about the same');
});

test('load balancers and volumes are on both bills', () => {
  const storage = (size, storageClassName) => ({
    accessModes: ['ReadWriteOnce'],
    storageClassName,
    resources: { requests: { storage: size } },
  });
  const claim = (name, spec) => ({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec });
  const set = workload('StatefulSet');
  Object.assign(set.spec, {
    replicas: 3,
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: storage('100Gi', 'premium-rwo') }],
  });
  const services = ['a', 'b', 'c', 'd', 'e'].map((name) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name },
    spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
  }));
  const ingress = (name, more) => ({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name },
    spec: { defaultBackend: { service: { name: 'a', port: { number: 80 } } }, ...more },
  });
  const { standard, autopilot } = compareObjects([
    set,
    claim('plain', storage('10Gi')),
    claim('shared', storage('1Ti', 'standard-rwx')),
    ...services,
    ingress('secure', { tls: [{ secretName: 'tls' }] }),
    ingress('other', { ingressClassName: 'nginx' }),
  ]);
  for (const { items } of [standard, autopilot]) {
    expect(items.slice(1, 5).map(({ label, monthly, note }) => [label, monthly.toFixed(2), note])).toEqual([
      ['Load balancing, 7 forwarding rules', '32.85', undefined],
      ['3 volumes, 300 GB pd-ssd', '51.00', undefined],
      ['1 volume, 10 GB pd-balanced', '1.00', undefined],
      ['1 volume of class "standard-rwx"', '0.00', expect.stringMatching(/^Not included/)],
    ]);
  }
});

test('forwarding rules are billed only where GKE makes them', () => {
  const billed = (object) =>
    compareObjects([object]).standard.items.find(({ label }) => label.startsWith('Load balancing'))?.label;
  const ingress = (annotations, more) => ({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'web', annotations },
    spec: { defaultBackend: { service: { name: 'a', port: { number: 80 } } }, tls: [{ secretName: 'tls' }], ...more },
  });
  const service = (loadBalancerClass) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web' },
    spec: { type: 'LoadBalancer', loadBalancerClass, ports: [{ port: 80 }] },
  });
  expect(billed(ingress({ 'kubernetes.io/ingress.class': 'gce-internal' }))).toContain('2 forwarding rules');
  expect(billed(ingress({ 'kubernetes.io/ingress.allow-http': 'False' }))).toContain('1 forwarding rule');
  expect(billed(ingress({}, { ingressClassName: 'gce' }))).toBeUndefined();
  expect(billed(service('networking.gke.io/l4-regional-external'))).toContain('1 forwarding rule');
  expect(billed(service('example.com/own'))).toBeUndefined();
});

test('a deployment replaces just the clusters whose manifests or pool have changed', () => {
  const labels = (...args) =>
    Object.values(ordersOf(compareSample('spot-batch', ...args))).map(({ cluster }) =>
      JSON.stringify(cluster.resourceLabels),
    );
  const changed = (...args) => labels(...args).map((label, index) => label !== labels()[index]);
  expect(changed({}, (yaml) => `# A comment\n${yaml}`)).toEqual([false, false]);
  expect(changed({ regional: true })).toEqual([true, false]);
  expect(changed({}, (yaml) => yaml.replace('sleep 120', 'sleep 60'))).toEqual([true, true]);
});
