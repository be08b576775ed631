import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENT_NAME } from '../../core/protocol/agent.ts';
import { REGION } from '../support/api.ts';
import type { Served } from '../support/cli.ts';
import { containersWith } from '../support/engine-parts.ts';
import { docker } from '../support/exec.ts';
import { kubectlWith } from '../support/kubectl.ts';
import { until } from '../support/until.ts';
import type { Row } from './row.ts';
import { cpuSeconds, residentMib, withServer } from './served.ts';

const SETTLE_MS = 40_000;
const IDLE_MS = 30_000;

interface Subject {
  name: string;
  pids: number[];
  targets?: { cpu: number; memory: number };
}

/** The programs in the cluster's container with this role, without the scripts that come and go around them. */
async function pidsOf(server: Served, role: string, name: string, location?: string): Promise<number[]> {
  const cluster = (await server.detail(name, location)).summary.id;
  const [container = ''] = await until(
    () => containersWith({ cluster, role }),
    (found) => found.length > 0,
  );
  const [, ...lines] = (await docker('top', container, '-o', 'pid,comm')).trim().split('\n');
  return lines.filter((line) => / (haproxy|node|MainThread)$/.test(line)).map((line) => Number.parseInt(line));
}

function sum(pids: number[], read: (pid: number) => number): number {
  return pids.reduce((total, pid) => total + read(pid), 0);
}

async function idle(server: Served, dataDir: string): Promise<Row[]> {
  await server.create({ name: 'a', initialNodeCount: 1 });
  await server.create({ name: 'b', initialNodeCount: 1 });
  await server.create({ name: 'c', autopilot: { enabled: true } }, REGION);
  const kubeconfig = join(dataDir, 'kubeconfig-b');
  writeFileSync(kubeconfig, (await server.app<{ text: string }>(`${server.route('b')}/kubeconfig`)).text);
  await kubectlWith(kubeconfig)('create', 'service', 'loadbalancer', 'web', '--tcp=80');
  await sleep(SETTLE_MS);

  const subjects: Subject[] = [
    { name: 'Drydock with 3 clusters', pids: [server.pid], targets: { cpu: 1, memory: 150 } },
    { name: "A Standard cluster's agent", pids: await pidsOf(server, AGENT_NAME, 'a') },
    { name: "An Autopilot cluster's agent", pids: await pidsOf(server, AGENT_NAME, 'c', REGION) },
    { name: "A load balancer's proxy", pids: await pidsOf(server, 'component', 'b') },
  ];
  const before = subjects.map(({ pids }) => sum(pids, cpuSeconds));
  await sleep(IDLE_MS);
  return subjects.flatMap(({ name, pids, targets }, index): Row[] => {
    const share = (100 * (sum(pids, cpuSeconds) - (before[index] ?? 0))) / (IDLE_MS / 1000);
    const memory = sum(pids, residentMib);
    return [
      { what: `${name}, idle: CPU of one core`, unit: '%', value: share, target: targets && { under: targets.cpu } },
      {
        what: `${name}, idle: resident memory`,
        unit: 'MiB',
        value: memory,
        target: targets && { under: targets.memory },
      },
    ];
  });
}

export function measure(): Promise<Row[]> {
  return withServer('docker', idle);
}
