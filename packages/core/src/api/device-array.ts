import type { Span } from "../abi/plugin.ts";
import type { Steps } from "../awaitable.ts";
import { badArgument, refuseOptions } from "../checks.ts";
import { type DeviceArray, type ElementType, elementBytes, type TypedArrays, viewOf } from "../elements.ts";
import { type Allocation, DeviceRange } from "../memory/allocation.ts";
import { download, scratch } from "../memory/transfer.ts";
import { writingQueueOf } from "../scheduler/hazards.ts";
import { Command, useOf } from "../scheduler/operation.ts";
import { submitPlanned } from "./submit.ts";

/** Browsers that lack `using` lack its symbol too; this is the key that transpilers use there. */
export const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");

export class DeviceView<Type extends ElementType = ElementType> extends DeviceRange<Type> implements DeviceArray<Type> {
  declare [Symbol.dispose]: () => void;

  constructor(type: Type, length: number, allocation: Allocation, start: number) {
    super(type, length, allocation, start);
    Object.freeze(this);
  }

  static {
    DeviceView.prototype[DISPOSE] = DeviceView.prototype.free;
  }

  subarray(begin = 0, end: number = this.length): DeviceArray<Type> {
    const { allocation, start } = DeviceRange.locate(this);
    const first = clampIndex(begin, this.length);
    const length = Math.max(clampIndex(end, this.length) - first, 0);
    return new DeviceView(this.type, length, allocation, start + first * elementBytes(this.type));
  }

  read(...extra: []): Promise<TypedArrays[Type]> {
    return readAs(this, extra, (buffer) => viewOf(this.type, buffer, 0, this.length) as TypedArrays[Type]);
  }

  free(...extra: []): void {
    refuseOptions("free", extra);
    DeviceRange.locate(this).allocation.free();
  }
}

/**
 * Resolves to what `wrap` makes of a copy of the array's bytes. It joins the queue that is still writing the array, so a
 * caller with a queue of its own stays out of the others'.
 */
export function readAs<T>(array: DeviceRange, extra: unknown[], wrap: (buffer: ArrayBufferLike) => T): Promise<T> {
  const { allocation, start, end } = DeviceRange.locate(array);
  const { device, storage } = allocation;
  const queue = writingQueueOf(storage) ?? device.defaultQueue;
  return submitPlanned(device, queue, "read", (): Command<T> => {
    refuseOptions("read", extra);
    allocation.checkUsable("The array of read");
    function* execute(): Steps<T> {
      const host = scratch(end - start);
      yield* download(queue, [{ host, storage: allocation.storage, at: start }]);
      return wrap(host.owner.buffer);
    }
    return new Command([useOf({ owner: storage, start, end }, storage, "gather")], execute, { fences: true });
  });
}

export function clampIndex(index: number, length: number): number {
  const whole = Math.trunc(index) || 0;
  return whole < 0 ? Math.max(length + whole, 0) : Math.min(whole, length);
}

/** Where a `DeviceArray` lies, once it has contents, for a plugin that lends out its memory. Empty ones lie nowhere. */
export async function spanOf(array: DeviceArray): Promise<Span | undefined> {
  if (!(array instanceof DeviceRange)) throw badArgument("The array", "a DeviceArray, from device.alloc", array);
  const { allocation, start, end } = DeviceRange.locate(array);
  const { device, storage } = allocation;
  allocation.checkUsable("The array");
  const uses = [useOf({ owner: storage, start, end }, storage, "read")];
  await submitPlanned(device, device.newQueue(), "Lending an array", () => new Command(uses));
  allocation.checkUsable("The array");
  return array.length === 0 ? undefined : storage.span(start, end);
}
