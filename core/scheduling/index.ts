export * from './node.ts';
export * from './pack.ts';
export * from './pod.ts';
export * from './simulation.ts';
export * from './spread.ts';
export * from './volumes.ts';
