import type { V1StatefulSet } from '@kubernetes/client-node';
import {
  APPLICATIONS,
  GROUP,
  KIND,
  REGIONAL_CLASS,
  type Application,
} from '../../../addons/stateful-ha/applications.ts';
import { objectPath } from '../../../kube/resources.ts';
import { eventually, type CheckDefinition } from '../check.ts';
import { apply, AUTOPILOT, read } from '../clusters.ts';
import { scriptPod } from '../pods.ts';

const NAME = 'protected';

/** It runs no pod, since a failover would take a node in a second zone. */
export const statefulHa: CheckDefinition = {
  name: 'stateful-ha',
  needs: ['autopilot-refusal'],
  fix: "The control plane must reach the warden's container. Its log, in the report, says why it did not answer.",
  async run(context) {
    const policy = {
      storageSettings: { requireRegionalStorage: true },
      failoverSettings: { forceDeleteStrategy: 'AfterNodeUnreachable' },
    } as const;
    const metadata = { name: NAME };
    const application: Application = { apiVersion: `${GROUP}/v1`, kind: KIND, metadata, spec: { policy } };
    const labels = { app: NAME };
    const containers = scriptPod(context, { name: NAME, run: ['0'] }).spec?.containers ?? [];
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '10Gi' } } };
    const set: V1StatefulSet = {
      apiVersion: 'apps/v1',
      kind: 'StatefulSet',
      metadata,
      spec: {
        replicas: 0,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers } },
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
      },
    };
    await apply(context, AUTOPILOT, application, set);
    await eventually(context, async () => {
      const { status } = await read<Application>(
        context,
        AUTOPILOT,
        objectPath(APPLICATIONS, { metadata: { namespace: 'default', name: NAME } }),
      );
      const [condition] = status?.conditions ?? [];
      if (condition?.status !== 'True') throw new Error(condition?.message ?? 'The application has no condition yet.');
    });
    return `A StatefulSet is given the class ${REGIONAL_CLASS}, and is protected.`;
  },
};
