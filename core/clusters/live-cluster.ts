import { isDeepStrictEqual } from 'node:util';
import type { Access, KubernetesApi } from '../kube/api.ts';
import { Caches } from '../kube/caches.ts';
import { connect } from '../kube/client.ts';
import type { AddonReports } from '../protocol/live.ts';
import { REQUEST_PATIENCE_MS } from '../runtime/connect.ts';
import type { Clock } from '../timing/clock.ts';
import { Listeners } from '../timing/listeners.ts';
import { AgentLink, type AgentAccess } from './agent-link.ts';

/** One cluster whose Kubernetes answers. */
export class LiveCluster {
  readonly kube: KubernetesApi;
  /** As the cluster's user, so that its admission rules hold. */
  readonly kubeAsUser: KubernetesApi;
  readonly caches: Caches;
  readonly agent: AgentLink;
  readonly signal: AbortSignal;
  readonly reports: Partial<AddonReports> = {};
  readonly reported = new Listeners<keyof AddonReports>();

  constructor(admin: Access, userToken: string, agent: AgentAccess, clock: Clock, signal: AbortSignal) {
    const options = { clock, signal, patienceMs: REQUEST_PATIENCE_MS };
    this.kube = connect(admin, options);
    this.kubeAsUser = connect({ ...admin, user: { token: userToken } }, options);
    this.caches = new Caches(this.kube, signal);
    this.agent = new AgentLink(agent, signal);
    this.signal = signal;
  }

  report<Name extends keyof AddonReports>(name: Name, value: AddonReports[Name]): void {
    if (isDeepStrictEqual(value, this.reports[name])) return;
    this.reports[name] = value;
    this.reported.emit(name);
  }
}
