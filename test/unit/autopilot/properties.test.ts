import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeClassOf } from '../../../core/autopilot/compute-classes.ts';
import { review } from '../../../core/autopilot/index.ts';
import { placementOf } from '../../../core/autopilot/placement.ts';
import { requestOf, RESOURCES, totalRequest } from '../../../core/autopilot/requests.ts';
import { containersOf } from '../../../core/autopilot/workload.ts';
import { runningContainers } from '../../../core/gke/objects.ts';
import { GIB, MIB } from '../../../core/gke/quantity.ts';
import { ANTI_AFFINITY, nodeAffinity, pod, workload } from '../../cases/autopilot/objects.ts';
import { seeded } from '../../support/seeded.ts';

const RUNS = seeded(300);
const some = (shape) => fc.record(shape, { requiredKeys: [], noNullPrototype: true });
const amounts = some({
  cpu: fc.oneof(fc.nat(600), fc.nat(9000)).map((millis) => `${millis}m`),
  memory: fc.oneof(
    fc.nat(600).map((n) => `${n}Mi`),
    fc.nat(30_000).map((n) => `${n}M`),
  ),
  'ephemeral-storage': fc.nat(2000).map((n) => `${n}Mi`),
});
const containers = (prefix, minLength, rest = {}) =>
  fc
    .array(some({ resources: some({ requests: amounts, limits: amounts }), ...rest }), { minLength, maxLength: 3 })
    .map((list) => list.map((container, index) => ({ name: `${prefix}${index}`, ...container })));

const specs = fc
  .tuple(
    containers('app', 1),
    containers('init', 0, { restartPolicy: fc.constant('Always') }),
    some({
      'cloud.google.com/compute-class': fc.constantFrom('Balanced', 'Scale-Out', 'Performance', 'autopilot-arm'),
      'cloud.google.com/gke-preemptible': fc.constant('true'),
      team: fc.constant('blue'),
    }),
    fc.constantFrom({}, ANTI_AFFINITY, nodeAffinity('cloud.google.com/compute-class', 'In', 'Scale-Out'), {
      terminationGracePeriodSeconds: 900,
    }),
  )
  .map(([containers, initContainers, nodeSelector, rest]) => {
    return { containers, initContainers, nodeSelector, tolerations: [{ key: 'team', value: 'blue' }], ...rest };
  });

/** Like a client-side `kubectl apply`: the manifest's fields win, and containers are merged one by one. */
function applied(stored, manifest, key = '') {
  if (/containers$/i.test(key)) return stored.map((container, index) => applied(container, manifest[index]));
  if (typeof manifest !== 'object' || Array.isArray(manifest) || !stored) return manifest;
  return {
    ...stored,
    ...Object.fromEntries(Object.keys(manifest).map((name) => [name, applied(stored[name], manifest[name], name)])),
  };
}

test('a second mutation changes nothing, and the first leaves its input alone', async () => {
  await fc.assert(
    fc.property(specs, fc.constantFrom('Pod', 'Deployment', 'DaemonSet', 'CronJob'), (spec, kind) => {
      const submitted = kind === 'Pod' ? pod(spec) : workload(kind, spec);
      const copy = structuredClone(submitted);
      const first = review(submitted);
      expect(submitted).toEqual(copy);
      expect(review(first.object)).toEqual({ ...first, warnings: [] });
    }),
    RUNS,
  );
});

test('an admitted Pod meets its minimum and its ratio, within its limits', async () => {
  await fc.assert(
    fc.property(specs, (spec) => {
      const { allowed, object } = review(pod(spec));
      const computeClass = computeClassOf(placementOf(object.spec));
      fc.pre(allowed && computeClass !== undefined);
      const [cpu, memory] = ['cpu', 'memory'].map((resource) => totalRequest(runningContainers(object.spec), resource));
      const atRatio = (millis, ratio) => (millis / 1000) * ratio * GIB;

      expect(cpu).toBeGreaterThanOrEqual(computeClass.minimum.cpu);
      expect(memory).toBeGreaterThanOrEqual(
        Math.max(computeClass.minimum.memory, atRatio(cpu - 1, computeClass.ratio.min)),
      );
      expect(memory).toBeLessThanOrEqual(atRatio(cpu, computeClass.ratio.max) + MIB);
      for (const { container } of containersOf(object.spec)) {
        const limits = container.resources?.limits ?? {};
        const limited = RESOURCES.filter((resource) => resource in limits);
        const over = limited.filter(
          (resource) => requestOf(container, resource) > requestOf({ resources: { requests: limits } }, resource),
        );
        expect(over).toEqual([]);
      }
    }),
    RUNS,
  );
});

test("an admitted template's Pod is admitted with the same requests", async () => {
  const onItsNode = { nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['n'] }] }] };
  await fc.assert(
    fc.property(specs, fc.constantFrom('ReplicaSet', 'DaemonSet'), (spec, kind) => {
      const template = review(workload(kind, spec));
      fc.pre(template.allowed);
      const made = structuredClone(template.object.spec.template.spec);
      if (kind === 'DaemonSet') {
        made.affinity = {
          ...made.affinity,
          nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: onItsNode },
        };
      }
      const { allowed, object } = review(pod(made, { ownerReferences: [{ kind }] }));
      expect(allowed).toBe(true);
      expect(runningContainers(object.spec)).toEqual(runningContainers(made));
    }),
    RUNS,
  );
});

test("applying or replacing a running Pod's manifest leaves its spec as it is", async () => {
  await fc.assert(
    fc.property(specs, (spec) => {
      const manifest = pod(spec);
      const { allowed, object: old } = review(manifest);
      fc.pre(allowed);
      for (const update of [manifest, applied(old, manifest)]) {
        const result = review(update, { old });
        expect(result.allowed).toBe(true);
        expect(review(result.object).object.spec).toEqual(result.object.spec);
        expect(inOneSpelling(result.object.spec)).toEqual(inOneSpelling(old.spec));
      }
    }),
    RUNS,
  );
});

test('an update adds nothing to a Pod that was never mutated', async () => {
  await fc.assert(
    fc.property(specs, (spec) => {
      const old = pod(spec);
      const labelled = pod(spec, { labels: { tier: 'front' } });
      expect(review(labelled, { old })).toMatchObject({ allowed: true, warnings: [] });
      expect(review(labelled, { old }).object).toEqual(labelled);
    }),
    RUNS,
  );
});

/** The API server compares quantities by value. */
function inOneSpelling(spec) {
  const byValue = (key, value) =>
    RESOURCES.includes(key) ? requestOf({ resources: { requests: { [key]: value } } }, key) : value;
  return JSON.parse(JSON.stringify(spec), byValue);
}
