import type { Manifest } from "../abi/manifest.ts";
import { badArgument, checkChoice, checkCount, ELEMENT_TYPES, refuseOptions } from "../checks.ts";
import { type ElementType, elementBytes, type TypedArray, type TypedArrays } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import type { MemoryDecision } from "../memory/decision.ts";
import { allocDeviceArray, type DeviceArray, DeviceView } from "../memory/device-array.ts";
import { operandOf } from "../memory/operand.ts";
import { allocSharedArray } from "../memory/shared-array.ts";
import { contains } from "../memory/table.ts";
import { Queue } from "../queue/queue.ts";
import { closedError } from "./session.ts";
import type { DeviceState } from "./state.ts";

export interface DeviceStats {
  readonly launches: number;
  readonly bytesToDevice: number;
  readonly bytesFromDevice: number;
  /** The ranges that are present now. */
  readonly mappings: number;
  /** The device memory of mapped arrays and `DeviceArray`s now. */
  readonly liveBytes: number;
}

/** A device, and its default queue. It starts on first use. */
export class Device extends Queue {
  /** A selector that picks this device, such as "nvptx:0" or "cpu:native". */
  readonly id: string;
  readonly manifest: Manifest;
  readonly memory: MemoryDecision;
  readonly #state: DeviceState;
  readonly #keeper: object;

  /** @internal */
  constructor(state: DeviceState, keeper: object) {
    super(state.newQueue(), keeper);
    this.#keeper = keeper;
    this.id = state.id;
    this.manifest = state.manifest;
    this.memory = state.memory;
    this.#state = state;
  }

  /** Another queue. It needs no closing. */
  queue(...extra: []): Queue {
    refuseOptions("queue", extra);
    return new Queue(this.#state.newQueue(), this.#keeper);
  }

  stats(...extra: []): DeviceStats {
    refuseOptions("stats", extra);
    const { counts, table, pool } = this.#state;
    return { ...counts, mappings: table.size, liveBytes: pool.liveBytes };
  }

  /** Whether all of the array is mapped here, as of the calls made so far. An empty array always is. */
  isPresent(array: TypedArray | DeviceArray, ...extra: []): boolean {
    refuseOptions("isPresent", extra);
    if (array instanceof DeviceView) {
      const { freed, storage } = DeviceView.allocationOf(array);
      return !freed && storage.device === this.#state && !this.#state.session.closed;
    }
    const operand = operandOf(array, "The argument of isPresent");
    if (operand?.host === undefined) throw badArgument("The argument of isPresent", "a typed array", array);
    const mapping = this.#state.table.overlapping(operand);
    return operand.length === 0 || (mapping !== undefined && contains(mapping, operand));
  }

  /**
   * A zeroed array in the device's own memory.
   *
   * @example
   * using scratch = device.alloc("f32", 1024);
   */
  alloc<Type extends ElementType>(type: Type, length: number, ...extra: []): DeviceArray<Type> {
    this.#checkAllocation("alloc", type, length, extra);
    return allocDeviceArray(this.#state, type, length);
  }

  /** A zeroed typed array in the memory that the device reaches fastest. It stays valid after `close()`. */
  allocShared<Type extends ElementType>(type: Type, length: number, ...extra: []): TypedArrays[Type] {
    this.#checkAllocation("allocShared", type, length, extra);
    return allocSharedArray(this.#state, type, length);
  }

  #checkAllocation(name: string, type: ElementType, length: number, extra: readonly unknown[]): void {
    refuseOptions(name, extra);
    if (this.#state.session.closed) throw closedError(name);
    checkChoice(`The type given to ${name}`, type, ELEMENT_TYPES);
    checkCount(`The length given to ${name}`, length);
    if (this.#state.driver.lost !== undefined) throw this.#state.driver.lost;
    if (length * elementBytes(type) > Number.MAX_SAFE_INTEGER) {
      throw new OffloadError("OUT_OF_MEMORY", `${this.id} cannot allocate ${length} elements of ${type}.`);
    }
  }
}
