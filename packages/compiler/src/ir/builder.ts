import { constant, fold } from "./fold.ts";
import { isComparison } from "./operators.ts";
import { typeOfElement } from "./scalar-types.ts";
import type {
  ArrayRef,
  AtomicOperator,
  Body,
  HalfConversion,
  Input,
  LoopHints,
  LoopMarks,
  MathFunction,
  Operator,
  Position,
  Reduction,
  Statement,
  Temp,
  Type,
  Value,
  Variable,
} from "./types.ts";

type Conversion = "convert" | "bitcast" | "toInt32" | "toOddF32" | HalfConversion;

/** A number stands for a constant of the other operands' type. */
type Operand = Value | number;

function typed(operands: readonly Operand[], ifAllNumbers: Type = "i32"): Value[] {
  const type = operands.find((operand) => typeof operand !== "number")?.type ?? ifAllNumbers;
  return operands.map((operand) => (typeof operand === "number" ? constant(type, operand) : operand));
}

/** Appends statements to a list, folding what is constant. */
export class Builder {
  /** Where statements go now. */
  list: Statement[] = [];
  /** The position that new statements get. */
  at: Position | undefined;
  nextId: number;

  /** To add to existing IR, pass its `nextId`. */
  constructor(nextId = 0) {
    this.nextId = nextId;
  }

  id(): number {
    return this.nextId++;
  }

  temp(type: Type): Temp {
    return { kind: "temp", id: this.id(), type };
  }

  variable(type: Type): Variable {
    return { id: this.id(), type };
  }

  emit(statement: Statement): void {
    this.list.push(statement);
  }

  emitAll(body: Body): void {
    for (const statement of body) this.list.push(statement);
  }

  /** Runs `build` with statements going to `list`. */
  into<T>(list: Statement[], build: () => T): T {
    const outer = this.list;
    this.list = list;
    try {
      return build();
    } finally {
      this.list = outer;
    }
  }

  /** The statements that `build` emits, kept out of the current list. */
  collect(build: () => void): Statement[] {
    const list: Statement[] = [];
    this.into(list, build);
    return list;
  }

  /** An operator whose result's type follows from its operands. */
  op(op: Exclude<Operator, Conversion | "select">, ...operands: Operand[]): Value {
    const args = typed(operands);
    return this.compute(op, isComparison(op) ? "bool" : args[0]!.type, args);
  }

  select(condition: Value, yes: Operand, no: Operand): Value {
    const arms = typed([yes, no]);
    return this.compute("select", arms[0]!.type, [condition, ...arms]);
  }

  convert(value: Value, type: Type): Value {
    return this.compute("convert", type, [value]);
  }

  bitcast(value: Value, type: Type): Value {
    return this.compute("bitcast", type, [value]);
  }

  compute(op: Operator, type: Type, args: readonly Value[]): Value {
    const folded = fold(op, type, args);
    if (folded) return folded;
    const result = this.temp(type);
    this.emit({ kind: "compute", op, args, results: [result], at: this.at });
    return result;
  }

  /** Makes an existing temp a copy of a value, in place of the statement that defined it. */
  define(result: Temp, value: Value): void {
    const op = result.type === "bool" ? "or" : "convert";
    this.emit({ kind: "compute", op, args: op === "or" ? [value, value] : [value], results: [result], at: this.at });
  }

  math(fn: MathFunction, ...args: Value[]): Temp {
    const result = this.temp(args[0]!.type);
    this.emit({ kind: "math", fn, args, results: [result], at: this.at });
    return result;
  }

  input(input: Input, type: Type): Temp {
    const result = this.temp(type);
    this.emit({ kind: "input", input, args: [], results: [result], at: this.at });
    return result;
  }

  get(variable: Variable): Temp {
    const result = this.temp(variable.type);
    this.emit({ kind: "get", variable, args: [], results: [result], at: this.at });
    return result;
  }

  set(variable: Variable, value: Value): void {
    this.emit({ kind: "set", variable, args: [value], results: [], at: this.at });
  }

  load(array: ArrayRef, index: Value, type = typeOfElement(array.element)): Temp {
    const result = this.temp(type);
    this.emit({ kind: "load", array, args: [index], results: [result], at: this.at });
    return result;
  }

  store(array: ArrayRef, index: Value, ...values: Value[]): void {
    this.emit({ kind: "store", array, args: [index, ...values], results: [], at: this.at });
  }

  atomic(op: AtomicOperator, array: ArrayRef, index: Value, value: Value, ...expected: Value[]): Temp {
    const result = this.temp(value.type);
    this.emit({ kind: "atomic", op, array, args: [index, value, ...expected], results: [result], at: this.at });
    return result;
  }

  if(condition: Value, buildYes: () => void, buildNo: () => void = () => {}): void {
    const at = this.at;
    this.emit({
      kind: "if",
      args: [condition],
      results: [],
      yes: this.collect(buildYes),
      no: this.collect(buildNo),
      at,
    });
  }

  /** A value chosen by a branch: only the chosen side's statements run. */
  choose(condition: Value, type: Type, yes: () => Value, no: () => Value): Value {
    if (condition.kind === "constant") return condition.value ? yes() : no();
    const variable = this.variable(type);
    this.if(
      condition,
      () => this.set(variable, yes()),
      () => this.set(variable, no()),
    );
    return this.get(variable);
  }

  block(build: (label: number) => void): void {
    this.labelled("block", build);
  }

  loop(build: (label: number) => void): void {
    this.labelled("loop", build);
  }

  for(
    bounds: readonly [start: Operand, end: Operand, step?: Operand],
    build: (induction: Temp, label: number) => void,
    hints?: LoopHints & LoopMarks,
  ): void {
    const [start, end, step = 1] = bounds;
    const args = typed([start, end, step], "u32") as [Value, Value, Value];
    const [induction, label, at] = [this.temp(args[0].type), this.id(), this.at];
    const body = this.collect(() => build(induction, label));
    this.emit({ kind: "for", label, body, args, results: [induction], at, ...hints });
  }

  private labelled(kind: "block" | "loop", build: (label: number) => void): void {
    const [label, at] = [this.id(), this.at];
    this.emit({ kind, label, body: this.collect(() => build(label)), args: [], results: [], at });
  }

  exit(label: number): void {
    this.emit({ kind: "exit", label, args: [], results: [], at: this.at });
  }

  fault(site: number, low: Value = constant("u32", 0), high: Value = constant("u32", 0)): void {
    this.emit({ kind: "fault", site, args: [low, high], results: [], at: this.at });
  }

  throw(site: number, low: Value = constant("u32", 0), high: Value = constant("u32", 0)): void {
    this.emit({ kind: "fault", site, thrown: true, args: [low, high], results: [], at: this.at });
  }

  log(site: number, words: readonly Value[]): void {
    this.emit({ kind: "log", site, args: words, results: [], at: this.at });
  }

  barrier(teamArraysOnly?: true): void {
    this.emit({ kind: "barrier", teamArraysOnly, args: [], results: [], at: this.at });
  }

  /** `from` is a thread's number, or a butterfly's mask. */
  shuffle(value: Value, from: Value | number): Temp {
    const result = this.temp(value.type);
    const source = typeof from === "number" ? { mask: from, args: [value] as const } : { args: [value, from] as const };
    this.emit({ kind: "shuffle", ...source, results: [result], at: this.at });
    return result;
  }

  collective(op: Reduction["op"], across: "team" | "subgroup", value: Value, scans?: true): Temp {
    const result = this.temp(value.type);
    this.emit({ kind: "collective", op, across, scans, args: [value], results: [result], at: this.at });
    return result;
  }

  contribute(reduction: number, value: Value): void {
    this.emit({ kind: "contribute", reduction, args: [value], results: [], at: this.at });
  }
}
