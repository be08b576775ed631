// The annotations of network endpoint groups, apart from the code that reads them, which the cluster agent does without.

export const NEG = 'cloud.google.com/neg';
export const NEG_STATUS = 'cloud.google.com/neg-status';
export const NEG_FOR_INGRESS = '{"ingress":true}';
/** On a pod that waits for its health check. */
export const READINESS_GATE = 'cloud.google.com/load-balancer-neg-ready';
