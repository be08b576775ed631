import { randomBytes } from 'node:crypto';
import type { JsonObject } from '@bufbuild/protobuf';
import { ERROR_KINDS, GkeError, messageOf } from '../../gke/errors.ts';

const DETAIL_TYPES = 'type.googleapis.com/google.rpc';

/** Anything but a refusal is a fault of ours, so its stack goes to standard error. */
export function toGkeError(error: unknown): GkeError {
  if (error instanceof GkeError) return error;
  console.error(error);
  return new GkeError('internal', `Internal error in Drydock: ${messageOf(error)}`);
}

/** The `details` of a `google.rpc.Status`, as JSON. */
export function errorDetails({
  field,
  reason,
  description,
  domain = 'container.googleapis.com',
}: GkeError): JsonObject[] {
  const details: JsonObject[] = [];
  if (field) {
    details.push({ '@type': `${DETAIL_TYPES}.BadRequest`, fieldViolations: [{ field, description }] });
  }
  if (reason) details.push({ '@type': `${DETAIL_TYPES}.ErrorInfo`, reason, domain });
  details.push({ '@type': `${DETAIL_TYPES}.RequestInfo`, requestId: `0x${randomBytes(8).toString('hex')}` });
  return details;
}

export function errorResponse(error: GkeError): Response {
  const { http, status, reason } = ERROR_KINDS[error.kind];
  const { message } = error;
  const errors = [{ message, domain: 'global', reason }];
  return Response.json(
    { error: { code: http, message, errors, status, details: errorDetails(error) } },
    { status: http, headers: error.kind === 'unauthenticated' ? { 'WWW-Authenticate': 'Bearer realm="Drydock"' } : {} },
  );
}

export const NOT_EMULATED = 'API_NOT_EMULATED';

/** A 400, because gcloud retries a 501 and Terraform takes a 404 to mean that the resource was deleted. */
export function notEmulated(call: string): GkeError {
  return new GkeError(
    'badRequest',
    `Drydock does not emulate ${call}. It serves the Kubernetes Engine API, and the parts of Compute Engine, IAM, ` +
      'Service Usage, Resource Manager, Cloud Storage, Secret Manager, Artifact Registry and Backup for GKE that ' +
      'clusters and their pods need.',
    { reason: NOT_EMULATED },
  );
}

export function invalidField(field: string, value: unknown, problem: string): GkeError {
  const shown = (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).slice(0, 200);
  return new GkeError('badRequest', `Invalid value for field '${field}': '${shown}'. ${problem}`, { field });
}

/** `noun` is what the caller has to read again. */
export function checkEtag(sent: unknown, { etag }: { etag: string }, noun: string): void {
  if (sent && sent !== etag) throw new GkeError('aborted', `The etag is out of date. Read the ${noun} again.`);
}
