import type { Resource } from "@offload-ts/backend-kit/gpu";
import type { Handle } from "./driver/api.ts";
import type { System } from "./system.ts";

/** A completion signal: 1 until its packet or copy is done, then 0. */
export interface Signal extends Resource {
  readonly handle: Handle;
  /** A reference count of what completes it and all that wait for it. It is reset only when none is left. */
  users: number;
}

/** Adds a user, who must release it. */
export function retain(signal: Signal): Signal {
  signal.users++;
  return signal;
}

/** A device's pool of signals. */
export class Signals {
  readonly #system: System;
  readonly #all: Signal[] = [];
  readonly #spare: Signal[] = [];

  constructor(system: System) {
    this.#system = system;
  }

  /** It starts with one user. */
  take(): Signal {
    const signal = this.#spare.pop() ?? this.#create();
    this.#system.hsa.hsa_signal_store_screlease(signal.handle, 1);
    signal.users = 1;
    return signal;
  }

  destroyAll(): void {
    for (const { handle } of this.#all.splice(0)) this.#system.hsa.hsa_signal_destroy(handle);
  }

  #create(): Signal {
    const handle = this.#system.get("hsa_signal_create", (hsa, out) => hsa.hsa_signal_create(1, [], out));
    const signal: Signal = { handle, users: 0, release: () => void (--signal.users === 0 && this.#spare.push(signal)) };
    this.#all.push(signal);
    return signal;
  }
}
