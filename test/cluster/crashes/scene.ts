import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installationId } from '../../../core/host/secrets.ts';
import { PROJECT } from '../../support/api.ts';
import { Backups } from '../../support/backups.ts';
import { serve } from '../../support/cli.ts';
import { startEmulator } from '../../support/emulator.ts';
import { docker } from '../../support/exec.ts';
import { kubectlWith } from '../../support/kubectl.ts';

export const CLUSTER = 'c';
/** What a controller or the engine removes takes a moment. */
export const SOON = { timeout: 90_000, interval: 250 };

/** A Drydock that can be killed, with one cluster, and all that it has acknowledged so far. */
export class Scene {
  folder = mkdtempSync(join(tmpdir(), 'drydock-crash-'));
  dataDir = join(this.folder, 'data');
  kubeconfig = join(this.folder, 'kubeconfig');
  kubectl = kubectlWith(this.kubeconfig);
  backups = new Backups(undefined);
  server;

  /** None while there is no cluster. */
  machineTypes = [];
  /** The node that runs the test's pods. */
  node;
  /** The files on the application's disk and the value of its ConfigMap, once there is an application. */
  ledger;
  /** Each is `{ name, ledger }`, oldest first. */
  checkpoints = [];
  /** By its path in the data folder, the files that the tar of a snapshot, a backup or a kept disk holds. */
  archives = new Map();
  /** The latest backup and the latest image. */
  saved;
  image;

  async start() {
    this.backups.api = this.server = await serve(this.dataDir, ['--runtime', 'docker']);
  }

  /** Resolves to when the process had died. */
  async restart() {
    await this.server.end('SIGKILL');
    const killedAt = Date.now();
    await this.start();
    return killedAt;
  }

  async dispose() {
    await this.server?.end();
    for (const id of await this.containers('{{.ID}}', '--filter=status=paused')) await docker('unpause', id);
    await (await startEmulator({ dataDir: this.dataDir })).dispose();
    rmSync(this.folder, { recursive: true });
  }

  inLedger(script) {
    return this.kubectl('exec', '-n', 'ledger', 'ledger-0', '--', 'sh', '-ec', script);
  }

  /** A process that is held still is in the state T, or else keeps the command from running. */
  async readLedger() {
    const [lines, { data }] = await Promise.all([
      this.inLedger('cd /data; md5sum *; ! grep "^State:.T" /proc/1/status'),
      this.kubectl.get('-n', 'ledger', 'configmap/ledger'),
    ]);
    const files = Object.fromEntries(lines.split('\n').map((line) => line.split(/ +/).reverse()));
    return { files, value: data.value };
  }

  async disks() {
    const { items } = await this.server.ok('GET', `/compute/v1/projects/${PROJECT}/aggregated/disks`);
    return Object.values(items).flatMap((scope) => scope.disks ?? []);
  }

  async containers(format, ...filters) {
    const ours = `--filter=label=drydock.installation=${installationId(this.dataDir)}`;
    return (await docker('ps', '--all', ours, `--format=${format}`, ...filters)).split('\n').filter(Boolean).sort();
  }
}
