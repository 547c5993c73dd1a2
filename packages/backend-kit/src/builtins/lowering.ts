/** Turns a graph's nodes into launches only. */
import type { GraphNode, Launch, LaunchNode, Span } from "@offload-ts/core/plugin";
import type { Builtin, Builtins } from "./cache.ts";
import { type FinisherShape, finisherFor, finishingLaunch, type PartialLists } from "./finisher.ts";
import { transferLaunch } from "./transfers.ts";

export interface LoweringTarget<Memory, Module> {
  readonly builtins: Builtins<Module>;
  /** The longest array that its kernels take. */
  readonly arrayBytes: number;
  readonly finisher: FinisherShape;
  /** It is called for every launch, and throws `UNSUPPORTED` for one that the target's graphs cannot hold. */
  partialsOf(node: LaunchNode<Memory, Module>): PartialLists | Promise<PartialLists>;
}

export type Step<Memory, Module> = Pick<LaunchNode<Memory, Module>, "module" | "launch" | "nextArgs">;

export interface Lowered<Memory, Module> {
  /** Each launch in turn leaves its partial results in the same memory, of this size. */
  readonly partialBytes: number;
  /** For that memory, from its word `first` on. */
  steps(partials: Span<Memory>, first: number): Step<Memory, Module>[];
}

/** Loads the built-in kernels that the nodes need. */
export async function lower<Memory, Module>(
  nodes: readonly GraphNode<Memory, Module>[],
  target: LoweringTarget<Memory, Module>,
): Promise<Lowered<Memory, Module>> {
  type Make = (partials: Span<Memory>, first: number) => Step<Memory, Module>;
  const { builtins } = target;
  const [makers, needed]: [Make[], Builtin[]] = [[], []];
  const add = (kernel: Builtin, launchFor: (...where: Parameters<Make>) => Launch<Memory>): void => {
    needed.push(kernel);
    makers.push((...where) => ({ module: builtins.moduleOf(kernel), launch: launchFor(...where) }));
  };
  let partialBytes = 0;
  for (const node of nodes) {
    if (node.kind !== "launch") {
      const [kernel, launch] = transferLaunch(node, target.arrayBytes);
      add(kernel, () => launch);
      continue;
    }
    const { types, count } = await target.partialsOf(node);
    partialBytes = Math.max(partialBytes, 8 * types.length * count);
    makers.push(() => node);
    for (const total of node.totals) {
      const finisher = finisherFor(total, { types, count }, target.finisher);
      add(finisher, (partials, first) => finishingLaunch(finisher, total, partials, first, count));
    }
  }
  await builtins.load(needed);
  return { partialBytes, steps: (partials, first) => makers.map((make) => make(partials, first)) };
}
