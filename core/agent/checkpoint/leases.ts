// Kubernetes takes a node for unreachable when its lease is 50 seconds old, and a paused kubelet cannot renew it.
import type { Datastore } from './datastore.ts';
import { bodyOf, SPEC, withField } from './objects.ts';
import { encode } from './wire.ts';

/** As often as a kubelet does it. */
export const RENEW_EVERY_MS = 10_000;
const RENEW_TIME = 4;

export async function renewLeases(datastore: Datastore, nodes: string[], now: number): Promise<void> {
  const time = encode([1, BigInt(Math.floor(now / 1000))]);
  for (const node of nodes) {
    const lease = await datastore.get(`/registry/leases/kube-node-lease/${node}`);
    if (!lease) continue;
    const spec = bodyOf(lease.value).child(SPEC).with(RENEW_TIME, time);
    await datastore.put(lease.key, withField(lease.value, SPEC, spec), lease.modRevision);
  }
}
