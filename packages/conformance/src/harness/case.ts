import type { Need } from "./needs.ts";
import type { Trial } from "./trial.ts";

export interface Case {
  readonly name: string;
  readonly needs: readonly Need[];
  /** Rejects when the device breaks the contract. */
  readonly run: (trial: Trial) => Promise<void>;
}

export interface Topic {
  readonly name: string;
  /** What every one of its cases needs. */
  readonly needs: readonly Need[];
  readonly cases: readonly Case[];
}

export function topic(name: string, needs: readonly Need[], cases: readonly Case[]): Topic {
  return { name, needs, cases };
}

export function test(name: string, run: Case["run"]): Case {
  return { name, needs: [], run };
}

/** A case that is skipped, with the reason, on a device that lacks one of `needs`. */
export function testIf(needs: readonly Need[], name: string, run: Case["run"]): Case {
  return { name, needs, run };
}
