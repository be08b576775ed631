import { expect, test } from 'vitest';
import { confirmClaim } from '../../core/apis/gke-backup/work/restore-volumes.ts';
import { Writer } from '../../core/apis/gke-backup/work/writer.ts';

test('a claim that the binder has dropped is changed until it is bound, and keeps no trace of that', async () => {
  const annotations = {};
  const claim = { metadata: { name: 'data', annotations }, spec: { volumeName: 'disk' }, status: { phase: 'Pending' } };
  const kube = {
    collectionOf: async () => '/claims',
    get: async () => structuredClone(claim),
    async patch(path, { metadata }) {
      if (path !== '/claims/data') return;
      Object.assign(annotations, metadata.annotations);
      claim.status.phase = 'Bound';
    },
  };
  const signal = AbortSignal.timeout(60_000);
  const work = { target: { live: { kube } }, writer: new Writer(kube, signal, []), signal };
  await confirmClaim(work, { claim, source: { from: 'original', volume: { metadata: { name: 'disk' } } } });
  expect([claim.status.phase, Object.values(annotations)]).toEqual(['Bound', [null]]);
});
