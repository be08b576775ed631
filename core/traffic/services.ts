import type { V1Service } from '@kubernetes/client-node';

const TYPE_ANNOTATIONS = ['networking.gke.io/load-balancer-type', 'cloud.google.com/load-balancer-type'];
const INTERNAL_CLASS = 'networking.gke.io/l4-regional-internal';

/** Whether a Service of the type LoadBalancer asks for an internal one. */
export function isInternalService({ metadata, spec }: V1Service): boolean {
  if (spec?.loadBalancerClass) return spec.loadBalancerClass === INTERNAL_CLASS;
  return TYPE_ANNOTATIONS.some((each) => metadata?.annotations?.[each]?.toLowerCase() === 'internal');
}

/** Whether GKE makes one for it, and not another controller. */
export function wantsLoadBalancer({ metadata, spec }: V1Service): boolean {
  const ours = !spec?.loadBalancerClass || spec.loadBalancerClass.startsWith('networking.gke.io/');
  return spec?.type === 'LoadBalancer' && ours && !metadata?.deletionTimestamp;
}
