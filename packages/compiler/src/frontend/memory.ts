/** Typed arrays: parameters, team and private arrays, and tables. Their bounds checks are added after range analysis. */
import { ARRAY_CLASSES, type ElementType, elementBytes } from "@offload-ts/core/plugin";
import { typeOfElement } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { AtomicOperator, Element, Type, Value } from "../ir/types.ts";
import { LIMITS } from "../limits.ts";
import { boundsSite, F32_INDEX_LIMIT, inexactIndexSite, type Site, wordsOf } from "../sites.ts";
import type { Context } from "./context.ts";
import { numeric, toClampedByte, toInt32, toReal, toWhole, whole } from "./numbers.ts";
import {
  describe,
  isBoolean,
  isKnownNumber,
  isNullish,
  known,
  type Memory,
  type Numeric,
  REAL,
  rankOf,
  real,
  UNDEFINED,
  type Val,
  WHOLE,
} from "./values.ts";

/** A kernel's own arrays never hold more precision than its arithmetic, so an f32 kernel needs no f64. */
function elementFor(cx: Context, type: ElementType): Element {
  return type === "u8c" ? "u8" : type === "f64" ? cx.real : type;
}

/** An index as an `i64`. One that is not a whole number faults here, at the site that `siteFor` its type gives. */
export function toIndex(cx: Context, val: Val, siteFor: (type: Type) => Site): Value {
  const { b } = cx;
  if (isBoolean(val)) cx.fail("An index must be a number, but this is a boolean. Write `+(…)` to get 0 or 1.");
  // As an index, `null` and `false` are no more numbers than `undefined` is.
  const asIndex = (option: Val): Val => (isBoolean(option) || isNullish(option) ? UNDEFINED : option);
  const number = numeric(cx, val.kind === "union" ? { ...val, options: val.options.map(asIndex) } : val);
  const x = toReal(cx, number);
  const reject = (bad: Value): void => cx.check(bad, siteFor(x.type), () => wordsOf(b, x));
  if (number.kind === "whole") {
    if (number.unless) reject(number.unless.when);
    return number.value;
  }
  if (number.kind === "quotient") {
    reject(b.op("or", b.op("eq", number.bottom, 0), b.op("ne", b.op("rem", number.top, number.bottom), 0)));
    return b.op("div", number.top, number.bottom);
  }
  if (rankOf(number) === WHOLE) return toWhole(cx, number);
  const [type, limit] = x.type === "f32" ? (["u32", 2 ** 32] as const) : (["i64", 2 ** 53] as const);
  const inRange = b.op("and", b.op("le", 0, x), b.op("lt", x, limit));
  reject(b.op("not", b.op("and", inRange, b.op("eq", b.op("floor", x), x))));
  return b.convert(b.convert(x, type), "i64");
}

function indexInto(cx: Context, { array }: Memory, index: Val): Value {
  const { b } = cx;
  const at = toIndex(cx, index, (type) => boundsSite(array, type, b.at));
  if (cx.real === "f32" && rankOf(index) === REAL && array.space === "global") {
    // Range analysis drops this check for every array that is too short to need it.
    const length = b.input({ what: "length", param: array.param }, "i64");
    const isLarge = b.op("and", b.op("lt", F32_INDEX_LIMIT, length), b.op("le", F32_INDEX_LIMIT, at));
    const isInexact = b.op("and", isLarge, b.op("lt", at, length));
    cx.check(isInexact, inexactIndexSite(array, b.at), () => wordsOf(b, b.convert(at, "f32")));
  }
  return at;
}

function fromElement(cx: Context, value: Value): Numeric {
  return value.type === "f32" || value.type === "f64" ? real(cx.b.convert(value, cx.real)) : whole(cx, value);
}

function toElement(cx: Context, { array, clamped }: Memory, val: Val): Value {
  const type = typeOfElement(array.element);
  if (type === "f32" || type === "f64") return toReal(cx, val, type);
  return clamped ? toClampedByte(cx, val) : cx.b.convert(toInt32(cx, val), type);
}

export function lengthOf(cx: Context, { array }: Memory): Numeric {
  return array.space === "global"
    ? whole(cx, cx.b.input({ what: "length", param: array.param }, "i64"))
    : known(array.length);
}

export function load(cx: Context, memory: Memory, index: Val): Numeric {
  return fromElement(cx, cx.b.load(memory.array, indexInto(cx, memory, index)));
}

export function store(cx: Context, memory: Memory, index: Val, val: Val): void {
  if (memory.array.space === "constant") {
    cx.fail(
      `\`${memory.array.name}\` comes from \`uses\`, so it is a constant. Pass it as a parameter to write to it.`,
    );
  }
  cx.b.store(memory.array, indexInto(cx, memory, index), toElement(cx, memory, val));
}

export function atomic(cx: Context, op: AtomicOperator, target: Val, index: Val, operands: readonly Val[]): Numeric {
  if (target.kind !== "memory" || (target.array.space !== "global" && target.array.space !== "team")) {
    cx.fail(
      `An atomic operation works on an array parameter or a \`shared\` array, but was given ${describe(target)}.`,
    );
  }
  const { array } = target;
  const allowed = op === "add" ? ["i32", "u32", "f32", "f64"] : ["i32", "u32"];
  if (!allowed.includes(array.element)) {
    const advice = op === "min" || op === "max" ? ", or the `reduce` option" : "";
    cx.fail(
      `This atomic operation works on ${allowed.join(", ")} elements, but \`${array.name}\` has ${array.element}. Use one of those${advice}.`,
    );
  }
  const [value, ...expected] = operands.map((operand) => toElement(cx, target, operand));
  return fromElement(cx, cx.b.atomic(op, array, indexInto(cx, target, index), value!, ...expected));
}

export function constantLength(cx: Context, length: Val | undefined): number {
  if (isKnownNumber(length) && Number.isInteger(length.value) && length.value >= 0) return length.value;
  return cx.fail(
    "The length of an array that a kernel makes must be a constant whole number: a literal, or a constant from `uses`. " +
      "For any other length, pass the array as a parameter.",
  );
}

export function newArray(cx: Context, space: "team" | "private", type: ElementType, length: number): Memory {
  const element = elementFor(cx, type);
  if (space === "private") cx.privateBytes += length * elementBytes(element);
  if (cx.privateBytes > LIMITS.privateBytes) {
    cx.refuse(
      `Private arrays take ${cx.privateBytes} bytes for each work item, and the limit is ${LIMITS.privateBytes}. ` +
        "Pass scratch memory as a parameter.",
    );
  }
  const name = space === "team" ? `shared("${type}", ${length})` : `new ${ARRAY_CLASSES[type].name}(${length})`;
  return cx.register({
    kind: "memory",
    key: cx.key("array"),
    array: { id: cx.b.id(), name, element, space, length },
    clamped: type === "u8c",
  });
}

/** Gives a new array the name of the variable that first holds it, for messages. */
export function nameArray(val: Val, name: string): void {
  if (val.kind === "memory" && val.array.name.endsWith(")")) (val.array as { name: string }).name = name;
}

const MAX_UNROLLED_FILL = 32;

export function fill(cx: Context, memory: Memory, val: Val): void {
  const { b } = cx;
  const { array } = memory;
  if (array.space !== "private") {
    const advice =
      array.space === "team"
        ? "Let each thread write its own elements, then call `barrier()`"
        : "Write a loop, or use `device.fill`";
    cx.fail(`\`fill\` works only on an array that the work item made for itself. ${advice}.`);
  }
  const value = toElement(cx, memory, val);
  if (array.length <= MAX_UNROLLED_FILL) {
    for (let at = 0; at < array.length; at++) b.store(array, constant("i64", at), value);
    return;
  }
  const counter = b.variable("i64");
  b.set(counter, constant("i64", 0));
  b.loop((label) => {
    const at = b.get(counter);
    b.if(b.op("le", array.length, at), () => b.exit(label));
    b.store(array, at, value);
    b.set(counter, b.op("add", at, 1));
  });
}

export function newTable(cx: Context, name: string, type: ElementType, values: ArrayLike<number>): Memory {
  if (values.length > LIMITS.tableLength) {
    cx.refuse(
      `\`${name}\` has ${values.length} elements, and the limit in \`uses\` is ${LIMITS.tableLength}. Pass it as a parameter.`,
    );
  }
  const [id, element] = [cx.b.id(), elementFor(cx, type)];
  const data = Array.from(new ARRAY_CLASSES[element](values as readonly number[]));
  return {
    kind: "memory",
    key: `table ${id}`,
    array: { id, name, element, space: "constant", length: data.length, data },
    clamped: false,
  };
}
