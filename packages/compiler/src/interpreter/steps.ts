/** Flattens the IR into a list of closures, so that a thread can pause at a barrier by keeping one number. */
import { fromHalfBits, isBigIntType, isHalf, toHalfBits } from "@offload-ts/core/internal";
import type { Dim3, Report, TypedArray } from "@offload-ts/core/plugin";
import { isConvergent } from "../ir/effects.ts";
import { evaluator, type Scalar } from "../ir/operators.ts";
import { machineType } from "../ir/scalar-types.ts";
import { groupSizeOf } from "../ir/teams.ts";
import type { AtomicOperator, Body, KernelIR, MathFunction, Statement, StatementOf, Type, Value } from "../ir/types.ts";
import { fusedMulAdd } from "./fused.ts";

export interface Thread {
  /** Temps and variables by id, then constants. */
  readonly registers: Scalar[];
  /** By array id. */
  readonly arrays: TypedArray[];
  /** `i`, `j` and `k`, or the place in the team. */
  readonly index: [number, number, number];
  team: Dim3;
  /** The threads of its team, by number. */
  readonly peers: readonly Thread[];
  readonly number: number;
  /** The next step. */
  step: number;
  hasHalted: boolean;
}

/** Gives nothing to go on with the next step, the number of a step to jump to, or the reason for stopping. */
export type Step = (thread: Thread) => undefined | number | "barrier" | "fault" | "halt";

export interface Environment {
  readonly range: Dim3;
  readonly args: readonly (number | bigint | TypedArray)[];
  readonly report: Pick<Report, "fault" | "log">;
  readonly fused: boolean;
  contribute(reduction: number, value: Scalar): void;
}

type Access = Extract<Statement, { readonly array: unknown }>;

const meet: Step = () => "barrier";

function mathFunction(fn: MathFunction): (a: number, b: number) => number {
  return fn === "fmod" ? (a, b) => a % b : Math[fn];
}

function atomicUpdate(op: AtomicOperator, type: Type): (old: Scalar, value: Scalar, expected: Scalar) => Scalar {
  if (op === "exchange") return (_old, value) => value;
  if (op === "compareExchange") return (old, value, expected) => (Object.is(old, expected) ? value : old);
  return evaluator(op, type, type);
}

function wideView({ buffer, byteOffset }: TypedArray, at: number): BigInt64Array {
  return new BigInt64Array(buffer, byteOffset + 4 * at, 1);
}

interface Cells {
  read(thread: Thread, at: number): Scalar;
  write(thread: Thread, at: number, value: Scalar): void;
}

/** A typed array converts for itself, unless it holds the bits of halves. */
function cellsOf({ id, element }: Access["array"]): Cells {
  const cells = (thread: Thread): Record<number, Scalar> => thread.arrays[id]!;
  if (!isHalf(element)) {
    return { read: (thread, at) => cells(thread)[at]!, write: (thread, at, value) => (cells(thread)[at] = value) };
  }
  return {
    read: (thread, at) => fromHalfBits(element, cells(thread)[at] as number),
    write: (thread, at, value) => (cells(thread)[at] = toHalfBits(element, value as number)),
  };
}

/** A broken pass shows up here, not as a silent `undefined`. */
function position(thread: Thread, { array, offset = 0 }: Access, index: Scalar, count: number): number {
  const at = Number(index) + offset;
  if (at >= 0 && at + count <= thread.arrays[array.id]!.length && at % count === 0) return at;
  throw new RangeError(`The IR reached ${count} element(s) of ${array.name} at ${index}, unchecked or misaligned`);
}

/** The first thread that is left in each group works for all of it. */
function collective({ op, scans, results: [result] }: StatementOf<"collective">, given: number, size: number): Step {
  const combine = evaluator(op, result.type, result.type);
  return ({ peers, number }) => {
    const first = number - (number % size);
    for (let earlier = first; earlier < number; earlier++) if (!peers[earlier]!.hasHalted) return;
    const group = peers.slice(number, first + size).filter((peer) => !peer.hasHalted);
    let total: Scalar | undefined;
    for (const { registers } of group) {
      total = total === undefined ? registers[given]! : combine(total, registers[given]!, 0);
      registers[result.id] = total;
    }
    if (!scans) for (const { registers } of group) registers[result.id] = total!;
  };
}

/** The steps, and the registers with which a thread starts. */
export function flatten(ir: KernelIR, environment: Environment): { steps: Step[]; registers: Scalar[] } {
  const steps: Step[] = [];
  const registers: Scalar[] = new Array<Scalar>(ir.nextId).fill(Number.NaN);
  const ends = new Map<number, { step: number }>();

  function register(value: Value): number {
    if (value.kind === "temp") return value.id;
    return registers.push(machineType(value.type) === "i64" ? BigInt(value.value) : value.value) - 1;
  }

  function input(statement: StatementOf<"input">): (thread: Thread) => number {
    const { input } = statement;
    switch (input.what) {
      case "scalar": {
        const value = environment.args[input.param] as number;
        return statement.results[0].type === "f32" ? () => Math.fround(value) : () => value;
      }
      case "length":
        return () => (environment.args[input.param] as TypedArray).length;
      case "extent":
        return () => environment.range[input.axis];
      case "team":
        return (thread) => thread.team[input.axis];
      default:
        return (thread) => thread.index[input.axis];
    }
  }

  function simple(statement: Exclude<Statement, { kind: "if" | "block" | "loop" | "for" }>): Step {
    const args = statement.args.map(register);
    const [a = 0, b = 0, c = 0] = args;
    const result = statement.results[0];
    const assign =
      (id: number, value: (registers: Scalar[], thread: Thread) => Scalar): Step =>
      (thread) => {
        thread.registers[id] = value(thread.registers, thread);
      };
    switch (statement.kind) {
      case "compute": {
        if (statement.op === "mulAdd" && environment.fused) {
          const type = result!.type as "f32" | "f64";
          return assign(result!.id, (r) => fusedMulAdd(type, r[a] as number, r[b] as number, r[c] as number));
        }
        const run = evaluator(statement.op, statement.args[0]!.type, result!.type);
        const { id } = result!;
        return ({ registers: r }) => {
          r[id] = run(r[a]!, r[b]!, r[c]!);
        };
      }
      case "math": {
        const [run, round] = [mathFunction(statement.fn), evaluator("convert", "f64", result!.type)];
        return assign(result!.id, (r) => round(run(r[a] as number, r[b] as number), 0, 0));
      }
      case "input": {
        const [read, isWide] = [input(statement), machineType(result!.type) === "i64"];
        return assign(result!.id, (_, thread) => (isWide ? BigInt.asIntN(64, BigInt(read(thread))) : read(thread)));
      }
      case "get":
        return assign(result!.id, (r) => r[statement.variable.id]!);
      case "set":
        return assign(statement.variable.id, (r) => r[a]!);
      case "load":
      case "uniformLoad": {
        const { read } = cellsOf(statement.array);
        return (thread) => {
          let at = position(thread, statement, thread.registers[a]!, statement.results.length);
          for (const { id } of statement.results) thread.registers[id] = read(thread, at++);
        };
      }
      case "store": {
        const [values, { write }] = [args.slice(1), cellsOf(statement.array)];
        return (thread) => {
          let at = position(thread, statement, thread.registers[a]!, values.length);
          for (const id of values) write(thread, at++, thread.registers[id]!);
        };
      }
      case "atomic": {
        const update = atomicUpdate(statement.op, result!.type);
        const { read, write } = cellsOf(statement.array);
        const spansTwo = result!.type === "i64" && !isBigIntType(statement.array.element);
        return assign(result!.id, (r, thread) => {
          const at = position(thread, statement, r[a]!, 1);
          if (spansTwo) return Atomics.add(wideView(thread.arrays[statement.array.id]!, at), 0, r[b] as bigint);
          const old = read(thread, at);
          write(thread, at, update(old, r[b]!, r[c]!));
          return old;
        });
      }
      case "exit": {
        const end = ends.get(statement.label)!;
        return () => end.step;
      }
      case "fault":
        return ({ registers: r }) => {
          environment.report.fault(statement.site, r[a] as number, r[b] as number);
          return "fault";
        };
      case "log":
        return ({ registers: r }) => {
          environment.report.log(
            statement.site,
            args.map((id) => r[id] as number),
          );
        };
      case "barrier":
        return meet;
      case "shuffle":
        return assign(result!.id, (r, { peers, number }) => {
          const source = statement.mask === undefined ? (r[b] as number) : number ^ statement.mask;
          return (peers[source]?.registers ?? r)[a]!;
        });
      case "collective":
        return collective(statement, a, groupSizeOf(statement, ir.threads!));
      case "bounds":
        throw new Error("The interpreter takes no wide IR.");
      case "copyAsync":
      case "awaitCopies":
      case "loadMatrices":
      case "multiplyMatrices":
        throw new TypeError("The interpreter has no matrix units, whose rounding is the device's own");
      case "halt":
        return () => "halt";
      case "arrivals":
        return assign(result!.id, (_, { peers, number }) => {
          const first = number - (number % statement.among);
          return peers.slice(first, first + statement.among).filter((peer) => !peer.hasHalted).length;
        });
      case "combine":
        return assign(result!.id, (r) => r[a]!);
      case "random":
      case "field":
        throw new TypeError(`The IR has a \`${statement.kind}\` statement that was not expanded`);
      case "clock":
        return assign(result!.id, () => (performance.now() * 1e6) >>> 0);
      case "contribute":
        return ({ registers: r }) => {
          environment.contribute(statement.reduction, r[a]!);
        };
    }
  }

  function addCounted(loop: StatementOf<"for">, end: { step: number }): void {
    const [start, limit, step] = loop.args.map(register) as [number, number, number];
    const { id, type } = loop.results[0];
    const next = evaluator("add", type, type);
    const goesOn = (r: Scalar[]): boolean => (r[step]! > 0 ? r[id]! < r[limit]! : r[id]! > r[limit]!);
    ends.set(loop.label, end);
    const first = steps.push(({ registers: r }) => {
      r[id] = r[start]!;
      return goesOn(r) ? undefined : end.step;
    });
    add(loop.body);
    steps.push(({ registers: r }) => {
      const before = r[id]!;
      r[id] = next(before, r[step]!, 0);
      if (r[id] > before !== r[step]! > 0) throw new RangeError("An induction variable wrapped around");
      return goesOn(r) ? first : undefined;
    });
  }

  function add(body: Body): void {
    for (const statement of body) {
      const end = { step: 0 };
      if (statement.kind === "if") {
        const [condition, no] = [register(statement.args[0]), { step: 0 }];
        steps.push((thread) => (thread.registers[condition] ? undefined : no.step));
        add(statement.yes);
        no.step = steps.push(() => end.step);
        add(statement.no);
      } else if (statement.kind === "for") {
        addCounted(statement, end);
      } else if ("body" in statement) {
        const start = steps.length;
        ends.set(statement.label, end);
        add(statement.body);
        if (statement.kind === "loop") steps.push(() => start);
      } else if (isConvergent(statement) && statement.results.length > 0) {
        // No thread runs on while another looks at it.
        steps.push(meet, simple(statement), meet);
      } else {
        steps.push(simple(statement));
      }
      end.step = steps.length;
    }
  }

  add(ir.body);
  return { steps, registers };
}
