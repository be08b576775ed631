import { isCustomClass } from '../../autopilot/compute-classes.ts';
import { isAutopilot } from '../../gke/cluster-features.ts';
import { bestRule } from '../../gke/compute-classes/rules.ts';
import { classNameOf, DEFAULT_CLASS, hasDefaultClass, type ComputeClass } from '../../gke/compute-classes/spec.ts';
import type { NodePool } from '../../gke/model.ts';
import { nameOf } from '../../gke/objects.ts';
import type { Profile } from './profile.ts';
import type { Snapshot } from './types.ts';

/** The cluster's compute classes, and how its pools stand in them. */
export class Classes {
  readonly #snapshot: Snapshot;
  readonly #byName: Map<string | undefined, ComputeClass>;
  readonly #ranks = new Map<string, number>();

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
    // On Autopilot, GKE's own classes are the ordinary way to a node, with no taint.
    const ruling = snapshot.computeClasses.filter(
      (each) => !isAutopilot(snapshot.cluster) || isCustomClass(nameOf(each)),
    );
    this.#byName = new Map(ruling.map((each) => [nameOf(each), each]));
  }

  /** A pod that chooses its own hardware is not held to the default class. */
  ofProfile(
    { computeClass, spot, preemptible, accelerator }: Profile,
    namesMachine: boolean,
  ): ComputeClass | undefined {
    if (computeClass !== undefined) return this.#byName.get(computeClass);
    const chooses = spot || preemptible || accelerator || namesMachine;
    return hasDefaultClass(this.#snapshot.cluster) && !chooses ? this.#byName.get(DEFAULT_CLASS) : undefined;
  }

  ofPool(pool: NodePool): ComputeClass | undefined {
    return this.#byName.get(classNameOf(this.#snapshot.cluster, pool));
  }

  /** 0 for a pool that meets its class's best priority in that zone, and Infinity for one that meets none. */
  rank(pool: NodePool, zone: string): number {
    const id = `${pool.name}/${zone}`;
    const computeClass = this.ofPool(pool);
    const rank = this.#ranks.get(id) ?? (computeClass && bestRule(pool, zone, computeClass)?.rank) ?? Infinity;
    this.#ranks.set(id, rank);
    return rank;
  }
}
