import { CLASS_GROUP, SECRETS_DRIVER } from '../../../addons/secret-volumes/driver.ts';
import { poolPath } from '../../../identity/members.ts';
import type { CheckDefinition } from '../check.ts';
import { apply, AUTOPILOT } from '../clusters.ts';
import { GREETING, runToEnd } from '../pods.ts';
import { autopilotService } from './autopilot.ts';
import { READ_GREETING } from './standard.ts';

const NAME = 'greeting';

export const secretMount: CheckDefinition = {
  name: 'secret-mount',
  needs: [autopilotService.name],
  fix: 'Check that no security software stops containers from mounting folders, and mend the check "identity" if that failed.',
  async run(context) {
    const { client } = context.emulator;
    const secrets = `projects/${AUTOPILOT.project}/secrets`;
    await client.request('POST', `/v1/${secrets}?secretId=${NAME}`, { replication: { automatic: {} } });
    await client.request('POST', `/v1/${secrets}/${NAME}:addVersion`, { payload: { data: btoa(GREETING) } });
    const members = [`principalSet://${poolPath(AUTOPILOT.project)}/namespace/default`];
    await client.request('POST', `/v1/${secrets}/${NAME}:setIamPolicy`, {
      policy: { bindings: [{ role: 'roles/secretmanager.secretAccessor', members }] },
    });
    const files = [{ resourceName: `${secrets}/${NAME}/versions/latest`, path: NAME }];
    const providerClass = {
      apiVersion: `${CLASS_GROUP}/v1`,
      kind: 'SecretProviderClass',
      metadata: { name: NAME },
      spec: { provider: 'gke', parameters: { secrets: JSON.stringify(files) } },
    };
    await apply(context, AUTOPILOT, providerClass);
    const csi = { driver: SECRETS_DRIVER, readOnly: true, volumeAttributes: { secretProviderClass: NAME } };
    await runToEnd(context, AUTOPILOT, {
      name: 'secret-mount',
      run: [READ_GREETING],
      volumes: [{ name: 'data', csi }],
      container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
    });
    return "A pod reads a version of Secret Manager's as a file.";
  },
};
