import type { V1Ingress } from '@kubernetes/client-node';
import * as z from 'zod';
import { shortHash } from '../../gke/digest.ts';
import { annotationOf, nameOf, namespaceOf } from '../../gke/objects.ts';
import { parseSpec } from '../fields.ts';
import { listIn, type Custom, type Inventory } from '../inventory.ts';
import type { Advice } from '../site.ts';
import { classOf } from './class.ts';

export const MANAGED_CERTIFICATES = 'networking.gke.io/managed-certificates';
/** With the value `missing`, a ManagedCertificate's domains count as pointing nowhere. */
const DNS = 'drydock/dns';

const domain = z
  .string()
  .max(63)
  .regex(/^([a-z\d]([a-z\d-]*[a-z\d])?\.)*[a-z\d]([a-z\d-]*[a-z\d])?\.?$/i, 'must be a domain with no wildcard');
const specSchema = z.object({ domains: z.array(domain).min(1).max(100) });
const statusSchema = z.object({ certificateName: z.string(), certificateStatus: z.literal('Active') });
const NEVER_PUBLIC = /^[^.]+$|\.(local|localhost|internal|invalid)$/;

export interface Provisioning {
  name: string;
  status: 'Provisioning' | 'Active' | 'ProvisioningFailed';
  domains: { domain: string; status: 'Provisioning' | 'Active' | 'FailedNotVisible' }[];
  advice?: Advice;
}

export function managedCertificatesOf(ingress: V1Ingress): string[] {
  return listIn(annotationOf(ingress, MANAGED_CERTIFICATES));
}

function advise(cause: string, fix: string, only?: Advice['only']): Advice {
  return { reason: 'CertificateNotProvisioned', cause, fix, only };
}

function usersOf(certificate: Custom, objects: Inventory): V1Ingress[] {
  const names = (ingress: V1Ingress): boolean =>
    namespaceOf(ingress) === namespaceOf(certificate) && managedCertificatesOf(ingress).includes(nameOf(certificate));
  return objects.all('Ingress').filter((ingress) => names(ingress) && classOf(ingress) === 'gce');
}

function unused(certificate: Custom): Advice {
  const fix = `Annotate an Ingress of the class gce with ${MANAGED_CERTIFICATES}: ${nameOf(certificate)}.`;
  return advise('No external Ingress uses this certificate, so it stays in Provisioning.', fix, 'cluster');
}

function invisible(domains: string[], rehearsed: boolean): Advice {
  return advise(
    `Public DNS does not point ${domains.join(', ')} at the load balancer, so Google issues no certificate and TLS fails.`,
    rehearsed
      ? `Point an A record at the Ingress's address. Here, removing the annotation ${DNS} stands for that.`
      : "Use a public domain, and point an A record for it at the Ingress's address.",
  );
}

/** No real DNS is asked. A public name counts as pointing at the Ingress that uses the certificate, once that has an address. */
export function provision(certificate: Custom, objects: Inventory): Provisioning {
  const { value, problem } = parseSpec(specSchema, certificate.spec);
  const domains = (value?.domains ?? []).map((each) => each.toLowerCase().replace(/\.$/, ''));
  const name = `mcrt-${certificate.metadata?.uid}-${shortHash(domains.join())}`;
  if (problem)
    return { name, status: 'ProvisioningFailed', domains: [], advice: advise(`${problem}.`, 'Correct the domains.') };

  const all = (status: 'Provisioning' | 'Active'): Provisioning => ({
    name,
    status,
    domains: domains.map((each) => ({ domain: each, status })),
  });
  if (statusSchema.safeParse(certificate.status).data?.certificateName === name) return all('Active');

  const rehearsed = annotationOf(certificate, DNS) === 'missing';
  const hidden = domains.filter((each) => rehearsed || NEVER_PUBLIC.test(each));
  if (hidden.length > 0) {
    const statusOf = (each: string): Provisioning['domains'][number] => ({
      domain: each,
      status: hidden.includes(each) ? 'FailedNotVisible' : 'Provisioning',
    });
    return { name, status: 'Provisioning', domains: domains.map(statusOf), advice: invisible(hidden, rehearsed) };
  }
  const users = usersOf(certificate, objects);
  if (users.length === 0) return { ...all('Provisioning'), advice: unused(certificate) };
  return all(users.some(({ status }) => status?.loadBalancer?.ingress?.length) ? 'Active' : 'Provisioning');
}
