import type { Handle, Status } from "@offload-ts/backend-gcn/driver";
import { fail, hex } from "./statuses.ts";

/** No handle is ever used twice, even for another kind of thing. Like real ones, they do not fit 32 bits. */
let lastHandle = 0x5500_0000_0000;

function nextHandle(): Handle {
  lastHandle += 64;
  return lastHandle;
}

export class Handles<T> {
  private readonly live = new Map<Handle, T>();
  private readonly kind: string;
  private readonly invalid: Status;

  constructor(kind: string, invalid: Status) {
    this.kind = kind;
    this.invalid = invalid;
  }

  get size(): number {
    return this.live.size;
  }

  add(item: T, handle: Handle = nextHandle()): Handle {
    this.live.set(handle, item);
    return handle;
  }

  get(handle: Handle): T {
    return this.live.get(handle) ?? fail(this.invalid, `${hex(handle)} is no ${this.kind}, or one that was destroyed`);
  }

  take(handle: Handle): T {
    const item = this.get(handle);
    this.live.delete(handle);
    return item;
  }

  values(): T[] {
    return [...this.live.values()];
  }

  takeAll(): T[] {
    const items = this.values();
    this.live.clear();
    return items;
  }
}
