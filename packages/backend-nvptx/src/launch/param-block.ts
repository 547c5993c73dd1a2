import { type ArrayArgument, OffloadError } from "@offload-ts/core/plugin";
import type { Address, CudaDriver } from "../driver/api.ts";

export type ScalarSlot = "u8" | "u32" | "u64" | "f32" | "f64";

/** A kernel's parameters as the driver takes them. One block serves every launch of the kernel. */
export class ParamBlock {
  readonly bytes: Uint8Array;
  readonly #view: DataView;

  constructor(length: number) {
    this.bytes = new Uint8Array(new ArrayBuffer(length));
    this.#view = new DataView(this.bytes.buffer);
  }

  /** A signed integer goes in as its bits. */
  set(offset: number, type: ScalarSlot, value: number | bigint): void {
    const view = this.#view;
    if (typeof value === "bigint") view.setBigUint64(offset, value, true);
    else if (type === "u64") {
      // The store keeps the low 32 bits.
      view.setUint32(offset, value, true);
      view.setUint32(offset + 4, Math.floor(value / 2 ** 32), true);
    } else if (type === "u32") view.setUint32(offset, value, true);
    else if (type === "f32") view.setFloat32(offset, value, true);
    else if (type === "f64") view.setFloat64(offset, value, true);
    else view.setUint8(offset, value);
  }
}

/** Where a kernel finds an array. One that is used in place must be aligned as the kernel assumes. */
export function arrayAddress(driver: CudaDriver, array: ArrayArgument<Address>, alignment: number): Address {
  if (array.span !== undefined) return array.span.memory + array.span.offset;
  if (array.host === undefined || array.length === 0) return 0;
  const address = driver.addressOf(array.host);
  if (address % alignment === 0) return address;
  throw new OffloadError(
    "UNSUPPORTED",
    `An array's buffer does not start at a multiple of ${alignment} bytes, so the GPU cannot use it in place. ` +
      'Copy it into a new typed array, or set memory: "copy".',
  );
}
