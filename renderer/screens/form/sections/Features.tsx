import type { ReactNode } from 'react';
import { onInAutopilot, useClusterFields, useForm } from '../inputs/binding.ts';
import { SelectField, SwitchField } from '../inputs/controls.tsx';
import { Caution, FieldGroup } from '../inputs/layout.tsx';
import { choices, type Choice } from '../model/choices.ts';

const HINTS = {
  workloadIdentity: 'Pods act as IAM identities.',
  shieldedNodes: 'Nodes prove who they are.',
  logging: 'System and workload logs.',
  monitoring: 'System metrics.',
  httpLoadBalancing: 'The controller behind Ingress.',
  horizontalPodAutoscaling: 'Scales replicas with load.',
  verticalPodAutoscaling: 'Tunes the requests of pods.',
  dnsCache: 'Caches DNS on each node.',
  persistentDiskCsi: 'Disks as volumes.',
  filestoreCsi: 'Shared file systems as volumes.',
  gcsFuseCsi: 'Buckets as volumes.',
  gatewayApi: 'Gateways and their routes.',
  statefulHa: 'Moves StatefulSets between zones.',
};

/** Switches that are the user's on Standard and always on in Autopilot. */
function Switches({ fields }: { fields: (keyof typeof HINTS)[] }): ReactNode {
  const { draft } = useForm();
  const bind = useClusterFields();
  return fields.map((name) => <SwitchField key={name} field={onInAutopilot(draft, bind(name))} hint={HINTS[name]} />);
}

function startTimes(current: string): Choice[] {
  const hours = Array.from({ length: 24 }, (_, hour) => `${String(hour).padStart(2, '0')}:00`);
  const times = [...new Set([...hours, current])].filter(Boolean).sort();
  return [...choices({ '': 'Any time' }), ...times.map((value) => ({ value, label: `From ${value} UTC` }))];
}

export function Features(): ReactNode {
  const { draft, live } = useForm();
  const bind = useClusterFields();
  return (
    <>
      <FieldGroup title="Security">
        <Switches fields={['workloadIdentity', 'shieldedNodes']} />
        {draft.mode === 'autopilot' && (
          <SwitchField field={bind('allowNetAdmin')} hint="Service meshes need this capability." />
        )}
      </FieldGroup>
      <FieldGroup title="Observability">
        <Switches fields={['logging', 'monitoring']} />
        {live && draft.logging !== draft.monitoring && (
          <Caution>Only one of logging and monitoring is on. GKE expects both or neither.</Caution>
        )}
      </FieldGroup>
      <FieldGroup title="Add-ons">
        <Switches fields={['httpLoadBalancing', 'gatewayApi', 'horizontalPodAutoscaling', 'verticalPodAutoscaling']} />
        <Switches fields={['persistentDiskCsi', 'filestoreCsi', 'gcsFuseCsi']} />
        <SwitchField field={bind('secretManager')} hint="Secrets as volumes." />
        <Switches fields={['dnsCache', 'statefulHa']} />
        <SwitchField field={bind('backupAgent')} hint="Backs up workloads and volumes." />
      </FieldGroup>
      <FieldGroup title="Lifecycle">
        <SelectField
          field={bind('maintenanceStart')}
          choices={startTimes(draft.maintenanceStart)}
          hint="A window lasts four hours."
        />
        {draft.mode === 'standard' && <SwitchField field={bind('alpha')} hint="Every alpha API and feature gate." />}
        {draft.mode === 'standard' && draft.alpha && (
          <Caution>On GKE an alpha cluster expires after 30 days, and is never upgraded or repaired.</Caution>
        )}
      </FieldGroup>
    </>
  );
}
