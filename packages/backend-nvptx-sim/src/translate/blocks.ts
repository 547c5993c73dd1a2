/** A function's basic blocks, their order, and the registers that are live between them. */
import type { Register } from "../ptx/syntax.ts";
import type { Flow } from "./writer.ts";

/** One translated instruction. */
export interface Step {
  /** A condition, if the instruction has one. */
  readonly guard: string | undefined;
  readonly lines: readonly string[];
  readonly flow: Flow | undefined;
  readonly reads: readonly Register[];
  readonly writes: readonly Register[];
}

export interface Block {
  /** Only the last has a flow. */
  readonly steps: Step[];
  /** Where it goes if its last step lets it. */
  next: Block | undefined;
  /** Of the last step's branch or table. */
  targets: Block[];
  /** Its place in the order. The first block is empty, and nothing jumps to it. */
  position: number;
}

export function successors(block: Block): Block[] {
  return block.next === undefined ? block.targets : [...block.targets, block.next];
}

function targetsOf(flow: Flow | undefined): readonly number[] {
  if (flow?.kind === "branch") return [flow.target];
  return flow?.kind === "table" ? flow.targets : [];
}

/** Reverse postorder, so that only loops jump backward. Where there is a choice it keeps to the text's order. */
function order(entry: Block): Block[] {
  const finished: Block[] = [];
  const seen = new Set([entry]);
  const byText = (block: Block): Block[] => successors(block).toSorted((a, b) => a.position - b.position);
  const path = [{ block: entry, rest: byText(entry) }];
  for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
    const next = top.rest.pop();
    if (next === undefined) finished.push(path.pop()!.block);
    else if (!seen.has(next)) {
      seen.add(next);
      path.push({ block: next, rest: byText(next) });
    }
  }
  return finished.reverse();
}

/** The reachable blocks, in order. The last step must not fall through. */
export function findBlocks(steps: readonly Step[]): Block[] {
  const leaders = new Set(steps.flatMap((step) => targetsOf(step.flow)));
  const entry: Block = { steps: [], next: undefined, targets: [], position: -1 };
  const starting = new Map<number, Block>();
  let current = entry;
  steps.forEach((step, index) => {
    const last = current.steps.at(-1);
    if (last === undefined || last.flow !== undefined || leaders.has(index) || step.flow?.kind === "call") {
      const block: Block = { steps: [], next: undefined, targets: [], position: index };
      const leaves = last?.flow !== undefined && last.flow.kind !== "wait" && last.flow.kind !== "call";
      if (!leaves || last.guard !== undefined) current.next = block;
      starting.set(index, block);
      current = block;
    }
    current.steps.push(step);
  });
  for (const block of starting.values()) {
    block.targets = targetsOf(block.steps.at(-1)!.flow).map((index) => starting.get(index)!);
  }
  const blocks = order(entry);
  blocks.forEach((block, position) => {
    block.position = position;
  });
  return blocks;
}

/** For each block, the registers whose values at its start may still be read. */
export function liveRegisters(blocks: readonly Block[]): Set<Register>[] {
  const live = blocks.map(() => new Set<Register>());
  const overwritten = blocks.map(() => new Set<Register>());
  const predecessors = blocks.map((): number[] => []);
  const pending: [position: number, register: Register][] = [];
  const markLive = (position: number, register: Register): void => {
    if (overwritten[position]!.has(register) || live[position]!.has(register)) return;
    live[position]!.add(register);
    pending.push([position, register]);
  };
  for (const block of blocks) {
    for (const successor of successors(block)) predecessors[successor.position]!.push(block.position);
    for (const { reads, writes, guard } of block.steps) {
      for (const register of reads) markLive(block.position, register);
      if (guard === undefined) for (const register of writes) overwritten[block.position]!.add(register);
    }
  }
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    for (const predecessor of predecessors[item[0]]!) markLive(predecessor, item[1]);
  }
  return live;
}
