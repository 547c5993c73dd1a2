/** Reals have no ranges, but one that is made from whole numbers can still end a count, as in `d <= Math.sqrt(n)`. */
import { isReal } from "../ir/scalar-types.ts";
import type { Operator, Value } from "../ir/types.ts";
import type { RangeEnvironment } from "./environment.ts";

const MAX_DEPTH = 5;
/** Far more than one operator can round by, on any device. */
const SLACK = 1 + 2 ** -20;
/** Well short of where a real overflows. */
const MAX_CEILING = 2 ** 64;

/** The operators that never give less for a larger operand. */
const RISING: Partial<Record<Operator, (a: number, b: number) => number>> = {
  convert: (a) => a,
  add: (a, b) => a + b,
  sqrt: Math.sqrt,
  floor: Math.floor,
  trunc: Math.trunc,
  ceil: Math.ceil,
};

/** A number, at least 1, that the value does not pass. The value may be NaN. */
function ceilingOf(value: Value, known: RangeEnvironment, depth: number): number {
  if (value.kind === "constant") return Number.isNaN(value.value) ? 1 : Math.max(value.value, 1);
  if (!isReal(value.type)) return Math.max(known.rangeOf(value).hi, 1);
  const definition = known.definitions[value.id];
  const rule = definition && RISING[definition.op];
  if (!rule || depth === 0) return Number.POSITIVE_INFINITY;
  const [a, b] = definition.args.map((arg) => ceilingOf(arg, known, depth - 1));
  const ceiling = rule(a!, b!) * SLACK;
  return ceiling < MAX_CEILING ? ceiling : Number.POSITIVE_INFINITY;
}

/** Given that one real is at most another: the whole number that the first was made from, and the most that it is. */
export function limitFrom(
  below: Value,
  above: Value,
  known: RangeEnvironment,
): { whole: Value; most: number } | undefined {
  const definition = below.kind === "temp" ? known.definitions[below.id] : undefined;
  if (definition?.op !== "convert" || isReal(definition.args[0]!.type)) return undefined;
  return { whole: definition.args[0]!, most: Math.floor(ceilingOf(above, known, MAX_DEPTH) * SLACK) };
}
