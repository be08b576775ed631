import { plural } from '../../../../core/gke/wording.ts';
import type { ClaimView, EventView, PodView, WorkloadView } from '../../../../core/protocol/live.ts';
import type { Tone } from '../../../components/Status.tsx';
import { podTone } from '../../../lib/pods.ts';
import type { Standing } from '../Explained.tsx';
import { latestWarning, type EventsAbout } from '../use-events-about.ts';

const JOB_TONES: Record<string, Tone> = {
  Complete: 'ok',
  SuccessCriteriaMet: 'ok',
  Running: 'busy',
  Failed: 'bad',
  FailureTarget: 'bad',
};
const CLAIM_TONES: Record<string, Tone> = { Bound: 'ok', Pending: 'busy', Lost: 'bad' };

/** The refusal of a pod is only an event, which a later success outdates. */
function refusedPod(events: EventView[]): string | undefined {
  const latest = events.find(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate');
  return latest?.reason === 'FailedCreate' ? latest.message : undefined;
}

export function workloadStanding(workload: WorkloadView, eventsAbout: EventsAbout): Standing {
  const { kind, ready, desired, status = '' } = workload;
  if (kind === 'CronJob') {
    return status === 'Active'
      ? { tone: 'busy', label: `${plural(ready, 'Job')} active` }
      : { tone: 'idle', label: status };
  }
  const cause = workload.cause ?? (ready < desired ? refusedPod(eventsAbout(kind, workload)) : undefined);
  if (kind === 'Job') {
    return {
      tone: cause ? 'bad' : (JOB_TONES[status] ?? 'idle'),
      label: `${status}, ${ready} of ${desired} done`,
      cause,
    };
  }
  const label = `${ready} of ${desired} ready`;
  if (cause) return { tone: 'bad', label, cause };
  if (desired === 0) return { tone: 'idle', label };
  return { tone: ready >= desired ? 'ok' : 'warn', label };
}

export function claimStanding(claim: ClaimView, eventsAbout: EventsAbout): Standing {
  const standing = { tone: CLAIM_TONES[claim.status] ?? 'idle', label: claim.status };
  if (claim.status === 'Bound') return standing;
  if (claim.status === 'Terminating') return { ...standing, cause: 'It stays for as long as a pod uses it.' };
  const events = eventsAbout('PersistentVolumeClaim', claim);
  const warning = latestWarning(events);
  return warning ? { ...standing, tone: 'bad', cause: warning } : { ...standing, cause: events[0]?.message };
}

/** `claims` are by `namespace/name`. */
export function podStanding(pod: PodView, claims: Map<string, ClaimView>, eventsAbout: EventsAbout): Standing {
  const standing = {
    tone: podTone(pod),
    label: pod.simulated ? `${pod.status} (simulated)` : pod.status,
    cause: pod.cause,
  };
  if (pod.terminating || pod.failing) return standing;
  if (pod.status === 'NotReady') return { ...standing, cause: latestWarning(eventsAbout('Pod', pod)) ?? pod.cause };
  if (pod.phase !== 'Pending') return standing;
  // A claim that only waits for its pod to get a node is not the cause.
  for (const claim of pod.claims.flatMap((name) => claims.get(`${pod.namespace}/${name}`) ?? [])) {
    const { tone, cause } = claimStanding(claim, eventsAbout);
    if (tone === 'bad' || (claim.status === 'Pending' && !pod.cause)) {
      return { ...standing, cause: `Waits for the volume claim ${claim.name}${cause ? `: ${cause}` : '.'}` };
    }
  }
  const sinceScheduled = eventsAbout('Pod', pod).filter(({ reason }) => reason !== 'FailedScheduling');
  return { ...standing, cause: pod.cause ?? latestWarning(sinceScheduled) };
}
