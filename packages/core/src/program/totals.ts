/** The partial results that a device makes for a reduction, and how the host finishes them. */
import type { Output, Partials } from "../abi/program.ts";
import { OffloadError } from "../errors.ts";

type Reduction = Pick<Output, "op" | "type"> & { readonly identity: number };

const MAX_WHOLE = 2 ** 53;
const NONE = new BigInt64Array(0);
/** Where a split sum is cut. */
export const LOW_BITS = 26;
/** Stands for an infinity among whole numbers. */
const BEYOND_WHOLE = 2 ** 62;

const IDENTITIES = {
  add: 0,
  mul: 1,
  min: Number.POSITIVE_INFINITY,
  max: Number.NEGATIVE_INFINITY,
  and: -1,
  or: 0,
  xor: 0,
};

/** The reductions that a device makes for an output. Beside a whole product goes a rough one, to show wrapping. */
export function partsOf({ op, type, split, boolean }: Output): Reduction[] {
  if (boolean) return [{ op, type, identity: op === "and" ? 1 : 0 }];
  const identity = type === "i64" ? Math.max(Math.min(IDENTITIES[op], BEYOND_WHOLE), -BEYOND_WHOLE) : IDENTITIES[op];
  const own: Reduction = { op, type, identity };
  if (type === "i64" && op === "mul") return [own, { ...own, type: "f32" }];
  return split ? [own, own] : [own];
}

const COMBINE: Record<Reduction["op"], (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  mul: (a, b) => a * b,
  min: Math.min,
  max: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

function pairwise(op: Reduction["op"], list: ArrayLike<number | bigint>, start = 0, end = list.length): number {
  const combine = COMBINE[op];
  if (end - start > 8) {
    const middle = (start + end) >>> 1;
    return combine(pairwise(op, list, start, middle), pairwise(op, list, middle, end));
  }
  let total = IDENTITIES[op];
  for (let at = start; at < end; at++) total = combine(total, Number(list[at]));
  return total;
}

/** Past 2^53 it rounds, or is undefined where that is an overflow. */
function exactTotal(
  { op, split, canOverflow }: Output,
  [first = NONE, second = NONE]: readonly Partials[],
): number | undefined {
  const sum = (list: Iterable<unknown>): bigint => [...(list as Iterable<bigint>)].reduce((a, b) => a + b, 0n);
  let total: bigint;
  if (op === "add") {
    total = split ? (sum(first) << BigInt(LOW_BITS)) + sum(second) : sum(first);
  } else {
    if (Math.abs(pairwise("mul", second)) > 2 ** 60) return undefined;
    total = [...(first as Iterable<bigint>)].reduce((a, b) => BigInt.asIntN(64, a * b), 1n);
  }
  return canOverflow && (total > MAX_WHOLE || total < -MAX_WHOLE) ? undefined : Number(total);
}

function total(kernel: string, output: Output, parts: readonly Partials[]): number {
  const { op, type, name } = output;
  if (type !== "i64" || op === "min" || op === "max") {
    const result = pairwise(op, parts[0] ?? NONE);
    return type === "i64" && Math.abs(result) === BEYOND_WHOLE ? IDENTITIES[op] : result;
  }
  const exact = exactTotal(output, parts);
  if (exact !== undefined) return exact;
  throw new OffloadError(
    "OVERFLOW",
    `Kernel "${kernel}": the reduction${name === undefined ? "" : ` \`${name}\``} of whole numbers passed 2^53, where ` +
      'JavaScript stops being exact. Set `real: "f64"` to round as it does, or wrap with Math.imul and reduce by `^`.',
  );
}

type Key = string | number;

/** Makes a result of totals. `places` has the position of each that lies in it, with the keys that lead there. */
function assembler(places: readonly (readonly [number, ...Key[]])[]): (totals: readonly unknown[]) => unknown {
  const [first, firstKey] = places[0]!;
  if (firstKey === undefined) return (totals) => totals[first];
  const parts = [...new Set(places.map(([, key]) => key!))].map((key) => {
    const inner = places.filter(([, own]) => own === key).map(([at, , ...rest]) => [at, ...rest] as const);
    return { key, assemble: assembler(inner) };
  });
  if (typeof firstKey === "number") return (totals) => parts.map(({ assemble }) => assemble(totals));
  return (totals) => Object.fromEntries(parts.map(({ key, assemble }) => [key, assemble(totals)]));
}

export function finisher(kernel: string, outputs: readonly Output[]): (partials: readonly Partials[]) => unknown {
  const counts = outputs.map((output) => partsOf(output).length);
  const assemble = assembler(
    outputs.map(({ name, path = [] }, at) => [at, ...(name === undefined ? [] : [name]), ...path]),
  );
  return (partials) => {
    let next = 0;
    const totals = outputs.map((output, at) => {
      next += counts[at]!;
      const isPreset = partials.length === 0 && output.empty !== undefined;
      const result = isPreset ? Number(output.empty) : total(kernel, output, partials.slice(next - counts[at]!, next));
      return output.boolean ? result !== 0 : result;
    });
    return assemble(totals);
  };
}
