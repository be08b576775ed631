import { Checkbox, NumberInput, Select, Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useState, type ReactNode } from 'react';
import { DEFAULT_MACHINE_TYPE, MACHINE_TYPES } from '../../../../core/gke/catalog/machine-types.ts';
import { poolCostItems } from '../../../../core/gke/cost.ts';
import type { NodePool } from '../../../../core/gke/model.ts';
import { dollars, plural, sizeText } from '../../../../core/gke/wording.ts';
import type { ClusterDetail } from '../../../../core/protocol/views.ts';
import { api, clusterName, poolName } from '../../../api/client.ts';
import { FormDialog } from '../../../components/FormDialog.tsx';
import { presentNodes, zoneSizes } from '../../../components/picture/pool-state.ts';
import { outsideLimits } from '../../form/model/describe.ts';
import { fromNodePool } from '../../form/model/pool-conversion.ts';
import { DrainEffects } from '../DrainEffects.tsx';

const MACHINES = MACHINE_TYPES.map(({ name, vcpus, memoryBytes }) => ({
  value: name,
  label: `${name} (${vcpus} vCPU, ${sizeText(memoryBytes)})`,
}));

interface NodeCountProps {
  pool: NodePool;
  zones: number;
  value: number | string;
  onChange: (value: number | string) => void;
}

function NodeCount({ pool, zones, value, onChange }: NodeCountProps): ReactNode {
  const total = Number(value) * zones;
  const monthly = poolCostItems(pool, total).reduce((sum, item) => sum + item.monthly, 0);
  return (
    <NumberInput
      label={zones > 1 ? 'Nodes per zone' : 'Nodes'}
      description={`${plural(total, 'node')} in all, for ${dollars(monthly)} a month on GKE.`}
      inputWrapperOrder={['label', 'input', 'description']}
      data-autofocus
      required
      withAsterisk={false}
      min={0}
      allowDecimal={false}
      allowNegative={false}
      value={value}
      onChange={onChange}
    />
  );
}

function Resize({ detail, pool }: { detail: ClusterDetail; pool: NodePool }): ReactNode {
  const sizes = zoneSizes(detail, pool);
  const [count, setCount] = useState<number | string>(Math.max(0, ...sizes));
  const going = sizes.reduce((sum, size) => sum + Math.max(0, size - Number(count)), 0);
  const clusterZones = detail.cluster.locations ?? [];
  const caution = outsideLimits({ ...fromNodePool(pool, clusterZones), nodeCount: count }, clusterZones);
  const resize = (): Promise<unknown> =>
    api.gke('POST', `${poolName(detail.summary, pool.name ?? '')}:setSize`, { nodeCount: Number(count) });
  return (
    <FormDialog cluster={detail.summary} pool={pool.name} action="Resize" onSubmit={resize}>
      <NodeCount pool={pool} zones={sizes.length} value={count} onChange={setCount} />
      {count !== '' && going > 0 && (
        <>
          <Text size="sm">{plural(going, 'node')} will be drained and removed.</Text>
          <DrainEffects detail={detail} change="resize" pool={pool.name} size={Number(count)} />
        </>
      )}
      {pool.autoscaling?.enabled && <Text size="sm">{caution ?? 'The autoscaler may change this size again.'}</Text>}
    </FormDialog>
  );
}

function DeletePool({ detail, name }: { detail: ClusterDetail; name: string }): ReactNode {
  const { length } = presentNodes(detail, name);
  const remove = (): Promise<unknown> => api.gke('DELETE', poolName(detail.summary, name));
  return (
    <FormDialog cluster={detail.summary} pool={name} action="Delete pool" danger onSubmit={remove}>
      <Text size="sm">
        {length > 0 ? `Its ${plural(length, 'node')} will be drained and removed.` : 'It has no nodes.'}{' '}
        {detail.cluster.nodePools?.length === 1 && 'It is the cluster’s only pool.'}
      </Text>
      <DrainEffects detail={detail} change="delete" pool={name} />
    </FormDialog>
  );
}

function AddPool({ detail: { cluster, summary } }: { detail: ClusterDetail }): ReactNode {
  const [name, setName] = useState('');
  const [machineType, setMachineType] = useState(DEFAULT_MACHINE_TYPE);
  const [count, setCount] = useState<number | string>(1);
  const [spot, setSpot] = useState(false);
  const nodePool: NodePool = {
    name,
    initialNodeCount: Number(count),
    config: { machineType, spot },
    management: { autoRepair: true, autoUpgrade: true },
  };
  return (
    <FormDialog
      cluster={summary}
      pool={name}
      action="Add pool"
      onSubmit={() => api.gke('POST', `${clusterName(summary)}/nodePools`, { nodePool })}
    >
      <TextInput
        label="Name"
        data-autofocus
        required
        withAsterisk={false}
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <Select
        label="Machine type"
        searchable
        data={MACHINES}
        value={machineType}
        onChange={(value) => value && setMachineType(value)}
      />
      <NodeCount
        pool={{ ...nodePool, locations: cluster.locations }}
        zones={cluster.locations?.length ?? 1}
        value={count}
        onChange={setCount}
      />
      <Checkbox label="Spot VMs" checked={spot} onChange={() => setSpot(!spot)} />
      <Text size="xs" c="dimmed">
        For autoscaling, labels, taints and disks, edit the cluster.
      </Text>
    </FormDialog>
  );
}

export function askToResizePool(detail: ClusterDetail, pool: NodePool): void {
  modals.open({ title: `Resize pool ${pool.name}`, children: <Resize detail={detail} pool={pool} /> });
}

export function askToDeletePool(detail: ClusterDetail, name: string): void {
  modals.open({ title: `Delete pool ${name}?`, children: <DeletePool detail={detail} name={name} /> });
}

export function askToAddPool(detail: ClusterDetail): void {
  modals.open({ title: 'Add a node pool', children: <AddPool detail={detail} /> });
}
