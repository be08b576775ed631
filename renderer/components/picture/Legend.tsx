import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import { formatNumber } from '../../lib/format.ts';
import { SYSTEM_COLOR, type Cargo } from './layout.ts';
import classes from './Picture.module.css';
import { PodTile } from './PodTiles.tsx';

const MOST_NAMED = 8;

export function Legend({ cargo }: { cargo: Cargo }): ReactNode {
  if (cargo.byNode.size === 0) return null;
  const workloads = [...cargo.workloads.values()];
  return (
    <ul className={classes.legend} aria-label="Pods by workload">
      {workloads.slice(0, MOST_NAMED).map(({ name, color, pods }) => (
        <li key={name}>
          <PodTile color={color} /> {name}{' '}
          <Text span inherit c="dimmed">
            × {formatNumber(pods)}
          </Text>
        </li>
      ))}
      {workloads.length > MOST_NAMED && <li>{plural(workloads.length - MOST_NAMED, 'more workload')}</li>}
      <Text component="li" inherit c="dimmed" ml="auto">
        <PodTile color={SYSTEM_COLOR} /> system
      </Text>
      <Text component="li" inherit c="dimmed">
        <PodTile color={SYSTEM_COLOR} tone="busy" /> not ready
      </Text>
      <Text component="li" inherit c="dimmed">
        <PodTile color={SYSTEM_COLOR} tone="bad" /> failing
      </Text>
    </ul>
  );
}
