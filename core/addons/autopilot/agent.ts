import type { V1SubjectAccessReview } from '@kubernetes/client-node';
import type { AgentAddon } from '../../agent/addon.ts';
import { admissionRoute } from '../../kube/admission-review.ts';
import { timestamp } from '../../timing/clock.ts';
import { Admission } from './admission.ts';
import { installedAllowlists } from './allowlists.ts';
import { reviewAccess } from './authorization.ts';
import { classLookup } from './classes.ts';
import type { RecordDecision } from './decisions.ts';
import { editInterceptors } from './webhook-editor.ts';
import { WARDEN_ROUTES, type WardenConfig } from './webhooks.ts';

/** GKE's Warden: Autopilot's admission and authorization. */
export const start: AgentAddon<WardenConfig> = (context) => {
  const record: RecordDecision = (decision) => context.report({ time: timestamp(context.clock), ...decision });
  const admission = new Admission(
    context.config,
    record,
    () => installedAllowlists(context.kube),
    classLookup(context.kube),
  );

  editInterceptors(context, record);
  return {
    [WARDEN_ROUTES.mutate]: admissionRoute((request) => admission.mutate(request)),
    [WARDEN_ROUTES.validate]: admissionRoute((request) => admission.validate(request)),
    [WARDEN_ROUTES.authorize]: ({ apiVersion, kind, spec }: V1SubjectAccessReview) => ({
      apiVersion,
      kind,
      status: reviewAccess(spec, record),
    }),
  };
};
