import { Hono } from 'hono';
import type { SampleAnswer, SampleSide, SampleView } from '../../protocol/sample.ts';

/** The sample is a client of the emulator's own APIs, so the host provides it. */
export interface SampleControl {
  view(): Promise<SampleView>;
  answer(mode: SampleSide['mode']): Promise<SampleAnswer>;
  begin(task: 'starting' | 'removing'): void;
}

/** The routes under `/sample`. */
export function sampleRoutes(sample: SampleControl): Hono {
  const begin = (task: 'starting' | 'removing') => async (): Promise<Response> => {
    sample.begin(task);
    return Response.json(await sample.view());
  };
  return new Hono()
    .get('/', async () => Response.json(await sample.view()))
    .get('/autopilot', async () => Response.json(await sample.answer('autopilot')))
    .get('/standard', async () => Response.json(await sample.answer('standard')))
    .post('/start', begin('starting'))
    .post('/remove', begin('removing'));
}
