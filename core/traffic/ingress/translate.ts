import type { V1Ingress, V1IngressBackend } from '@kubernetes/client-node';
import { namespaceOf } from '../../gke/objects.ts';
import { missingPolicy, storedOnly } from '../cloud.ts';
import { foresee } from '../diagnosis.ts';
import type { ApplicationBalancer, Backend } from '../model.ts';
import { type Advice, attempt, ownerOf, Refusal, type Site } from '../site.ts';
import { checkRefusal, type IngressBackend, resolveBackend } from './backends.ts';
import { classOf, ignoredAdvice, type IngressClass } from './class.ts';
import { cannotEnsure, type Draft, frontendOf, type GkeWarning } from './frontend.ts';
import { pathAdvice } from './path-advice.ts';
import { forwardTo, NOT_FOUND, patternRefusal, patternsOf, rulesOf, type UrlMap } from './url-map.ts';

export interface IngressTranslation {
  /** Absent for an Ingress that GKE leaves alone. */
  className?: IngressClass;
  /** Absent if GKE stops at an error. What it made of an earlier version then stays as it is. */
  balancer?: ApplicationBalancer;
  /** Those that could be resolved, error or not. */
  backends: Backend[];
  /** GKE's own events. */
  warnings: GkeWarning[];
  advice: Advice[];
}

interface Routing {
  urlMap: UrlMap;
  fallback?: string;
  backends: IngressBackend[];
}

function routingOf({ ingress, site, internal }: Draft, refused: (refusal: Refusal) => void): Routing {
  const resolved = new Map<string, IngressBackend>();
  const resolve = (reference: V1IngressBackend): string | undefined => {
    const found = attempt(() => resolveBackend(site, namespaceOf(ingress), reference, internal), refused);
    if (found) resolved.set(found.backend.id, found);
    return found?.backend.id;
  };
  const urlMap: UrlMap = new Map();
  for (const { host, http } of ingress.spec?.rules ?? []) {
    if (!http) continue;
    const paths = new Map<string, string>();
    for (const path of http.paths) {
      const id = resolve(path.backend);
      if (id) for (const pattern of attempt(() => patternsOf(path), refused) ?? []) paths.set(pattern, id);
    }
    urlMap.set(host || '*', paths);
  }
  const fallback = ingress.spec?.defaultBackend && resolve(ingress.spec.defaultBackend);
  const used = new Set([fallback, ...[...urlMap.values()].flatMap((paths) => [...paths.values()])]);
  return { urlMap, fallback, backends: [...resolved.values()].filter(({ backend }) => used.has(backend.id)) };
}

function syncBackend({ site, advice }: Draft, { backend, config }: IngressBackend): void {
  const refusal = checkRefusal(backend);
  if (refusal) throw refusal;
  const policy = config.securityPolicy?.name;
  const absent = missingPolicy(site, 'securityPolicies', policy);
  if (absent)
    throw new Refusal(
      `failed to set security policy from "" to "${policy}" for backend service ${backend.id}: ${absent.message}`,
      absent.advice,
    );
  const of = `of Service ${backend.target.service}`;
  if (policy) advice.push(storedOnly(`The Cloud Armor policy ${of}`, 'it blocks no request'));
  if (config.iap?.enabled) advice.push(storedOnly(`The IAP setting ${of}`, 'nobody is asked to sign in'));
}

function syncBalancer(
  draft: Draft,
  className: IngressClass,
  { urlMap, fallback, backends }: Routing,
): ApplicationBalancer {
  const refusal = patternRefusal(urlMap);
  if (refusal) throw cannotEnsure(draft, refusal.message, refusal.advice);
  return {
    type: 'application',
    owner: ownerOf('Ingress', draft.ingress),
    className,
    flavor: draft.internal ? 'envoy' : 'classic',
    internal: draft.internal ? 'region' : undefined,
    ...frontendOf(draft, rulesOf(urlMap, fallback ? forwardTo(fallback) : NOT_FOUND)),
    backends: backends.map(({ backend }) => backend),
  };
}

export function translateIngress(ingress: V1Ingress, site: Site): IngressTranslation {
  const className = classOf(ingress);
  if (!className) return { backends: [], warnings: [], advice: [ignoredAdvice(ingress) ?? []].flat() };
  const draft: Draft = {
    ingress,
    site,
    internal: className === 'gce-internal',
    advice: [...pathAdvice(ingress)],
    warnings: [],
  };

  // GKE goes through these stages in turn, and tells only of the first that fails. Drydock advises on them all.
  let failed = false;
  const stage = <T>(reason: string, opening: string, work: (refused: (refusal: Refusal) => void) => T): T => {
    const refusals: Refusal[] = [];
    const result = work((refusal) => refusals.push(refusal));
    const messages = new Set(refusals.map(({ message }) => message));
    if (messages.size > 0 && !failed) draft.warnings.push({ reason, message: opening + [...messages].join('; ') });
    draft.advice.push(...refusals.map(({ advice }) => advice));
    failed ||= messages.size > 0;
    return result;
  };
  const routing = stage('Translate', 'Translation failed: invalid ingress spec: ', (refused) =>
    routingOf(draft, refused),
  );
  stage('Sync', 'Error syncing to GCP: error running backend syncing routine: ', (refused) => {
    for (const backend of routing.backends) attempt(() => syncBackend(draft, backend), refused);
  });
  const balancer = stage('Sync', 'Error syncing to GCP: error running load balancer syncing routine: ', (refused) =>
    attempt(() => syncBalancer(draft, className, routing), refused),
  );
  const backends = routing.backends.map(({ backend }) => backend);
  const paths = [...routing.urlMap.values()].flatMap((each) => [...each]);
  for (const backend of backends) {
    const leading = paths.flatMap(([pattern, id]) => (id === backend.id ? pattern : []));
    draft.advice.push(...foresee(site.objects, 'Ingress', backend, leading));
  }
  return {
    className,
    balancer: failed ? undefined : balancer,
    backends,
    warnings: draft.warnings,
    advice: draft.advice,
  };
}
