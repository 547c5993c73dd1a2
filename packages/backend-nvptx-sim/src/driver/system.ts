import { type Checker, type Finding, Machine } from "@offload-ts/sim";
import type { MachineFacts, PlannedFault } from "../description.ts";
import type { Context } from "./context.ts";

export interface SystemOptions {
  readonly facts: MachineFacts;
  readonly checkers: ReadonlySet<Checker>;
  readonly onFinding: (finding: Finding) => void;
  readonly onOutput: (line: string) => void;
}

/** A simulated computer. Each runtime opens a driver of its own on it, so one's lost device does not stop the next. */
export class System {
  readonly machine: Machine;
  readonly facts: MachineFacts;
  readonly contexts = new Set<Context>();
  readonly onOutput: (line: string) => void;
  private readonly faults = new Set<PlannedFault>();

  constructor({ facts, checkers, onFinding, onOutput }: SystemOptions) {
    this.facts = facts;
    this.onOutput = onOutput;
    this.machine = new Machine({ checkers, onFinding, pageBytes: facts.pageBytes, deadlockMs: facts.deadlockMs });
  }

  inject(fault: PlannedFault): void {
    this.faults.add({ ...fault });
  }

  /** Counts one allocation or launch, and says whether it is to fail. */
  strikes(kind: PlannedFault["kind"], device: number): boolean {
    let strikes = false;
    for (const fault of this.faults) {
      if (fault.kind !== kind || fault.device !== device || fault.after-- > 0) continue;
      strikes = true;
      if (--fault.times === 0) this.faults.delete(fault);
    }
    return strikes;
  }
}
