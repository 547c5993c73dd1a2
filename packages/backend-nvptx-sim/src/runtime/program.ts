import { parse, signatureOfFunction } from "../ptx/parse.ts";
import { PtxError, type PtxFunction, type PtxModule, Unsupported, type Variable } from "../ptx/syntax.ts";
import { quote } from "../ptx/tokens.ts";
import { CheckedFunction } from "../translate/function.ts";
import { DYNAMIC_SHARED_SLOT, MAX_SHARED_SLOT } from "./addresses.ts";
import { SYSTEM_CALLS } from "./system-calls.ts";

type Named = Variable | PtxFunction;

const MAX_STATIC_SHARED_BYTES = 48 * 1024;
const MAX_CONSTANT_BYTES = 64 * 1024;

function isDynamicShared(variable: Variable): boolean {
  return variable.space === "shared" && variable.external;
}

function requireDefinition(symbol: Named): void {
  if (symbol.kind === "variable" ? !symbol.external || isDynamicShared(symbol) : symbol.body !== undefined) return;
  if (symbol.kind === "function" && SYSTEM_CALLS.get(symbol.name)?.signature === signatureOfFunction(symbol)) return;
  throw new PtxError(symbol.line, `${quote(symbol.name)} is used, but is not defined`);
}

function limitBytes(variables: readonly Variable[], most: number, whose: string): void {
  let total = 0;
  for (const { bytes, line, space } of variables) {
    total += bytes;
    if (total > most) throw new PtxError(line, `the .${space} variables of ${whose} may take at most ${most} bytes`);
  }
}

/** A PTX module whose functions are all checked. It belongs to no device. */
export class Program {
  readonly syntax: PtxModule;
  readonly functions = new Map<PtxFunction, CheckedFunction>();
  readonly sharedSlots = new Map<Variable, number>();
  /** For each kernel, the shared variables that it or its callees name. */
  readonly sharedVariables = new Map<PtxFunction, Variable[]>();
  /** The functions that the simulator cannot run, and the kernels that may call them. */
  readonly unsupported = new Map<PtxFunction, Unsupported>();
  private readonly references = new Map<PtxFunction, Set<Named>>();
  private readonly addressTaken = new Set<Named>();

  /** Throws a `PtxError`. */
  constructor(text: string) {
    this.syntax = parse(text);
    const { variables, functions } = this.syntax;
    limitBytes(
      variables.filter(({ space }) => space === "const"),
      MAX_CONSTANT_BYTES,
      "a module",
    );
    for (const variable of variables) this.admitVariable(variable);
    for (const fn of functions) if (fn.body !== undefined) this.check(fn);
    for (const fn of this.functions.keys()) {
      if (!fn.isKernel) continue;
      const reached = [...this.reachableFrom(fn)];
      const obstacle = reached.find(
        (symbol) => symbol.kind === "function" && !symbol.isKernel && this.unsupported.has(symbol),
      );
      if (obstacle !== undefined) this.unsupported.set(fn, this.unsupported.get(obstacle as PtxFunction)!);
      const shared = reached.filter((symbol): symbol is Variable => this.sharedSlots.has(symbol as Variable));
      limitBytes(
        shared.filter((variable) => !variable.external),
        MAX_STATIC_SHARED_BYTES,
        quote(fn.name),
      );
      this.sharedVariables.set(fn, shared);
    }
  }

  private admitVariable(variable: Variable): void {
    for (const { symbol } of variable.initials) {
      if (symbol === undefined) continue;
      requireDefinition(symbol);
      this.addressTaken.add(symbol);
    }
    if (variable.space !== "shared") return;
    const slot = variable.external ? DYNAMIC_SHARED_SLOT : DYNAMIC_SHARED_SLOT + 1 + this.sharedSlots.size;
    if (slot > MAX_SHARED_SLOT)
      throw new PtxError(variable.line, `a module may have ${MAX_SHARED_SLOT - 1} shared variables`);
    this.sharedSlots.set(variable, slot);
  }

  private check(fn: PtxFunction): void {
    const references = new Set<Named>();
    this.references.set(fn, references);
    const addressOf = (symbol: Named, use: "called" | "named"): bigint => {
      requireDefinition(symbol);
      references.add(symbol);
      if (use === "named" && symbol.kind === "function") this.addressTaken.add(symbol);
      return 0n;
    };
    const { capability } = this.syntax;
    try {
      if (fn.unsupported !== undefined) throw fn.unsupported;
      this.functions.set(fn, new CheckedFunction(fn, { checks: false, capability, addressOf, site: () => 0 }));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      this.unsupported.set(fn, error);
    }
  }

  private reachableFrom(kernel: PtxFunction): Set<Named> {
    const reached = new Set<Named>([kernel]);
    for (const symbol of reached) {
      if (symbol.kind !== "function" || (symbol.isKernel && symbol !== kernel)) continue;
      for (const next of this.references.get(symbol) ?? []) reached.add(next);
      if (this.functions.get(symbol)?.context.callsIndirectly) for (const next of this.addressTaken) reached.add(next);
    }
    return reached;
  }
}
