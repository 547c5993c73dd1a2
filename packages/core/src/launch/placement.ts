import type { Access, Param } from "../abi/program.ts";
import { overlapGroups } from "../memory/host-buffer.ts";
import type { HostOperand } from "../memory/operand.ts";
import { Storage } from "../memory/storage.ts";
import { contains, type Mapping } from "../memory/table.ts";
import type { Transfer } from "../memory/transfer.ts";
import { claimWriteBacks } from "../memory/write-backs.ts";
import type { Operation } from "../queue/operation.ts";
import { type Argument, isOperand } from "./arguments.ts";

/** The copies of the arrays that are mapped for one launch alone. No other operation sees those. */
export interface Staging {
  readonly uploads: readonly Transfer[];
  readonly downloads: readonly Transfer[];
}

export interface Arrays {
  readonly params: readonly Param[];
  readonly access: readonly Access[];
  readonly args: readonly Argument[];
}

/**
 * Decides where the device finds each array that the kernel touches, and sets the operands' `storage`. Without
 * `mapped`, the table is left out: the launch stands in for one on another device, which has obeyed its own.
 */
export function placeArrays(launch: Operation, { params, access, args }: Arrays, mapped: boolean): Staging | undefined {
  const { device } = launch.scheduler;
  let absent: HostOperand[] | undefined;
  let writtenBack: HostOperand[] | undefined;
  let writtenMappings: Mapping[] | undefined;
  for (let index = 0; index < args.length; index++) {
    const operand = args[index]!;
    if (!isOperand(operand)) continue;
    if (access[index] === "none" || operand.length === 0) {
      operand.storage = undefined;
      continue;
    }
    if (operand.host === undefined) {
      launch.hold(operand.owner);
      continue;
    }
    const mapping = mapped ? device.table.overlapping(operand) : undefined;
    const shared = operand.owner.sharedWith(device, operand);
    const written = access[index] === "readwrite";
    operand.storage = mapping?.storage ?? shared?.storage;
    if (mapping !== undefined) {
      if (!contains(mapping, operand)) {
        throw device.table.partlyMapped(`The argument ${params[index]!.name}`, operand, mapping);
      }
      mapping.lendTo(launch);
      if (written) writtenMappings = appended(writtenMappings, mapping);
      continue;
    }
    if (written) writtenBack = appended(writtenBack, operand);
    if (shared === undefined && device.memory.mode !== "shared") absent = appended(absent, operand);
  }
  if (mapped && writtenBack !== undefined) claimWriteBacks(writtenBack, launch);
  if (writtenMappings !== undefined) for (const mapping of writtenMappings) mapping.noteWriter(launch);
  return absent === undefined ? undefined : stage(launch, absent, writtenBack ?? []);
}

/** Arrays that overlap share one copy, so the kernel sees them overlap. Only what it can write comes back. */
function stage(launch: Operation, absent: readonly HostOperand[], written: readonly HostOperand[]): Staging {
  const uploads: Transfer[] = [];
  const downloads: Transfer[] = [];
  for (const group of overlapGroups(absent)) {
    const storage = new Storage(launch.scheduler.device, group);
    launch.keep(storage);
    for (const operand of group.members) operand.storage = storage;
    uploads.push({ host: group, storage, at: group.start });
    for (const host of overlapGroups(group.members.filter((operand) => written.includes(operand)))) {
      downloads.push({ host, storage, at: host.start });
    }
  }
  return { uploads, downloads };
}

/** Most launches need none of the lists above, so they are made on demand. */
function appended<T>(list: T[] | undefined, item: T): T[] {
  if (list === undefined) return [item];
  list.push(item);
  return list;
}
