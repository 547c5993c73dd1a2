/** Checks the option `reduce`, and parts its plain data from its functions. */
import { LIMITS } from "./limits.ts";
import { tagOf } from "./outer/tags.ts";
import { type AnyFunction, helper, standIn, textOf, type Uses, usesOf, withUses } from "./outer/uses.ts";
import { ARG_OPERATORS, type Identity, isReduceOperator, type NamedReducer, REDUCE_OPERATORS } from "./reductions.ts";

type Refuse = (what: string, given: unknown, allowed: string) => never;

export interface ReduceOption {
  readonly reducers: readonly NamedReducer[];
  /** By the position of their reducers. */
  readonly combines: ReadonlyMap<number, AnyFunction>;
}

const NAMES = [...Object.keys(REDUCE_OPERATORS), ...ARG_OPERATORS].map((name) => `"${name}"`).join(", ");
const ALLOWED = `one of ${NAMES}, { identity, combine } with a function, or a record of those`;
const IDENTITIES = `a number, a boolean, or objects and arrays of them, with at most ${LIMITS.recordFields} in the kernel`;

function isPlain(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === "object" && value !== null && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null
  );
}

function isCustom(value: unknown): value is { identity?: unknown; combine: AnyFunction } {
  return typeof (value as { combine?: unknown } | null)?.combine === "function";
}

export function readReduce(reduce: unknown, refuse: Refuse): ReduceOption {
  const combines = new Map<number, AnyFunction>();
  let fields = 0;

  /** A deep copy. The limits stop it at a cycle. */
  function identityOf(value: unknown, depth: number): Identity {
    const isLeaf = typeof value === "number" || typeof value === "boolean";
    const size = isLeaf ? 1 : Array.isArray(value) ? value.length : isPlain(value) ? Object.keys(value).length : 0;
    if (size === 0) refuse("an identity in `reduce`", value, IDENTITIES);
    if (fields + size > LIMITS.recordFields || depth > LIMITS.recordDepth)
      refuse("an identity in `reduce`", "too large", `${IDENTITIES}, nested at most ${LIMITS.recordDepth} deep`);
    if (isLeaf) fields++;
    if (isLeaf) return value;
    if (Array.isArray(value)) return Array.from(value, (inner) => identityOf(inner, depth + 1));
    return Object.fromEntries(Object.entries(value!).map(([key, inner]) => [key, identityOf(inner, depth + 1)]));
  }

  function reducerOf([name, how]: [string | undefined, unknown], position: number): NamedReducer {
    if (isReduceOperator(how)) return { name, how };
    const arg = ARG_OPERATORS.find((each) => each === how);
    if (arg !== undefined) return { name, how: arg };
    if (!isCustom(how)) refuse(name === undefined ? "`reduce`" : `\`reduce.${name}\``, how, ALLOWED);
    combines.set(position, how.combine);
    return { name, how: { identity: identityOf(how.identity, 0) } };
  }

  const isRecord = typeof reduce === "object" && reduce !== null && !Array.isArray(reduce) && !isCustom(reduce);
  const entries: [string | undefined, unknown][] = isRecord ? Object.entries(reduce) : [[undefined, reduce]];
  if (entries.length === 0) refuse("`reduce`", reduce, ALLOWED);
  return { reducers: entries.map(reducerOf), combines };
}

/** The key of the body among the outer values of `rootOf`. */
export const BODY = "body";

/**
 * One function whose outer values are a body and its `combine` functions, so that all are captured and guarded alike.
 * The kernel's `uses` serves those that have no list of their own.
 */
export function rootOf(body: AnyFunction, uses: Uses | undefined, combines: ReduceOption["combines"]): AnyFunction {
  const needsNoList = (fn: AnyFunction): boolean =>
    (!tagOf(fn) && usesOf(fn) !== undefined) || textOf(fn).includes("[native code]");
  const listed = (fn: AnyFunction): AnyFunction => (uses ? withUses(fn, uses) : fn);
  const parts = [...combines].map(([position, fn]) => [position, needsNoList(fn) ? fn : listed(fn)]);
  return helper(standIn("", ""), { [BODY]: listed(body), ...Object.fromEntries(parts) });
}
