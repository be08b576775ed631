import type { AddonContext } from '../../clusters/addons/addon.ts';
import { poll, succeeds } from '../../timing/waiting.ts';
import { ProxyBalancers } from './balancers.ts';
import { StoredCompute } from './compute.ts';
import { PROXIES } from './records.ts';
import { serveRouting } from './routing.ts';
import { serveServices } from './services/controller.ts';
import { reachOtherClusters } from './vpc.ts';

const LOOK_MS = 500;

export async function start(context: AddonContext): Promise<void> {
  const compute = new StoredCompute(context);
  const balancers = new ProxyBalancers(context, compute);
  reachOtherClusters(context);
  // A cluster of an earlier version gets the records' kind only when its control plane has been brought up to date.
  const isServed = (): Promise<boolean> => succeeds(context.kube.get(`${PROXIES.path}?limit=1`));
  if (!(await succeeds(poll(isServed, context.signal, LOOK_MS)))) return;
  await balancers.listed;
  serveServices(context, balancers, () => compute.resources());
  serveRouting(context, balancers, () => compute.resources());
}
