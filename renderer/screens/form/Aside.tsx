import { ActionIcon, Modal, Stack, Text } from '@mantine/core';
import { useDebouncedValue, useDisclosure } from '@mantine/hooks';
import { IconArrowsDiagonal } from '@tabler/icons-react';
import { memo, type ReactNode } from 'react';
import type { ExportSource } from '../../../core/export/index.ts';
import { clusterCost } from '../../../core/gke/cost.ts';
import { dollars, plural, sizeText } from '../../../core/gke/wording.ts';
import type { ClusterDetail } from '../../../core/protocol/views.ts';
import { CostBreakdown } from '../../components/CostBreakdown.tsx';
import { ExportTabs } from '../../components/ExportTabs.tsx';
import { Panel } from '../../components/Panel.tsx';
import { formatNumber } from '../../lib/format.ts';
import { Budget } from './Budget.tsx';
import classes from './Form.module.css';
import type { Draft } from './model/draft.ts';
import { totalsOf } from './model/preview.ts';
import { sourceOf } from './model/source.ts';

const TYPING_PAUSE_MS = 150;

interface AsideProps {
  draft: Draft;
  /** The cluster being edited, as the API has it and as a draft. */
  detail?: ClusterDetail;
  live?: Draft;
  valid: boolean;
}

type Source = Required<ExportSource>;

function Estimate({ draft, detail, source }: Pick<AsideProps, 'draft' | 'detail'> & { source: Source }): ReactNode {
  const { cluster, sizes } = source;
  const { nodes, vcpus, memoryBytes } = totalsOf(draft, sizes);
  const cost = clusterCost({ ...cluster, location: draft.location }, sizes);
  const standard = draft.mode === 'standard';
  const before =
    detail && (detail.summary.target ?? detail.summary).monthlyCost - (detail.billedBalancers?.monthly ?? 0);
  const more = before !== undefined && standard ? cost.monthly - before : 0;
  const size = `${plural(nodes, 'node')} · ${formatNumber(vcpus)} vCPU · ${sizeText(memoryBytes)}`;
  const difference = Math.abs(more) >= 0.01 && (
    <Text size="sm" fw={600}>
      {more > 0 ? '+' : '−'}
      {dollars(Math.abs(more))}
    </Text>
  );
  const takesNodes = standard && detail?.summary.runtime !== 'api-only';
  return (
    <Panel title="Estimated cost" description={standard ? size : 'Plus what your pods request.'} actions={difference}>
      <CostBreakdown items={cost.items} location={draft.location} />
      {takesNodes && <Budget nodes={nodes} more={nodes - ((detail?.summary.target ?? detail?.summary)?.nodes ?? 0)} />}
    </Panel>
  );
}

function Code({ source, editing, valid }: { source: Source; editing: boolean; valid: boolean }): ReactNode {
  const [wide, { open, close }] = useDisclosure();
  const { project, location, ...rest } = source;
  const code = { clusterKey: { project, location, name: source.cluster.name ?? '' }, ...rest };
  const description = editing ? 'Creates it on GKE, with your changes.' : 'Creates the same cluster on GKE.';
  const widen = (
    <ActionIcon variant="subtle" color="gray" aria-label="Enlarge the code" onClick={open}>
      <IconArrowsDiagonal size={16} />
    </ActionIcon>
  );
  return (
    <Panel title="Equivalent code" description={description} actions={widen}>
      <Stack gap="xs">
        <ExportTabs {...code} maxHeight={300} />
        {!valid && (
          <Text c="dimmed" size="xs">
            GKE would refuse this until the problems are fixed.
          </Text>
        )}
      </Stack>
      <Modal opened={wide} onClose={close} title="Equivalent code" size={900}>
        <ExportTabs {...code} maxHeight={520} />
      </Modal>
    </Panel>
  );
}

const Panels = memo(function Panels({ draft, detail, live, valid }: AsideProps): ReactNode {
  const source = sourceOf(draft, detail && live && { detail, live });
  return (
    <div className={classes.aside}>
      <Estimate draft={draft} detail={detail} source={source} />
      <Code source={source} editing={detail !== undefined} valid={valid} />
    </div>
  );
});

/** Generating code is slow, so the cost and the code wait for a pause in the typing. */
export function Aside({ draft, ...rest }: AsideProps): ReactNode {
  const [settled] = useDebouncedValue(draft, TYPING_PAUSE_MS);
  return <Panels draft={settled} {...rest} />;
}
