/**
 * Legalisation of the reals of 16 bits. Each array of them becomes one of `u16`, with a conversion at every access, and the
 * conversions that the target lacks become integer arithmetic. It runs after the schedule, which so sees loads that widen.
 */
import { type HalfType, isHalf } from "@offload-ts/core/internal";
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { HALF_CONVERSIONS } from "../ir/halves.ts";
import type { ArrayRef, HalfConversion, KernelIR, Statement, StatementOf, Value } from "../ir/types.ts";
import { contains, rewrite } from "../ir/walk.ts";
import { haveSameBits } from "./reservation.ts";

type Access = StatementOf<"load" | "store" | "atomic">;

const F32_INFINITY = 0x7f800000;
/** The difference between the biases of f32 and f16, in the place of an f32's exponent. */
const REBIAS = (127 - 15) << 23;

/** The bits without their last `count`, rounded to nearest even. */
function roundedShift(b: Builder, bits: Value, count: number): Value {
  const isOdd = b.op("and", b.op("shr", bits, count), 1);
  return b.op("shr", b.op("add", b.op("add", bits, 2 ** (count - 1) - 1), isOdd), count);
}

/** No step has a subnormal f32 that matters, since some targets flush those. */
const EXPANSIONS: Readonly<Record<HalfConversion, (b: Builder, x: Value) => Value>> = {
  fromBF16: (b, half) => b.bitcast(b.op("shl", half, 16), "f32"),
  toBF16: (b, x) => {
    const bits = b.bitcast(x, "i32");
    const isUnordered = b.op("lt", F32_INFINITY, b.op("and", bits, 0x7fffffff));
    return b.select(isUnordered, 0x7fc0, b.op("and", roundedShift(b, bits, 16), 0xffff));
  },
  fromF16: (b, half) => {
    const size = b.op("and", half, 0x7fff);
    const rebias = b.select(b.op("lt", size, 0x7c00), REBIAS, 2 * REBIAS);
    const normal = b.op("add", b.op("shl", size, 13), rebias);
    const subnormal = b.bitcast(b.op("mul", b.convert(size, "f32"), 2 ** -24), "i32");
    const sign = b.op("shl", b.op("and", half, 0x8000), 16);
    return b.bitcast(b.op("or", b.select(b.op("lt", size, 0x400), subnormal, normal), sign), "f32");
  },
  toF16: (b, x) => {
    const bits = b.bitcast(x, "i32");
    const size = b.op("and", bits, 0x7fffffff);
    const normal = b.op("min", roundedShift(b, b.op("sub", size, REBIAS), 13), 0x7c00);
    // Above 2^23, an f32's low bits are its whole number. That is quicker than a conversion in WebAssembly.
    const steps = b.op("add", b.op("nearest", b.op("mul", b.op("abs", x), 2 ** 24)), 2 ** 23);
    const subnormal = b.op("and", b.bitcast(steps, "i32"), 0x7ff);
    const number = b.select(b.op("lt", size, REBIAS + (1 << 23)), subnormal, normal);
    const sign = b.op("and", b.op("shr", bits, 16), 0x8000);
    return b.op("or", b.select(b.op("lt", F32_INFINITY, size), 0x7e00, number), sign);
  },
};

function isHalfAccess(statement: Statement): statement is Access {
  return "array" in statement && isHalf(statement.array.element);
}

function isConversion(statement: Statement): statement is StatementOf<"compute"> & { op: HalfConversion } {
  return statement.kind === "compute" && statement.op in EXPANSIONS;
}

function asBits(array: ArrayRef): ArrayRef {
  return isHalf(array.element) ? { ...array, element: "u16" } : array;
}

/**
 * Retries a compare-and-swap of the element's own bits, since a NaN need not come back from f32 as it went. Gives the old
 * value.
 */
function updateAtomically(b: Builder, { op, args }: StatementOf<"atomic">, array: ArrayRef, type: HalfType): Value {
  const [index, value, expected] = args;
  const { narrow, widen } = HALF_CONVERSIONS[type];
  const [seen, zero] = [b.variable("i32"), constant("i32", 0)];
  b.set(seen, b.atomic("compareExchange", array, index, zero, zero));
  b.loop((done) => {
    const bits = b.get(seen);
    const old = b.compute(widen, "f32", [bits]);
    if (expected) b.if(b.op("not", haveSameBits(b, old, expected)), () => b.exit(done));
    const next = b.compute(narrow, "i32", [
      op === "exchange" || op === "compareExchange" ? value : b.op(op, old, value),
    ]);
    b.if(b.op("eq", next, bits), () => b.exit(done));
    const found = b.atomic("compareExchange", array, index, next, bits);
    b.if(b.op("eq", found, bits), () => b.exit(done));
    b.set(seen, found);
  });
  return b.compute(widen, "f32", [b.get(seen)]);
}

function accessBits(b: Builder, access: Access, array: ArrayRef): void {
  const type = access.array.element as HalfType;
  const { narrow, widen } = HALF_CONVERSIONS[type];
  if (access.kind === "atomic") {
    b.define(access.results[0], updateAtomically(b, access, array, type));
  } else if (access.kind === "store") {
    const [index, ...values] = access.args;
    b.emit({ ...access, array, args: [index, ...values.map((value) => b.compute(narrow, "i32", [value]))] });
  } else {
    const results = access.results.map(() => b.temp("i32"));
    b.emit({ ...access, array, results });
    for (const [at, result] of access.results.entries())
      b.emit({ kind: "compute", op: widen, args: [results[at]!], results: [result], at: b.at });
  }
}

/** Leaves no array of `f16` or `bf16`, and of the conversions only those that the target has. */
export function expandHalves<IR extends KernelIR>(ir: IR, instructions: readonly HalfConversion[] = []): IR {
  if (!contains(ir.body, (each) => isHalfAccess(each) || isConversion(each))) return ir;
  const b = new Builder(ir.nextId);
  const arrays = new Map(ir.arrays.map((array) => [array.id, asBits(array)]));
  const onBits = rewrite(ir.body, (statement) => {
    if (!isHalfAccess(statement)) return [statement];
    b.at = statement.at;
    return b.collect(() => accessBits(b, statement, arrays.get(statement.array.id)!));
  });
  const body = rewrite(onBits, (statement) => {
    if (!isConversion(statement) || instructions.includes(statement.op)) return [statement];
    b.at = statement.at;
    return b.collect(() => b.define(statement.results[0], EXPANSIONS[statement.op](b, statement.args[0]!)));
  });
  return { ...ir, body, arrays: [...arrays.values()], nextId: b.nextId };
}
