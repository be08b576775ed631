import { GPU } from '../../gke/accelerators.ts';
import { isAutopilot } from '../../gke/cluster-features.ts';
import { markFault, priorityFault, spansHosts } from '../../gke/compute-classes/health.ts';
import { hasClassConfig, shapesOf } from '../../gke/compute-classes/rules.ts';
import {
  createsPools,
  DEFAULT_CLASS,
  rankedRules,
  scalesUpAnyway,
  type ComputeClass,
  type Priority,
} from '../../gke/compute-classes/spec.ts';
import type { NodePool } from '../../gke/model.ts';
import { nameOf } from '../../gke/objects.ts';
import type { Shape } from '../../gke/shapes.ts';
import { demandsOf } from './equivalence.ts';
import { namedMachines, profilesFor, type Profile } from './profile.ts';
import {
  classBlueprint,
  isBuiltIn,
  missingLimit,
  provisionedTiers,
  roomyFirst,
  runsHere,
  shapesFor,
  wasProvisioned,
  type Blueprint,
} from './provisioning.ts';
import { autoprovisions } from './sizes.ts';
import type { Workload } from './workloads.ts';
import type { World } from './world.ts';

/** Pools of equal standing for a pod. The next tier is tried only when none of them can help. */
export interface Tier {
  pools: NodePool[];
  /** What made them up, as a sentence starts with it. Absent for the user's own pools. */
  source?: string;
  /** In a compute class: a pool counts only in the zones in which it ranks at least so well. */
  rank?: number;
  /** Why there are no pools. */
  lack?: string;
}

const AUTO_PROVISIONING = 'Auto-provisioning';

/** Lists the pools that could grow for a pod, in the order in which GKE tries them. */
export class Tiers {
  readonly #world: World;
  readonly #made = new Map<string, NodePool[][]>();
  readonly #profiles = new Map<string, Profile[]>();
  readonly #shapes = new Map<string, Shape[][]>();

  constructor(world: World) {
    this.#world = world;
  }

  *for(pod: Workload): Generator<Tier> {
    const { snapshot, classes } = this.#world;
    const profiles = this.#profiles.get(demandsOf(pod)) ?? profilesFor(pod);
    this.#profiles.set(demandsOf(pod), profiles);
    const namesMachine = namedMachines(pod).families.length > 0;
    const ruled = new Map<ComputeClass, Profile>();
    const free: Profile[] = [];
    for (const profile of profiles) {
      const computeClass = classes.ofProfile(profile, namesMachine);
      if (computeClass) ruled.set(computeClass, profile);
      else free.push(profile);
    }
    if (free.length > 0 || ruled.size === 0) yield { pools: this.#ownPools() };
    if (autoprovisions(snapshot.cluster)) for (const profile of free) yield* this.#provisioned(pod, profile);
    for (const [computeClass, profile] of ruled) yield* this.#ofClass(computeClass, profile);
  }

  /** A class's pools grow only for its own pods. */
  #ownPools(): NodePool[] {
    const { snapshot, classes } = this.#world;
    if (isAutopilot(snapshot.cluster)) return [];
    return snapshot.pools.filter((pool) => {
      const computeClass = classes.ofPool(pool);
      if (computeClass && nameOf(computeClass) !== DEFAULT_CLASS) return false;
      return pool.autoscaling?.enabled && !(autoprovisions(snapshot.cluster) && wasProvisioned(pool));
    });
  }

  *#provisioned(pod: Workload, profile: Profile): Generator<Tier> {
    const { snapshot } = this.#world;
    const lacking = (lack: string): Tier => ({ source: AUTO_PROVISIONING, pools: [], lack });
    if (!isBuiltIn(profile)) return yield lacking(`compute class "${profile.computeClass}" does not exist`);
    const named = namedMachines(pod);
    const id = JSON.stringify([profile, named]);
    const groups = this.#shapesOnce(id, () => shapesFor(snapshot, profile, named));
    if (groups.length === 0) yield lacking(whyNoShape(profile));
    for (const pools of this.#pools(id, { profile }, groups)) {
      const unlimited = profile.accelerator && pools[0] && missingLimit(snapshot, pools[0]);
      yield unlimited ? lacking(`no resource limit is set for ${unlimited}`) : { source: AUTO_PROVISIONING, pools };
    }
  }

  *#ofClass(computeClass: ComputeClass, profile: Profile): Generator<Tier> {
    const { snapshot, classes } = this.#world;
    const creates = createsPools(snapshot.cluster, computeClass);
    const members = snapshot.pools.filter(
      (pool) =>
        pool.autoscaling?.enabled &&
        classes.ofPool(pool) === computeClass &&
        hasClassConfig(pool, computeClass) &&
        // One that the class made is found again among those that it could make.
        !(creates && pool.autoscaling.autoprovisioned),
    );
    const ranking = (rank: number): NodePool[] =>
      members.filter((pool) => pool.locations?.some((zone) => classes.rank(pool, zone) === rank));
    const ofClass = `class "${nameOf(computeClass)}"`;

    for (const [rank, rules] of rankedRules(computeClass).entries()) {
      const source = `Priority ${rules.map(({ index }) => index + 1).join(' and ')} of ${ofClass}`;
      const pools = ranking(rank);
      const made = creates ? rules.filter(({ priority }) => !priority.nodepools) : [];
      if (pools.length > 0) yield { source, rank, pools };
      else if (made.length === 0) yield { source, rank, pools, lack: whyNoPool(rules[0]?.priority, creates) };
      for (const { priority } of made) yield* this.#created({ source, rank }, computeClass, priority, profile);
    }
    const source = `The fallback of ${ofClass}`;
    if (scalesUpAnyway(computeClass)) {
      yield { source, rank: Infinity, pools: members };
      if (creates) yield* this.#created({ source, rank: Infinity }, computeClass, {}, profile);
    } else yield { source, rank: Infinity, pools: [], lack: 'whenUnsatisfiable is DoNotScaleUp' };
  }

  *#created(
    tier: Omit<Tier, 'pools'>,
    computeClass: ComputeClass,
    priority: Priority,
    profile: Profile,
  ): Generator<Tier> {
    const { snapshot } = this.#world;
    const blueprint = classBlueprint(profile, computeClass, priority);
    const id = JSON.stringify([blueprint, priority]);
    const fault = (): string | undefined =>
      (markFault(computeClass.spec?.nodePoolConfig) ?? priorityFault(priority))?.message.replace(/\.$/, '');
    const groups = this.#shapesOnce(id, () => (fault() ? [] : roomyFirst(snapshot, shapesOf(priority))));
    let any = false;
    for (const pools of this.#pools(id, blueprint, groups)) {
      any = true;
      yield { ...tier, pools };
    }
    if (any) return;
    const foreign = groups.flat().some((shape) => !runsHere(snapshot, shape));
    const lack = foreign
      ? `its machines have another CPU architecture than this machine's ${snapshot.hostArch}`
      : NO_ZONE;
    yield { ...tier, pools: [], lack: spansHosts(priority) ? SEVERAL_HOSTS : (fault() ?? lack) };
  }

  #shapesOnce(id: string, make: () => Shape[][]): Shape[][] {
    const groups = this.#shapes.get(id) ?? make();
    this.#shapes.set(id, groups);
    return groups;
  }

  /** Each group's pools are made up only when the groups before it were of no use. */
  *#pools(id: string, blueprint: Blueprint, groups: Shape[][]): Generator<NodePool[]> {
    for (const [index, shapes] of groups.entries()) {
      const tiers = this.#made.get(`${index}${id}`) ?? provisionedTiers(this.#world.snapshot, blueprint, shapes);
      this.#made.set(`${index}${id}`, tiers);
      yield* tiers.filter((pools) => pools.length > 0);
    }
  }
}

const NO_ZONE = 'none of the zones that it may use has such machines';
const SEVERAL_HOSTS = 'Drydock makes only TPU slices of one host';

function whyNoPool(priority: Priority | undefined, creates: boolean): string {
  if (priority?.nodepools) return "none of its pools has autoscaling and the class's label";
  return `no pool with autoscaling meets it${creates ? '' : ', and nodePoolAutoCreation is off'}`;
}

function whyNoShape({ accelerator, computeClass }: Profile): string {
  if (!accelerator) return `compute class "${computeClass}" is for pods that ask for a GPU`;
  const { resource, type, count, topology } = accelerator;
  if (!type) return `the pod selects no type of ${resource === GPU ? 'GPU' : 'TPU'}, and no resource limit names one`;
  if (spansHosts({ tpu: { topology, count } })) return SEVERAL_HOSTS;
  return `no machine has ${type} as the pod selects it`;
}
