import type { Context } from "./context.ts";
import type { Slot, Val } from "./values.ts";

/** The function text that a scope lies in, and the outer names listed for it. */
export interface Unit {
  /** Its place in the state's sources. */
  readonly index: number;
  readonly shift: number;
  readonly text: string;
  lists(name: string): boolean;
  outer(cx: Context, name: string): Val;
}

export interface Binding {
  readonly slot: Slot;
  readonly constant: boolean;
}

export class Scope {
  readonly unit: Unit;
  readonly names = new Map<string, Binding>();
  private readonly parent: Scope | undefined;
  private captured = false;

  constructor(unit: Unit, parent?: Scope) {
    this.unit = unit;
    this.parent = parent;
  }

  find(name: string): Binding | undefined {
    return this.names.get(name) ?? this.parent?.find(name);
  }

  /** Whether `name` is declared nearer than `other`. */
  isInnermost(name: string, other: string): boolean {
    return this.names.has(name) || (!this.names.has(other) && this.parent?.isInnermost(name, other) === true);
  }

  /** A function was made here, so these variables may outlive their block. */
  capture(): void {
    this.captured = true;
    this.parent?.capture();
  }

  /** Runs `read` in a new scope inside this one. */
  nested<T>(read: (scope: Scope) => T): T {
    const scope = new Scope(this.unit, this);
    try {
      return read(scope);
    } finally {
      if (!scope.captured) for (const { slot } of scope.names.values()) slot.closed = true;
    }
  }
}
