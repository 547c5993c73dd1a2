/** Where a device finds each array of a launch. */
import type { ArrayArgument, Span } from "../../abi/plugin.ts";
import type { Access } from "../../abi/program.ts";
import { elementsOfWindow } from "../../data/windows.ts";
import { type ElementType, elementBytes } from "../../elements.ts";
import type { Allocation } from "../../memory/allocation.ts";
import { guardBuffer } from "../../memory/detach-guard.ts";
import type { DeviceState } from "../../memory/device.ts";
import { type HostBuffer, overlapGroups } from "../../memory/host-buffer.ts";
import { type Lattice, latticeOf } from "../../memory/lattice.ts";
import type { HostOperand, Operand } from "../../memory/operand.ts";
import { Storage } from "../../memory/storage.ts";
import type { StridedTransfer } from "../../memory/strided-transfer.ts";
import type { Transfer } from "../../memory/transfer.ts";
import type { Use } from "../../scheduler/operation.ts";

/** An array argument, both as the scheduler tracks it and as the plugin gets it. */
export interface Placed extends Use, ArrayArgument {
  readonly type: ElementType;
  readonly owner: HostBuffer | Storage;
  readonly resource: Storage | undefined;
  readonly allocation: Allocation | undefined;
  /** Where the kernel works, unless that is on the host's array or on a staged copy. */
  readonly storage: Storage | undefined;
  /** Each launch needs a copy of its own. */
  readonly staged: boolean;
  /** Filled in by the first launch, since the memory may not exist before. */
  span: Span | undefined;
}

export type PlacedArgument = number | bigint | Placed;

export function isArray<T extends object>(argument: number | bigint | T): argument is T {
  return typeof argument === "object";
}

/** The memory that a host array is mapped to. */
export type Mapped = (operand: HostOperand, name: string) => Storage | undefined;

/**
 * `overwrites` says whether the kernel sets every element and reads none. With `name` undefined, the mapping table is
 * left out: the launch stands in for one on another device, which has obeyed its own.
 */
export function place(
  device: DeviceState,
  operand: Operand,
  access: Access,
  name: string | undefined,
  overwrites: () => boolean,
  mapped?: Mapped,
): Placed {
  const { type, length, host, owner, start, end, allocation } = operand;
  const isTouched = access !== "none" && length > 0;
  let resource: Storage | undefined;
  let storage: Storage | undefined;
  let staged = false;
  if (isTouched && operand.host === undefined) resource = storage = operand.owner;
  else if (isTouched && operand.host !== undefined) {
    if (name !== undefined) resource = mapped ? mapped(operand, name) : device.table.find(operand, name)?.storage;
    const shared = operand.owner.sharedWith(device, operand);
    storage = resource?.inPlace === false ? resource : shared?.storage;
    staged = storage === undefined && shared === undefined && device.memory.mode !== "shared";
    const isInPlace = name !== undefined && !staged && storage === undefined;
    if (isInPlace && device.usesAddresses) staged = !guardBuffer(operand.owner.buffer, "program");
  }
  const writes = isTouched && access === "readwrite";
  if (writes && resource !== undefined) resource.diverged = true;
  let effect: Use["effect"] = isTouched ? "read" : "keep";
  if (writes) effect = resource?.isOverwrittenBy(operand) && overwrites() ? "overwrite" : "write";
  const writesBack = writes && (resource === undefined || staged);
  const span = undefined;
  return { type, length, host, owner, start, end, allocation, resource, effect, writesBack, storage, staged, span };
}

/** The copies that are made for one turn of a launch. No other operation sees them. */
export interface Staging {
  readonly uploads: readonly Transfer[];
  readonly downloads: readonly StridedTransfer[];
  /** The launch's arguments, with those copies. */
  readonly args: readonly PlacedArgument[];
  readonly arrays: readonly Placed[];
}

/** Arrays that overlap share one copy, so the kernel sees them overlap. Only what it can write comes back. */
export function stage(device: DeviceState, args: readonly PlacedArgument[], arrays: readonly Placed[]): Staging {
  const staging = {
    uploads: [] as Transfer[],
    downloads: [] as StridedTransfer[],
    args: [...args],
    arrays: [...arrays],
  };
  const absent = arrays.filter(({ staged }) => staged) as (Placed & { owner: HostBuffer })[];
  for (const group of overlapGroups(absent)) {
    const storage = new Storage(device, group);
    for (const array of group.members) {
      const copy = { ...array };
      copy.storage = storage;
      staging.args[args.indexOf(array)] = staging.arrays[arrays.indexOf(array)] = copy;
    }
    staging.uploads.push({ host: group, storage, at: group.start });
    const written = group.members.filter(({ writesBack }) => writesBack);
    for (const host of overlapGroups(written.filter((array) => elementsOf(array) === undefined))) {
      staging.downloads.push({ host, storage, at: host.start });
    }
    for (const host of written) {
      const elements = elementsOf(host);
      if (elements !== undefined) staging.downloads.push({ host, storage, at: host.start, elements });
    }
  }
  return staging;
}

/** Those of a shaped array with gaps, which others may write while the launch runs. */
function elementsOf({ host, start, type }: Placed): Lattice | undefined {
  const array = elementsOfWindow(host!);
  return array && latticeOf(array, start, elementBytes(type));
}
