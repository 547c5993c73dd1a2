import type { KernelIR } from "@offload-ts/compiler/ir";
import { type Layout, layoutOf, type Target } from "@offload-ts/compiler/lanes";
import { type Awaitable, type Launch, OffloadError } from "@offload-ts/core/plugin";

type Outline = Pick<KernelIR, "threads" | "rank">;

/** A loaded kernel: its code for each layout that its launches have needed. */
export class Module<Variant extends object> {
  readonly #outline: Outline;
  readonly #target: Target;
  /** Dropped by `dispose`, with all that it holds. */
  #build: ((layout: Layout) => Promise<Variant>) | undefined;
  readonly #variants = new Map<Layout, Awaitable<Variant>>();

  constructor({ threads, rank }: Outline, target: Target, build: (layout: Layout) => Promise<Variant>) {
    this.#outline = { threads, rank };
    this.#target = target;
    this.#build = build;
  }

  variantFor(launch: Pick<Launch, "range" | "args">): Awaitable<Variant> {
    const layout = layoutOf(this.#outline, this.#target, launch);
    return this.#variants.get(layout) ?? this.build(layout);
  }

  build(layout: Layout): Promise<Variant> {
    const building = this.#build!(layout);
    this.#variants.set(layout, building);
    building.then(
      (variant) => this.#build && this.#variants.set(layout, variant),
      // A refusal stays, so that no launch waits for a hanging compiler again.
      (error) => (error instanceof OffloadError && error.code === "UNSUPPORTED") || this.#variants.delete(layout),
    );
    return building;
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
