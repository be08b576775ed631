import pLimit from 'p-limit';
import { allEnded } from './waiting.ts';

const AT_ONCE = 8;

/** One object's failure holds up no other. The first is thrown at the end, so that the controller runs again. */
export async function reconcileEach<T>(
  objects: T[],
  reconcile: (object: T) => Promise<void>,
  atOnce = AT_ONCE,
): Promise<void> {
  const limit = pLimit(atOnce);
  await allEnded(objects.map((object) => limit(reconcile, object)));
}
