import { type Handle, STATUS } from "@offload-ts/backend-nvptx/driver";
import { demand } from "./statuses.ts";

/** One count for all kinds, so that a handle of the wrong kind is never valid. */
let lastHandle = 0;

export function newHandle(): Handle {
  return ++lastHandle;
}

/** The live objects of one kind, each with the context that it belongs to. */
export class Handles<Value> {
  private readonly entries = new Map<Handle, { value: Value; context: object }>();

  add(value: Value, context: object): Handle {
    const handle = newHandle();
    this.entries.set(handle, { value, context });
    return handle;
  }

  has(handle: Handle): boolean {
    return this.entries.has(handle);
  }

  /** Without `context`, it may belong to any. */
  get(handle: Handle, context?: object): Value {
    const entry = this.entries.get(handle);
    demand(entry && entry.context === (context ?? entry.context), STATUS.INVALID_HANDLE);
    return entry.value;
  }

  take(handle: Handle, context: object): Value {
    const value = this.get(handle, context);
    this.entries.delete(handle);
    return value;
  }

  drop(context: object): void {
    for (const [handle, entry] of this.entries) if (entry.context === context) this.entries.delete(handle);
  }
}
