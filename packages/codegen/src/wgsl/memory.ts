/** What a kernel does with each array, and the variables for those that are not parameters. */
import {
  type ArrayRef,
  type ConstantArray,
  type GlobalArray,
  type KernelIR,
  type LocalArray,
  type StatementOf,
  typeOfElement,
  walk,
} from "@offload-ts/compiler/ir";
import { elementBytes } from "@offload-ts/core/plugin";
import { accessors, cellType, type Holder, holderFor, isNarrow } from "./accessors.ts";
import { type ArrayUse, BINDING, type Operation, type ParamUse } from "./signature.ts";
import { bitsOfReal } from "./values.ts";

/** A constant that is indexed at run time may be copied for each thread, so longer tables go in a buffer. */
const LONGEST_CONSTANT = 64;

export type Access = StatementOf<"load" | "store" | "atomic">;

export function operationOf(statement: Access, usesResult: boolean): Operation {
  if (statement.kind === "load") return statement.results.length > 1 ? "load4" : "load";
  if (statement.kind === "store") return statement.args.length > 2 ? "store4" : "store";
  return statement.array.element === "f32" && statement.op === "add" && !usesResult ? "tally" : statement.op;
}

/** WGSL rounds each team variable up to 16 bytes. */
export function teamBytesOf(words: number): number {
  return Math.ceil(words / 4) * 16;
}

export class Memory {
  readonly #operations = new Map<number, { readonly array: ArrayRef; readonly operations: Set<Operation> }>();
  readonly #atomic = new Set<number>();
  /** The team arrays that are stored to an element at a time. The others hold vectors, whose parts no two threads may write. */
  readonly #scalar = new Set<number>();
  readonly #ownRuns: ReadonlySet<number>;

  constructor({ body, arrays }: KernelIR) {
    this.#ownRuns = new Set(arrays.filter((array) => array.space === "global" && array.ownsRuns).map(({ id }) => id));
    walk(body, (statement) => {
      if (statement.kind === "atomic") this.#atomic.add(statement.array.id);
      if (statement.kind === "store" && statement.args.length === 2) this.#scalar.add(statement.array.id);
    });
  }

  /**
   * An element of a team's array, or four, where that is a plain word or vector. WebGPU clamps each index that it cannot prove in range,
   * and it proves nothing across a call.
   */
  cell(array: ArrayRef, index: string, isWide: boolean): string | undefined {
    if (!this.#isPlain(array) || (isWide && !this.#holdsVectors(array))) return undefined;
    if (!this.#operations.has(array.id)) this.#operations.set(array.id, { array, operations: new Set() });
    if (!this.#holdsVectors(array)) return `team${array.id}[${index}]`;
    return `team${array.id}[${index} / 4u]${isWide ? "" : `[${index} % 4u]`}`;
  }

  #isPlain({ space, element, id }: ArrayRef): boolean {
    return space === "team" && !isNarrow(element) && !this.#atomic.has(id);
  }

  #holdsVectors(array: ArrayRef): boolean {
    return this.#isPlain(array) && !this.#scalar.has(array.id);
  }

  /** The name of the function that does this. */
  use(array: ArrayRef, operation: Operation): string {
    const known = this.#operations.get(array.id) ?? { array, operations: new Set() };
    this.#operations.set(array.id, known);
    known.operations.add(operation);
    return `${operation}_${array.id}`;
  }

  params(): ParamUse[] {
    return this.#in<GlobalArray>("global").map(([{ id, param }, use]) => ({
      ...use,
      param,
      ownsRuns: this.#ownRuns.has(id),
    }));
  }

  /** Narrow elements get a word each while they fit in `room`, since shared words need atomics. */
  team(room: number): { declarations: string[]; bytes: number } {
    const arrays = this.#in<LocalArray>("team");
    const wordsOf = ({ length, element }: LocalArray, packed: boolean): number =>
      packed ? Math.ceil((length * elementBytes(element)) / 4) : length;
    const total = (packed: boolean): number =>
      arrays.reduce((sum, [array]) => sum + teamBytesOf(wordsOf(array, packed)), 0);
    const packed = total(false) > room;
    const declarations = arrays.flatMap(([array, use]) => {
      const [holder, words] = [holderFor(`team${array.id}`, [use], packed, true), wordsOf(array, packed)];
      if (!this.#holdsVectors(array)) return declare("workgroup", holder, words, use);
      return declare("workgroup", { ...holder, shape: "vectors" }, Math.ceil(words / 4), use);
    });
    return { declarations, bytes: total(packed) };
  }

  private(): { declarations: string[]; bytes: number } {
    let bytes = 0;
    const declarations = this.#in<LocalArray>("private").flatMap(([array, use]) => {
      const packed = array.length > LONGEST_CONSTANT;
      const words = packed ? Math.ceil((array.length * elementBytes(array.element)) / 4) : array.length;
      bytes += 4 * words;
      return declare("private", holderFor(`own${array.id}`, [use], packed, false), words, use);
    });
    return { declarations, bytes };
  }

  constants(): { declarations: string[]; tables: number[] } {
    let tables: number[] = [];
    const declarations = this.#in<ConstantArray>("constant").flatMap(([array, use]) => {
      const words = array.data.map((value) => (array.element === "f32" ? bitsOfReal(value) : value >>> 0));
      const inBuffer = words.length > LONGEST_CONSTANT;
      const name = inBuffer ? "tables" : `table${array.id}`;
      const holder: Holder = { name, word: "u32", shape: "plain", packed: false, onlyTallied: false };
      const loads = accessors(
        { ...use, element: typeOfElement(use.element) as "u32" },
        holder,
        `${inBuffer ? tables.length : 0}u`,
      );
      if (!inBuffer) return [`const ${name} = array<u32, ${words.length || 1}>(${words.join(", ")});`, ...loads];
      tables = tables.concat(words);
      return loads;
    });
    if (tables.length > 0) declarations.push(`@group(0) @binding(${BINDING.tables}) var<storage> tables: array<u32>;`);
    return { declarations, tables };
  }

  #in<Kind extends ArrayRef>(space: ArrayRef["space"]): [Kind, ArrayUse][] {
    return [...this.#operations.values()]
      .filter(({ array }) => array.space === space)
      .map(({ array, operations }) => [
        array as Kind,
        { id: array.id, element: array.element, operations: [...operations] },
      ]);
  }
}

function declare(space: string, holder: Holder, words: number, use: ArrayUse): string[] {
  return [`var<${space}> ${holder.name}: array<${cellType(holder)}, ${words || 1}>;`, ...accessors(use, holder)];
}
