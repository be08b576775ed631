import { isIPv4 } from 'node:net';
import type Docker from 'dockerode';
import type { ComponentPlace, ComponentRoutes, ComponentSpec } from '../../components.ts';
import { componentAddresses, subnetOf } from '../addresses.ts';
import { reasonOf } from '../engine/failures.ts';
import { listContainers, removeContainer } from '../engine/inventory.ts';
import type { Session } from '../engine/link.ts';
import { execute } from '../engine/output.ts';
import { clusterPrefix, LABELS } from '../labels.ts';
import { freePort, isPortFree, PORT_TAKEN, PORTS } from '../ports.ts';
import { planComponent } from '../specs/component.ts';
import { COMPONENT_ROUTES_SCRIPT } from '../specs/node-network.ts';
import { engineContextOf, findCurrent, replace, type Job } from './containers.ts';
import { findNetwork } from './network.ts';

function placeOf({ Labels }: Docker.ContainerInfo): ComponentPlace {
  return JSON.parse(Labels[LABELS.place] ?? '') as ComponentPlace;
}

export async function freeAddress(
  { session, cluster }: Job,
  others: Docker.ContainerInfo[],
  wish?: string,
): Promise<string> {
  const network = await findNetwork(session, clusterPrefix(cluster), subnetOf(cluster.placement));
  const taken = new Set([
    ...Object.values(network?.Containers ?? {}).map(({ IPv4Address }) => IPv4Address.replace(/\/\d+$/, '')),
    ...others.map((other) => placeOf(other).address),
  ]);
  const all = componentAddresses(cluster.placement);
  const free = all.filter((address) => !taken.has(address));
  const address = free.find((each) => each === wish) ?? free[0];
  if (!address) throw new Error(`The cluster's network has ${all.length} addresses for these, and all are taken.`);
  return address;
}

/** `refused` are the ports that the engine could not publish, though they seemed free. */
async function choosePlace(job: Job, spec: ComponentSpec, refused: number[]): Promise<ComponentPlace> {
  const all = await listContainers(job.session, { role: 'component' });
  const inCluster = all.filter(({ Labels }) => Labels[LABELS.cluster] === job.cluster.id);
  const own = inCluster.find(({ Labels }) => Labels[LABELS.component] === spec.name);
  const had = own && placeOf(own);
  const held = own?.State === 'running' ? had : undefined;
  const neighbours = inCluster.filter((other) => other !== own);
  const address = held?.address ?? (await freeAddress(job, neighbours, spec.preferred.address ?? had?.address));

  const isAvailable = async (port: number): Promise<boolean> =>
    Object.values(held?.localPorts ?? {}).includes(port) || (await isPortFree(port));
  const reserved = all.flatMap((each) => Object.values(placeOf(each).localPorts));
  const localPorts: ComponentPlace['localPorts'] = {};
  for (const port of spec.ports) {
    const wish = spec.preferred.localPorts?.[port] ?? had?.localPorts[port];
    const taken = [...refused, ...Object.values(localPorts)];
    const isGranted = wish !== undefined && !taken.includes(wish) && (await isAvailable(wish));
    localPorts[port] = isGranted ? wish : await freePort(PORTS.components, [...taken, ...reserved]);
  }
  return { address, localPorts };
}

/** Two of these must not run at once in one cluster, as they could choose the same address. */
export async function ensureComponent(job: Job, spec: ComponentSpec, refused: number[] = []): Promise<ComponentPlace> {
  const place = await choosePlace(job, spec, refused);
  const plan = planComponent(job.cluster, spec, place, engineContextOf(job.session));
  try {
    if (!(await findCurrent(job.session, plan))) await replace(job, plan);
    return place;
  } catch (error) {
    const port = Object.values(place.localPorts).find((each) => reasonOf(error).includes(`:${each}`));
    if (!port || !PORT_TAKEN.test(reasonOf(error)) || refused.length > spec.ports.length) throw error;
    return ensureComponent(job, spec, [...refused, port]);
  }
}

export async function removeComponent(session: Session, cluster: string, component: string): Promise<void> {
  for (const { Id } of await listContainers(session, { cluster, component })) await removeContainer(session, Id);
}

export async function routeToComponents(session: Session, cluster: string, routes: ComponentRoutes): Promise<void> {
  const commands = Object.entries(routes).map(([address, via]) => {
    if (!isIPv4(address) || !isIPv4(via)) throw new Error(`"${address}" through "${via}" is not a route.`);
    return `ip route replace ${address}/32 via ${via}\n`;
  });
  await runOnNodes(session, cluster, COMPONENT_ROUTES_SCRIPT, commands.join(''));
}

/** Leaves the script on each running node, and runs it there. */
export async function runOnNodes(session: Session, cluster: string, path: string, script: string): Promise<void> {
  const nodes = (await listContainers(session, { cluster, role: 'node' })).filter(({ State }) => State === 'running');
  // The engine copies no file into a container while a folder that it mounts is missing.
  const command = ['sh', '-c', 'printf %s "$1" >"$0" && sh -e "$0"', path, script];
  await Promise.all(nodes.map(({ Id }) => execute(session.docker.getContainer(Id), command)));
}
