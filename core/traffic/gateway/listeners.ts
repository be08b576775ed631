import { annotationOf, namespaceOf } from '../../gke/objects.ts';
import { matchesSelector } from '../../gke/selectors.ts';
import { standInCertificate } from '../cloud.ts';
import { GATEWAY_GROUP, listIn, type Custom } from '../inventory.ts';
import type { Certificate } from '../model.ts';
import { type Advice, missing, type Site } from '../site.ts';
import type { Failure } from './conditions.ts';
import { missingGrant } from './grants.ts';
import type { ListenerSpec } from './specs.ts';

export interface GatewayListener {
  spec: ListenerSpec;
  /** Why it is not accepted. The Gateway goes on without it. */
  refusal?: Failure;
  /** Whether it takes HTTPRoutes, which are all that GKE serves. */
  takesRoutes: boolean;
  wrongKinds?: Failure;
  /** Why it has no certificate, which stops the whole Gateway's sync. */
  wrongCertificate?: Failure;
  certificates: Certificate[];
  /** Certificates that are kept in Google Cloud, by name. */
  preShared: string[];
}

function refusalOf(spec: ListenerSpec, all: ListenerSpec[]): Failure | undefined {
  const refuse = (reason: string, why: string, fix: string): Failure => {
    const message = `Listener "${spec.name}" ${why}.`;
    return { reason, message, advice: { reason: 'InvalidListener', cause: message, fix } };
  };
  const isServed = ({ protocol }: ListenerSpec): boolean => protocol === 'HTTP' || protocol === 'HTTPS';
  if (!isServed(spec))
    return refuse(
      'UnsupportedProtocol',
      `has the protocol ${spec.protocol}, which GKE does not serve`,
      'Use HTTP or HTTPS.',
    );
  if (spec.protocol === 'HTTPS' && spec.tls.mode !== 'Terminate')
    return refuse('UnsupportedValue', 'does not terminate TLS', 'Use the mode Terminate.');
  if (all.some((other) => isServed(other) && other.port === spec.port && other.protocol !== spec.protocol))
    return refuse(
      'ProtocolConflict',
      `shares port ${spec.port} with another protocol`,
      'Give HTTP and HTTPS a port each.',
    );
  return undefined;
}

function certificateOf(
  site: Site,
  from: string,
  reference: ListenerSpec['tls']['certificateRefs'][number],
): Certificate | Failure {
  const { group, kind, namespace = from, name } = reference;
  const key = `${namespace}/${name}`;
  const invalid = (message: string, advice: Advice): Failure => ({ reason: 'InvalidCertificateRef', message, advice });
  if (group !== '' || kind !== 'Secret')
    return invalid(`certificate reference ${key} is not a Secret.`, {
      reason: 'InvalidCertificate',
      cause: `The certificate ${key} is not a Secret.`,
      fix: 'Name a Secret of the type kubernetes.io/tls.',
    });
  const advice = missingGrant(site.objects, { kind: 'Gateway', namespace: from }, { kind, namespace, name });
  if (advice)
    return {
      reason: 'RefNotPermitted',
      message: `reference to Secret ${key} is not permitted by any ReferenceGrant`,
      advice,
    };
  const secret = site.objects.get('Secret', namespace, name);
  if (!secret) return invalid(`Error GWCER102: Secret ${key} not found.`, missing('Secret', key));
  const cause = `Secret ${key} does not hold a certificate in tls.crt with its own key in tls.key.`;
  return (
    site.certificateIn(secret) ??
    invalid(cause, {
      reason: 'InvalidCertificate',
      cause,
      fix: 'Make it again with "kubectl create secret tls".',
      only: 'cluster',
    })
  );
}

function tlsOf(
  site: Site,
  gateway: Custom,
  { name, tls }: ListenerSpec,
): Pick<GatewayListener, 'certificates' | 'preShared' | 'wrongCertificate'> {
  const preShared = [
    ...listIn(tls.options['networking.gke.io/pre-shared-certs']),
    ...listIn(annotationOf(gateway, 'networking.gke.io/certmap')),
  ];
  const found = tls.certificateRefs.map((reference) => certificateOf(site, namespaceOf(gateway), reference));
  const cause = `Listener "${name}" is for HTTPS and has no certificate.`;
  const none = {
    reason: 'InvalidCertificateRef',
    message: cause,
    advice: { reason: 'InvalidCertificate', cause, fix: 'Name a Secret in tls.certificateRefs.' },
  };
  return {
    preShared,
    certificates: found.filter((each) => 'chain' in each),
    wrongCertificate: found.length + preShared.length === 0 ? none : found.find((each) => 'reason' in each),
  };
}

export function listenersOf(site: Site, gateway: Custom, specs: ListenerSpec[]): GatewayListener[] {
  return specs.map((spec) => {
    const refusal = refusalOf(spec, specs);
    const { kinds } = spec.allowedRoutes;
    const others = kinds.filter(({ group, kind }) => group !== GATEWAY_GROUP || kind !== 'HTTPRoute');
    const cause = `Listener "${spec.name}" allows ${others.map(({ kind }) => kind).join(', ')}, and GKE serves only HTTPRoute.`;
    const wrongKinds = {
      reason: 'InvalidRouteKinds',
      message: cause,
      advice: { reason: 'InvalidListener', cause, fix: 'Allow only HTTPRoute.' },
    };
    return {
      spec,
      refusal,
      takesRoutes: !refusal && (kinds.length === 0 || others.length < kinds.length),
      wrongKinds: others.length > 0 ? wrongKinds : undefined,
      ...(spec.protocol === 'HTTPS' && !refusal ? tlsOf(site, gateway, spec) : { certificates: [], preShared: [] }),
    };
  });
}

export function listenerAdvice({ refusal, wrongKinds, wrongCertificate, preShared }: GatewayListener): Advice[] {
  return [
    ...[refusal, wrongKinds, wrongCertificate].flatMap((failure) => failure?.advice ?? []),
    ...preShared.map(standInCertificate),
  ];
}

export function allowsNamespace(
  site: Site,
  gateway: Custom,
  { allowedRoutes }: ListenerSpec,
  namespace: string,
): boolean {
  const { from, selector } = allowedRoutes.namespaces;
  if (from !== 'Selector') return from === 'All' || (from === 'Same' && namespace === namespaceOf(gateway));
  const labels = {
    ...site.objects.get('Namespace', '', namespace)?.metadata?.labels,
    'kubernetes.io/metadata.name': namespace,
  };
  return matchesSelector(labels, selector);
}
