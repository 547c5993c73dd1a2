import type { Node } from "acorn";
import { Problem } from "../diagnostics.ts";
import { sameValue } from "../ir/fold.ts";
import type { LocalArray, RealType, Source, Statement, Value, Variable } from "../ir/types.ts";
import { LIMITS } from "../limits.ts";
import { MultiMap } from "../multimap.ts";
import type { Captures } from "../outer/capture.ts";
import type { Site } from "../sites.ts";
import type { PrivateBuffer } from "./buffers.ts";
import { RecordingBuilder } from "./differences.ts";
import type { Target } from "./flow.ts";
import type { JoinType } from "./join-types.ts";
import { type Rank, REAL, rankOf, type Slot, type Struct, UNDEFINED, type Val, WHOLE } from "./values.ts";

export interface NumberRules {
  readonly real: RealType;
  readonly checked: boolean;
  /** For the `Math` library, which is written for the machine: all that is not whole has the real type. */
  readonly library?: boolean;
  /** The positions, by `positionKey`, where whole arithmetic is to be done in f64 because it may pass 2^53. */
  readonly rounded?: ReadonlySet<string>;
}

/** What lasts from one reading of a kernel to the next, as the types that loops carry are brought to a fixed point. */
export class LoweringState {
  readonly rules: NumberRules;
  readonly captures: Captures;
  /** How many parameters come before those for outer values. */
  readonly userParams: number;
  readonly builder = new RecordingBuilder();
  readonly sources: Source[] = [];
  /** What comes before the body in every reading. */
  readonly prologue: Statement[] = [];
  /** For each loop, the join type of each slot that it changes. */
  readonly carried = new Map<string, Map<string, JoinType>>();
  /** The loops that make an array grow, and so are unrolled. */
  readonly unrolled = new Set<string>();
  /** For each loop, the fields that it gives to objects from before it, by their keys. */
  readonly addedFields = new MultiMap<string, readonly [object: string, name: string]>();
  /** The private arrays whose `buffer` is used. */
  readonly punned = new Set<string>();
  /** Outer values, by the capture that each stands for, and tables of constants, by their contents or their array. */
  readonly imports = new Map<unknown, Val>();
  /** Those of them that have a key, by key. */
  readonly lasting = new Map<string, Val>();
  readonly paths = new Map<string, number>();
  /** The positions of arithmetic on outer values, which rounds past 2^53 in an f32 kernel too. */
  readonly outerArithmetic = new Set<string>();
  /** The highest rank that each field of a reduced record has been given. */
  readonly fieldRanks = new Map<string, Rank>();
  /** Counts a work item's calls of `Math.random`. */
  draws: Variable | undefined;

  constructor(rules: NumberRules, captures: Captures, userParams: number) {
    this.rules = rules;
    this.captures = captures;
    this.userParams = userParams;
  }
}

/** The state of one reading of a kernel. */
export class Context {
  readonly state: LoweringState;
  readonly b: RecordingBuilder;
  readonly real: RealType;
  readonly sites: Site[] = [];
  /** Problems on paths that were then given up. They count only if this reading turns out to be the last. */
  readonly problems: Problem[] = [];
  /** A loop carried something unforeseen, so the kernel must be read again. */
  stale = false;

  /** Each write with the value that it replaced, so that a branch can be undone. */
  readonly trail: { readonly slot: Slot; readonly old: Val }[] = [];
  /** Every write and every undoing, in order, from which a join learns what each of its paths held. */
  readonly journal: { readonly slot: Slot; readonly value: Val; readonly undoes: boolean }[] = [];
  readonly slots = new Map<string, Slot>();
  /** Objects, arrays and functions, by key. */
  readonly identities = new Map<string, Val>();
  /** The objects that were made where paths join, each of which stands for one of its origins. */
  readonly copies: Struct[] = [];
  /** By the words of each. */
  readonly buffers = new Map<LocalArray, PrivateBuffer>();
  /** The private arrays that become variables if all their indices are constants. */
  readonly dissolving: LocalArray[] = [];
  /** Pairs of array parameters that a launch must not overlap. */
  readonly disjoint: [number, number][] = [];
  /** The branches, blocks and loops around this place, from the outermost. */
  readonly open: Target[] = [];
  /** Orders the births of slots and objects. */
  clock = 0;

  /** Stands for the chain of calls that led here. */
  path = 0;
  /** For each function, how many calls of it are in progress. */
  readonly calls = new Map<Node, number>();
  nesting = 0;
  privateBytes = 0;
  private assigned: string | undefined;
  private inside: readonly [index: Value, length: Value] | undefined;
  private depth = 0;
  private size = 0;
  private readonly keys = new Map<string, number>();

  constructor(state: LoweringState) {
    this.state = state;
    this.b = state.builder;
    this.real = state.rules.real;
  }

  /** The type that holds numbers of a rank above whole. */
  typeOf(rank: Rank): RealType {
    return rank === REAL || this.state.rules.library ? this.real : "f64";
  }

  fail(message: string): never {
    throw new Problem(message, this.b.at);
  }

  refuse(message: string): never {
    throw new Problem(message, this.b.at, true);
  }

  /** Counts work toward the limit on a kernel's size. */
  spend(amount: number): void {
    this.size += amount;
    if (this.size <= LIMITS.size) return;
    this.refuse(
      `With its calls inlined, the kernel has more than the limit of ${LIMITS.size} statements and expressions. ` +
        "Replace repeated calls with a loop, or split the kernel.",
    );
  }

  /** Counts small steps of bookkeeping, such as can grow with the square of a kernel's size. */
  spendSteps(count: number): void {
    this.spend(count / 64);
  }

  /** Runs `read` with new statements and problems placed at `node`. */
  at<T>(node: Node, source: { readonly index: number; readonly shift: number }, read: () => T): T {
    const outer = this.b.at;
    this.b.at = { source: source.index, offset: node.start - source.shift };
    try {
      this.spend(1);
      if (++this.depth > LIMITS.syntaxDepth) {
        this.refuse(
          `The code is nested deeper than the limit of ${LIMITS.syntaxDepth} levels. Name some of its parts.`,
        );
      }
      return read();
    } finally {
      this.depth--;
      this.b.at = outer;
    }
  }

  /** Runs `read` one step further along the path. */
  along<T>(step: string, read: () => T): T {
    const [outer, name, { paths }] = [this.path, this.key(step), this.state];
    if (!paths.has(name)) paths.set(name, paths.size + 1);
    this.path = paths.get(name)!;
    try {
      return read();
    } finally {
      this.path = outer;
    }
  }

  /** Runs `read`, which evaluates what is assigned to the target with that text. */
  assigning<T>(target: string, read: () => T): T {
    const outer = this.assigned;
    this.assigned = `${this.path} ${target}`;
    try {
      return read();
    } finally {
      this.assigned = outer;
    }
  }

  isAssigning(target: string): boolean {
    return this.assigned === `${this.path} ${target}`;
  }

  /** A name for something made here, which is unique in this reading and the same in the next. */
  key(what: string): string {
    const name = `${this.path}:${this.b.at?.offset}:${what}`;
    const count = this.keys.get(name) ?? 0;
    this.keys.set(name, count + 1);
    return count === 0 ? name : `${name}#${count}`;
  }

  register<T extends Val & { readonly key: string }>(val: T): T {
    this.identities.set(val.key, val);
    return val;
  }

  slot(key: string, value: Val, born = ++this.clock): Slot {
    const slot: Slot = { key, born, value: UNDEFINED, fractional: false, closed: false };
    this.slots.set(key, slot);
    this.initialise(slot, value);
    return slot;
  }

  /** A first value needs no undoing, unless merely passing it through a join could fault on another path. */
  initialise(slot: Slot, value: Val): void {
    if (value.kind === "whole" && value.unless) {
      this.write(slot, value);
      return;
    }
    slot.value = value;
    slot.fractional = rankOf(value) !== WHOLE;
  }

  read(slot: Slot): Val {
    return this.usable(slot.value);
  }

  usable(val: Val): Val {
    if (val.kind !== "unusable") return val;
    if (val.unroll !== undefined) this.unroll(val.unroll);
    return this.fail(val.why);
  }

  /** Has the next reading unroll a loop. */
  unroll(loop: string): void {
    this.stale ||= !this.state.unrolled.has(loop);
    this.state.unrolled.add(loop);
  }

  write(slot: Slot, value: Val): void {
    this.trail.push({ slot, old: slot.value });
    this.journal.push({ slot, value, undoes: false });
    slot.value = value;
    slot.written = true;
    slot.fractional ||= rankOf(value) !== WHOLE;
  }

  /** Undoes the writes since the trail had this length. */
  undo(mark: number): void {
    for (const { slot, old } of this.trail.splice(mark).reverse()) {
      slot.value = old;
      this.journal.push({ slot, value: old, undoes: true });
    }
  }

  /** Whether no other path has seen what was born then: since, none has parted from this one without joining it again. */
  isOnlyPathSince(born: number): boolean {
    return this.open.every(
      ({ forks, clock, edges }) => !(forks && clock > born) && !((edges.at(-1)?.clock ?? 0) >= born),
    );
  }

  site(site: Omit<Site, "at">): number {
    return this.sites.push({ ...site, at: this.b.at }) - 1;
  }

  /** Faults where `bad` holds, unless the kernel is unchecked. */
  check(bad: Value, site: Omit<Site, "at">, words: () => Value[] = () => []): void {
    if (!this.state.rules.checked || (bad.kind === "constant" && !bad.value)) return;
    this.b.if(bad, () => this.b.fault(this.site(site), ...words()));
  }

  /** Runs `read` where the front end's own test has shown an index to be from 0 to a length less 1. */
  withIndexInside<T>(index: Value, length: Value, read: () => T): T {
    const outer = this.inside;
    this.inside = [index, length];
    try {
      return read();
    } finally {
      this.inside = outer;
    }
  }

  /** Faults unless an index is from 0 to a length less 1. The site's one value is the index. */
  checkBounds(index: Value, length: Value, site: Omit<Site, "at">): void {
    const isInside =
      index.kind === "constant" && length.kind === "constant" && index.value >= 0 && index.value < length.value;
    const isKnown = this.inside !== undefined && sameValue(this.inside[0], index) && sameValue(this.inside[1], length);
    if (!this.state.rules.checked || isInside || isKnown) return;
    this.b.emit({ kind: "bounds", args: [index, length], results: [], site: this.site(site), at: this.b.at });
  }
}
