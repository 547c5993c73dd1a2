import { type ArrayRef, type AtomicOperator, type Statement, typeOfElement, type Value } from "@offload-ts/compiler/ir";
import { elementBytes } from "@offload-ts/core/plugin";
import type { Indices } from "./indices.ts";
import { BITS, literal, TYPE, type Writer } from "./writer.ts";

const SPACE = { global: "global", constant: "global", team: "shared", private: "local" } as const;
const ELEMENT = { f32: "f32", f64: "f64", i32: "s32", u32: "u32", i16: "s16", u16: "u16", i8: "s8", u8: "u8" } as const;

/** More team memory than this must be dynamic: one block, which all team arrays share. */
const STATIC_TEAM_BYTES = 48 * 1024;
const DYNAMIC_SYMBOL = "team_memory";

/** From this size up, flushing the other operand of a sum to zero cannot change the sum. */
const SWAMPS_SUBNORMALS = 2 ** -100;

type Of<Kind> = Extract<Statement, { kind: Kind }>;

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
  readonly #indices: Indices;
  readonly #bases = new Map<number, string>();

  /** Emits the code that finds each array. */
  constructor(writer: Writer, indices: Indices, arrays: readonly ArrayRef[]) {
    this.#writer = writer;
    this.#indices = indices;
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

  load({ array, args, results }: Of<"load">): void {
    const writer = this.#writer;
    const fixed = array.space === "constant" || (array.space === "global" && array.readOnly);
    const opcode = `ld.${SPACE[array.space]}${fixed ? ".nc" : ""}${suffix(array, results.length)}`;
    writer.emit(`${opcode} ${list(results.map((result) => writer.register(result)))}, ${this.#at(array, args[0])}`);
  }

  store({ array, args: [index, ...values] }: Of<"store">): void {
    const sources = list(values.map((value) => this.#writer.inRegister(value)));
    this.#writer.emit(`st.${SPACE[array.space]}${suffix(array, values.length)} ${this.#at(array, index)}, ${sources}`);
  }

  atomic({ op, array, args: [index, value, ...expected], results: [result] }: Of<"atomic">, isUsed: boolean): void {
    const writer = this.#writer;
    const address = this.#at(array, index);
    const operands = [...expected, value].map((operand) => writer.inRegister(operand));
    const opcode = `${SPACE[array.space]}.${atomicSuffix(op, array)}`;
    const old = writer.register(result);
    const instruction =
      isUsed || op === "exchange" || op === "compareExchange"
        ? `atom.${opcode} ${old}, ${address}, ${operands.join(", ")}`
        : `red.${opcode} ${address}, ${operands[0]}`;
    const mayFlush = array.space === "global" && array.element === "f32";
    if (mayFlush) this.#addKeepingSubnormals(instruction, old, address, operands[0]!);
    else writer.emit(instruction);
  }

  /** The operand for an element whose `u32` index is in a register. */
  element(array: ArrayRef, index: string): string {
    return `[${this.#writer.define("u32", "mad.lo.u32", index, elementBytes(array.element), this.#bases.get(array.id)!)}]`;
  }

  #declare(array: ArrayRef): string {
    const writer = this.#writer;
    if (array.space === "global") return writer.pointer({ what: "address", param: array.param });
    const symbol = `${array.space}_${array.id}`;
    if (array.space === "constant") {
      const values = array.data.map((value) => literal(typeOfElement(array.element), value));
      const initial = values.length === 0 ? "[1]" : `[${values.length}] = {${values.join(", ")}}`;
      this.outer.push(`.global .align 16 .${ELEMENT[array.element]} ${symbol}${initial};`);
    } else {
      const bytes = Math.max(1, array.length) * elementBytes(array.element);
      this.inner.push(`  .${SPACE[array.space]} .align 16 .b8 ${symbol}[${bytes}];`);
    }
    return array.space === "team" ? writer.define("u32", "mov.u32", symbol) : writer.define("i64", "mov.u64", symbol);
  }

  #at(array: ArrayRef, index: Value): string {
    const writer = this.#writer;
    const base = this.#bases.get(array.id)!;
    const size = elementBytes(array.element);
    if (index.kind === "constant" && index.value >= 0 && index.value * size < 2 ** 31) {
      return `[${base}+${index.value * size}]`;
    }
    const wide = index.type === "i64";
    if (array.space === "team") {
      const position = writer.inRegister(index);
      return this.element(array, wide ? writer.define("u32", "cvt.u32.u64", position) : position);
    }
    // ptxas makes one instruction of this pair, and three of a `mad.wide`.
    const [position, elements] = this.#indices.split(index);
    const bytes = writer.define("i64", `mul.${wide ? "lo" : "wide"}.${TYPE[index.type]}`, position, size);
    return `[${writer.define("i64", "add.s64", base, bytes)}+${elements * size}]`;
  }

  /** The hardware's `f32` sum in global memory flushes subnormals, so tiny terms go by compare and swap. */
  #addKeepingSubnormals(instruction: string, old: string, address: string, term: string): void {
    const writer = this.#writer;
    const [tiny, retry, done] = [writer.newLabel(), writer.newLabel(), writer.newLabel()];
    const size = writer.define("f32", "abs.f32", term);
    writer.emit(`@${writer.define("bool", "setp.lt.f32", size, literal("f32", SWAMPS_SUBNORMALS))} bra ${tiny}`);
    writer.emit(instruction);
    writer.emit(`bra ${done}`);

    writer.place(tiny);
    const seen = writer.define("u32", "ld.relaxed.gpu.global.b32", address);
    writer.place(retry);
    const assumed = writer.define("u32", "mov.b32", seen);
    writer.emit(`mov.b32 ${old}, ${assumed}`);
    const sum = writer.define("u32", "mov.b32", writer.define("f32", "add.rn.f32", old, term));
    writer.emit(`@${writer.define("bool", "setp.eq.u32", sum, assumed)} bra ${done}`);
    writer.emit(`atom.global.cas.b32 ${seen}, ${address}, ${assumed}, ${sum}`);
    writer.emit(`@${writer.define("bool", "setp.ne.u32", seen, assumed)} bra ${retry}`);
    writer.place(done);
  }
}

function suffix(array: ArrayRef, values: number): string {
  return `${values > 1 ? `.v${values}` : ""}.${ELEMENT[array.element]}`;
}

function list(registers: readonly string[]): string {
  return registers.length > 1 ? `{${registers.join(", ")}}` : registers[0]!;
}

function atomicSuffix(op: AtomicOperator, { element }: ArrayRef): string {
  if (op === "add" || op === "min" || op === "max") return `${op}.${ELEMENT[element]}`;
  const name = op === "exchange" ? "exch" : op === "compareExchange" ? "cas" : op;
  return `${name}.${BITS[typeOfElement(element)]}`;
}
