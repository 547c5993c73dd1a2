import type { Handle } from "./driver/api.ts";
import type { System } from "./system.ts";

/** A completion signal: 1 until its packet or copy is done, then 0. */
export interface Signal {
  readonly handle: Handle;
  /** What completes it, and all that wait for it. It is reset only when none is left. */
  users: number;
}

export class Signals {
  readonly #system: System;
  readonly #all: Handle[] = [];
  readonly #spare: Signal[] = [];

  constructor(system: System) {
    this.#system = system;
  }

  /** It starts with one user. */
  take(): Signal {
    const reused = this.#spare.pop();
    if (reused) this.#system.hsa.hsa_signal_store_screlease(reused.handle, 1);
    const handle =
      reused?.handle ?? this.#system.get("hsa_signal_create", (hsa, out) => hsa.hsa_signal_create(1, [], out));
    if (!reused) this.#all.push(handle);
    return { handle, users: 1 };
  }

  give(signal: Signal): void {
    if (--signal.users === 0) this.#spare.push(signal);
  }

  destroyAll(): void {
    for (const handle of this.#all.splice(0)) this.#system.hsa.hsa_signal_destroy(handle);
  }
}
