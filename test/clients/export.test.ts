import { afterAll, beforeAll, describe, test } from 'vitest';
import { omit } from '../../core/export/difference.ts';
import { exportCluster } from '../../core/export/index.ts';
import { EXPORT_CASES } from '../cases/export/clusters.ts';
import { Clients } from '../support/clients.ts';
import { startEmulator } from '../support/emulator.ts';
import { exec } from '../support/exec.ts';

const project = 'export-test';
const cases = Object.values(EXPORT_CASES);
let original;

const pathOf = ({ location }) => `/v1/projects/${project}/locations/${location}/clusters`;

/** All of a cluster's settings that are not defaults, with their order taken out. */
async function settingsOf(emulator, each) {
  const cluster = await emulator.ok('GET', `${pathOf(each)}/${each.cluster.name}`);
  cluster.nodePools.sort((a, b) => a.name.localeCompare(b.name));
  return JSON.parse(exportCluster({ project, location: each.location, cluster }, 'rest').split('\n\n')[1]).cluster;
}

async function reproduce(format, onTestFinished) {
  const clients = await Clients.of(original, project);
  const texts = await Promise.all(
    cases.map(async ({ cluster }) => (await clients.drydock('export', cluster.name, '--format', format)).stdout),
  );
  const copy = await startEmulator();
  onTestFinished(() => copy.dispose());
  return { texts, copy, clients: await Clients.of(copy, 'elsewhere') };
}

beforeAll(async () => {
  original = await startEmulator();
  for (const each of cases) await original.change('POST', pathOf(each), { cluster: each.cluster });
});
afterAll(() => original.dispose());

describe.concurrent('exported code makes the same clusters in another emulator', () => {
  test('with Terraform, formatted and with no drift', async ({ expect, onTestFinished }) => {
    const { texts, copy, clients } = await reproduce('terraform', onTestFinished);
    expect(texts.join('')).not.toContain('not expressed');
    const terraform = await clients.terraform({ text: texts.join('\n') });
    expect(await terraform.attempt('fmt', '-check', '-diff')).toMatchObject({ code: 0, stdout: '' });
    await terraform.apply();
    for (const each of cases) expect.soft(await settingsOf(copy, each)).toEqual(await settingsOf(original, each));
    expect(await terraform.drift()).toBe('');
  });

  test('with gcloud, but for what its comment names', async ({ expect, onTestFinished }) => {
    const { texts, copy, clients } = await reproduce('gcloud', onTestFinished);
    expect(texts.join('').match(/^# {3}.*/gm)).toEqual(['#   description', '#   secretManagerConfig.rotationConfig']);
    // One after another, as gcloud takes no lock on its configuration or on the kubeconfig.
    for (const text of texts) await clients.sh(text);
    for (const each of cases) {
      expect
        .soft(await settingsOf(copy, each))
        .toEqual(omit(await settingsOf(original, each), ['description', 'secretManagerConfig.rotationConfig']));
    }
  });
});

describe.concurrent('exported code leaves alone a cluster of the same name', () => {
  async function beside(format, onTestFinished) {
    const [each] = cases;
    const cluster = await original.ok('GET', `${pathOf(each)}/${each.cluster.name}`);
    const other = await startEmulator();
    onTestFinished(() => other.dispose());
    await other.change('POST', pathOf(each), { cluster: { name: cluster.name, initialNodeCount: 1 } });
    const read = () => other.ok('GET', pathOf(each));
    const text = exportCluster({ project, location: each.location, cluster }, format);
    return { text, read, before: await read(), clients: await Clients.of(other, project) };
  }

  test('with gcloud, as a script and pasted into a shell, which stays open', async ({ expect, onTestFinished }) => {
    const { text, read, before, clients } = await beside('gcloud', onTestFinished);
    const bash = (...args) => exec('bash', args, { env: clients.env, input: `${text}echo "went on after $?"\n` });
    expect(text).toContain('node-pools delete default-pool');
    expect(await bash('-c', text)).toMatchObject({ code: 1, stderr: expect.stringContaining('409') });
    expect(await bash('-e')).toMatchObject({ code: 1, stdout: '' });
    expect((await bash('--norc', '-i')).stdout).toContain('went on after 1');
    expect(await read()).toEqual(before);
  });

  test('with Terraform, in an apply and in the destroy after it', async ({ expect, onTestFinished }) => {
    const { text, read, before, clients } = await beside('terraform', onTestFinished);
    const terraform = await clients.terraform({ text });
    await expect(terraform.apply()).rejects.toThrow('409');
    await terraform('destroy', '-auto-approve');
    expect(await read()).toEqual(before);
  });
});
