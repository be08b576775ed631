import type { Cluster, ClusterUpdate } from '../../../../core/gke/model.ts';
import { ADDON_FIELDS, addonsConfig, type Addon } from '../model/addons.ts';
import { rowsToMap, type Draft } from '../model/draft.ts';
import { CLUSTER_FIELDS, type ClusterField } from '../model/fields.ts';
import {
  authorizedNetworksOf,
  gatewayApiOf,
  networkPolicyOf,
  telemetryOf,
  workloadIdentityOf,
} from '../model/to-cluster.ts';
import type { EditRequest } from './request.ts';
import { stepMaker, type Step, type StepMaker } from './step.ts';

type Maker = StepMaker<ClusterField>;

function update(desired: ClusterUpdate): EditRequest {
  return { kind: 'update', update: desired };
}

function set(verb: Extract<EditRequest, { kind: 'set' }>['verb'], fields: Cluster): EditRequest {
  return { kind: 'set', verb, fields };
}

/** Something that needs another goes on after it, and off before it. */
function inOrder(turningOn: boolean, needed: Step[], dependent: Step[]): Step[] {
  return turningOn ? [...needed, ...dependent] : [...dependent, ...needed];
}

function addonSteps(step: Maker, draft: Draft, live: Cluster): Step[] {
  const addons = step('Change add-ons', ADDON_FIELDS, (changed) =>
    update({ desiredAddonsConfig: addonsConfig(draft, changed as Addon[]) }),
  );
  const policy = step(
    'Change network policy',
    ['networkPolicy'],
    () => set('setNetworkPolicy', { networkPolicy: networkPolicyOf(draft) }),
    'restarted',
  );
  const identity = step('Change Workload Identity', ['workloadIdentity'], () =>
    update({ desiredWorkloadIdentityConfig: workloadIdentityOf(draft) }),
  );
  const gateway = step('Change the Gateway API', ['gatewayApi'], () =>
    update({ desiredGatewayApiConfig: gatewayApiOf(draft) }),
  );
  const secrets = step('Change the Secret Manager add-on', ['secretManager'], () =>
    update({
      desiredSecretManagerConfig: draft.secretManager
        ? { ...live.secretManagerConfig, enabled: true }
        : { enabled: false },
    }),
  );
  const all = inOrder(draft.gatewayApi, inOrder(draft.networkPolicy, addons, policy), gateway);
  // The drivers of Cloud Storage and Secret Manager need Workload Identity.
  return inOrder(draft.workloadIdentity, identity, [...all, ...secrets]);
}

function accessSteps(step: Maker, draft: Draft, live: Cluster): Step[] {
  const nodes = step(
    'Change private nodes',
    ['privateNodes'],
    () => update({ desiredDefaultEnablePrivateNodes: draft.privateNodes }),
    draft.mode === 'autopilot' ? 'replaced' : undefined,
  );
  const networks = step('Change authorized networks', ['authorizedNetworks', 'authorizedRanges'], () => {
    const config = { ...live.masterAuthorizedNetworksConfig, ...authorizedNetworksOf(draft) };
    return update({ desiredMasterAuthorizedNetworksConfig: config });
  });
  const endpoint = step('Change the endpoint', ['privateEndpoint'], () =>
    update({ desiredEnablePrivateEndpoint: draft.privateEndpoint }),
  );
  return inOrder(draft.privateEndpoint, [...nodes, ...networks], endpoint);
}

function maintenancePolicy(draft: Draft, live: Cluster): Cluster['maintenancePolicy'] {
  const { resourceVersion, window } = live.maintenancePolicy ?? {};
  const dailyMaintenanceWindow = draft.maintenanceStart ? { startTime: draft.maintenanceStart } : undefined;
  return { resourceVersion, window: { maintenanceExclusions: window?.maintenanceExclusions, dailyMaintenanceWindow } };
}

function featureSteps(step: Maker, draft: Draft, live: Cluster): Step[] {
  const { loggingService, monitoringService } = telemetryOf(draft);
  return [
    ...step('Set labels', ['labels'], () =>
      set('setResourceLabels', { resourceLabels: rowsToMap(draft.labels), labelFingerprint: live.labelFingerprint }),
    ),
    ...step('Set the maintenance window', ['maintenanceStart'], () =>
      set('setMaintenancePolicy', { maintenancePolicy: maintenancePolicy(draft, live) }),
    ),
    ...step('Change logging and monitoring', ['logging', 'monitoring'], () =>
      update({ desiredLoggingService: loggingService, desiredMonitoringService: monitoringService }),
    ),
    ...step('Change vertical pod autoscaling', ['verticalPodAutoscaling'], () =>
      update({ desiredVerticalPodAutoscaling: { enabled: draft.verticalPodAutoscaling } }),
    ),
    ...step('Change shielded nodes', ['shieldedNodes'], () =>
      update({ desiredShieldedNodes: { enabled: draft.shieldedNodes } }),
    ),
    ...step('Change the workload policy', ['allowNetAdmin'], () =>
      update({ desiredAutopilotWorkloadPolicyConfig: { allowNetAdmin: draft.allowNetAdmin } }),
    ),
  ];
}

export function clusterSteps(before: Draft, draft: Draft, live: Cluster): Step[] {
  const step = stepMaker(CLUSTER_FIELDS, before, draft);
  const dropsZone = [...before.zones, ...before.pools.flatMap(({ zones }) => zones)].some(
    (zone) => !draft.zones.includes(zone),
  );
  return [
    ...featureSteps(step, draft, live),
    ...addonSteps(step, draft, live),
    ...accessSteps(step, draft, live),
    ...step('Change the release channel', ['channel'], () =>
      update({ desiredReleaseChannel: { channel: draft.channel } }),
    ),
    ...step(
      'Upgrade the control plane',
      ['version'],
      () => update({ desiredMasterVersion: draft.version }),
      draft.mode === 'autopilot' ? 'replaced' : undefined,
    ),
    ...step(
      'Change node zones',
      ['zones'],
      () => update({ desiredLocations: draft.zones }),
      dropsZone ? 'removed' : undefined,
    ),
  ];
}
