import type { Manifest } from "../abi/manifest.ts";
import { badArgument, checkChoice, checkCount, ELEMENT_TYPES, refuseOptions } from "../checks.ts";
import { planPrepare } from "../commands/launch/prepare.ts";
import { bind, readLaunch } from "../commands/launch/recent-plans.ts";
import { fieldsOfStruct, type StructType } from "../data/struct.ts";
import { bytesOfStructs, type DeviceStructArray, type StructArray, structMemoryOf } from "../data/struct-array.ts";
import { layoutOf, type StructLayout } from "../data/struct-layout.ts";
import {
  type DeviceArray,
  type ElementType,
  type ElementTypeOf,
  elementBytes,
  elementTypeOf,
  type TypedArray,
  type TypedArrays,
} from "../elements.ts";
import { OffloadError } from "../errors.ts";
import type { AnyKernel, Arguments } from "../kernel.ts";
import { Allocation, DeviceRange } from "../memory/allocation.ts";
import type { MemoryDecision } from "../memory/decision.ts";
import { closedError, type DeviceState } from "../memory/device.ts";
import { hostOperand, operandOf } from "../memory/operand.ts";
import { allocSharedArray } from "../memory/shared-array.ts";
import { snapshotOf } from "../memory/transfer.ts";
import { contains } from "../range-set.ts";
import { DeviceView } from "./device-array.ts";
import { DeviceStructView } from "./device-struct-array.ts";
import { Queue } from "./queue.ts";
import { submitPlanned } from "./submit.ts";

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
  readonly #runtime: object;

  /** @internal */
  constructor(state: DeviceState, runtime: object) {
    super(state, state.defaultQueue, runtime);
    this.#runtime = runtime;
    this.id = state.id;
    this.manifest = state.manifest;
    this.memory = state.memory;
    this.#state = state;
  }

  /** @internal */
  override get [Symbol.toStringTag](): string {
    return "Device";
  }

  /** Another queue. It needs no closing. */
  queue(...extra: []): Queue {
    refuseOptions("queue", extra);
    return new Queue(this.#state, this.#state.newQueue(), this.#runtime);
  }

  stats(...extra: []): DeviceStats {
    refuseOptions("stats", extra);
    const { driver, table, pool } = this.#state;
    return { ...driver.counts, mappings: table.size, liveBytes: pool.liveBytes };
  }

  /** Whether all of the array is mapped here, as of the calls made so far. An empty array always is. */
  isPresent(given: TypedArray | DeviceArray | StructArray | DeviceStructArray, ...extra: []): boolean {
    refuseOptions("isPresent", extra);
    const array = bytesOfStructs(given);
    if (array instanceof DeviceRange) {
      const { freed, device } = DeviceRange.locate(array).allocation;
      return !freed && device === this.#state && !this.#state.session.closed;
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
  alloc<Type extends ElementType>(type: Type, length: number, ...extra: []): DeviceArray<Type>;
  alloc<Value>(type: StructType<Value>, length: number, ...extra: []): DeviceStructArray<Value>;
  alloc(given: ElementType | StructType, length: number, ...extra: []): DeviceArray | DeviceStructArray {
    const fields = fieldsOfStruct(given);
    const [type, struct] = [given as ElementType, fields && layoutOf(fields)];
    const bytes = this.#checkAllocation("alloc", type, length, extra, struct);
    return arrayOver(Allocation.create(this.#state, bytes, this.#runtime), struct ?? type, length);
  }

  /**
   * An array in the device's own memory, with a copy of these contents as they are now.
   *
   * @example
   * using y = device.from(Float32Array.of(1, 2, 3));
   * device.run(saxpy, 3, { a: 2, x, y });
   * console.log(await y.read());
   */
  from<Array extends TypedArray>(array: Array, ...extra: []): DeviceArray<ElementTypeOf<Array>>;
  from<Value>(array: StructArray<Value>, ...extra: []): DeviceStructArray<Value>;
  from(given: TypedArray | StructArray, ...extra: []): DeviceArray | DeviceStructArray {
    const array = bytesOfStructs(given) as TypedArray;
    const type = elementTypeOf(array);
    if (type === undefined) throw badArgument("The argument of from", "a typed array that kernels can take", given);
    const source = hostOperand(array, type, "The argument of from");
    const bytes = this.#checkAllocation("from", type, source.length, extra);
    const allocation = Allocation.create(this.#state, bytes, this.#runtime, snapshotOf(source));
    const structs = structMemoryOf(given);
    return arrayOver(allocation, structs?.layout ?? type, structs?.length ?? source.length);
  }

  /**
   * Compiles, tunes and loads a kernel for launches like this one, so that the first of them is as quick as the rest.
   * Trials run on copies of the arrays, so it changes none, and holds up no queue.
   */
  prepare<P, Range>(
    kernel: AnyKernel<P, Range>,
    range: NoInfer<Range>,
    args: NoInfer<Arguments<P>>,
    ...extra: []
  ): Promise<void> {
    const device = this.#state;
    return submitPlanned(device, device.sideQueue(), "prepare", () => {
      refuseOptions("prepare", extra);
      const bound = bind(kernel, args);
      return planPrepare(device, readLaunch(device, "prepare", bound?.kernel ?? kernel, range, bound?.args ?? args));
    });
  }

  /** A zeroed typed array in the memory that the device reaches fastest. It stays valid after `close()`. */
  allocShared<Type extends ElementType>(type: Type, length: number, ...extra: []): TypedArrays[Type] {
    this.#checkAllocation("allocShared", type, length, extra);
    return allocSharedArray(this.#state, type, length);
  }

  /** Gives its size in bytes. */
  #checkAllocation(name: string, type: ElementType, length: number, extra: unknown[], struct?: StructLayout): number {
    refuseOptions(name, extra);
    if (this.#state.session.closed) throw closedError(name);
    const size = struct?.bytes ?? elementBytes(checkChoice(`The type given to ${name}`, type, ELEMENT_TYPES));
    checkCount(`The length given to ${name}`, length);
    if (this.#state.driver.lost !== undefined) throw this.#state.driver.lost;
    if (length * size <= Number.MAX_SAFE_INTEGER) return length * size;
    throw new OffloadError(
      "OUT_OF_MEMORY",
      `${this.id} cannot allocate ${length} elements of ${struct?.text ?? type}.`,
    );
  }
}

function arrayOver(allocation: Allocation, type: ElementType | StructLayout, length: number) {
  return typeof type === "string"
    ? new DeviceView(type, length, allocation, 0)
    : new DeviceStructView(type, length, allocation, 0);
}
