/**
 * Integer arithmetic that runs from narrow loads to a narrow store, as an image filter's does, is repeated in lanes of
 * 16 bits, twice as many to a register. The store takes that result, and the C compiler drops the other if it is unused.
 * Where a work item treats the four bytes of a pixel alike, its lane of 32 bits holds two of them at a time.
 */
import type { Operator } from "@offload-ts/compiler/ir";
import { type LaneBody, type LaneStatement, type LaneValue, UpperBounds, walkLanes } from "@offload-ts/compiler/lanes";
import type { Memory } from "./memory.ts";
import type { Prelude } from "./prelude.ts";
import { bitsOf, SYMBOLS } from "./scalars.ts";

type Access = Extract<LaneStatement, { kind: "load" | "store" }>;
type Records = Extract<LaneStatement, { kind: "loadInterleaved" | "storeInterleaved" }>;

/** How to get a value's low 16 bits: from which others, and by what expression for one register. */
interface Recipe {
  readonly from: readonly LaneValue[];
  expression(operands: readonly string[], register: number): string;
}

/** Two values in the halves of each lane of 32 bits, and how to get them. */
interface Pair {
  readonly name: string;
  readonly from: readonly Pair[];
  expression(operands: readonly string[], register: number): string;
}

/** The low bits of their results depend only on the low bits of their operands. */
const MODULAR = new Set<Operator>(["add", "sub", "mul", "and", "or", "xor"]);
const LIMIT = 2 ** 16;

function movesPixels({ array, args, results }: Records): boolean {
  return array.element === "u8" && args[0].lanes === 1 && args.length + results.length === 5;
}

export class Shorts {
  private readonly c: Prelude;
  private readonly memory: Memory;
  private readonly scalar: (value: LaneValue) => string;
  private readonly upperBounds = new UpperBounds();
  private readonly definitions = new Map<number, LaneStatement>();
  private readonly recipes = new Map<number, Recipe>();
  private readonly needed = new Set<number>();
  private readonly pairs = new Map<string, Pair | undefined>();

  constructor(prelude: Prelude, memory: Memory, scalar: (value: LaneValue) => string, body: LaneBody) {
    this.c = prelude;
    this.memory = memory;
    this.scalar = scalar;
    walkLanes(body, (statement) => {
      const [result] = statement.results;
      this.upperBounds.note(statement);
      if (this.stores(statement)) this.need(statement.args[1]!);
      if (!result || result.lanes === 1 || (result.type !== "i32" && result.type !== "u32")) return;
      for (const { id } of statement.results) this.definitions.set(id, statement);
      if (result.lanes < 2 * prelude.unit) return;
      const recipe = this.recipeFor(statement);
      if (recipe?.from.every((value) => this.has(value))) this.recipes.set(result.id, recipe);
    });
  }

  private has(value: LaneValue): boolean {
    return value.kind === "constant" || this.recipes.has(value.id);
  }

  private need(value: LaneValue): void {
    if (value.kind === "constant" || this.needed.has(value.id)) return;
    this.needed.add(value.id);
    for (const operand of this.recipes.get(value.id)!.from) this.need(operand);
  }

  private isPlain(access: Access): boolean {
    const isMasked = access.args.length > (access.kind === "load" ? 1 : 2);
    return bitsOf(access.array.element) < 32 && access.args[0].lanes === 1 && !isMasked && !access.stride;
  }

  private stores(statement: LaneStatement): statement is Extract<Access, { kind: "store" }> {
    if (statement.kind !== "store" || !this.isPlain(statement)) return false;
    return statement.args[1].kind === "temp" && this.has(statement.args[1]);
  }

  private address({ array, args: [index] }: Access, register: number): string {
    return this.memory.address(`a${array.id}`, this.scalar(index), register * 2 * this.c.unit);
  }

  private recipeFor(statement: LaneStatement): Recipe | undefined {
    if (statement.kind === "load" && this.isPlain(statement)) {
      return {
        from: [],
        expression: (_, register) => this.load(statement.array.element, this.address(statement, register)),
      };
    }
    if (statement.kind === "splat") return { from: [], expression: () => this.splat(this.scalar(statement.args[0])) };
    if (statement.kind !== "compute") return undefined;
    const { op, args } = statement;
    const [x, count] = args as [LaneValue, LaneValue];
    if (op === "convert") return { from: args, expression: ([a]) => a! };
    if (MODULAR.has(op)) return { from: args, expression: ([a, b]) => `${a} ${SYMBOLS[op]} ${b}` };
    if ((op !== "shl" && op !== "shr") || count.kind !== "constant" || count.value < 0) return undefined;
    const keepsAllBits = op === "shl" || this.upperBounds.of(x) < LIMIT;
    if (!keepsAllBits || count.value > 15) return op === "shr" ? this.highProduct(x, count.value) : undefined;
    return { from: [x], expression: ([a]) => `${a} ${op === "shl" ? "<<" : ">>"} ${count.value}` };
  }

  /** A product with a constant, shifted down, as small quotients are made. */
  private highProduct(product: LaneValue, shift: number): Recipe | undefined {
    const definition = product.kind === "temp" ? this.definitions.get(product.id) : undefined;
    if (definition?.kind !== "compute" || definition.op !== "mul" || !(this.upperBounds.of(product) < 2 ** 31))
      return undefined;
    const [x, factor] = definition.args as [LaneValue, LaneValue];
    const scaled = factor.kind === "constant" ? factor.value * 2 ** Math.max(0, 16 - shift) : LIMIT;
    if (scaled >= LIMIT || this.upperBounds.of(x) >= LIMIT || shift > 31) return undefined;
    const portable = (): string =>
      `for (int l = 0; l < ${2 * this.c.unit}; l++) a[l] = (u32)a[l] * b[l] >> 16; return a;`;
    const high = (a: string): string =>
      this.c.call("high_shorts", "shorts (shorts a, shorts b)", portable, a, this.splat(`${scaled}`));
    return { from: [x], expression: ([a]) => `${high(a!)} >> ${Math.max(0, shift - 16)}` };
  }

  private splat(scalar: string): string {
    return `((shorts){0} + (u16)${scalar})`;
  }

  private load(element: string, address: string): string {
    const isByte = bitsOf(element) === 8;
    const type = isByte ? `w${element}` : "shorts";
    const copy = (): string => `${type} r; __builtin_memcpy(&r, p, sizeof r); return r;`;
    const loaded = this.c.call(`load_${type}`, `${type} (const void *p)`, copy, address);
    const widen = (): string => "return __builtin_convertvector(a, shorts);";
    return isByte ? this.c.call(`widen_${element}`, `shorts (${type} a)`, widen, loaded) : loaded;
  }

  private registers(value: LaneValue): string[] {
    return Array.from({ length: value.lanes / (2 * this.c.unit) }, (_, at) =>
      value.kind === "temp" ? `s${value.id}_${at}` : this.splat(`${value.value}`),
    );
  }

  /** The lines that give a statement's result in 16 bits, if a store needs that. */
  definitionOf(statement: LaneStatement): string[] {
    const [result] = statement.results;
    if (statement.kind === "loadInterleaved" && movesPixels(statement)) {
      return this.pixels(statement, result!).map(
        (address, at) => `shorts w${result!.id}_${at} = (shorts)${this.memory.load("u32", address, undefined)};`,
      );
    }
    if (!result || !this.needed.has(result.id)) return [];
    const { from, expression } = this.recipes.get(result.id)!;
    const operands = from.map((operand) => this.registers(operand));
    return this.registers(result).map(
      (name, at) =>
        `shorts ${name} = ${expression(
          operands.map((each) => each[at]!),
          at,
        )};`,
    );
  }

  /** The address of each register's worth of pixels. */
  private pixels({ array, args: [index] }: Records, { lanes }: LaneValue): string[] {
    const { unit } = this.c;
    return Array.from({ length: lanes / unit }, (_, at) =>
      this.memory.address(`a${array.id}`, this.scalar(index), 4 * at * unit),
    );
  }

  /** Undefined unless the two are worked out in the same way, from the first and third or second and fourth bytes. */
  private pairOf(low: LaneValue, high: LaneValue): Pair | undefined {
    const halves = [low, high].map((value) => (value.kind === "temp" ? `t${value.id}` : `c${value.value & 0xffff}`));
    const name = halves.join("");
    if (!this.pairs.has(name)) {
      const recipe = this.recipeForPair(low, high);
      this.pairs.set(name, recipe && { name, ...recipe });
    }
    return this.pairs.get(name);
  }

  private recipeForPair(low: LaneValue, high: LaneValue): Omit<Pair, "name"> | undefined {
    if (low.kind === "constant" && high.kind === "constant") {
      const word = ((low.value & 0xffff) | (high.value << 16)) >>> 0;
      return { from: [], expression: () => `(shorts)((vu32){0} + ${word}u)` };
    }
    const [x, y] = [low, high].map((value) => (value.kind === "temp" ? this.definitions.get(value.id) : undefined));
    if (!x || !y || x.kind === "load" || y.kind === "load") return undefined;
    if (x.kind === "loadInterleaved") {
      const [field, other] = [low, high].map((value) =>
        x.results.findIndex(({ id }) => "id" in value && id === value.id),
      );
      if (!movesPixels(x) || other !== field! + 2) return undefined;
      return { from: [], expression: (_, at) => `w${x.results[0]!.id}_${at} ${field === 0 ? "& 255" : ">> 8"}` };
    }
    const [first, second] = [this.recipeFor(x), this.recipeFor(y)];
    if (!first || !second || first.expression(["a", "b"], 0) !== second.expression(["a", "b"], 0)) return undefined;
    const from = first.from.map((value, at) => this.pairOf(value, second.from[at]!));
    return from.every((pair) => pair !== undefined) ? { from, expression: first.expression } : undefined;
  }

  /** One block for each register of a store of pixels from 16 bits; undefined if it cannot be made so. */
  storePixels(statement: Records): string[] | undefined {
    if (statement.kind !== "storeInterleaved" || !movesPixels(statement)) return undefined;
    const fields = statement.args.slice(1);
    const [even, odd] = [0, 1].map((field) => this.pairOf(fields[field]!, fields[field + 2]!));
    if (!even || !odd) return undefined;
    const inOrder = new Set<Pair>();
    const add = (pair: Pair): void => {
      if (inOrder.has(pair)) return;
      pair.from.forEach(add);
      inOrder.add(pair);
    };
    [even, odd].forEach(add);
    return this.pixels(statement, fields[0]!).map((address, at) => {
      const lines = [...inOrder].map(
        ({ name, from, expression }) =>
          `shorts ${name} = ${expression(
            from.map((pair) => pair.name),
            at,
          )};`,
      );
      const stored = this.memory.store("u32", address, `(vu32)((${even.name} & 255) | ${odd.name} << 8)`, undefined);
      return `{ ${lines.join(" ")} ${stored}; }`;
    });
  }

  /** One expression for each register of a store from 16 bits; undefined for any other statement. */
  store(statement: LaneStatement): string[] | undefined {
    if (!this.stores(statement)) return undefined;
    const type = bitsOf(statement.array.element) === 8 ? "wu8" : "shorts";
    const copy = (): string => "__builtin_memcpy(p, &a, sizeof a);";
    const narrow = (): string => "return __builtin_convertvector(a, wu8);";
    return this.registers(statement.args[1]).map((register, at) => {
      const stored = type === "shorts" ? register : this.c.call("narrow_shorts", "wu8 (shorts a)", narrow, register);
      return this.c.call(`store_${type}`, `void (void *p, ${type} a)`, copy, this.address(statement, at), stored);
    });
  }
}
