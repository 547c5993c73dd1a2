import {
  type ArrayRef,
  isReal,
  type Operator,
  type Scope,
  type StatementOf,
  typeOfElement,
} from "@offload-ts/compiler/ir";
import { elementBytes } from "@offload-ts/core/plugin";
import { literal, scalarOp } from "../c/scalars.ts";
import { operand, type Writer } from "./writer.ts";

const SPACES = { global: "GLOBAL", team: "TEAM", constant: "CONSTANT", private: "" } as const;

/** Declares an array that is not a parameter. A simulator's findings go by the id at the end of its name. */
export function declareArray(writer: Writer, array: ArrayRef): void {
  if (array.space === "global") return;
  const name = `${array.space}_${array.id}`;
  const declarator = `${array.element} ${name}[${Math.max(array.length, 1)}] __attribute__((aligned(16)))`;
  if (array.space === "constant") {
    const values = array.data.map((each) => literal(typeOfElement(array.element), each));
    writer.outer.set(name, `static const CONSTANT ${declarator} = {${values.join(", ")}};`);
  } else if (array.space === "team") {
    writer.outer.set(name, `SHARED ${declarator};`);
  } else {
    writer.emit(`${declarator};`);
  }
}

function baseOf(writer: Writer, array: ArrayRef): string {
  if (array.space !== "global") return `${array.space}_${array.id}`;
  // Only an array that nothing writes is `restrict`: on others it would let accesses cross a barrier.
  const declared = array.readOnly ? `const GLOBAL ${array.element} *restrict` : `GLOBAL ${array.element} *`;
  return writer.param("address", array.param, "i64", declared);
}

function elementOf(writer: Writer, { array, args: [index] }: StatementOf<"load" | "store" | "atomic">): string {
  // An index is never negative, and an unsigned one spares the extension of its sign.
  return `${baseOf(writer, array)}[(${index.type === "i64" ? "u64" : "u32"})${operand(index)}]`;
}

function vectorOf(writer: Writer, { element }: ArrayRef, count: number): string {
  const name = `${element}x${count}`;
  writer.outer.set(
    name,
    `typedef ${element} ${name} __attribute__((ext_vector_type(${count}), aligned(${count * elementBytes(element)})));`,
  );
  return name;
}

/** Nothing narrower than the whole GPU is relied on for a global array. */
function scopeOf({ space }: ArrayRef, scope: Scope | undefined): string {
  return space === "team" ? "WORKGROUP" : scope === "system" ? "SYSTEM" : "AGENT";
}

export function emitLoad(writer: Writer, statement: StatementOf<"load">): void {
  const { array, results, scope } = statement;
  const element = elementOf(writer, statement);
  const run = `run${results[0]!.id}`;
  if (scope) {
    // What follows a read of the host's flag, such as giving up the turn at it, waits for that read.
    const order = `${scope === "system" ? "ACQUIRE" : "RELAXED"}, ${scopeOf(array, scope)}`;
    for (const [at, each] of results.entries()) writer.define(each, `__hip_atomic_load(&${element} + ${at}, ${order})`);
  } else if (results.length === 1) {
    writer.define(results[0]!, element);
  } else {
    const vector = vectorOf(writer, array, results.length);
    writer.emit(`const ${vector} ${run} = *(const ${SPACES[array.space]} ${vector} *)&${element};`);
    for (const [at, result] of results.entries()) writer.define(result, `${run}[${at}]`);
  }
}

export function emitStore(writer: Writer, statement: StatementOf<"store">): void {
  const { array, args, scope } = statement;
  const element = elementOf(writer, statement);
  const values = args.slice(1).map((value) => `(${array.element})${operand(value)}`);
  if (scope) {
    const order = scope === "system" ? "RELEASE" : "RELAXED";
    writer.emit(`__hip_atomic_store(&${element}, ${values[0]}, ${order}, ${scopeOf(array, scope)});`);
  } else if (values.length === 1) {
    writer.emit(`${element} = ${values[0]};`);
  } else {
    const vector = vectorOf(writer, array, values.length);
    writer.emit(`*(${SPACES[array.space]} ${vector} *)&${element} = (${vector}){${values.join(", ")}};`);
  }
}

/** Compares and swaps the word that holds a real or a narrow element, again whenever only its neighbours have changed. */
function swapBits(writer: Writer, statement: StatementOf<"atomic">, order: string): string {
  const { element, space } = statement.array;
  const [word, bytes, where] = [element === "f64" ? "u64" : "u32", elementBytes(element), SPACES[space]];
  const body = (): string => `const u32 before = (${space === "team" ? "u32" : "u64"})p & ${bytes < 4 ? 3 : 0};
  ${where} ${word} *const whole = (${where} ${word} *)((${where} u8 *)p - before);
  const ${word} shift = 8 * before, mask = (${word})-1 >> ${Math.max(32 - 8 * bytes, 0)} << shift;
  union { ${word} bits; ${element} value; } to = {0}, from = {0};
  to.value = value; from.value = expected;
  for (${word} seen = 0;;) {
    seen = (seen & ~mask) | from.bits << shift;
    const ${word} wanted = (seen & ~mask) | to.bits << shift;
    if (__hip_atomic_compare_exchange_strong(whole, &seen, wanted, RELAXED, ${order})) return expected;
    if ((seen & mask) >> shift != from.bits) { from.bits = seen >> shift; return from.value; }
  }`;
  const signature = `${element} (${where} ${element} *p, ${element} value, ${element} expected)`;
  const operands = [`&${elementOf(writer, statement)}`, ...statement.args.slice(1).map(operand)];
  return writer.call(`swap_${space}_${element}`, signature, body, ...operands);
}

/** A compare-and-swap loop. Left to itself, clang may choose an instruction that does nothing in fine-grained memory. */
function updateBySwapping(writer: Writer, statement: StatementOf<"atomic">, address: string, order: string): string {
  const { op, array, args, results } = statement;
  const { type } = results[0];
  const word = type.endsWith("64") ? "u64" : "u32";
  const body = (): string => `for (${word} seen = __hip_atomic_load((GLOBAL ${word} *)p, ${order});;) {
    const ${type} old = __builtin_bit_cast(${type}, seen), next = ${scalarOp(writer, op as Operator, type, type, ["old", "value"])};
    const ${word} wanted = __builtin_bit_cast(${word}, next);
    if (wanted == seen || __hip_atomic_compare_exchange_strong((GLOBAL ${word} *)p, &seen, wanted, RELAXED, ${order})) return old;
  }`;
  const name = `atomic_${op}_${type}_${scopeOf(array, statement.scope)}`;
  return writer.call(name, `${type} (GLOBAL ${type} *p, ${type} value)`, body, address, operand(args[1]));
}

export function emitAtomic(writer: Writer, statement: StatementOf<"atomic">): void {
  const { op, array, args, results } = statement;
  const { id, type } = results[0];
  const address = `(${SPACES[array.space]} ${type} *)&${elementOf(writer, statement)}`;
  const [value, order] = [operand(args[1]), `RELAXED, ${scopeOf(array, statement.scope)}`];
  if (op === "compareExchange" && array.element !== "i32" && array.element !== "u32" && type !== "i64") {
    writer.define(results[0], swapBits(writer, statement, order));
  } else if (op === "compareExchange") {
    writer.emit(`${type} t${id} = ${operand(args[2]!)};`);
    writer.emit(`__hip_atomic_compare_exchange_strong(${address}, &t${id}, ${value}, RELAXED, ${order});`);
  } else if (
    writer.onlyPcieAtomics &&
    array.space === "global" &&
    op !== "exchange" &&
    (op !== "add" || isReal(type))
  ) {
    writer.define(results[0], updateBySwapping(writer, statement, address, order));
  } else {
    writer.define(results[0], `__hip_atomic_${op === "exchange" ? op : `fetch_${op}`}(${address}, ${value}, ${order})`);
  }
}
