// A proxy-only subnet holds no machines. Regional load balancers reach their backends from it.
import type { Store } from '../../../store/store.ts';
import { invalidField } from '../../shared/errors.ts';
import { fingerprintOf, resourcePath } from '../../shared/identity.ts';
import { rangeOf } from '../ranges.ts';
import type { Subnetwork } from '../vpc.ts';

const PURPOSES = ['REGIONAL_MANAGED_PROXY', 'GLOBAL_MANAGED_PROXY', 'INTERNAL_HTTPS_LOAD_BALANCER'];
const LONGEST_PREFIX = 26;

type Draft = Pick<Subnetwork, 'ipCidrRange' | 'purpose' | 'role'>;

export function isProxyOnly({ purpose = '' }: Pick<Subnetwork, 'purpose'>): boolean {
  return PURPOSES.includes(purpose);
}

/** `neighbours` are the other subnets of its network and region. One that is made active takes the active one's place. */
export function settleProxyOnly(store: Store, subnet: Draft, neighbours: Subnetwork[], previous?: Subnetwork): void {
  const { ipCidrRange, purpose, role } = subnet;
  if (!isProxyOnly(subnet) || (previous && previous.role === role)) return;
  if (!role) throw invalidField('resource.role', '', `A subnetwork with the purpose ${purpose} must have a role.`);
  if (rangeOf(ipCidrRange).prefix > LONGEST_PREFIX)
    throw invalidField(
      'resource.ipCidrRange',
      ipCidrRange,
      `A proxy-only subnetwork must be /${LONGEST_PREFIX} or larger.`,
    );
  const active = role === 'ACTIVE' && neighbours.find((other) => other.purpose === purpose && other.role === role);
  if (!active) return;
  const path = resourcePath(active.selfLink);
  if (!previous) {
    const problem = `'${path}' is already the active subnetwork with this purpose in the network and region.`;
    throw invalidField('resource.role', role, problem);
  }
  const backup = { ...active, role: 'BACKUP' };
  store.resources.put('subnetworks', path, { ...backup, fingerprint: fingerprintOf(backup) });
}
