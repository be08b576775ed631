// The answering half of an admission webhook.
import type { KubernetesObject } from '@kubernetes/client-node';

export interface AdmissionRequest<T = KubernetesObject> {
  uid: string;
  operation: string;
  namespace?: string;
  userInfo: { username: string; groups?: string[] };
  object: T;
  oldObject?: T | null;
  dryRun?: boolean;
}

export interface AdmissionVerdict {
  allowed: boolean;
  status?: { status?: 'Failure'; code: number; reason?: string; message: string };
  patchType?: 'JSONPatch';
  patch?: string;
  warnings?: string[];
}

interface AdmissionReview<T> {
  apiVersion: string;
  kind: string;
  request: AdmissionRequest<T>;
}

export function allowedWith(patch: object[]): AdmissionVerdict {
  return { allowed: true, patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };
}

/** A route of the cluster agent, for the API server to call. */
export function admissionRoute<T = KubernetesObject>(
  judge: (request: AdmissionRequest<T>) => AdmissionVerdict | Promise<AdmissionVerdict>,
): (review: AdmissionReview<T>) => Promise<object> {
  return async ({ apiVersion, kind, request }) => ({
    apiVersion,
    kind,
    response: { uid: request.uid, ...(await judge(request)) },
  });
}
