import {
  type DeviceStructArray,
  HostStructArray,
  MEMORY,
  type StructArray,
  type StructMemory,
  structMemory,
} from "../data/struct-array.ts";
import type { StructLayout } from "../data/struct-layout.ts";
import { type Allocation, DeviceRange } from "../memory/allocation.ts";
import { clampIndex, DeviceView, DISPOSE, readAs } from "./device-array.ts";

export class DeviceStructView<Value = object> implements DeviceStructArray<Value> {
  readonly length: number;
  declare readonly [MEMORY]: StructMemory;
  declare [Symbol.dispose]: () => void;

  constructor(layout: StructLayout, length: number, allocation: Allocation, start: number) {
    this.length = length;
    const memory = structMemory(layout, length, (type, count) => new DeviceView(type, count, allocation, start));
    Object.freeze(Object.defineProperty(this, MEMORY, { value: memory }));
  }

  static {
    DeviceStructView.prototype[DISPOSE] = DeviceStructView.prototype.free;
  }

  subarray(begin = 0, end: number = this.length): DeviceStructArray<Value> {
    const { layout } = this[MEMORY];
    const { allocation, start } = DeviceRange.locate(bytesOf(this));
    const first = clampIndex(begin, this.length);
    const length = Math.max(clampIndex(end, this.length) - first, 0);
    return new DeviceStructView(layout, length, allocation, start + first * layout.bytes);
  }

  read(...extra: []): Promise<StructArray<Value>> {
    return readAs(bytesOf(this), extra, (buffer) => new HostStructArray<Value>(this[MEMORY].layout, buffer));
  }

  free(...extra: []): void {
    bytesOf(this).free(...extra);
  }
}

function bytesOf(array: DeviceStructView<unknown>): DeviceView<"u8"> {
  return array[MEMORY].views.u8 as DeviceView<"u8">;
}
