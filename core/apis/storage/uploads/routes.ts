import type { JsonObject } from '@bufbuild/protobuf';
import { GkeError } from '../../../gke/errors.ts';
import { readJson } from '../../shared/body.ts';
import { invalidField } from '../../shared/errors.ts';
import { CONDITIONS } from '../conditions.ts';
import type { Chunks } from '../objects/files.ts';
import { commit, targetOf, type Target } from '../objects/generations.ts';
import { objectView } from '../objects/view.ts';
import { route, type StorageCall, type StorageContext, type StorageRoute } from '../route.ts';
import { declaredLength, incoming } from './incoming.ts';
import { readMultipart } from './multipart.ts';
import { ResumableUploads } from './resumable.ts';
import { guardingRealState } from './terraform-guard.ts';

const PARAMETERS = [...'uploadType upload_id name contentEncoding predefinedAcl'.split(' '), ...CONDITIONS];

/** The query's name wins over the metadata's, and the metadata's type over the header's. */
function uploadTarget(call: StorageCall, bucket: string, body: JsonObject, type: string | null | undefined): Target {
  const { query } = call;
  const contentType = body.contentType || type || 'application/octet-stream';
  const contentEncoding = query.get('contentEncoding') || body.contentEncoding;
  return targetOf({ ...call, body }, bucket, query.get('name') || body.name, { ...body, contentType, contentEncoding });
}

async function storeWhole(call: StorageCall, target: Target, bytes: Chunks): Promise<object> {
  call.files.checkRoom(declaredLength(call.request) ?? 0);
  const guarded = guardingRealState(target.name, bytes);
  return objectView(call, await call.files.write(guarded, (content) => commit(call, target, content)));
}

export function uploadRoutes(context: StorageContext): StorageRoute[] {
  const resumable = new ResumableUploads(context);

  async function upload(call: StorageCall, { bucket }: { bucket: string }): Promise<object> {
    const { request, query } = call;
    const id = query.get('upload_id');
    if (id) return resumable.receive(call, id);
    if (request.method !== 'POST') throw new GkeError('badRequest', 'Required parameter: upload_id');
    const type = request.headers.get('content-type');
    const kind = query.get('uploadType') ?? (type?.startsWith('multipart/related') ? 'multipart' : 'media');
    if (kind === 'media') return storeWhole(call, uploadTarget(call, bucket, {}, type), incoming(request));
    if (kind === 'multipart') {
      const { metadata, contentType, bytes } = await readMultipart(type ?? '', incoming(request));
      return storeWhole(call, uploadTarget(call, bucket, metadata, contentType), bytes);
    }
    if (kind !== 'resumable') throw invalidField('uploadType', kind, 'Must be media, multipart or resumable.');
    const metadata = await readJson(request);
    return resumable.begin(call, uploadTarget(call, bucket, metadata, request.headers.get('x-upload-content-type')));
  }

  return (['POST', 'PUT', 'DELETE'] as const).map((verb) =>
    route(verb, '/upload/storage/v1/b/{bucket}/o', upload, PARAMETERS),
  );
}
