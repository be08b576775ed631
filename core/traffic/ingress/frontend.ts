// What an Ingress listens on: its address, its ports and its certificates.
import type { V1Ingress } from '@kubernetes/client-node';
import { shortHash } from '../../gke/digest.ts';
import { annotationOf, nameOf, namespaceOf } from '../../gke/objects.ts';
import {
  missingAddress,
  missingPolicy,
  missingProxyOnlySubnet,
  noProxyOnlySubnet,
  reservedAddress,
  standInCertificate,
} from '../cloud.ts';
import { parseSpec } from '../fields.ts';
import { listIn } from '../inventory.ts';
import type { Certificate, Listener, LoadBalancer, Rule } from '../model.ts';
import { type Advice, cloudName, missing, Refusal, type Site } from '../site.ts';
import { FRONTEND_CONFIG, frontendConfigSchema, REDIRECT_CODES } from './configs.ts';
import { MANAGED_CERTIFICATES, managedCertificatesOf, provision } from './managed-certificates.ts';

const GLOBAL_ADDRESS = 'kubernetes.io/ingress.global-static-ip-name';
const REGIONAL_ADDRESS = 'kubernetes.io/ingress.regional-static-ip-name';
const ALLOW_HTTP = 'kubernetes.io/ingress.allow-http';
const PRE_SHARED = 'ingress.gcp.kubernetes.io/pre-shared-cert';

export function allowsHttp(ingress: V1Ingress): boolean {
  return !/^(false|f|0)$/i.test(annotationOf(ingress, ALLOW_HTTP) ?? '');
}

export function namesCertificates(ingress: V1Ingress): boolean {
  const annotated = [MANAGED_CERTIFICATES, PRE_SHARED].flatMap((name) => listIn(annotationOf(ingress, name)));
  return annotated.length > 0 || (ingress.spec?.tls ?? []).some(({ secretName }) => secretName);
}

export interface GkeWarning {
  reason: string;
  message: string;
}

/** One Ingress's translation while it is under way. */
export interface Draft {
  ingress: V1Ingress;
  site: Site;
  internal: boolean;
  advice: Advice[];
  warnings: GkeWarning[];
}

/** The name of one of its Compute resources, such as `um` for the URL map. With no `type`, the part that they share. */
export function resourceName(clusterId: string, ingress: V1Ingress, type?: string): string {
  const name = cloudName(`k8s2-um-${clusterId.slice(0, 8)}`, [namespaceOf(ingress), nameOf(ingress)]).slice(
    'k8s2-um-'.length,
  );
  return type ? `k8s2-${type}-${name}` : name;
}

export function cannotEnsure({ site, ingress }: Draft, message: string, advice: Advice): Refusal {
  return new Refusal(`loadbalancer ${resourceName(site.clusterId, ingress)} does not exist: ${message}`, advice);
}

function secretCertificate(draft: Draft, name: string): Certificate {
  const namespace = namespaceOf(draft.ingress);
  const secret = draft.site.objects.get('Secret', namespace, name);
  if (!secret)
    throw new Refusal(
      `error initializing translator env: secrets "${name}" not found`,
      missing('Secret', `${namespace}/${name}`),
    );
  const certificate = draft.site.certificateIn(secret);
  if (certificate)
    return { ...certificate, name: `k8s2-cr-${draft.site.clusterId.slice(0, 8)}-${shortHash(certificate.chain)}` };
  throw cannotEnsure(
    draft,
    'googleapi: Error 400: The SSL certificate could not be parsed., sslCertificateCouldNotParseCert',
    {
      reason: 'InvalidCertificate',
      cause: `Secret ${namespace}/${name} does not hold a certificate in tls.crt with its own key in tls.key.`,
      fix: 'Make it again with "kubectl create secret tls".',
      only: 'cluster',
    },
  );
}

/** An item is undefined for a certificate that is attached, and not issued yet. */
function managedCertificates({ ingress, site, internal, advice, warnings }: Draft): (Certificate | undefined)[] {
  const names = managedCertificatesOf(ingress);
  if (names.length === 0) return [];
  if (internal) {
    const cause = `An internal Ingress cannot use a ManagedCertificate, so ${MANAGED_CERTIFICATES} gives it no HTTPS.`;
    advice.push({ reason: 'CertificateNotProvisioned', cause, fix: 'Name a Secret in spec.tls.' });
    return [];
  }
  if (!annotationOf(ingress, GLOBAL_ADDRESS)) {
    advice.push({
      reason: 'CertificateNeedsDNS',
      harmless: true,
      cause:
        'This Ingress has a managed certificate and no reserved address, so DNS cannot point at it beforehand. On GKE the certificate stays in Provisioning, and TLS fails, until DNS does.',
      fix: `Reserve a global address, point the domains at it, and name it in the annotation ${GLOBAL_ADDRESS}.`,
    });
  }
  const namespace = namespaceOf(ingress);
  return names.flatMap((name) => {
    const object = site.objects.get('ManagedCertificate', namespace, name);
    if (!object) {
      warnings.push({ reason: 'MissingCertificate', message: `ManagedCertificate ${namespace}:${name} missing` });
      advice.push(missing('ManagedCertificate', `${namespace}/${name}`));
      return [];
    }
    const { name: id, status, domains } = provision(object, site.objects);
    return [
      status === 'Active'
        ? site.issued(
            id,
            domains.map(({ domain }) => domain),
          )
        : undefined,
    ];
  });
}

function certificatesOf(draft: Draft): (Certificate | undefined)[] {
  const { ingress, site } = draft;
  const hosts = [...new Set((ingress.spec?.rules ?? []).flatMap(({ host }) => host || []))];
  const preShared = listIn(annotationOf(ingress, PRE_SHARED));
  draft.advice.push(...preShared.map(standInCertificate));
  return [
    ...managedCertificates(draft),
    ...preShared.map((name) => site.issued(name, hosts)),
    ...(ingress.spec?.tls ?? []).flatMap(({ secretName }) =>
      secretName ? [secretCertificate(draft, secretName)] : [],
    ),
  ];
}

/** The status with which port 80 redirects to HTTPS, if it does. */
function applyFrontendConfig(draft: Draft, hasTls: boolean): number | undefined {
  const { ingress, site } = draft;
  const name = annotationOf(ingress, FRONTEND_CONFIG);
  if (!name) return undefined;
  const key = `${namespaceOf(ingress)}/${name}`;
  const object = site.objects.get('FrontendConfig', namespaceOf(ingress), name);
  if (!object) {
    draft.warnings.push({ reason: 'Sync', message: 'Error: no FrontendConfig for Ingress exists.' });
    draft.advice.push(missing('FrontendConfig', key));
    return undefined;
  }
  const { value, problem } = parseSpec(frontendConfigSchema, object.spec);
  const invalid = (cause: string, fix: string): Advice => ({
    reason: 'InvalidFrontendConfig',
    cause: `FrontendConfig ${key} ${cause}.`,
    fix,
  });
  if (!value)
    throw cannotEnsure(
      draft,
      `ensureRedirectUrlMap() = ${problem}`,
      invalid(`is not valid: ${problem}`, 'Correct that setting.'),
    );
  const absent = hasTls && missingPolicy(site, 'sslPolicies', value.sslPolicy);
  if (absent) throw cannotEnsure(draft, absent.message, absent.advice);
  if (!value.redirectToHttps?.enabled) return undefined;
  if (draft.internal) {
    const advice = invalid(
      'redirects to HTTPS, which an internal Ingress cannot do',
      'Remove the redirect, or use a Gateway of the class gke-l7-rilb.',
    );
    throw cannotEnsure(draft, 'ensureRedirectUrlMap() = error: cannot enable HTTPS Redirects with L7 ILB', advice);
  }
  if (!hasTls)
    draft.advice.push({
      ...invalid('redirects to HTTPS, and the Ingress has no certificate', 'Give the Ingress a certificate.'),
      only: 'cluster',
    });
  return REDIRECT_CODES[value.redirectToHttps.responseCodeName ?? 'MOVED_PERMANENTLY_DEFAULT'];
}

function addressOf(draft: Draft): LoadBalancer['reserved'] {
  const { ingress, site, internal } = draft;
  const name = annotationOf(ingress, internal ? REGIONAL_ADDRESS : GLOBAL_ADDRESS);
  if (!name) return undefined;
  const reserved = reservedAddress(site, name, internal);
  if (reserved) return reserved;
  throw cannotEnsure(
    draft,
    `the given static IP name ${name} doesn't translate to an existing static IP.`,
    missingAddress(site, name, internal),
  );
}

export function frontendOf(draft: Draft, rules: Rule[]): { listeners: Listener[]; reserved: LoadBalancer['reserved'] } {
  const { ingress, site, internal } = draft;
  const certificates = certificatesOf(draft);
  const hasTls = certificates.length > 0;
  const hasHttp = allowsHttp(ingress);
  if (!hasHttp && !hasTls) {
    const message = `invalid configuration: both HTTP and HTTPS are disabled (${ALLOW_HTTP} is false and there is no valid TLS configuration); your Ingress will not be able to serve any traffic`;
    throw cannotEnsure(draft, message, {
      reason: 'NoFrontend',
      cause: 'The Ingress closes port 80 and has no certificate for port 443.',
      fix: `Give it a certificate, or remove the annotation ${ALLOW_HTTP}.`,
      only: managedCertificatesOf(ingress).length > 0 ? 'cluster' : undefined,
    });
  }
  if (internal && hasHttp && hasTls && !annotationOf(ingress, REGIONAL_ADDRESS)) {
    throw cannotEnsure(draft, 'error invalid internal ingress https config', {
      reason: 'NoFrontend',
      cause: 'An internal Ingress serves both HTTP and HTTPS only on a reserved address.',
      fix: `Set the annotation ${ALLOW_HTTP}: "false", or name an address with the purpose SHARED_LOADBALANCER_VIP in ${REGIONAL_ADDRESS}.`,
    });
  }
  const status = applyFrontendConfig(draft, hasTls);
  const reserved = addressOf(draft);
  if (internal && !site.compute.hasProxyOnlySubnet) {
    const proxy = `https://www.googleapis.com/compute/v1/projects/${site.project}/regions/${site.region}/targetHttpProxies/${resourceName(site.clusterId, ingress, 'tp')}`;
    throw cannotEnsure(
      draft,
      `googleapi: Error 400: ${noProxyOnlySubnet(proxy)}`,
      missingProxyOnlySubnet(site, 'gce-internal'),
    );
  }
  const plain: Rule[] = status ? [{ match: {}, action: { type: 'redirect', status, scheme: 'https' } }] : rules;
  const http: Listener = { port: 80, protocol: 'HTTP', certificates: [], rules: plain };
  const https: Listener = {
    port: 443,
    protocol: 'HTTPS',
    certificates: certificates.flatMap((each) => each ?? []),
    rules,
  };
  return { listeners: [...(hasHttp ? [http] : []), ...(hasTls ? [https] : [])], reserved };
}
