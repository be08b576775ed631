import { Anchor, Badge, Button, Group, Stack, Table, Text } from '@mantine/core';
import { IconChevronDown, IconChevronRight } from '@tabler/icons-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { CheckFinding } from '../../../core/autopilot/check.ts';
import type { ComparedObject, Comparison, Unplaced } from '../../../core/autopilot/compare.ts';
import { RESOURCES_MUTATOR } from '../../../core/autopilot/mutations/resources.ts';
import { RESOURCES } from '../../../core/autopilot/requests.ts';
import { plural } from '../../../core/gke/wording.ts';
import { ModeBadge } from '../../components/badges.tsx';
import { describePlace, type Place } from '../../components/manifests/ManifestEditor.tsx';
import { Paged } from '../../components/Paged.tsx';
import { Panel } from '../../components/Panel.tsx';
import { Status } from '../../components/Status.tsx';
import { WithCode } from '../../components/WithCode.tsx';
import { changesBetween, type DiffLine } from './changes.ts';
import classes from './Compare.module.css';
import { formatRange } from './ranges.ts';

const SIGNS = { added: '+', removed: '−', same: ' ', gap: '⋯' };
const RESOURCE_NAMES = { cpu: 'CPU', memory: 'memory', 'ephemeral-storage': 'storage' };

function Diff({ name, lines }: { name: string; lines: DiffLine[] }): ReactNode {
  return (
    <figure className={classes.diff} aria-label={`What Autopilot changes in ${name}`}>
      {lines.map(({ kind, text }, index) => (
        <div key={index} data-kind={kind} title={text.trim()}>
          {SIGNS[kind]} {text}
        </div>
      ))}
    </figure>
  );
}

function Finding({ finding }: { finding: CheckFinding }): ReactNode {
  return (
    <div className={classes.finding}>
      <Text size="xs" ff="monospace">
        {finding.message}
      </Text>
      <Text size="xs" c="dimmed">
        <WithCode text={finding.reason} />
      </Text>
      <Text size="xs">
        <b>Fix:</b> <WithCode text={finding.fix} />
      </Text>
    </div>
  );
}

function RequestChanges({ object: { requests } }: { object: ComparedObject }): ReactNode {
  return requests.flatMap(({ container, before, after }) =>
    RESOURCES.filter((resource) => before[resource] !== after[resource]).map((resource) => (
      <Badge key={`${container}/${resource}`} color="violet">
        {requests.length > 1 && `${container}: `}
        {RESOURCE_NAMES[resource]} {before[resource] ?? 'none'} → {after[resource]}
      </Badge>
    )),
  );
}

function OnStandard({ object, unplaced }: { object: ComparedObject; unplaced: Unplaced | undefined }): ReactNode {
  if (object.refusedOnStandard) return <Status tone="bad">Refused</Status>;
  if (unplaced) return <Status tone="warn">{plural(unplaced.pods, 'pod')} would wait</Status>;
  return object.judged ? <Status tone="ok">Admitted as written</Status> : <Status tone="idle">Not judged</Status>;
}

function OnAutopilot({ object, changed }: { object: ComparedObject; changed: boolean }): ReactNode {
  if (!object.allowed) return <Status tone="bad">Refused</Status>;
  if (changed) return <Status tone="warn">Admitted with changes</Status>;
  return object.judged ? <Status tone="ok">Admitted as written</Status> : <Status tone="idle">Not judged</Status>;
}

/** The mutator's own warnings are left out, since the badges and the diff say the same. */
function remarksOn(object: ComparedObject, unplaced: Unplaced | undefined): string[] {
  const { refusedOnStandard, lacksNamespace, namespace, warnings, allowlist } = object;
  return [
    refusedOnStandard && `Standard: ${refusedOnStandard}. Lower the request, or raise the limit.`,
    unplaced && `Standard: ${unplaced.reason}.`,
    lacksNamespace && `Nothing before it creates the namespace \`${namespace}\`, so a new cluster refuses it.`,
    allowlist?.installed === false &&
      `If this is the agent of ${allowlist.partner}, add an AllowlistSynchronizer for \`${allowlist.path}\`.`,
    ...warnings.filter((warning) => !warning.startsWith(RESOURCES_MUTATOR)),
  ].filter((remark) => typeof remark === 'string');
}

interface ObjectsProps {
  comparison: Comparison;
  withFiles: boolean;
  onShow: (place: Place) => void;
}

interface RowProps extends Omit<ObjectsProps, 'comparison'> {
  object: ComparedObject;
  unplaced: Unplaced | undefined;
}

function ObjectRows({ object, unplaced, withFiles, onShow }: RowProps): ReactNode {
  const { kind, name, replicas, replacedBy } = object;
  const [open, setOpen] = useState(false);
  const lines = useMemo(() => (object.allowed ? changesBetween(object.before, object.object) : []), [object]);
  const remarks = remarksOn(object, unplaced);
  const Chevron = open ? IconChevronDown : IconChevronRight;
  const link = (place: Place): ReactNode => (
    <Anchor component="button" type="button" inherit ta="left" onClick={() => onShow(place)}>
      {describePlace(place, withFiles)}
    </Anchor>
  );
  const scales = replicas && replicas.least !== replicas.most ? ` × ${formatRange(replicas)}` : '';
  return (
    <Table.Tbody aria-label={`${kind} ${name}`}>
      <Table.Tr>
        <Table.Td>
          <b>{name}</b>
          <Text size="xs" c="dimmed">
            {kind}
            {scales} · {link(object)}
          </Text>
        </Table.Td>
        {replacedBy ? (
          <Table.Td colSpan={2}>
            <Status tone="idle">Given again, and counted once</Status>
            <Text size="xs" c="dimmed">
              The last one counts: {link(replacedBy)}
            </Text>
          </Table.Td>
        ) : (
          <>
            <Table.Td>
              <OnStandard object={object} unplaced={unplaced} />
            </Table.Td>
            <Table.Td>
              <OnAutopilot object={object} changed={lines.length > 0} />
            </Table.Td>
          </>
        )}
      </Table.Tr>
      {!replacedBy && lines.length + remarks.length + object.findings.length > 0 && (
        <Table.Tr>
          <Table.Td colSpan={3} pt={0}>
            <Stack gap={6}>
              {remarks.map((remark, index) => (
                <Text key={index} size="xs" className={classes.remark}>
                  <WithCode text={remark} />
                </Text>
              ))}
              {object.findings.map((finding, index) => (
                <Finding key={index} finding={finding} />
              ))}
              {lines.length > 0 && (
                <Group gap={4}>
                  <RequestChanges object={object} />
                  <Button
                    variant="subtle"
                    size="compact-xs"
                    ml="auto"
                    aria-expanded={open}
                    aria-label={`Full diff of ${name}`}
                    leftSection={<Chevron size={14} />}
                    onClick={() => setOpen(!open)}
                  >
                    Full diff
                  </Button>
                </Group>
              )}
              {open && lines.length > 0 && <Diff name={name} lines={lines} />}
            </Stack>
          </Table.Td>
        </Table.Tr>
      )}
    </Table.Tbody>
  );
}

export function Objects({ comparison, ...shared }: ObjectsProps): ReactNode {
  const { objects, peak = comparison } = comparison;
  const rows = objects.map((object, index) => {
    const unplaced = peak.standard.unplaced.find((each) => each.object === index);
    const sound = object.replacedBy ?? (object.allowed && !object.refusedOnStandard && !unplaced);
    return { object, unplaced, sound: Boolean(sound), key: `${index}/${object.name}` };
  });
  // What does not run leads, so that none of it hides on a later page.
  rows.sort((a, b) => Number(a.sound) - Number(b.sound));
  return (
    <Panel flush>
      <Paged items={rows}>
        {(page) => (
          <Table
            aria-label="Objects"
            layout="fixed"
            verticalSpacing={7}
            withRowBorders={false}
            className={classes.objects}
          >
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Object</Table.Th>
                <Table.Th w="30%">
                  <ModeBadge mode="standard" />
                </Table.Th>
                <Table.Th w="35%">
                  <ModeBadge mode="autopilot" />
                </Table.Th>
              </Table.Tr>
            </Table.Thead>
            {page.map(({ key, object, unplaced }) => (
              <ObjectRows key={key} object={object} unplaced={unplaced} {...shared} />
            ))}
          </Table>
        )}
      </Paged>
    </Panel>
  );
}
