/**
 * Turns ordered blocks into JavaScript's loops and labelled blocks, which its compilers optimise far better than a
 * `switch` in a loop. A jump into the middle of a loop sets `pc` and goes to the loop's top, which sends it on. A
 * suspended thread resumes in the same way.
 */
import { type Block, successors } from "./blocks.ts";

/** JavaScript's parser is recursive, and gives up at a few thousand. */
const MAX_DEPTH = 600;

/** Writes a block's statements, given the statement for each jump that it makes. */
export type BlockWriter = (block: Block, jump: (to: Block) => string) => string;

/** A loop, or the whole function. It covers the blocks from `start` through `end`. */
interface Level {
  readonly start: number;
  readonly end: number;
  readonly outer: Level | undefined;
  /** Blocks by position, and inner loops. */
  readonly items: (number | Level)[];
  /** For each start of an item that is jumped to, the earliest block that does; -1 for the level's top. */
  readonly earliest: Map<number, number>;
  /** For each value of `pc` at its top, the start of the item to go to. */
  readonly entries: Map<number, number>;
}

function startOf(item: number | Level): number {
  return typeof item === "number" ? item : item.start;
}

function newLevel(start: number, end: number, outer: Level | undefined): Level {
  return { start, end, outer, items: [], earliest: new Map(), entries: new Map() };
}

/** For each loop's first block, its last. Loops that overlap are stretched until they nest. */
function findLoops(blocks: readonly Block[]): Map<number, number> {
  const ends = new Map<number, number>();
  for (const block of blocks) {
    for (const { position } of successors(block)) if (position <= block.position) ends.set(position, block.position);
  }
  const later: number[] = [];
  for (const start of [...ends.keys()].sort((a, b) => b - a)) {
    while (later.length > 0 && later.at(-1)! <= ends.get(start)!) {
      ends.set(start, Math.max(ends.get(start)!, ends.get(later.pop()!)!));
    }
    later.push(start);
  }
  return ends;
}

class NestedLayout {
  depth = 0;
  private readonly root: Level;
  private readonly levelOf: Level[] = [];
  private readonly texts: string[];

  constructor(blocks: readonly Block[], resumed: Iterable<Block>, write: BlockWriter) {
    const loops = findLoops(blocks);
    this.root = newLevel(0, blocks.length - 1, undefined);
    let level = this.root;
    for (const { position } of blocks) {
      while (position > level.end) level = level.outer!;
      if (loops.has(position)) {
        level = newLevel(position, loops.get(position)!, level);
        level.outer!.items.push(level);
      }
      level.items.push(position);
      this.levelOf.push(level);
    }
    for (const { position } of resumed) this.addEntry(this.root, position);
    this.texts = blocks.map((block) => write(block, (to) => this.jump(block.position, to.position)));
  }

  text(level = this.root, outerDepth = 0): string {
    const opening = this.nestLabels(level);
    const lines: string[] = [];
    let depth = outerDepth;
    const open = (at: number): void => {
      for (const label of opening.get(at) ?? []) lines.push(`b${label}: {`);
      depth += opening.get(at)?.length ?? 0;
      this.depth = Math.max(this.depth, depth);
    };
    open(-1);
    if (level.entries.size > 0) {
      const cases = [...level.entries].map(
        ([pc, start]) => `case ${pc}: ${pc === start ? "pc = 0; " : ""}break b${start};`,
      );
      lines.push(`if (pc !== 0) switch (pc) { ${cases.join(" ")} }`);
    }
    for (const item of level.items) {
      if (level.earliest.has(startOf(item))) {
        lines.push("}");
        depth--;
      }
      open(startOf(item));
      if (this.depth > MAX_DEPTH) break;
      lines.push(
        typeof item === "number" ? this.texts[item]! : `l${item.start}: for (;;) {\n${this.text(item, depth + 1)}\n}`,
      );
    }
    return lines.join("\n");
  }

  /** The item of `level` that holds a block. */
  private itemAt(level: Level, position: number): number | Level {
    let item: number | Level = position;
    for (let inner = this.levelOf[position]!; inner !== level; inner = inner.outer!) item = inner;
    return item;
  }

  private aim(level: Level, start: number, from: number): void {
    level.earliest.set(start, Math.min(level.earliest.get(start) ?? from, from));
  }

  private addEntry(level: Level, position: number): void {
    const item = this.itemAt(level, position);
    level.entries.set(position, startOf(item));
    this.aim(level, startOf(item), -1);
    if (startOf(item) !== position) this.addEntry(item as Level, position);
  }

  private jump(from: number, to: number): string {
    if (to <= from) return `continue l${to};`;
    let level = this.levelOf[from]!;
    while (to > level.end) level = level.outer!;
    const item = this.itemAt(level, to);
    this.aim(level, startOf(item), startOf(this.itemAt(level, from)));
    if (startOf(item) === to) return `break b${to};`;
    this.addEntry(item as Level, to);
    return `pc = ${to}; break b${startOf(item)};`;
  }

  /** The labelled blocks that open before each item, outermost first. One opens earlier where two would cross. */
  private nestLabels(level: Level): Map<number, number[]> {
    const opening = new Map<number, number[]>();
    const closed: { opensAt: number; label: number }[] = [];
    for (const [label, from] of [...level.earliest].sort(([a], [b]) => a - b)) {
      let opensAt = from;
      while (closed.length > 0 && closed.at(-1)!.label > from) opensAt = Math.min(opensAt, closed.pop()!.opensAt);
      closed.push({ opensAt, label });
      if (!opening.has(opensAt)) opening.set(opensAt, []);
      opening.get(opensAt)!.push(label);
    }
    for (const labels of opening.values()) labels.reverse();
    return opening;
  }
}

function flatLayout(blocks: readonly Block[], write: BlockWriter): string {
  const cases = blocks.map(
    (block) => `case ${block.position}: ${write(block, (to) => `pc = ${to.position}; continue top;`)}`,
  );
  return `top: for (;;) switch (pc) {\n${cases.join("\n")}\n}`;
}

/** The statements of a function that starts at the block whose position is in `pc`: 0, or one of `resumed`. */
export function layOut(blocks: readonly Block[], resumed: Iterable<Block>, write: BlockWriter): string {
  if (findLoops(blocks).size > MAX_DEPTH) return flatLayout(blocks, write);
  const nested = new NestedLayout(blocks, resumed, write);
  const text = nested.text();
  return nested.depth > MAX_DEPTH ? flatLayout(blocks, write) : text;
}
