import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { hclString } from '../../core/export/hcl.ts';
import { EXPORT_FORMATS, exportCluster } from '../../core/export/index.ts';
import { shellWord } from '../../core/export/shell.ts';
import { DEFAULT_VERSION } from '../../core/gke/catalog/versions.ts';
import { planCluster } from '../../core/gke/plan/create-cluster.ts';
import { EXPORT_CASES } from '../cases/export/clusters.ts';

const project = 'export-test';
const location = 'us-central1-a';
const requestOf = (source) =>
  JSON.parse(exportCluster({ project, location, ...source }, 'rest').split('\n\n')[1]).cluster;
const created = (cluster, at = location) => planCluster({ project, location: at, name: cluster.name }, cluster);

test("GKE's defaults are left out", () => {
  expect(requestOf(created({ name: 'plain', initialNodeCount: 3 }))).toEqual({
    name: 'plain',
    releaseChannel: { channel: 'REGULAR' },
    nodePools: [{ name: 'default-pool', initialNodeCount: 3 }],
  });
});

test.for(Object.values(EXPORT_CASES))('the request for $cluster.name makes the same cluster', (each) => {
  const { cluster } = created(each.cluster, each.location);
  const request = requestOf({ location: each.location, cluster });
  const again = created(request, each.location);
  expect(again.problems).toEqual([]);
  const counted = cluster.autopilot.enabled
    ? cluster.nodePools
    : cluster.nodePools.map((pool) => ({ initialNodeCount: 0, ...pool }));
  expect(again.cluster).toEqual({ ...cluster, nodePools: counted });
  expect(requestOf(each)).toEqual(request);
});

test('pools have their size of the moment, and those that GKE provisioned are left out', () => {
  const nodePools = [
    { name: 'web', initialNodeCount: 1 },
    { name: 'nap-e2-standard-2-x', autoscaling: { enabled: true, autoprovisioned: true } },
  ];
  const request = requestOf({ cluster: { name: 'c', nodePools }, sizes: { web: { [location]: 4 } } });
  expect(request.nodePools).toEqual([{ name: 'web', initialNodeCount: 4 }]);
});

test.for(['gcloud', 'terraform'])('%s names what it cannot express, in a comment that nothing escapes', (format) => {
  const nodePools = [{ name: 'web', config: { linuxNodeConfig: { cgroupMode: 'CGROUP_MODE_V2' } } }];
  const cluster = { name: 'c', nodePools, 'future\nrm -rf x': 1 };
  expect(exportCluster({ project, location, cluster }, format).split('\n\n').at(-1).trimEnd().split('\n')).toEqual([
    expect.stringMatching(/^# /),
    '#   future_rm_-rf_x',
    '#   nodePools.web.config.linuxNodeConfig',
  ]);
});

test('Terraform names a label with no value, which its provider would drop', () => {
  const cluster = { name: 'c', resourceLabels: { team: 'web', bare: '' } };
  expect(exportCluster({ project, location, cluster }, 'terraform')).toMatch(
    /"team" = "web"\n {2}\}[^#]+#.*\n# +resourceLabels\.bare\n$/,
  );
});

test('a subnet for GKE to create becomes a flag, or a resource', () => {
  const ipAllocationPolicy = {
    useIpAliases: true,
    createSubnetwork: true,
    subnetworkName: 'own',
    nodeIpv4CidrBlock: '10.8.0.0/22',
  };
  const source = { project, location, cluster: { name: 'c', initialNodeCount: 1, ipAllocationPolicy } };
  expect(exportCluster(source, 'gcloud')).toContain('--create-subnetwork=name=own,range=10.8.0.0/22');
  expect(exportCluster(source, 'terraform')).toMatch(/"google_compute_subnetwork"[^}]+"own"[^}]+"10\.8\.0\.0\/22"/);
});

test.for(EXPORT_FORMATS)('%s takes a draft that is still empty', (format) => {
  expect(exportCluster({ project: '', location: '', cluster: {} }, format)).toMatch(/cluster/);
});

test.for([
  ['a "b"\n\\', String.raw`"a \"b\"\n\\"`],
  ['${x} %{y}', '"$${x} %%{y}"'],
  ['$${x}', '"$$\\u007bx}"'],
])('%j stays text in Terraform', ([text, quoted]) => {
  expect(hclString(text)).toBe(quoted);
});

test.for(["it's $HOME `id` !!", 'a\tb\r\nc', '\u0003\u001b[201~\u009b', ''])(
  '%j stays text in a shell, with no key in it',
  (text) => {
    expect(execFileSync('sh', ['-c', `printf %s ${shellWord(text)}`], { encoding: 'utf8' })).toBe(text);
    expect(shellWord(text).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  },
);

test.each([
  { nodeConfig: { machineType: 'n2-standard-2', sandboxConfig: { type: 'GVISOR' } } },
  {
    loggingConfig: { componentConfig: {} },
    monitoringConfig: { componentConfig: { enableComponents: ['SYSTEM_COMPONENTS'] } },
  },
])('the request for %j holds nothing that GKE would refuse', (settings) => {
  const { cluster } = created({ name: 'web', initialNodeCount: 1, ...settings });
  const { loggingService, monitoringConfig, nodePools } = cluster;
  expect(created(requestOf({ cluster }))).toMatchObject({
    cluster: { loggingService, monitoringConfig, nodePools },
    problems: [],
  });
});

test('the DNS cache is stated wherever a new cluster of that version would have it otherwise', () => {
  const old = { name: 'c', initialNodeCount: 1, releaseChannel: {}, initialClusterVersion: '1.33' };
  const cached = { ...old, addonsConfig: { dnsCacheConfig: { enabled: true } } };
  const upgraded = { ...created(old).cluster, currentMasterVersion: DEFAULT_VERSION };
  const caches = (cluster) => created(requestOf({ cluster })).cluster.addonsConfig.dnsCacheConfig?.enabled === true;
  expect([old, cached, created(cached).cluster, upgraded].map(caches)).toEqual([false, true, true, false]);
});

test.for([{ machineType: 'g2-standard-4' }, { imageType: 'WINDOWS_LTSC_CONTAINERD' }])(
  'a pool with %j is made after a plain one',
  (config) => {
    const cluster = { name: 'c', nodePools: [{ name: 'special', config }, { name: 'plain' }] };
    const [script, terraform] = ['gcloud', 'terraform'].map((format) =>
      exportCluster({ project, location, cluster }, format),
    );
    expect(script.match(/(?<=node-pools create )\w+/g)).toEqual(['plain', 'special']);
    expect(terraform.match(/depends_on.*/g)).toEqual(['depends_on = [google_container_node_pool.plain]']);
  },
);

test('Terraform has the sysctls that pods may set, which gcloud takes only from a file', () => {
  const cluster = { name: 'c', nodeConfig: { kubeletConfig: { allowedUnsafeSysctls: ['net.*'] } } };
  const exported = (format) => exportCluster({ project, location, cluster }, format);
  expect(exported('terraform')).toContain('kubelet_config {\n      allowed_unsafe_sysctls = ["net.*"]');
  expect(exported('gcloud')).toContain('#   nodePools.default-pool.config.kubeletConfig');
});
