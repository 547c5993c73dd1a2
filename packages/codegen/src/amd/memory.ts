import type { ArrayRef, Statement } from "@offload-ts/compiler/ir";
import { elementBytes } from "@offload-ts/core/plugin";
import { literal } from "../c/scalars.ts";
import { operand, type Unit } from "./unit.ts";

const SPACES = { global: "GLOBAL", team: "TEAM", constant: "CONSTANT", private: "" } as const;

/** Declares an array that is not a parameter. A simulator's findings go by the id at the end of its name. */
export function declareArray(unit: Unit, array: ArrayRef): void {
  if (array.space === "global") return;
  const name = `${array.space}_${array.id}`;
  const declarator = `${array.element} ${name}[${Math.max(array.length, 1)}] __attribute__((aligned(16)))`;
  if (array.space === "constant") {
    const type = array.element === "f32" || array.element === "f64" || array.element === "u32" ? array.element : "i32";
    unit.outer.set(
      name,
      `static const CONSTANT ${declarator} = {${array.data.map((each) => literal(type, each)).join(", ")}};`,
    );
  } else if (array.space === "team") {
    unit.outer.set(name, `SHARED ${declarator};`);
  } else {
    unit.emit(`${declarator};`);
  }
}

function baseOf(unit: Unit, array: ArrayRef): string {
  if (array.space !== "global") return `${array.space}_${array.id}`;
  // Only an array that nothing writes is `restrict`: on others it would let accesses cross a barrier.
  const declared = array.readOnly ? `const GLOBAL ${array.element} *restrict` : `GLOBAL ${array.element} *`;
  return unit.param({ what: "address", param: array.param }, "u64", declared);
}

function elementOf(unit: Unit, { array, args: [index] }: Extract<Statement, { array: ArrayRef }>): string {
  // An index is never negative, and an unsigned one spares the extension of its sign.
  return `${baseOf(unit, array)}[(${index.type === "i64" ? "u64" : "u32"})${operand(index)}]`;
}

function vectorOf(unit: Unit, { element }: ArrayRef, count: number): string {
  const name = `${element}x${count}`;
  unit.outer.set(
    name,
    `typedef ${element} ${name} __attribute__((ext_vector_type(${count}), aligned(${count * elementBytes(element)})));`,
  );
  return name;
}

export function emitLoad(unit: Unit, statement: Statement & { kind: "load" }): void {
  const { array, results } = statement;
  const [first] = results;
  if (results.length === 1) {
    unit.define(first!, elementOf(unit, statement));
    return;
  }
  const vector = vectorOf(unit, array, results.length);
  unit.emit(
    `const ${vector} run${first!.id} = *(const ${SPACES[array.space]} ${vector} *)&${elementOf(unit, statement)};`,
  );
  for (const [at, result] of results.entries()) unit.define(result, `run${first!.id}[${at}]`);
}

export function emitStore(unit: Unit, statement: Statement & { kind: "store" }): void {
  const { array } = statement;
  const values = statement.args.slice(1).map((value) => `(${array.element})${operand(value)}`);
  if (values.length === 1) {
    unit.emit(`${elementOf(unit, statement)} = ${values[0]};`);
    return;
  }
  const vector = vectorOf(unit, array, values.length);
  unit.emit(`*(${SPACES[array.space]} ${vector} *)&${elementOf(unit, statement)} = (${vector}){${values.join(", ")}};`);
}

export function emitAtomic(unit: Unit, statement: Statement & { kind: "atomic" }): void {
  const {
    op,
    array,
    args,
    results: [result],
  } = statement;
  const [address, value] = [`&${elementOf(unit, statement)}`, operand(args[1])];
  const scope = array.space === "team" ? "WORKGROUP" : "AGENT";
  if (op !== "compareExchange") {
    unit.define(
      result,
      `__hip_atomic_${op === "exchange" ? op : `fetch_${op}`}(${address}, ${value}, RELAXED, ${scope})`,
    );
    return;
  }
  unit.emit(`${result.type} t${result.id} = ${operand(args[2]!)};`);
  unit.emit(`__hip_atomic_compare_exchange_strong(${address}, &t${result.id}, ${value}, RELAXED, RELAXED, ${scope});`);
}
