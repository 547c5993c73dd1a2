import { type Label, type Operand, PtxError, type Register } from "./syntax.ts";
import { quote } from "./tokens.ts";
import type { Type } from "./types.ts";

const MAX_REGISTERS = 200_000;

/** The names of a module, of a function or of a pair of braces. */
export class Scope {
  readonly outer: Scope | undefined;
  /** All that the function has named so far. */
  readonly registers: Register[];
  private readonly names = new Map<string, Operand>();
  /** `%r<9>`: a register is made when it is first named. */
  private readonly families = new Map<string, { count: number; type: Type; lanes: number }>();
  /** Labels that were named here and are not yet defined. */
  private readonly awaited = new Map<string, Label>();

  constructor(outer?: Scope, registers: Register[] = outer?.registers ?? []) {
    this.outer = outer;
    this.registers = registers;
  }

  declare(name: string, operand: Operand, line: number): void {
    if (this.names.has(name)) throw new PtxError(line, `${quote(name)} is declared twice`);
    this.names.set(name, operand);
  }

  declareFamily(prefix: string, count: number, type: Type, lanes: number, line: number): void {
    if (this.families.has(prefix)) throw new PtxError(line, `${quote(prefix)} is declared twice`);
    this.families.set(prefix, { count, type, lanes });
  }

  private newRegister(name: string, type: Type, line: number): Register {
    if (this.registers.length >= MAX_REGISTERS) {
      throw new PtxError(line, `a function may use at most ${MAX_REGISTERS} registers`);
    }
    const register = { kind: "register", id: this.registers.length, name, type } as const;
    this.registers.push(register);
    return register;
  }

  /** A vector has a register for each lane. */
  newRegisters(name: string, type: Type, lanes: number, line: number): Register[] {
    return Array.from({ length: lanes }, () => this.newRegister(name, type, line));
  }

  declareRegisters(name: string, items: readonly Register[], line: number): void {
    this.declare(name, items.length === 1 ? items[0]! : { kind: "vector", items }, line);
  }

  find(name: string, line: number): Operand | undefined {
    return this.names.get(name) ?? this.findInFamily(name, line) ?? this.outer?.find(name, line);
  }

  /** The label of this scope by that name, which may be defined later, here or further out. */
  label(name: string, line: number): Label {
    const known = this.names.get(name) ?? this.awaited.get(name);
    if (known?.kind === "label") return known;
    const label = { kind: "label", name, line } as const;
    this.awaited.set(name, label);
    return label;
  }

  defineLabel(name: string, meaning: NonNullable<Label["meaning"]>, line: number): void {
    const label = this.label(name, line);
    this.declare(name, label, line);
    this.awaited.delete(name);
    label.meaning = meaning;
  }

  /** Hands the labels that are still undefined to the scope around it, if that is in the same function. */
  close(): void {
    for (const label of this.awaited.values()) {
      if (this.outer?.registers !== this.registers)
        throw new PtxError(label.line, `${quote(label.name)} is not declared`);
      label.outer = this.outer.label(label.name, label.line);
    }
  }

  private findInFamily(name: string, line: number): Operand | undefined {
    // A prefix may itself end in a digit.
    for (let split = name.length - 1; split > name.length - 10 && /\d/.test(name[split] ?? ""); split--) {
      const family = this.families.get(name.slice(0, split));
      const number = Number(name.slice(split));
      if (family === undefined || number >= family.count || `${number}` !== name.slice(split)) continue;
      this.declareRegisters(name, this.newRegisters(name, family.type, family.lanes, line), line);
      return this.names.get(name);
    }
    return undefined;
  }
}

export function meaningOf(label: Label): Label["meaning"] {
  return label.outer === undefined ? label.meaning : meaningOf(label.outer);
}
