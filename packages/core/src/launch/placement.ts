import type { Access, Param } from "../abi/program.ts";
import type { DeviceState } from "../device/state.ts";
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

/** Where the device finds each array that a kernel touches. */
export class Placement {
  readonly staging: Staging | undefined;
  readonly #storages: Storage[] = [];
  readonly #mappings: Mapping[] = [];
  readonly #writtenMappings: Mapping[] = [];
  readonly #writtenBack: HostOperand[] = [];
  readonly #mapped: boolean;

  /**
   * Sets the operands' `storage`, and changes nothing else. Without `mapped`, the table is left out: the launch stands
   * in for one on another device, which has obeyed its own.
   */
  constructor(device: DeviceState, { params, access, args }: Arrays, mapped: boolean) {
    this.#mapped = mapped;
    const absent: HostOperand[] = [];
    for (let index = 0; index < args.length; index++) {
      const operand = args[index]!;
      if (!isOperand(operand)) continue;
      if (access[index] === "none" || operand.length === 0) operand.storage = undefined;
      else if (operand.host === undefined) this.#storages.push(operand.owner);
      else if (!this.#findHostArray(device, operand, params[index]!, access[index] === "readwrite"))
        absent.push(operand);
    }
    this.staging = absent.length === 0 ? undefined : this.#stage(device, absent);
  }

  /** Ties a launch to this memory. Throws `MAPPING`, having changed nothing, if its write-backs clash. */
  lendTo(launch: Operation): void {
    if (this.#mapped && this.#writtenBack.length > 0) claimWriteBacks(this.#writtenBack, launch);
    launch.holdOnly(this.#storages);
    for (const mapping of this.#mappings) mapping.awaitUpload(launch);
    for (const mapping of this.#writtenMappings) mapping.noteWriter(launch);
  }

  /** False if it needs a copy for this launch. */
  #findHostArray(device: DeviceState, operand: HostOperand, { name }: Param, written: boolean): boolean {
    const mapping = this.#mapped ? device.table.overlapping(operand) : undefined;
    const shared = operand.owner.sharedWith(device, operand);
    operand.storage = mapping?.storage ?? shared?.storage;
    if (mapping === undefined) {
      if (written) this.#writtenBack.push(operand);
      return shared !== undefined || device.memory.mode === "shared";
    }
    if (!contains(mapping, operand)) throw device.table.partlyMapped(`The argument ${name}`, operand, mapping);
    this.#mappings.push(mapping);
    if (written) this.#writtenMappings.push(mapping);
    if (mapping.storage !== undefined) this.#storages.push(mapping.storage);
    return true;
  }

  /** Arrays that overlap share one copy, so the kernel sees them overlap. Only what it can write comes back. */
  #stage(device: DeviceState, absent: readonly HostOperand[]): Staging {
    const uploads: Transfer[] = [];
    const downloads: Transfer[] = [];
    for (const group of overlapGroups(absent)) {
      const storage = new Storage(device, group);
      this.#storages.push(storage);
      for (const operand of group.members) operand.storage = storage;
      uploads.push({ host: group, storage, at: group.start });
      for (const host of overlapGroups(group.members.filter((operand) => this.#writtenBack.includes(operand)))) {
        downloads.push({ host, storage, at: host.start });
      }
    }
    return { uploads, downloads };
  }
}
