import type { V1Ingress } from '@kubernetes/client-node';
import { annotationOf } from '../../gke/objects.ts';
import type { Advice } from '../site.ts';

const CLASS = 'kubernetes.io/ingress.class';
const CLASSES = ['gce', 'gce-internal'] as const;

export type IngressClass = (typeof CLASSES)[number];

/** Undefined for an Ingress that GKE leaves alone. */
export function classOf(ingress: V1Ingress): IngressClass | undefined {
  const annotated = annotationOf(ingress, CLASS);
  if (annotated) return CLASSES.find((name) => name === annotated);
  return ingress.spec?.ingressClassName === undefined ? 'gce' : undefined;
}

/** For an Ingress that GKE leaves alone, though it was meant for GKE. */
export function ignoredAdvice(ingress: V1Ingress): Advice | undefined {
  const meant = CLASSES.find((name) => name === ingress.spec?.ingressClassName);
  if (!meant || annotationOf(ingress, CLASS)) return undefined;
  return {
    reason: 'IngressClassIgnored',
    cause: `GKE ignores an Ingress that has only spec.ingressClassName, even "${meant}", so this one never gets an address.`,
    fix: `Remove spec.ingressClassName, and set the annotation ${CLASS}: "${meant}".`,
  };
}
