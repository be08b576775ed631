import type { V1Pod } from '@kubernetes/client-node';
import jsonPatch from 'fast-json-patch';
import type { AgentAddon } from '../../agent/addon.ts';
import { fuseRefusal, withFuseSidecar } from '../../gke/fuse-sidecar.ts';
import {
  admissionRoute,
  allowedWith,
  type AdmissionRequest,
  type AdmissionVerdict,
} from '../../kube/admission-review.ts';
import { PAUSE_IMAGE } from '../../protocol/agent.ts';
import { INJECT_ROUTE } from './injector.ts';

function inject({ object: pod }: AdmissionRequest<V1Pod>): AdmissionVerdict {
  const { metadata, spec } = pod;
  const message = fuseRefusal(metadata?.annotations);
  if (message) return { allowed: false, status: { code: 400, message } };
  // The node's plugin runs gcsfuse, so the sidecar only holds its requests.
  const patch = jsonPatch.compare(pod, {
    ...pod,
    spec: spec && withFuseSidecar(spec, metadata?.annotations, PAUSE_IMAGE),
  });
  return allowedWith(patch);
}

export const start: AgentAddon<object> = () => ({ [INJECT_ROUTE]: admissionRoute(inject) });
