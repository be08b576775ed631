import jsonPatch from 'fast-json-patch';
import { mutate } from '../../autopilot/mutate.ts';
import { helpfulPartner, validate, type Violations, violationsOf } from '../../autopilot/validate.ts';
import { allowedWith, type AdmissionRequest, type AdmissionVerdict } from '../../kube/admission-review.ts';
import type { WardenConfig } from './webhooks.ts';
import type { ClassLookup } from './classes.ts';
import type { RecordDecision } from './decisions.ts';

/** A request that is refused between the two webhooks never comes back for its warnings. */
const MOST_REQUESTS_IN_FLIGHT = 500;

function refusal(violations: Violations, { username, groups = [] }: AdmissionRequest['userInfo']): string {
  const details = Object.entries(violations).map(([constraint, messages]) => [`[denied by ${constraint}]`, messages]);
  return [
    'GKE Warden rejected the request because it violates one or more constraints.',
    `Violations details: ${JSON.stringify(Object.fromEntries(details))}`,
    `Requested by user: '${username}', groups: '${groups.join(',')}'.`,
  ].join('\n');
}

/** Each webhook call has a uid of its own, so the two calls of one request are matched by what they are about. */
function requestKey({ userInfo, operation, namespace, dryRun, object }: AdmissionRequest): string {
  const name = object.metadata?.generateName || object.metadata?.name;
  return JSON.stringify([userInfo.username, operation, namespace, dryRun, object.kind, name]);
}

/** The two admission webhooks. A request makes one decision, recorded once its verdict is known. */
export class Admission {
  readonly #config: WardenConfig;
  readonly #record: RecordDecision;
  readonly #allowlists: () => Promise<string[]>;
  readonly #classes: ClassLookup;
  readonly #warnings = new Map<string, string[]>();

  constructor(config: WardenConfig, record: RecordDecision, allowlists: () => Promise<string[]>, classes: ClassLookup) {
    this.#classes = classes;
    this.#config = config;
    this.#record = record;
    this.#allowlists = allowlists;
  }

  mutate(request: AdmissionRequest): AdmissionVerdict {
    const { object, warnings } = mutate(request.object, {
      namespace: request.namespace,
      old: request.oldObject ?? undefined,
      random: Math.random,
    });
    const patch = jsonPatch.compare(request.object, object);
    if (patch.length === 0) return { allowed: true };
    if (warnings.length > 0) this.#remember(request, warnings);
    return { ...allowedWith(patch), warnings };
  }

  async validate(request: AdmissionRequest): Promise<AdmissionVerdict> {
    const { object, userInfo } = request;
    const findings = validate(object, {
      allowNetAdmin: this.#config.allowNetAdmin,
      // Only a partner's agent waits for this question to the API server.
      allowlists: helpfulPartner(object)?.folder ? await this.#allowlists() : [],
      computeClasses: await this.#classes(object),
      old: request.oldObject ?? undefined,
    });
    const allowed = findings.length === 0;
    const violations = violationsOf(findings);
    const warnings = this.#recall(request);
    if (!allowed || warnings.length > 0) {
      this.#record({
        user: userInfo.username,
        verb: request.operation.toLowerCase(),
        kind: object.kind ?? '',
        namespace: request.namespace ?? '',
        name: object.metadata?.name || object.metadata?.generateName || '',
        dryRun: request.dryRun ?? false,
        allowed,
        violations,
        warnings,
      });
    }
    if (allowed) return { allowed };
    const message = refusal(violations, userInfo);
    return { allowed, status: { status: 'Failure', code: 400, reason: 'GKE Warden constraints violations', message } };
  }

  #remember(request: AdmissionRequest, warnings: string[]): void {
    this.#warnings.set(requestKey(request), warnings);
    const [oldest = ''] = this.#warnings.keys();
    if (this.#warnings.size > MOST_REQUESTS_IN_FLIGHT) this.#warnings.delete(oldest);
  }

  #recall(request: AdmissionRequest): string[] {
    const key = requestKey(request);
    const warnings = this.#warnings.get(key) ?? [];
    this.#warnings.delete(key);
    return warnings;
  }
}
