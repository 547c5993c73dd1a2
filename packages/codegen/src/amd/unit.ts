import type { Type, Value } from "@offload-ts/compiler/ir";
import { literal, scalarType } from "../c/scalars.ts";
import type { SlotSource } from "../gpu/signature.ts";

export type AmdSlot = SlotSource & { readonly type: "u32" | "u64" | "f32" | "f64" };

/** The parts of one C file, each made when it is first needed. */
export class Unit {
  readonly fuses = true;
  readonly slots: AmdSlot[] = [];
  readonly params: string[] = [];
  readonly outer = new Map<string, string>();
  readonly lines: string[] = [];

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
  param(source: SlotSource, type: AmdSlot["type"], declared: string = type): string {
    const name = "param" in source ? `${source.what}_${source.param}` : source.what;
    if (!this.params.includes(`${declared} ${name}`)) {
      this.params.push(`${declared} ${name}`);
      this.slots.push({ ...source, type });
    }
    return name;
  }

  pointer(source: SlotSource, to: string): string {
    return this.param(source, "u64", `GLOBAL ${to} *`);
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
