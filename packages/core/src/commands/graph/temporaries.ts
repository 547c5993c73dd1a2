/**
 * The arrays that a recording both allocates and frees, such as an algorithm's scratch memory. The graph keeps them, and
 * each replay finds them as they were when new.
 */
import { Allocation, DeviceRange } from "../../memory/allocation.ts";
import { unwatch, type Watch } from "../../memory/collector.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { HostRange } from "../../memory/host-buffer.ts";
import type { Storage } from "../../memory/storage.ts";
import { type Command, EFFECTS, type Effect, type Tracked } from "../../scheduler/operation.ts";
import { RecordedTransfer } from "./calls.ts";

interface Temporary {
  readonly allocation: Allocation;
  readonly bytes: number;
  /** Its first contents, if they are not zeros, and a copy of them on the device. */
  readonly source: HostRange | undefined;
  original?: Allocation;
}

export class Temporaries {
  readonly #device: DeviceState;
  readonly #byStorage = new Map<Tracked, Temporary>();
  #watch: Watch | undefined;

  constructor(device: DeviceState) {
    this.#device = device;
  }

  /** Runs a recording, and keeps its temporaries until `free`, or until this is collected. */
  collect<T>(record: () => T): T {
    const device = this.#device;
    const outer = device.onAllocation;
    device.onAllocation = (allocation, bytes, source) => {
      allocation.storage.retain();
      this.#byStorage.set(allocation.storage, { allocation: allocation as Allocation, bytes, source });
    };
    try {
      return record();
    } finally {
      device.onAllocation = outer;
      for (const { allocation } of this.#byStorage.values()) {
        if (allocation.freed) continue;
        this.#byStorage.delete(allocation.storage);
        allocation.storage.release();
      }
      const kept = [...this.#byStorage.keys()] as Storage[];
      if (kept.length > 0) this.#watch = device.pool.collector.watch(this, releaseAll.bind(undefined, kept));
    }
  }

  has(owner: Tracked): boolean {
    return this.#byStorage.has(owner);
  }

  /** Runs `plan` as of the recording, when the temporaries had not been freed. */
  revive<T>(plan: () => T): T {
    for (const { allocation } of this.#byStorage.values()) allocation.freed = false;
    try {
      return plan();
    } finally {
      for (const { allocation } of this.#byStorage.values()) allocation.freed = true;
    }
  }

  /** The calls that undo what these commands write, but for the arrays that they begin by overwriting. */
  resets(commands: readonly Command[]): RecordedTransfer[] {
    const firstEffects = new Map<Tracked, Effect>();
    const written = new Set<Tracked>();
    for (const { owner, resource, effect } of commands.flatMap(({ uses }) => uses)) {
      if (resource === undefined || !this.has(owner)) continue;
      if (!firstEffects.has(owner)) firstEffects.set(owner, effect);
      if (EFFECTS[effect].writes && firstEffects.get(owner) !== "overwrite") written.add(owner);
    }
    return [...written].map((storage) => this.#reset(this.#byStorage.get(storage)!));
  }

  free(): void {
    for (const { original } of this.#byStorage.values()) original?.free();
    this.#byStorage.clear();
    if (this.#watch !== undefined && unwatch(this.#watch)) this.#watch.release();
  }

  #reset(temporary: Temporary): RecordedTransfer {
    const { allocation, bytes, source } = temporary;
    const whole = (of: Allocation): DeviceRange => new DeviceRange("u8", bytes, of, 0);
    if (source === undefined) return new RecordedTransfer(this.#device, "fill", whole(allocation), 0);
    temporary.original ??= Allocation.create(this.#device, bytes, allocation.keeps, source);
    return new RecordedTransfer(this.#device, "copy", whole(allocation), whole(temporary.original));
  }
}

function releaseAll(storages: readonly Storage[]): void {
  for (const storage of storages) storage.release();
}
