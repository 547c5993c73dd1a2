import type { Layout } from "@offload-ts/compiler/lanes";
import { type Awaitable, OffloadError } from "@offload-ts/core/plugin";

/** A kernel's code for each layout that its launches have needed. */
export class Variants<Variant extends object> {
  /** Dropped by `dispose`, with all that it holds. */
  #build: ((layout: Layout) => Promise<Variant>) | undefined;
  readonly #variants = new Map<Layout, Awaitable<Variant>>();

  constructor(build: (layout: Layout) => Promise<Variant>) {
    this.#build = build;
  }

  get(layout: Layout): Awaitable<Variant> {
    if (!this.#variants.has(layout)) {
      const building = this.#build!(layout);
      this.#variants.set(layout, building);
      building.then(
        (variant) => this.#build && this.#variants.set(layout, variant),
        // A refusal stays, so that no launch waits for a hanging compiler again.
        (error) => (error instanceof OffloadError && error.code === "UNSUPPORTED") || this.#variants.delete(layout),
      );
    }
    return this.#variants.get(layout)!;
  }

  /** Disposes of each, now or once it is built: a launch that was aborted leaves its build running. */
  dispose(dispose: (variant: Variant) => void): void {
    for (const variant of this.#variants.values()) {
      if ("then" in variant) variant.then(dispose, () => {});
      else dispose(variant);
    }
    this.#variants.clear();
    this.#build = undefined;
  }
}
