import { Checkbox, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { bootDiskTypes, DISK_TYPES, IMAGE_TYPES } from '../../../../core/gke/catalog/disks.ts';
import { findMachineType } from '../../../../core/gke/catalog/machine-types.ts';
import { plural } from '../../../../core/gke/wording.ts';
import { useForm, usePoolFields } from '../inputs/binding.ts';
import {
  MachineField,
  MultiSelectField,
  NumberField,
  SegmentField,
  SelectField,
  SwitchField,
  TagsField,
  TextField,
} from '../inputs/controls.tsx';
import { Caution, FieldGroup, Wide } from '../inputs/layout.tsx';
import { RowsField } from '../inputs/RowsField.tsx';
import { choices, namedChoices, plainChoices } from '../model/choices.ts';
import { outsideLimits } from '../model/describe.ts';
import type { PoolDraft } from '../model/draft.ts';
import { SCOPE_OPTIONS } from '../model/scopes.ts';
import { nodeVersions } from '../model/versions.ts';

const LIMITS = namedChoices(['zone', 'total']);
const PROVISIONING = namedChoices(['regular', 'spot', 'preemptible']);
const ACCESS = [...choices({ default: 'Default' }), ...namedChoices(['full', 'chosen'])];

interface PoolProps {
  pool: PoolDraft;
}

function Size({ pool }: PoolProps): ReactNode {
  const { draft } = useForm();
  const bind = usePoolFields(pool);
  const zones = pool.zones.length > 0 ? pool.zones : draft.zones;
  const total = `${plural(Number(pool.nodeCount) * zones.length, 'node')} in ${zones.join(', ')}.`;
  const caution = outsideLimits(pool, draft.zones);
  return (
    <FieldGroup title="Size">
      <TextField field={bind('name')} />
      <NumberField field={bind('nodeCount')} hint={total} />
      <SwitchField field={bind('autoscaling')} hint="Nodes come and go with the pods." />
      {pool.autoscaling && (
        <>
          <SegmentField field={bind('limits')} choices={LIMITS} />
          <NumberField field={bind('minNodes')} />
          <NumberField field={bind('maxNodes')} />
        </>
      )}
      {caution && <Caution>{caution}</Caution>}
    </FieldGroup>
  );
}

function Machines({ pool }: PoolProps): ReactNode {
  const { draft } = useForm();
  const bind = usePoolFields(pool);
  const machine = findMachineType(pool.machineType);
  const disks = machine ? bootDiskTypes(machine.family) : DISK_TYPES;
  return (
    <FieldGroup title="Machines">
      <MachineField field={bind('machineType')} spot={pool.provisioning !== 'regular'} location={draft.location} />
      <SegmentField field={bind('provisioning')} choices={PROVISIONING} hint="Spot costs less and can be taken away." />
      <SelectField field={bind('imageType')} choices={namedChoices([...IMAGE_TYPES, pool.imageType])} />
      <NumberField field={bind('maxPods')} />
      <SelectField field={bind('diskType')} choices={plainChoices([...disks, pool.diskType])} />
      <NumberField field={bind('diskSize')} />
      <NumberField field={bind('localSsds')} hint="A number of disks, not a size." />
    </FieldGroup>
  );
}

function Upgrades({ pool }: PoolProps): ReactNode {
  const { draft, live } = useForm();
  const bind = usePoolFields(pool);
  const version = bind('version');
  const running = live?.pools.find(({ id }) => id === pool.id)?.version;
  const versions = plainChoices(nodeVersions(draft, [pool.version, running ?? '']));
  return (
    <FieldGroup title="Upgrades and repair">
      <Stack gap={8}>
        <SelectField
          field={version}
          choices={running ? versions : [...choices({ '': 'Same as the control plane' }), ...versions]}
        />
        {running && running !== draft.version && (
          <Checkbox
            size="xs"
            label={`Upgrade to the control plane’s ${draft.version}`}
            checked={pool.version === draft.version}
            onChange={(event) => version.set(event.currentTarget.checked ? draft.version : running)}
          />
        )}
      </Stack>
      <SegmentField field={bind('strategy')} choices={namedChoices(['SURGE', 'BLUE_GREEN', pool.strategy])} />
      {pool.strategy === 'SURGE' && (
        <>
          <NumberField field={bind('maxSurge')} hint="Extra nodes during an upgrade." />
          <NumberField field={bind('maxUnavailable')} hint="Nodes that may be away at once." />
        </>
      )}
      {pool.strategy === 'BLUE_GREEN' && (
        <>
          <NumberField field={bind('batchNodes')} hint="Old nodes drained at a time." />
          <NumberField field={bind('soakSeconds')} hint="How long old nodes stay for a rollback." />
        </>
      )}
      <SwitchField field={bind('autoUpgrade')} hint="A release channel requires it." />
      <SwitchField field={bind('autoRepair')} hint="A node that stays down is replaced." />
    </FieldGroup>
  );
}

function Metadata({ pool }: PoolProps): ReactNode {
  const bind = usePoolFields(pool);
  return (
    <FieldGroup title="Labels, taints and tags">
      <Wide>
        <RowsField field={bind('labels')} noun="node label" />
      </Wide>
      <Wide>
        <RowsField field={bind('taints')} noun="taint" withEffect />
      </Wide>
      <Wide>
        <TagsField field={bind('tags')} hint="Firewall rules pick nodes by these. Press Enter after each." />
      </Wide>
    </FieldGroup>
  );
}

function Identity({ pool }: PoolProps): ReactNode {
  const bind = usePoolFields(pool);
  const unlisted = pool.scopes.filter((scope) => !SCOPE_OPTIONS.some(({ value }) => value === scope));
  return (
    <FieldGroup title="Identity">
      <TextField field={bind('serviceAccount')} placeholder="Compute Engine default" />
      <SegmentField field={bind('access')} choices={ACCESS} />
      {pool.access === 'chosen' && (
        <Wide>
          <MultiSelectField field={bind('scopes')} choices={[...SCOPE_OPTIONS, ...plainChoices(unlisted)]} />
        </Wide>
      )}
    </FieldGroup>
  );
}

export function PoolFields({ pool }: PoolProps): ReactNode {
  return (
    <>
      <Size pool={pool} />
      <Machines pool={pool} />
      <Upgrades pool={pool} />
      <Metadata pool={pool} />
      <Identity pool={pool} />
    </>
  );
}
