import { CheckFailure, eventually, type CheckDefinition } from '../check.ts';
import { AUTOPILOT, createCluster, tryApply } from '../clusters.ts';
import { awaitDns, reachWeb, scriptPod, serveWeb, WEB } from '../pods.ts';
import { CLUSTER_FIX } from './standard.ts';

const CONSTRAINT = 'autogke-disallow-privilege';

export const autopilotCluster: CheckDefinition = {
  name: 'autopilot-cluster',
  needs: ['images'],
  fix: CLUSTER_FIX,
  async run(context) {
    const on = { enabled: true };
    const { summary } = await createCluster(context, AUTOPILOT, { autopilot: on, secretManagerConfig: on });
    return `An Autopilot cluster of version ${summary.version} runs.`;
  },
};

export const autopilotRefusal: CheckDefinition = {
  name: 'autopilot-refusal',
  needs: [autopilotCluster.name],
  fix: "The control plane must reach the warden's container. Let the firewall of the engine's machine pass traffic between containers of one network.",
  async run(context) {
    const pod = scriptPod(context, {
      name: 'privileged',
      run: ['0'],
      container: { securityContext: { privileged: true } },
    });
    await eventually(context, async () => {
      const refusal = await tryApply(context, AUTOPILOT, pod);
      if (!refusal) throw new CheckFailure('Autopilot admitted a privileged pod.');
      if (!refusal.includes(CONSTRAINT)) throw new Error(`A privileged pod was refused for another reason: ${refusal}`);
    });
    return `Autopilot refuses a privileged pod, under ${CONSTRAINT}.`;
  },
};

export const autopilotService: CheckDefinition = {
  name: 'autopilot-service',
  needs: [autopilotCluster.name],
  fix: 'Mend any other check that failed. If this one fails alone, the engine may lack the memory for a further node.',
  async run(context) {
    await serveWeb(context, AUTOPILOT);
    await awaitDns(context, AUTOPILOT);
    await reachWeb(context, AUTOPILOT, { name: 'by-name', host: WEB });
    return 'Autopilot adds a node for a pod, which reaches a Service by its name.';
  },
};
