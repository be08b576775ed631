import { Drawer, Stack, UnstyledButton } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useRef, useState, type CSSProperties, type ReactNode } from 'react';
import { GIB } from '../../../core/gke/quantity.ts';
import { plural } from '../../../core/gke/wording.ts';
import type { PodView } from '../../../core/protocol/live.ts';
import type { ClusterHealth, NodeView, Resources } from '../../../core/protocol/views.ts';
import { formatNumber } from '../../lib/format.ts';
import { requestsOf } from '../../lib/pods.ts';
import { Meter } from '../Meter.tsx';
import { SearchField } from '../SearchField.tsx';
import { Status } from '../Status.tsx';
import classes from './Fleet.module.css';
import { stateOf, type Cargo } from './layout.ts';
import { NodeTable } from './NodeTable.tsx';

const MOST_MARKS = 700;

interface FleetProps {
  /** Which pool and zone. */
  title: string;
  nodes: NodeView[];
  cargo: Cargo;
  health: ClusterHealth;
  onOpenNode: (name: string) => void;
}

function Meters({ requested, nodes }: { requested: Resources; nodes: NodeView[] }): ReactNode {
  const meter = (label: string, part: keyof Resources, per: number, unit = ''): ReactNode => {
    const limit = nodes.reduce((sum, { allocatable }) => sum + allocatable[part], 0);
    const text = `${formatNumber(requested[part] / per, 0)} / ${formatNumber(limit / per, 0)}${unit}`;
    return <Meter label={label} text={text} used={requested[part]} limit={limit} />;
  };
  return (
    <span className={classes.meters}>
      {meter('CPU', 'cpuMillis', 1000)}
      {meter('Memory', 'memoryBytes', GIB, ' GiB')}
    </span>
  );
}

function Finder(props: Omit<FleetProps, 'title' | 'cargo'>): ReactNode {
  const [search, setSearch] = useState('');
  return (
    <Stack>
      <SearchField label="Filter nodes" onChange={setSearch} />
      <div>
        <NodeTable nodes={props.nodes} health={props.health} search={search} onOpen={props.onOpenNode} />
      </div>
    </Stack>
  );
}

/** Many nodes as one card, with a mark for each whose colour is stronger the more CPU is requested. It opens their list. */
export function Fleet({ title, nodes, cargo, health, onOpenNode }: FleetProps): ReactNode {
  const [listing, list] = useDisclosure();
  const card = useRef<HTMLButtonElement>(null);
  const podsOn = ({ name }: NodeView): PodView[] => cargo.byNode.get(name) ?? [];
  const pods = nodes.flatMap(podsOn);
  const states = Map.groupBy(nodes, (node) => stateOf(node, health));
  const simulated = nodes.filter((node) => node.simulated).length;
  const open = (name: string): void => {
    list.close();
    // The node's drawer gives the focus back to where it found it, and the list will be gone by then.
    card.current?.focus({ preventScroll: true });
    onOpenNode(name);
  };
  return (
    <>
      <UnstyledButton
        ref={card}
        className={classes.fleet}
        onClick={list.open}
        aria-description={`Lists the nodes of ${title}`}
      >
        <span className={classes.head}>
          <strong>{plural(nodes.length, 'node')}</strong> <span>{plural(pods.length, 'pod')}</span>
        </span>
        <span className={classes.states}>
          {[...states].map(([[label, tone], all]) => (
            <Status key={label} tone={tone}>
              {states.size === 1 ? label : `${formatNumber(all.length)} ${label.toLowerCase()}`}{' '}
            </Status>
          ))}
          {simulated > 0 && <span>{simulated === nodes.length ? 'All' : formatNumber(simulated)} simulated</span>}
        </span>
        <span
          className={classes.marks}
          title="A mark is a node. Its colour is stronger the more CPU is requested."
          aria-hidden
        >
          {nodes.slice(0, MOST_MARKS).map((node) => {
            const load = Math.min(1, requestsOf(podsOn(node)).cpuMillis / node.allocatable.cpuMillis).toFixed(1);
            const [style, old] = [{ '--load': load } as CSSProperties, node.outdated || undefined];
            return <i key={node.name} data-tone={stateOf(node, health)[1]} data-outdated={old} style={style} />;
          })}
        </span>
        <Meters requested={requestsOf(pods)} nodes={nodes} />
      </UnstyledButton>
      <Drawer opened={listing} onClose={list.close} title={`Nodes of ${title}`} size={860}>
        {listing && <Finder nodes={nodes} health={health} onOpenNode={open} />}
      </Drawer>
    </>
  );
}
