import type { KernelIR, Type, Value } from "@offload-ts/compiler/ir";
import { literal, scalarType } from "../c/scalars.ts";
import type { TypedSlot } from "../gpu/signature.ts";
import { type ParamPart, slotOf } from "../gpu/slots.ts";

/** The parts of one C file, each made when it is first needed. */
export class Writer {
  readonly fuses = true;
  /** By their declarations. */
  readonly params = new Map<string, TypedSlot>();
  readonly outer = new Map<string, string>();
  readonly lines: string[] = [];
  readonly onlyPcieAtomics: boolean;
  readonly #ir: KernelIR;

  constructor(ir: KernelIR, onlyPcieAtomics: boolean) {
    this.onlyPcieAtomics = onlyPcieAtomics;
    this.#ir = ir;
  }

  /** A call of a small function. `signature` is its type, with named parameters. */
  call(name: string, signature: string, body: () => string, ...args: string[]): string {
    if (!this.outer.has(name)) {
      // The body comes first, so that the functions which it calls are defined before it.
      const text = body();
      this.outer.set(name, `INLINE ${signature.replace("(", `${name}(`)} {\n  ${text}\n}`);
    }
    return `${name}(${args.join(", ")})`;
  }

  /** The name of a kernel parameter. A pointer's `declared` type is its own. */
  param(what: ParamPart, param: number, type: Type, declared?: string): string {
    const [name, slot] = slotOf(this.#ir, what, param, type);
    this.params.set(`${declared ?? slot.type} ${name}`, slot);
    return name;
  }

  emit(line: string): void {
    this.lines.push(line);
  }

  define({ id, type }: { readonly id: number; readonly type: Type }, value: string): void {
    this.emit(`const ${scalarType(type)} t${id} = ${value};`);
  }
}

export function operand(value: Value): string {
  return value.kind === "temp" ? `t${value.id}` : literal(value.type, value.value);
}
