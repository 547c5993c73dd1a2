import {
  ELEMENTS,
  type Element,
  isReal,
  type KernelIR,
  TYPES,
  type Type,
  type Value,
  type Variable,
} from "@offload-ts/compiler/ir";
import type { Slot } from "../gpu/signature.ts";
import { type ParamPart, slotOf } from "../gpu/slots.ts";

const LETTERS = { signed: "s", unsigned: "u", real: "f" } as const;
const ROWS = { ...ELEMENTS, ...TYPES };

/** By the class of a register. */
const PREFIXES: Readonly<Record<string, string>> = {
  pred: "%p",
  b16: "%rs",
  b32: "%r",
  b64: "%rd",
  f32: "%f",
  f64: "%fd",
};

/** The suffix of an instruction that computes with a type, or reaches an element. */
export function suffixOf(type: Type | Element): string {
  const { kind, bits } = ROWS[type];
  return kind === "bool" ? "pred" : `${LETTERS[kind]}${bits}`;
}

/** The suffix of an instruction that only moves a type's bits. */
export function bitsOf(type: Type): string {
  return type === "bool" ? "pred" : `b${TYPES[type].bits}`;
}

/** Reals are written as their bits, which is exact and covers NaN and the infinities. */
export function literal(type: Type, value: number): string {
  if (!isReal(type)) return BigInt(value).toString();
  const view = new DataView(new ArrayBuffer(8));
  if (type === "f32") view.setFloat32(0, value);
  else view.setFloat64(0, value);
  const digits = view.getBigUint64(0).toString(16).toUpperCase().padStart(16, "0");
  return type === "f32" ? `0f${digits.slice(0, 8)}` : `0d${digits}`;
}

/** The text of one entry, with its registers, labels and parameters. Every name in it is made up here. */
export class Writer {
  lines: string[] = [];
  paramBytes = 0;
  readonly capability: number;
  readonly #ir: KernelIR;
  readonly #params = new Map<string, Slot>();
  /** By class. */
  readonly #counts = new Map<string, number>();
  readonly #registers = new Map<number, string>();
  #labels = 0;

  constructor(ir: KernelIR, capability: number) {
    this.#ir = ir;
    this.capability = capability;
  }

  emit(instruction: string): void {
    this.lines.push(`  ${instruction};`);
  }

  /** Emits an instruction whose first operand is a new register, and returns that. */
  define(type: Type | "half", opcode: string, ...operands: (string | number)[]): string {
    const result = this.scratch(type);
    this.emit(`${opcode} ${result}, ${operands.join(", ")}`);
    return result;
  }

  scratch(type: Type | "half"): string {
    const kind = type === "half" ? "b16" : isReal(type) ? type : bitsOf(type);
    const count = this.#counts.get(kind) ?? 0;
    this.#counts.set(kind, count + 1);
    return `${PREFIXES[kind]}${count}`;
  }

  register({ id, type }: Variable): string {
    if (!this.#registers.has(id)) this.#registers.set(id, this.scratch(type));
    return this.#registers.get(id)!;
  }

  operand(value: Value): string {
    if (value.kind === "temp") return this.register(value);
    // Few instructions take a predicate that is not in a register.
    return value.type === "bool" ? this.define("bool", "mov.pred", value.value) : literal(value.type, value.value);
  }

  /** For the places that take no literal. */
  inRegister(value: Value): string {
    if (value.kind === "temp" || value.type === "bool") return this.operand(value);
    return this.define(value.type, `mov.${suffixOf(value.type)}`, this.operand(value));
  }

  newLabel(): string {
    return `$L${this.#labels++}`;
  }

  place(label: string): void {
    this.lines.push(`${label}:`);
  }

  /** The lines that `write` emits, kept out of the text. */
  aside(write: () => void): string[] {
    const outer = this.lines;
    const lines: string[] = [];
    this.lines = lines;
    write();
    this.lines = outer;
    return lines;
  }

  /** Loads a parameter. Only those that are loaded exist. */
  param(what: ParamPart, param: number, type: Type): string {
    const [name, slot] = slotOf(this.#ir, what, param, type);
    if (!this.#params.has(name)) {
      const bytes = TYPES[type].bits / 8;
      const offset = Math.ceil(this.paramBytes / bytes) * bytes;
      this.paramBytes = offset + bytes;
      this.#params.set(name, { ...slot, offset });
    }
    return this.define(type, `ld.param.${slot.type}`, `[${name}]`);
  }

  get slots(): Slot[] {
    return [...this.#params.values()];
  }

  paramDeclarations(): string[] {
    return [...this.#params].map(([name, { type }]) => `  .param .${type} ${name}`);
  }

  registerDeclarations(): string[] {
    return [...this.#counts].map(([kind, count]) => `  .reg .${kind} ${PREFIXES[kind]}<${count}>;`);
  }
}
