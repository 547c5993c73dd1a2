/** What each kind of statement does besides defining its results. Passes ask this table what they may move or drop. */
import type { Statement } from "./types.ts";

interface Effects {
  /** Its results depend on nothing but its operands, so it may be shared, hoisted and speculated. */
  readonly pure?: true;
  /** It may be dropped if nothing needs its results, or what is inside it. */
  readonly removable?: true;
  /** It changes memory, or what the host is told. */
  readonly writes?: true;
  /** Control does not reach the next statement. */
  readonly terminates?: true;
  /** Threads run it together, so it may not be made to depend on a divergent branch. */
  readonly convergent?: true;
}

export const EFFECTS: Readonly<Record<Statement["kind"], Effects>> = {
  compute: { pure: true, removable: true },
  math: { pure: true, removable: true },
  input: { pure: true, removable: true },
  get: { removable: true },
  set: { removable: true },
  load: { removable: true },
  store: { writes: true },
  atomic: { writes: true },
  if: { removable: true },
  block: { removable: true },
  for: { removable: true },
  // It may never end.
  loop: {},
  exit: { terminates: true },
  fault: { terminates: true },
  // It may fail.
  bounds: {},
  log: { writes: true },
  barrier: { convergent: true },
  shuffle: { removable: true, convergent: true },
  collective: { removable: true, convergent: true },
  random: { removable: true },
  field: { writes: true },
  contribute: { writes: true },
  combine: { removable: true, convergent: true },
  copyAsync: { writes: true },
  awaitCopies: { writes: true },
  loadMatrices: { removable: true, convergent: true },
  multiplyMatrices: { removable: true, convergent: true },
  halt: { terminates: true },
  arrivals: { convergent: true },
  uniformLoad: { convergent: true },
  clock: { removable: true },
};

export function isPure({ kind }: Statement): boolean {
  return EFFECTS[kind].pure === true;
}

export function writes({ kind }: Statement): boolean {
  return EFFECTS[kind].writes === true;
}

export function terminates({ kind }: Statement): boolean {
  return EFFECTS[kind].terminates === true;
}

export function isConvergent({ kind }: Statement): boolean {
  return EFFECTS[kind].convergent === true;
}
