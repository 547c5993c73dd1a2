/** How a function uses its registers, and so how each is best held in JavaScript. */
import type { Register } from "../ptx/syntax.ts";

/** An engine keeps a function's variables on its stack, which a long kernel would overflow. The rest spill to an array. */
export const MAX_LOCAL_REGISTERS = 4096;

function spread(marked: Set<Register>, edges: ReadonlyMap<Register, Register[]>): void {
  // A set's iterator also visits what is added on the way.
  for (const register of marked) for (const next of edges.get(register) ?? []) marked.add(next);
}

function connect(edges: Map<Register, Register[]>, from: Register, to: Register): void {
  if (!edges.has(from)) edges.set(from, []);
  edges.get(from)!.push(to);
}

/**
 * A register is held as a number if real arithmetic touches it, and otherwise as 32-bit words. A number cannot keep a
 * NaN's payload, so words are also used where arbitrary bits can both get into a register and be seen again.
 */
export class Usage {
  readonly arithmetic = new Set<Register>();
  readonly givenBits = new Set<Register>();
  readonly seenAsBits = new Set<Register>();
  readonly read = new Set<Register>();
  private readonly copiesTo = new Map<Register, Register[]>();
  private readonly copiesFrom = new Map<Register, Register[]>();
  private settled = false;

  copied(from: Register, to: Register): void {
    if (this.settled) return;
    connect(this.copiesTo, from, to);
    connect(this.copiesFrom, to, from);
  }

  /** Call it once every instruction has been seen. */
  settle(): void {
    spread(this.givenBits, this.copiesTo);
    spread(this.seenAsBits, this.copiesFrom);
    spread(this.arithmetic, this.copiesTo);
    spread(this.arithmetic, this.copiesFrom);
    for (const register of this.givenBits) if (this.seenAsBits.has(register)) this.arithmetic.delete(register);
    this.settled = true;
  }

  note(register: Register, how: "arithmetic" | "givenBits" | "seenAsBits"): void {
    if (!this.settled) this[how].add(register);
  }

  isNumber(register: Register): boolean {
    return this.settled && this.arithmetic.has(register);
  }

  /** The JavaScript variables that hold it, low word first. */
  variables(register: Register): string[] {
    const spill = 2 * (register.id - MAX_LOCAL_REGISTERS);
    const names = spill < 0 ? [`r${register.id}`, `r${register.id}h`] : [`spills[${spill}]`, `spills[${spill + 1}]`];
    return register.type.bits === 64 && !this.isNumber(register) ? names : [names[0]!];
  }
}
