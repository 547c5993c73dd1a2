import type { Type, Value, Variable } from "@offload-ts/compiler/ir";
import type { Slot, SlotSource } from "../gpu/signature.ts";

/** The suffix of an instruction that computes with a type. */
export const TYPE = { bool: "pred", i32: "s32", u32: "u32", i64: "s64", f32: "f32", f64: "f64" } as const;

/** The suffix of an instruction that only moves a type's bits. */
export const BITS = { bool: "pred", i32: "b32", u32: "b32", i64: "b64", f32: "b32", f64: "b64" } as const;

const REGISTER_CLASSES = { "%p": "pred", "%r": "b32", "%rd": "b64", "%f": "f32", "%fd": "f64" } as const;
const PREFIX = { bool: "%p", i32: "%r", u32: "%r", i64: "%rd", f32: "%f", f64: "%fd" } as const;

/** Reals are written as their bits, which is exact and covers NaN and the infinities. */
export function literal(type: Type, value: number): string {
  if (type !== "f32" && type !== "f64") return BigInt(value).toString();
  const view = new DataView(new ArrayBuffer(8));
  if (type === "f32") view.setFloat32(0, value);
  else view.setFloat64(0, value);
  const digits = view.getBigUint64(0).toString(16).toUpperCase().padStart(16, "0");
  return type === "f32" ? `0f${digits.slice(0, 8)}` : `0d${digits}`;
}

/** The text of one entry, with its registers, labels and parameters. Every name in it is made up here. */
export class Writer {
  lines: string[] = [];
  readonly slots: Slot[] = [];
  paramBytes = 0;
  readonly #slotNames = new Map<string, Slot>();
  readonly #counts = new Map<keyof typeof REGISTER_CLASSES, number>();
  readonly #registers = new Map<number, string>();
  #labels = 0;

  emit(instruction: string): void {
    this.lines.push(`  ${instruction};`);
  }

  /** Emits an instruction whose first operand is a new register, and returns that. */
  define(type: Type, opcode: string, ...operands: (string | number)[]): string {
    const result = this.scratch(type);
    this.emit(`${opcode} ${result}, ${operands.join(", ")}`);
    return result;
  }

  scratch(type: Type): string {
    const prefix = PREFIX[type];
    const count = this.#counts.get(prefix) ?? 0;
    this.#counts.set(prefix, count + 1);
    return `${prefix}${count}`;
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
    return this.define(value.type, `mov.${TYPE[value.type]}`, this.operand(value));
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

  /** The operand that reads a parameter. Only those that are read exist. */
  param(source: SlotSource, type: Slot["type"]): string {
    const name = "param" in source ? `${source.what}_${source.param}` : source.what;
    if (!this.#slotNames.has(name)) {
      const bytes = type.endsWith("64") ? 8 : 4;
      const slot = { ...source, type, offset: Math.ceil(this.paramBytes / bytes) * bytes };
      this.paramBytes = slot.offset + bytes;
      this.slots.push(slot);
      this.#slotNames.set(name, slot);
    }
    return `[${name}]`;
  }

  /** A parameter that is an address in global memory. */
  pointer(source: SlotSource): string {
    return this.define("i64", "cvta.to.global.u64", this.define("i64", "ld.param.u64", this.param(source, "u64")));
  }

  paramDeclarations(): string[] {
    return [...this.#slotNames].map(([name, { type }]) => `  .param .${type} ${name}`);
  }

  registerDeclarations(): string[] {
    return [...this.#counts].map(([prefix, count]) => `  .reg .${REGISTER_CLASSES[prefix]} ${prefix}<${count}>;`);
  }
}
