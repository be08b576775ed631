import { SecretManagerService } from '../../gke/generated/google/cloud/secretmanager/v1/service_pb.ts';
import type { ApiContext, ApiHandler } from '../api.ts';
import { requireToken } from '../iam/judge.ts';
import { createCrc32c } from '../shared/crc32c.ts';
import { notEmulated } from '../shared/errors.ts';
import { serveProtos } from '../shared/protos/serve.ts';
import type { ProtoService } from '../shared/protos/service.ts';
import type { SecretCall } from './access.ts';
import * as policies from './rpc/policies.ts';
import * as secrets from './rpc/secrets.ts';
import * as versions from './rpc/versions.ts';

/** By the names that the protos give the RPCs. None awaits, so nothing comes between a check and its write. */
const HANDLERS: ReadonlyMap<string, (call: SecretCall, request: never) => object> = new Map(
  Object.entries({ ...secrets, ...versions, ...policies }),
);

export async function open(context: ApiContext): Promise<ApiHandler> {
  const crc = await createCrc32c();
  const crc32c = (bytes: Uint8Array): string => String(Number.parseInt(crc.init().update(bytes).digest(), 16));
  const service: ProtoService = {
    descriptor: SecretManagerService,
    answer({ name }, request, { principal, warnings }) {
      const handler = HANDLERS.get(name);
      if (!handler) throw notEmulated(`Secret Manager's ${name}`);
      return handler({ ...context, principal, warnings, crc32c }, request as never);
    },
  };
  return {
    async handle(request, call) {
      requireToken(call.principal);
      try {
        return await serveProtos(service, request, call);
      } finally {
        // A payload under the wrong name is a secret all the same, so the request log gets none of this body.
        if (/(:addVersion|\/AddSecretVersion)$/.test(new URL(request.url).pathname)) delete call.body;
      }
    },
  };
}
