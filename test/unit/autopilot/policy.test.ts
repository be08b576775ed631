import { describe, expect, test } from 'vitest';
import { podMonthlyCost } from '../../../core/autopilot/cost.ts';
import { review, RULES } from '../../../core/autopilot/index.ts';
import { ruleFor } from '../../../core/autopilot/rules/index.ts';
import { authorize } from '../../../core/autopilot/validate.ts';
import { containersOf, valueAt, workloadOf } from '../../../core/autopilot/workload.ts';
import { ALLOWLISTED, CASES } from '../../cases/autopilot/index.ts';
import {
  ANTI_AFFINITY,
  container,
  FITTING,
  pod,
  webhookConfiguration,
  workload,
} from '../../cases/autopilot/objects.ts';

const MUTATOR = 'autopilot-default-resources-mutator:';
const SEE = '(see http://g.co/gke/autopilot-defaults).';
const SPOT = { nodeSelector: { 'cloud.google.com/gke-spot': 'true' } };
const AMD64 = { key: 'kubernetes.io/arch', operator: 'Equal', value: 'amd64', effect: 'NoSchedule' };

test.each(CASES)('$name', ({ object, expect: wanted }) => {
  const result = review(object);
  const spec = workloadOf(result.object)?.spec ?? { containers: [] };
  const requests = containersOf(spec).map(({ container }) => [container.name, container.resources?.requests]);

  expect(result.allowed).toBe(wanted.allowed);
  expect(Object.keys(result.violations)).toEqual(wanted.constraints ?? []);
  expect(wanted.messages && Object.values(result.violations).flat()).toEqual(wanted.messages);
  expect(Object.fromEntries(requests)).toMatchObject(wanted.requests ?? {});
  for (const [path, value] of Object.entries(wanted.fields ?? {}))
    expect(valueAt(result.object, path.split('.'))).toBe(value);
});

test.each([
  [['Datadog/datadog/datadog-datadog-daemonset-exemption-v1.0.5.yaml'], '/proc', true],
  [['Wiz/wiz-sensor/*', 'Datadog/datadog/*'], '/proc', true],
  [['Datadog/*'], '/proc', true],
  [['Datadog/datadog-csi-driver/*', 'datadog/datadog/*'], '/proc', false],
  [[], '/proc', false],
  [['Datadog/datadog/*'], '/home', false],
])("with the allowlists %j, Datadog's agent may read %s: %s", (allowlists, path, allowed) => {
  const agent = JSON.parse(JSON.stringify(ALLOWLISTED).replace('"/proc"', `"${path}"`));
  expect(review(agent, { allowlists }).allowed).toBe(allowed);
});

test('an admission policy may not intercept what a mutating webhook may not', () => {
  const spec = { matchConstraints: { resourceRules: [{ apiGroups: [''], resources: ['nodes'] }] } };
  const policy = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingAdmissionPolicy', spec };
  expect(Object.keys(review(policy).violations)).toEqual(['admissionwebhookcontroller']);
});

test('a Pod that selects a machine series is billed by the node', () => {
  expect(podMonthlyCost(pod({ nodeSelector: { 'cloud.google.com/machine-family': 'c3' } }).spec)).toBeUndefined();
});

test('every rule has a case, and is found again from its message', () => {
  const findings = [
    ...CASES.flatMap(({ object }) => review(object).findings),
    authorize({ verb: 'impersonate', resource: 'groups', name: 'system:masters' }),
    authorize({ verb: 'get', resource: 'nodes', subresource: 'proxy' }),
  ];
  expect(new Set(findings.map(({ rule }) => rule.id))).toEqual(new Set(RULES.map(({ id }) => id)));
  for (const { rule, message } of findings) expect(ruleFor(rule.constraint, message)?.id).toBe(rule.id);
});

describe('mutation', () => {
  test('a bare Pod, in full', () => {
    const { object, warnings } = review(pod({ containers: [container()] }), { namespace: 'shop' });
    const requests = { cpu: '500m', 'ephemeral-storage': '1Gi', memory: '2Gi' };
    const resources = { limits: { 'ephemeral-storage': '1Gi' }, requests };

    expect(object.spec).toEqual({
      containers: [
        container('app', undefined, { resources, securityContext: { capabilities: { drop: ['NET_RAW'] } } }),
      ],
      schedulerName: 'gke.io/optimize-utilization-scheduler',
      securityContext: { seccompProfile: { type: 'RuntimeDefault' } },
      tolerations: [AMD64],
    });
    expect(object.metadata.annotations).toEqual({
      'autopilot.gke.io/warden-version': expect.stringMatching(/^\d+\.\d+\.\d+-gke\.\d+$/),
      'autopilot.gke.io/resource-adjustment': JSON.stringify({
        input: { containers: [{ name: 'app' }] },
        output: { containers: [{ ...resources, name: 'app' }] },
        computeClassAtAdmission: 'Default',
        modified: true,
      }),
    });
    expect(warnings).toEqual([
      `${MUTATOR}Autopilot updated Pod shop/web: defaulted unspecified 'cpu' resource for containers [app] ${SEE}`,
    ]);
  });

  test('a template keeps its scheduler, its annotations and its init containers', () => {
    const { object } = review(workload('Deployment', { initContainers: [container('setup')] }));
    expect(object.spec.template.metadata.annotations).toBeUndefined();
    expect(object.spec.template.spec.schedulerName).toBeUndefined();
    expect(object.spec.template.spec.initContainers[0].resources).toBeUndefined();
  });

  test.each([
    [{}, []],
    [
      { containers: [container('app', { cpu: '10m', memory: '10Mi' })] },
      [
        `${MUTATOR}Autopilot updated Job default/web: adjusted 'cpu' resource to meet requirements for containers [app] ${SEE}`,
      ],
    ],
    [
      SPOT,
      [
        'autopilot-workload-defaulter:Autopilot added tolerations matching: cloud.google.com/gke-spot',
        `${MUTATOR}The max supported TerminationGracePeriodSeconds is 25 seconds when using toleration of cloud.google.com/gke-spot=true:NoSchedule. Defaulting down from configured 30 seconds to 25 seconds.`,
      ],
    ],
    [{ terminationGracePeriodSeconds: 3600 }, [expect.stringContaining('from configured 3600 seconds to 600 seconds')]],
  ])('warnings for %j', (spec, warnings) => {
    expect(review(workload('Job', spec)).warnings).toEqual(warnings);
  });

  test.each([
    [{ nodeSelector: { 'cloud.google.com/gke-preemptible': 'true' } }, { ...SPOT, terminationGracePeriodSeconds: 25 }],
    [
      { nodeSelector: { 'cloud.google.com/compute-class': 'autopilot-arm' } },
      { nodeSelector: { 'kubernetes.io/arch': 'arm64' }, tolerations: [{ ...AMD64, value: 'arm64' }] },
    ],
    [{ schedulerName: 'mine' }, { schedulerName: 'mine' }],
    [
      { securityContext: { seccompProfile: { type: 'Unconfined' } } },
      { securityContext: { seccompProfile: { type: 'Unconfined' } } },
    ],
  ])('%j', (spec, after) => {
    expect(review(pod(spec)).object.spec).toMatchObject(after);
  });

  test('a sandboxed Pod gets no seccomp profile, and an added NET_RAW is not dropped', () => {
    const securityContext = { capabilities: { add: ['NET_RAW'] } };
    const { spec } = review(
      pod({ runtimeClassName: 'gvisor', containers: [container('app', FITTING, { securityContext })] }),
    ).object;
    expect(spec.securityContext).toBeUndefined();
    expect(spec.containers[0].securityContext).toEqual(securityContext);
  });

  test('containers that share one resources block are sized apart', () => {
    const resources = { requests: { cpu: '10m', memory: '64Mi' } };
    const { spec } = review(pod({ containers: ['a', 'b'].map((name) => ({ name, resources })) })).object;
    expect(spec.containers.map((each) => each.resources.requests.cpu)).toEqual(['40m', '10m']);
  });

  test('host ports come from the range and are recorded', () => {
    const key = 'autopilot.gke.io/host-port-assignment';
    const ports = [1, 2].map((port) => ({ containerPort: port, hostPort: port }));
    const asking = pod(
      { containers: [container('app', FITTING, { ports })] },
      { annotations: { [key]: '{"min":7000,"max":8000}' } },
    );
    const { object } = review(asking, { random: () => 0.9999 });
    expect(object.spec.containers[0].ports.map((port) => port.hostPort)).toEqual([8000, 7000]);
    expect(object.metadata.annotations[key]).toBe('{"min":7000,"max":8000,"portsAssigned":{"1":8000,"2":7000}}');
  });

  test("a mutating webhook is kept out of GKE's namespaces, once", () => {
    const { object } = review(review(webhookConfiguration('MutatingWebhookConfiguration', [''], ['pods'])).object);
    expect(object.webhooks[0].namespaceSelector.matchExpressions).toEqual([
      {
        key: 'kubernetes.io/metadata.name',
        operator: 'NotIn',
        values: ['kube-system', 'gke-gmp-system', 'gke-managed-cim'],
      },
    ]);
  });

  test('a custom resource with the name of a workload kind passes through', () => {
    const custom = { ...workload('Job', { hostPID: true }), apiVersion: 'batch.example.com/v1' };
    expect(review(custom)).toMatchObject({ allowed: true, object: custom, warnings: [] });
  });
});

describe('updates', () => {
  const netAdmin = {
    containers: [container('app', FITTING, { securityContext: { capabilities: { add: ['NET_ADMIN'] } } })],
  };

  test('once NET_ADMIN is withdrawn, a Pod can still be updated and a Deployment only deleted', () => {
    const [running, deployment] = [pod(netAdmin), workload('Deployment', netAdmin)];
    expect(review(running, { allowNetAdmin: true }).allowed).toBe(true);
    expect(review(running, { old: running })).toMatchObject({ allowed: true, object: running });
    expect(review(deployment, { old: deployment }).allowed).toBe(false);
    expect(review(deployment, { old: { ...deployment, metadata: { deletionTimestamp: 'now' } } }).allowed).toBe(true);
  });

  test('a new ephemeral container is checked', () => {
    const old = review(pod()).object;
    const debug = (rest) => ({
      ...old,
      spec: { ...old.spec, ephemeralContainers: [container('debug', undefined, rest)] },
    });
    expect(review(debug({}), { old }).object.spec.ephemeralContainers).toEqual([
      container('debug', undefined, { securityContext: { capabilities: { drop: ['NET_RAW'] } } }),
    ]);
    expect(review(debug({ securityContext: { privileged: true } }), { old }).violations).toEqual({
      'autogke-disallow-privilege': ['container debug is privileged; not allowed in Autopilot'],
    });
  });
});

const BINDINGS = { group: 'rbac.authorization.k8s.io', resource: 'rolebindings', namespace: 'kube-system' };
const WEBHOOKS = { group: 'admissionregistration.k8s.io', resource: 'validatingwebhookconfigurations' };

test.each([
  [{ verb: 'list', resource: 'secrets', namespace: 'kube-system' }, undefined],
  [{ verb: 'create', resource: 'pods', namespace: 'kube-public' }, undefined],
  [{ verb: 'update', resource: 'leases', namespace: 'gke-gmp-system' }, 'managed-namespace'],
  [{ verb: 'get', resource: 'pods', subresource: 'log', namespace: 'kube-system' }, undefined],
  [{ verb: 'get', resource: 'pods', subresource: 'exec', namespace: 'kube-system' }, 'managed-namespace'],
  [{ verb: 'impersonate', resource: 'serviceaccounts', namespace: 'default', name: 'app' }, undefined],
  [{ verb: 'impersonate', resource: 'serviceaccounts', namespace: 'kube-system', name: 'app' }, 'impersonation'],
  [{ verb: 'impersonate:user-info', resource: 'users', name: 'system:admin' }, 'impersonation'],
  [{ verb: 'patch', resource: 'nodes', name: 'gk3-a' }, undefined],
  [{ verb: 'create', resource: 'pods', namespace: 'gke-managed-dpv2-observability' }, undefined],
  [{ ...BINDINGS, verb: 'create' }, undefined],
  [{ ...BINDINGS, verb: 'delete', name: 'system::extension-apiserver-authentication-reader' }, 'managed-namespace'],
  [{ ...BINDINGS, verb: 'deletecollection' }, 'managed-namespace'],
  [{ ...BINDINGS, verb: 'create', namespace: 'gke-gmp-system' }, 'managed-namespace'],
  [{ ...BINDINGS, verb: 'create', resource: 'roles' }, 'managed-namespace'],
  [{ ...WEBHOOKS, verb: 'delete', name: 'mine' }, undefined],
  [{ ...WEBHOOKS, verb: 'deletecollection' }, 'managed-resource'],
  [
    { ...WEBHOOKS, verb: 'patch', name: 'warden-validating.config.common-webhooks.networking.gke.io' },
    'managed-resource',
  ],
])('the authorizer on %j', (access, rule) => {
  expect(authorize(access)?.rule.id).toBe(rule);
});

test.each([
  [{}, (0.5 * 0.0445 + 2 * 0.0049225 + 0.0001389) * 730],
  [SPOT, (0.5 * 0.0133 + 2 * 0.0014767 + 0.0001389) * 730],
  [
    { nodeSelector: { 'cloud.google.com/compute-class': 'Balanced' } },
    (0.5 * 0.0645 + 2 * 0.0071354 + 0.0001389) * 730,
  ],
])('the monthly cost of a Pod with %j', (spec, dollars) => {
  expect(podMonthlyCost(review(pod(spec)).object.spec)).toBeCloseTo(dollars);
});

test('a custom kind called Namespace is judged by where it lies, not by its name', () => {
  const allowed = (metadata) => review({ apiVersion: 'queues.example.com/v1', kind: 'Namespace', metadata }).allowed;
  expect([allowed({ name: 'kube-system' }), allowed({ name: 'a', namespace: 'kube-system' })]).toEqual([true, false]);
});

test("with anti-affinity, another container's default does not excuse too little CPU", () => {
  const allowed = (...requests) => {
    const containers = requests.map((each, index) => container(`c${index}`, each));
    return review(workload('Deployment', { containers, ...ANTI_AFFINITY })).allowed;
  };
  const [stated, open] = [{ cpu: '100m', memory: '128Mi' }, { memory: '64Mi' }];
  expect([allowed(stated, open), allowed(open, stated)]).toEqual([false, true]);
});
