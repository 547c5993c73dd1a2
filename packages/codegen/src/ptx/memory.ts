import { type ArrayRef, type StatementOf, typeOfElement } from "@offload-ts/compiler/ir";
import { elementBytes } from "@offload-ts/core/plugin";
import { bitsOf, literal, suffixOf, type Writer } from "./writer.ts";

const SPACE = { global: "global", constant: "global", team: "shared", private: "local" } as const;
const SCOPE = { team: "cta", device: "gpu", system: "sys" } as const;
const BITWISE = { and: "and", or: "or", xor: "xor", exchange: "exch", compareExchange: "cas" } as const;

/** More team memory than this must be dynamic: one block, which all team arrays share. */
const STATIC_TEAM_BYTES = 48 * 1024;
const DYNAMIC_SYMBOL = "team_memory";

function sizeOf(array: Exclude<ArrayRef, { space: "global" }>): number {
  return Math.ceil(Math.max(1, array.length * elementBytes(array.element)) / 16) * 16;
}

/** A kernel's arrays: their declarations, and the instructions that reach them. */
export class Memory {
  /** For outside the entry, and for inside it. */
  readonly outer: string[] = [];
  readonly inner: string[] = [];
  readonly teamBytes: number;
  readonly dynamicBytes: number;
  readonly #writer: Writer;
  readonly #bases = new Map<number, string>();

  /** Emits the code that finds each array. */
  constructor(writer: Writer, arrays: readonly ArrayRef[]) {
    this.#writer = writer;
    this.teamBytes = arrays.reduce((sum, array) => sum + (array.space === "team" ? sizeOf(array) : 0), 0);
    this.dynamicBytes = this.teamBytes > STATIC_TEAM_BYTES ? this.teamBytes : 0;
    if (this.dynamicBytes > 0) this.outer.push(`.extern .shared .align 16 .b8 ${DYNAMIC_SYMBOL}[];`);

    let offset = 0;
    for (const array of arrays) {
      if (array.space === "team" && this.dynamicBytes > 0) {
        const start = writer.define("u32", "mov.u32", DYNAMIC_SYMBOL);
        this.#bases.set(array.id, writer.define("u32", "add.u32", start, offset));
        offset += sizeOf(array);
      } else {
        this.#bases.set(array.id, this.#declare(array));
      }
    }
  }

  load(statement: StatementOf<"load">): void {
    const { array, results, scope } = statement;
    const fixed = array.space === "constant" || (array.space === "global" && array.readOnly);
    const opcode = `ld${scope ? `.relaxed.${SCOPE[scope]}` : ""}.${SPACE[array.space]}${fixed ? ".nc" : ""}`;
    const targets = list(results.map((result) => this.#writer.register(result)));
    this.#writer.emit(`${opcode}${suffix(array, results.length)} ${targets}, ${this.#at(statement)}`);
  }

  store(statement: StatementOf<"store">): void {
    const { array, args, scope } = statement;
    const sources = args.slice(1).map((value) => this.#writer.inRegister(value));
    const opcode = `st${scope ? `.${scope === "system" ? "release" : "relaxed"}.${SCOPE[scope]}` : ""}.${SPACE[array.space]}`;
    this.#writer.emit(`${opcode}${suffix(array, sources.length)} ${this.#at(statement)}, ${list(sources)}`);
  }

  copyAsync(statement: StatementOf<"copyAsync">): void {
    const [, index, reads] = statement.args;
    const bytes = this.#writer.define("u32", "selp.u32", 16, 0, this.#writer.operand(reads));
    const to = this.#at({ array: statement.to, args: [index] });
    this.#writer.emit(`cp.async.cg.shared.global ${to}, ${this.#at(statement)}, 16, ${bytes}`);
  }

  loadMatrices(statement: StatementOf<"loadMatrices">): void {
    const targets = list(statement.results.map((result) => this.#writer.register(result)));
    const opcode = `ldmatrix.sync.aligned.m8n8.x4${statement.transposed ? ".trans" : ""}.shared.b16`;
    this.#writer.emit(`${opcode} ${targets}, ${this.#at(statement)}`);
  }

  atomic(statement: StatementOf<"atomic">, isUsed: boolean): void {
    const writer = this.#writer;
    const { op, array, args, results, scope } = statement;
    if (elementBytes(array.element) < 4) {
      this.#swapNarrow(statement);
      return;
    }
    const { type } = results[0];
    if (op === "or" && array.space === "global" && args[1].kind === "constant" && args[1].value === 0) {
      // An idempotent update is an atomic load, and those do not take turns when many threads poll one word.
      const opcode = `ld.relaxed.${SCOPE[scope ?? "device"]}.global.${bitsOf(type)}`;
      writer.emit(`${opcode} ${writer.register(results[0])}, ${this.#at(statement)}`);
      return;
    }
    const operands = [this.#at(statement), ...args.slice(1).reverse().map(writer.inRegister, writer)].join(", ");
    const typed = type === "i64" ? "u64" : suffixOf(type);
    const operation =
      op === "add" || op === "min" || op === "max" ? `${op}.${typed}` : `${BITWISE[op]}.${bitsOf(type)}`;
    const opcode = `${scope ? `${SCOPE[scope]}.` : ""}${SPACE[array.space]}.${operation}`;
    const hasResult = isUsed || op === "exchange" || op === "compareExchange";
    writer.emit(hasResult ? `atom.${opcode} ${writer.register(results[0])}, ${operands}` : `red.${opcode} ${operands}`);
  }

  /** Compares and swaps the word that holds the element, again whenever only its neighbours were not as assumed. */
  #swapNarrow(statement: StatementOf<"atomic">): void {
    const writer = this.#writer;
    const { space, element } = statement.array;
    const [value, expected] = statement.args.slice(1).map(writer.inRegister, writer) as [string, string];
    const [type, bits] = [space === "team" ? "u32" : "i64", 8 * elementBytes(element)] as const;
    const [base, offset = 0] = this.#at(statement).slice(1, -1).split("+") as [string, string?];
    const address = writer.define(type, `add.${suffixOf(type)}`, base, offset);
    const word = writer.define(type, `and.${bitsOf(type)}`, address, -4);
    const low = type === "u32" ? address : writer.define("u32", "cvt.u32.u64", address);
    const shift = writer.define("u32", "shl.b32", writer.define("u32", "and.b32", low, 3), 3);
    const [old, seen] = [writer.register(statement.results[0]), writer.define("u32", "mov.b32", 0)];
    const retry = writer.newLabel();
    writer.place(retry);
    const [assumed, wanted] = [expected, value].map((part) => writer.define("u32", "bfi.b32", part, seen, shift, bits));
    writer.emit(`atom.${SPACE[space]}.cas.b32 ${seen}, [${word}], ${assumed}, ${wanted}`);
    writer.emit(`bfe.${element.startsWith("i") ? "s32" : "u32"} ${old}, ${seen}, ${shift}, ${bits}`);
    const matches = writer.define("bool", "setp.eq.u32", old, expected);
    writer.emit(`@${writer.define("bool", "setp.ne.and.u32", seen, assumed!, matches)} bra ${retry}`);
  }

  #declare(array: ArrayRef): string {
    const writer = this.#writer;
    if (array.space === "global")
      return writer.define("i64", "cvta.to.global.u64", writer.param("address", array.param, "i64"));
    const symbol = `${array.space}_${array.id}`;
    if (array.space === "constant") {
      const values = array.data.map((value) => literal(typeOfElement(array.element), value));
      const initial = values.length === 0 ? "[1]" : `[${values.length}] = {${values.join(", ")}}`;
      this.outer.push(`.global .align 16 .${suffixOf(array.element)} ${symbol}${initial};`);
    } else {
      const bytes = Math.max(1, array.length) * elementBytes(array.element);
      this.inner.push(`  .${SPACE[array.space]} .align 16 .b8 ${symbol}[${bytes}];`);
    }
    return array.space === "team" ? writer.define("u32", "mov.u32", symbol) : writer.define("i64", "mov.u64", symbol);
  }

  #at({ array, args: [index], offset = 0 }: Pick<StatementOf<"store">, "array" | "args" | "offset">): string {
    const writer = this.#writer;
    const base = this.#bases.get(array.id)!;
    const size = elementBytes(array.element);
    if (index.kind === "constant" && index.value >= 0 && index.value * size < 2 ** 31) {
      return `[${base}+${index.value * size}]`;
    }
    const [position, wide] = [writer.inRegister(index), index.type === "i64"];
    if (array.space === "team") {
      const word = wide ? writer.define("u32", "cvt.u32.u64", position) : position;
      return `[${writer.define("u32", "mad.lo.u32", word, size, base)}]`;
    }
    // ptxas makes one instruction of this pair, and three of a `mad.wide`.
    const bytes = writer.define("i64", `mul.${wide ? "lo" : "wide"}.${suffixOf(index.type)}`, position, size);
    return `[${writer.define("i64", "add.s64", base, bytes)}+${offset * size}]`;
  }
}

function suffix(array: ArrayRef, values: number): string {
  return `${values > 1 ? `.v${values}` : ""}.${suffixOf(array.element)}`;
}

export function list(registers: readonly string[]): string {
  return registers.length > 1 ? `{${registers.join(", ")}}` : registers[0]!;
}
