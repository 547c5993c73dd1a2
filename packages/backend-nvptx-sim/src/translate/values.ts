/**
 * Reads and writes operands as JavaScript. All generated text comes from this package's own templates and from
 * numbers: no name or string of the PTX is ever part of it.
 *
 * An integer register holds its bits as an int32, zero-extended if it is narrower; one of 64 bits is two of those.
 * The reading methods return a variable, a literal or an expression in parentheses.
 */
import { f32FromBits, f64FromBits } from "@offload-ts/sim/float";
import { realBits } from "../ptx/operands.ts";
import { type Operand, PtxError, type Register, Unsupported } from "../ptx/syntax.ts";
import { quote } from "../ptx/tokens.ts";
import { PRED, type Type } from "../ptx/types.ts";
import type { Library } from "../runtime/library.ts";
import type { Usage } from "./usage.ts";

/** One int32 expression, or the low and high words of 64 bits. */
export type Words = readonly string[];
export type Pair = readonly [low: string, high: string];

/** What single-precision arithmetic gives for every NaN. */
const CANONICAL_NAN = 0x7fffffff;

export function literal(value: number): string {
  if (Object.is(value, -0)) return "(-0)";
  return value < 0 ? `(${value})` : `${value}`;
}

export function splitWords(value: bigint): Pair {
  return [literal(Number(BigInt.asIntN(32, value))), literal(Number(BigInt.asIntN(32, value >> 32n)))];
}

/** A call of the run-time library. */
export function lib(name: keyof Library, ...args: (string | number | boolean)[]): string {
  return `lib.${name}(${args.join(", ")})`;
}

/** Cuts a number to the width of `type`, and extends it to an int32 by the type's sign. */
export function extend(value: string, type: Type): string {
  if (type.bits >= 32) return `(${value} | 0)`;
  const spare = 32 - type.bits;
  return type.kind === "signed" ? `(${value} << ${spare} >> ${spare})` : `(${value} & ${2 ** type.bits - 1})`;
}

function halfCodec(type: Type): [decode: keyof Library, encode: keyof Library] {
  return type.name.startsWith("bf") ? ["bf16FromBits", "bf16Bits"] : ["f16FromBits", "f16Bits"];
}

function isWideReal(type: Type): boolean {
  return type.name === "f32" || type.name === "f64";
}

export abstract class Values {
  readonly lines: string[] = [];
  readonly reads: Register[] = [];
  readonly writes: Register[] = [];
  /** Loads, stores and conversions may use a register that is wider than their type. */
  allowsWider = false;
  protected readonly usage: Usage;
  private readonly line: number;
  private temporaries = 0;

  constructor(usage: Usage, line: number) {
    this.usage = usage;
    this.line = line;
  }

  /** The words of a special register, of a symbol's address or of a register plus a constant. */
  protected abstract symbolic(operand: Operand, type: Type): Words;

  error(problem: string): PtxError {
    return new PtxError(this.line, problem);
  }

  /** For what the simulator leaves out, or cannot tell from a mistake. */
  lacks(problem: string): Unsupported {
    return new Unsupported(this.line, problem);
  }

  emit(statement: string): void {
    this.lines.push(statement);
  }

  /** Evaluates it now. With `var`, all instructions share a few slots of the frame, where each `const` would take its own. */
  temp(expression: string): string {
    const name = `v${this.temporaries++}`;
    this.emit(`var ${name} = ${expression};`);
    return name;
  }

  predicate(operand: Operand): string {
    if (operand.kind === "integer") return `${operand.value !== 0n}`;
    if (operand.kind === "not") return `(!${this.predicate(operand.register)})`;
    return this.usage.variables(this.source(operand, PRED))[0]!;
  }

  setPredicate(operand: Operand, value: string): void {
    if (operand.kind !== "sink") this.emit(`${this.usage.variables(this.target(operand, PRED))[0]} = ${value};`);
  }

  words(operand: Operand, type: Type): Words {
    const count = type.bits === 64 ? 2 : 1;
    if (operand.kind === "integer" || operand.kind === "real") {
      const bits = this.constantBits(operand, type);
      const value = type.kind === "signed" ? BigInt.asIntN(type.bits, bits) : BigInt.asUintN(type.bits, bits);
      return splitWords(value).slice(0, count);
    }
    const whole = operand.kind === "register" ? this.bitsOf(this.source(operand, type)) : this.symbolic(operand, type);
    if (type.bits >= 32) return whole.slice(0, count);
    const exact = operand.kind === "register" && operand.type.bits === type.bits && type.kind !== "signed";
    return exact ? whole : [extend(whole[0]!, type)];
  }

  /** Each word may be any number, of which the low 32 bits count. */
  setWords(operand: Operand, type: Type, words: Words): void {
    if (operand.kind === "sink") return;
    const register = this.target(operand, type);
    this.usage.note(register, "givenBits");
    const low = extend(`(${words[0]})`, type);
    if (register.type.bits < 64) {
      this.assignBits(register, [register.type.bits < 32 ? `${low} & ${2 ** register.type.bits - 1}` : low]);
      return;
    }
    const kept = this.temp(low);
    const extension = type.kind === "signed" ? `${kept} >> 31` : "0";
    this.assignBits(register, [kept, type.bits === 64 ? `(${words[1]}) | 0` : extension]);
  }

  /** Of at most 32 bits, as an int32. */
  int(operand: Operand, type: Type): string {
    return this.words(operand, type)[0]!;
  }

  /** Of at most 32 bits, as the number that it stands for. */
  whole(operand: Operand, type: Type): string {
    const value = this.int(operand, type);
    return type.bits === 32 && type.kind !== "signed" ? `(${value} >>> 0)` : value;
  }

  setInt(operand: Operand, type: Type, value: string): void {
    this.setWords(operand, type, [value]);
  }

  pair(operand: Operand, type: Type): Pair {
    return this.words(operand, type) as Pair;
  }

  /** As a bigint: slow, for rare instructions. */
  big(operand: Operand, type: Type): string {
    if (type.bits < 64) return `BigInt(${this.whole(operand, type)})`;
    return lib("toBig", ...this.words(operand, type), type.kind === "signed");
  }

  setBig(operand: Operand, type: Type, value: string): void {
    this.setFromScratch(operand, type, `BIG[0] = ${value}`);
  }

  /** `statement` leaves the result in the scratch words. */
  setFromScratch(operand: Operand, type: Type, statement: string): void {
    this.emit(`${statement};`);
    this.setWords(operand, type, ["WORDS[0]", "WORDS[1]"]);
  }

  /** The number in each lane: two for a packed type. */
  reals(operand: Operand, type: Type): string[] {
    if (!isWideReal(type)) return this.decode(this.words(operand, type), type);
    if (operand.kind === "real") {
      const bits = realBits(operand, type.bits);
      return [literal(type.bits === 32 ? f32FromBits(Number(bits)) : f64FromBits(bits))];
    }
    if (operand.kind !== "register" || operand.type.bits !== type.bits)
      return this.decode(this.words(operand, type), type);
    this.usage.note(this.source(operand, type), "arithmetic");
    const variables = this.usage.variables(operand);
    return this.usage.isNumber(operand) ? variables : this.decode(variables, type);
  }

  real(operand: Operand, type: Type): string {
    return this.reals(operand, type)[0]!;
  }

  /** The values are already rounded to the type. */
  setReals(operand: Operand, type: Type, values: readonly string[]): void {
    if (operand.kind !== "register" || !isWideReal(type) || operand.type.bits !== type.bits) {
      this.setWords(operand, type, this.encode(values, type));
      return;
    }
    this.usage.note(this.target(operand, type), "arithmetic");
    if (this.usage.isNumber(operand)) this.emit(`${this.usage.variables(operand)[0]} = ${values[0]};`);
    else this.assignBits(operand, this.encode(values, type));
  }

  decode(words: Words, type: Type): string[] {
    if (!isWideReal(type)) {
      const halves = type.packed ? [`${words[0]} & 0xffff`, `${words[0]} >>> 16`] : words;
      return halves.map((half) => this.temp(lib(halfCodec(type)[0], half)));
    }
    return [this.numberFrom(words)];
  }

  encode(values: readonly string[], type: Type): Words {
    if (isWideReal(type) || type.name === "tf32") return this.wordsFrom(this.temp(values[0]!), type.bits);
    const [low, high] = values.map((value) => lib(halfCodec(type)[1], value));
    return [this.temp(high === undefined ? low! : `${low} | ${high} << 16`)];
  }

  /** Moves bits without looking at them. */
  copy(to: Operand, from: Operand, type: Type): void {
    if (from.kind === "real" && to.kind === "register" && type.bits >= 32) {
      const bits = this.constantBits(from, type);
      const value = type.bits === 32 ? f32FromBits(Number(bits)) : f64FromBits(bits);
      if (!Number.isNaN(value)) {
        this.target(to, type);
        if (this.usage.isNumber(to)) this.emit(`${this.usage.variables(to)[0]} = ${literal(value)};`);
        else this.assignBits(to, this.words(from, type));
        return;
      }
    }
    if (from.kind !== "register" || to.kind !== "register") {
      this.setWords(to, type, this.words(from, type));
      return;
    }
    this.usage.copied(this.source(from, type), this.target(to, type));
    if (this.usage.isNumber(from) && this.usage.isNumber(to))
      this.emit(`${this.usage.variables(to)[0]} = ${this.usage.variables(from)[0]};`);
    else this.assignBits(to, this.heldBits(from));
  }

  /** From the `DataView` named `view`. */
  load(to: Operand, type: Type, view: string, offset: string): void {
    if (type === PRED) this.setPredicate(to, `${view}.getUint8(${offset}) !== 0`);
    else if (to.kind === "register" && to.type.bits === type.bits && this.usage.isNumber(to)) {
      this.emit(`${this.usage.variables(this.target(to, type))[0]} = ${view}.getFloat${type.bits}(${offset}, true);`);
    } else this.setWords(to, type, loadWords(view, offset, type.bits));
  }

  store(from: Operand, type: Type, view: string, offset: string): void {
    if (type === PRED) {
      this.emit(`${view}.setUint8(${offset}, ${this.predicate(from)} ? 1 : 0);`);
      return;
    }
    if (from.kind !== "register" || from.type.bits !== type.bits || !this.usage.isNumber(from)) {
      this.emit(storeWords(view, offset, type.bits, this.words(from, type)));
      return;
    }
    const value = this.usage.variables(this.source(from, type))[0]!;
    const plain = `${view}.setFloat${type.bits}(${offset}, ${value}, true);`;
    if (type.bits === 64) this.emit(plain);
    else this.emit(`if (${value} === ${value}) ${plain} else ${storeWords(view, offset, 32, [`${CANONICAL_NAN}`])}`);
  }

  private constantBits(operand: Extract<Operand, { kind: "integer" | "real" }>, type: Type): bigint {
    if (operand.kind === "integer" && type.kind !== "real") return operand.value;
    if (operand.kind === "real" && (isWideReal(type) || (type.kind === "bits" && type.bits >= 32))) {
      return realBits(operand, type.bits);
    }
    throw this.error(`${operand.kind === "real" ? "a real number" : "an integer"} is no .${type.name} operand`);
  }

  private fitting(operand: Operand, type: Type): Register {
    if (operand.kind === "label" || operand.kind === "special") {
      throw this.error(`${quote(operand.name)} is not a declared register`);
    }
    if (operand.kind !== "register") throw this.error(`expected a .${type.name} register`);
    const held = operand.type;
    const wider = this.allowsWider && held.bits > type.bits && type.kind !== "predicate";
    const mixed = held.kind !== "bits" && type.kind !== "bits" && (held.kind === "real") !== (type.kind === "real");
    if (mixed || (held.bits !== type.bits && !wider)) {
      throw this.error(`${quote(operand.name)} is a .${held.name} register, where a .${type.name} is needed`);
    }
    return operand;
  }

  private source(operand: Operand, type: Type): Register {
    const register = this.fitting(operand, type);
    this.reads.push(register);
    this.usage.read.add(register);
    return register;
  }

  private target(operand: Operand, type: Type): Register {
    const register = this.fitting(operand, type);
    this.writes.push(register);
    return register;
  }

  private bitsOf(register: Register): Words {
    this.usage.note(register, "seenAsBits");
    return this.heldBits(register);
  }

  private heldBits(register: Register): Words {
    const variables = this.usage.variables(register);
    return this.usage.isNumber(register) ? this.wordsFrom(variables[0]!, register.type.bits) : variables;
  }

  private assignBits(register: Register, words: Words): void {
    const values = this.usage.isNumber(register) ? [this.numberFrom(words)] : words;
    // The high word goes first, since its expression may read the low word's old value.
    const assignments = this.usage.variables(register).map((variable, index) => `${variable} = ${values[index]};`);
    this.emit(assignments.reverse().join(" "));
  }

  private numberFrom(words: Words): string {
    const stores = words.map((word, index) => `WORDS[${index}] = ${word};`);
    this.emit(stores.reverse().join(" "));
    return this.temp(words.length === 2 ? "DOUBLE[0]" : "SINGLE[0]");
  }

  private wordsFrom(value: string, bits: number): Words {
    this.emit(`${bits === 64 ? "DOUBLE" : "SINGLE"}[0] = ${value};`);
    if (bits === 64) return [this.temp("WORDS[0]"), this.temp("WORDS[1]")];
    return [this.temp(`${value} === ${value} ? WORDS[0] : ${CANONICAL_NAN}`)];
  }
}

export function loadWords(view: string, offset: string, bits: number): Words {
  if (bits < 32) return [`${view}.getUint${bits}(${offset}, true)`];
  const low = `${view}.getInt32(${offset}, true)`;
  return bits === 32 ? [low] : [low, `${view}.getInt32(${offset} + 4, true)`];
}

export function storeWords(view: string, offset: string, bits: number, words: Words): string {
  const low = `${view}.setInt${Math.min(bits, 32)}(${offset}, ${words[0]}, true);`;
  return bits < 64 ? low : `${low} ${view}.setInt32(${offset} + 4, ${words[1]}, true);`;
}
