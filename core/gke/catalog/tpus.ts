import type { MachineType } from './machine-types.ts';

/** By machine family. */
const MODELS = new Map([
  ['ct3', 'tpu-v3-device'],
  ['ct3p', 'tpu-v3-slice'],
  ['ct4p', 'tpu-v4-podslice'],
  ['ct5l', 'tpu-v5-lite-device'],
  ['ct5lp', 'tpu-v5-lite-podslice'],
  ['ct5p', 'tpu-v5p-slice'],
  ['ct6e', 'tpu-v6e-slice'],
  ['tpu7x', 'tpu7x'],
]);
const THREE_DIMENSIONS = ['ct4p', 'ct5p', 'tpu7x'];
const ONE_HOST: Record<number, string> = { 1: '1x1', 4: '2x2', 8: '2x4' };

export const TPU_MODELS: readonly string[] = [...MODELS.values()];

export interface Tpus {
  type: string;
  /** Chips. */
  count: number;
  /** Of a slice that is this one machine. */
  topology: string;
}

export function tpusOf({ family, name }: MachineType): Tpus | undefined {
  const type = MODELS.get(family);
  if (!type) return undefined;
  const count = Number(/(\d+)t$/.exec(name)?.[1]);
  return { type, count, topology: `${ONE_HOST[count]}${THREE_DIMENSIONS.includes(family) ? 'x1' : ''}` };
}

/** How many chips a topology such as `2x4` has. NaN for other text. */
export function chipsIn(topology: string): number {
  if (!/^[1-9]\d{0,2}(x[1-9]\d{0,2}){1,2}$/.test(topology)) return NaN;
  return topology.split('x').reduce((product, side) => product * Number(side), 1);
}
