import { REGIONS } from '../../../gke/catalog/locations.ts';
import { findMachineType, MACHINE_TYPES, type MachineType } from '../../../gke/catalog/machine-types.ts';
import { numericId } from '../../../gke/digest.ts';
import { MIB } from '../../../gke/quantity.ts';
import { computeLink, PROJECT_EPOCH } from '../../shared/identity.ts';
import { notFound, scopePath, type Scope } from '../collection.ts';
import type { Listed } from '../lists.ts';

type Described = { name: string } & Record<string, unknown>;

function describe({ name, vcpus, memoryBytes, sharedCore, arch, gpus }: MachineType): Described {
  return {
    kind: 'compute#machineType',
    id: numericId(name, 7),
    creationTimestamp: PROJECT_EPOCH,
    name,
    guestCpus: vcpus,
    memoryMb: Math.round(memoryBytes / MIB),
    isSharedCpu: sharedCore,
    architecture: arch === 'arm64' ? 'ARM64' : 'X86_64',
    accelerators: gpus && [{ guestAcceleratorType: gpus.type, guestAcceleratorCount: gpus.count }],
  };
}

function inZone(type: Described, scope: Scope): Listed & { zone?: string } {
  return { ...type, zone: scope.zone, selfLink: computeLink(`${scopePath(scope)}/machineTypes/${type.name}`) };
}

/** The catalog does not know which zones offer a type, so each has them all. */
export function listMachineTypes({ project, zone: only }: Scope): Listed[] {
  const types = MACHINE_TYPES.map(describe);
  const zones = only ? [only] : REGIONS.flatMap((region) => region.zones);
  return zones.flatMap((zone) => types.map((type) => inZone(type, { project, zone })));
}

export function getMachineType(scope: Scope, name: string): Listed {
  const type = findMachineType(name);
  if (!type) throw notFound(`${scopePath(scope)}/machineTypes/${name}`);
  return inZone(describe(type), scope);
}
