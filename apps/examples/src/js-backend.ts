// A backend that compiles kernels to JavaScript, through public entry points alone. Its "card" has memory of its own.
// Try it with OFFLOAD_PLUGINS=./js-backend.js OFFLOAD_DEVICE=js node saxpy.js
import type { Tools } from "@offload-ts/backend-kit";
import type { ArrayRef, Body, Input, KernelIR, Operator, Statement, Type, Value } from "@offload-ts/compiler/backend";
import { blockSums, expandCollectives, expandHalves, expandMath, walk } from "@offload-ts/compiler/backend";
import type { Dim3, Image, Launch, Partials, Plugin, Report } from "@offload-ts/core/plugin";
import { ARRAY_CLASSES, OffloadError } from "@offload-ts/core/plugin";

/** A `bool` is 0 or 1, and an `i64` is a bigint. */
type Scalar = number | bigint;

/** Brings an exact result into its type. */
const FIT: Partial<Record<Type, (code: string) => string>> = {
  bool: (code) => `(${code}) & 1`,
  i32: (code) => `(${code}) | 0`,
  u32: (code) => `(${code}) >>> 0`,
  i64: (code) => `BigInt.asIntN(64, ${code})`,
  f32: (code) => `Math.fround(${code})`,
  f64: (code) => code,
};

function fit(type: Type, code: string): string {
  return (FIT[type] ?? unsupported(type))(code);
}

const BINARY = { add: "+", sub: "-", mul: "*", div: "/", rem: "%", and: "&", or: "|", xor: "^", shl: "<<", shr: ">>" };
const INFIX: Partial<Record<Operator, string>> = { ...BINARY, eq: "===", ne: "!==", lt: "<", le: "<=" };

/** Instruction selection for operands A, B and C, where neither an infix operator nor `Math`'s namesake will do. */
const RULES: Partial<Record<Operator | `${Operator} ${Type}`, string>> = {
  neg: "-A",
  not: "~A",
  fence: "A",
  select: "A ? B : C",
  mulAdd: "A * B + C",
  clz: "Math.clz32(A)",
  nearest: "Math.abs(A % 1) === 0.5 ? 2 * Math.round(A / 2) : Math.round(A)",
  mulHigh: "Number((BigInt(A) * BigInt(B)) >> 32n)",
  "mul i32": "Math.imul(A, B)",
  "mul u32": "Math.imul(A, B)",
  "shr u32": "A >>> B",
  // No operator may trap, whatever its operands.
  "div i64": "B ? A / B : 0n",
  "rem i64": "B ? A % B : 0n",
  "shl i64": "A << (B & 63n)",
  "shr i64": "A >> (B & 63n)",
  "abs i64": "A < 0n ? -A : A",
  "min i64": "A < B ? A : B",
  "max i64": "A > B ? A : B",
};

function unsupported(what: string): never {
  throw new OffloadError("UNSUPPORTED", `the JavaScript backend has no rule for ${what}`);
}

function literal(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

function operand(value: Value): string {
  if (value.kind === "temp") return `t${value.id}`;
  return `(${value.type === "i64" ? `${BigInt(value.value)}n` : literal(value.value)})`;
}

function convert(code: string, from: Type, to: Type): string {
  if (from === to) return code;
  if (to === "i64") return fit("i64", `Number.isFinite(${code}) ? BigInt(Math.trunc(${code})) : 0n`);
  if (from !== "i64") return fit(to, code);
  if (to !== "f32") return fit(to, to === "f64" ? `Number(${code})` : `Number(BigInt.asIntN(32, ${code}))`);
  // Rounding to odd first, where a double would drop bits, avoids rounding twice.
  return fit(
    "f32",
    `Number(BigInt.asIntN(54, ${code}) !== ${code} && ${code} & 2047n ? ${code} & -2048n | 2048n : ${code})`,
  );
}

function compute(op: Operator, args: readonly string[], from: Type, to: Type): string {
  if (op === "convert") return convert(args[0]!, from, to);
  if (op === "bitcast") return `(bits.${from}[0] = ${args[0]}, bits.${to}[0])`;
  const rule = RULES[`${op} ${to}`] ?? RULES[op] ?? (INFIX[op] && `A ${INFIX[op]} B`);
  if (rule === undefined) return op in Math ? fit(to, `Math.${op}(${args})`) : unsupported(op);
  return fit(
    to,
    rule.replace(/\b[ABC]\b/g, (name) => args["ABC".indexOf(name)]!),
  );
}

function input(source: Input): string {
  if ("param" in source) return `args[${source.param}]${source.what === "length" ? ".length" : ""}`;
  return `${{ index: "point", team: "point", thread: "thread", extent: "range" }[source.what]}[${source.axis}]`;
}

function block(body: Body): string {
  return `{\n${body.map(statement).join("\n").replace(/^/gm, "  ")}\n}`;
}

function statement(node: Statement): string {
  const args = node.args.map(operand);
  const [result] = node.results;
  const define = (code: string): string => `const ${operand(result!)} = ${code};`;
  const element = (array: ArrayRef): string => `a${array.id}[${convert(args[0]!, node.args[0]!.type, "f64")}]`;
  switch (node.kind) {
    case "compute":
      return define(compute(node.op, args, node.args[0]!.type, result!.type));
    case "math":
      return define(fit(result!.type, `Math.${node.fn}(${args})`));
    case "input":
      return define(
        result!.type === "i64" ? fit("i64", `BigInt(${input(node.input)})`) : fit(result!.type, input(node.input)),
      );
    case "get":
      return define(`v${node.variable.id}`);
    case "set":
      return `v${node.variable.id} = ${args[0]};`;
    case "load":
      return define(element(node.array));
    case "store":
      return `${element(node.array)} = ${args[1]};`;
    case "atomic": {
      // Threads change over only at barriers, so a plain update is atomic.
      const [old, { type }] = [operand(result!), result!];
      const swapped = node.op === "exchange" ? args[1] : `Object.is(${old}, ${args[2]}) ? ${args[1]} : ${old}`;
      const updated = /exchange/i.test(node.op) ? swapped : compute(node.op as Operator, [old, args[1]!], type, type);
      return `${define(element(node.array))} ${element(node.array)} = ${updated};`;
    }
    case "if":
      return `if (${args[0]}) ${block(node.yes)}${node.no.length > 0 ? ` else ${block(node.no)}` : ""}`;
    case "block":
      return `L${node.label}: ${block(node.body)}`;
    case "loop":
      return `L${node.label}: for (;;) ${block(node.body)}`;
    case "for": {
      const [at, [start, end, step]] = [operand(result!), args];
      const test = `${step} > 0 ? ${at} < ${end} : ${at} > ${end}`;
      return `L${node.label}: for (let ${at} = ${start}; ${test}; ${at} += ${step}) ${block(node.body)}`;
    }
    case "exit":
      return `break L${node.label};`;
    case "fault":
      return `report.fault(${node.site}, ${args});\nreturn true;`;
    case "log":
      return `report.log(${node.site}, [${args}]);`;
    case "barrier":
      return "yield;";
    case "contribute":
      return `contribute(${node.reduction}, ${args[0]});`;
    default:
      return unsupported((node as Statement).kind);
  }
}

function declare(array: ArrayRef): string {
  if (array.space === "global") return `const a${array.id} = args[${array.param}];`;
  const contents = array.space === "constant" ? `[${array.data.map(literal)}]` : array.length;
  return `const a${array.id} = new ${ARRAY_CLASSES[array.element].name}(${contents});`;
}

/** What the launcher needs beside the code. It is JSON, so that a bundle can hold it. */
interface Signature {
  readonly threads: Dim3;
  readonly reductions: readonly ("i32" | "i64" | "f32" | "f64")[];
}

/** The code is the body of a function that is called once for each launch. A work item is a coroutine. */
function generate(given: unknown): { format: "js"; data: string; signature: Signature } {
  const ir = expandHalves(expandMath(blockSums(expandCollectives(given as KernelIR)), (fn) => fn in Math));
  const variables = new Set<string>();
  walk(ir.body, (node) => void (node.kind === "set" && variables.add(`let v${node.variable.id};`)));
  const combiners = ir.reductions.map(({ op, type }) => `(a, b) => ${compute(op, ["a", "b"], type, type)}`);
  const data = [
    ...ir.arrays.filter(({ space }) => space !== "private").map(declare),
    "function* item(point, thread) {",
    ...ir.arrays.filter(({ space }) => space === "private").map(declare),
    ...variables,
    block(ir.body),
    `}\nreturn { item, combiners: [${combiners.join(", ")}] };\n`,
  ].join("\n");
  const signature = { threads: ir.threads ?? [1, 1, 1], reductions: ir.reductions.map(({ type }) => type) };
  return { format: "js", data, signature };
}

interface Instance {
  /** It yields at each barrier, and returns true after a fault. */
  item(point: Dim3, thread: Dim3): Generator<void, true | undefined>;
  readonly combiners: readonly ((a: Scalar, b: Scalar) => Scalar)[];
}

interface Module extends Signature {
  instantiate(args: unknown[], range: Dim3, report: Report, contribute: unknown, bits: object): Instance;
}

const scratch = new ArrayBuffer(8);
const BITS = Object.fromEntries(Object.entries(ARRAY_CLASSES).map(([type, Class]) => [type, new Class(scratch)]));

function load({ data, signature }: Image & { signature?: Signature }): Module {
  if (signature === undefined) throw new OffloadError("IMAGE", "This backend loads only the code that it generated.");
  const instantiate = new Function("args", "range", "report", "contribute", "bits", data as string);
  return { ...signature, instantiate: instantiate as Module["instantiate"] };
}

function* points([a, b, c]: Dim3): Generator<Dim3> {
  for (let i = 0; i < a; i++) for (let j = 0; j < b; j++) for (let k = 0; k < c; k++) yield [i, j, k];
}

function launch(module: Module, { entry, range, args, report }: Launch<ArrayBuffer>): void {
  const values = args.map((arg, at) => {
    const param = entry.params[at]!;
    if (typeof arg !== "object" || !param.array) return arg;
    return arg.span
      ? new ARRAY_CLASSES[param.type === "u64" ? "i64" : param.type](arg.span.memory, arg.span.offset, arg.length)
      : arg;
  });
  // Pairwise summation: level n of a reduction holds the total of 2^n values, or nothing.
  const levels = module.reductions.map((): (Scalar | undefined)[] => []);
  const contribute = (reduction: number, value: Scalar, level = 0): void => {
    const held = levels[reduction]![level];
    levels[reduction]![level] = held === undefined ? value : undefined;
    if (held !== undefined) contribute(reduction, combiners[reduction]!(held, value), level + 1);
  };
  const { item, combiners } = module.instantiate(values, range, report, contribute, BITS);
  const threads = [...points(module.threads)];
  for (const point of points(range)) {
    const team = threads.map((thread) => item(point, thread));
    // All of a team reach the same barriers, so all end in the same round.
    for (let isDone = false; !isDone; ) {
      for (const thread of team) {
        const { done, value: hasFaulted } = thread.next();
        if (hasFaulted) return;
        isDone = done === true;
      }
    }
  }
  const totals = levels.map((held) => held.filter((value) => value !== undefined) as never[]);
  if (totals.length > 0)
    report.partials(module.reductions.map((type, at): Partials => new ARRAY_CLASSES[type](totals[at]!)));
}

/** `offload compile` and `offload inspect` look for this in each plugin that `OFFLOAD_PLUGINS` names. */
const tools: Tools = {
  targets: "js",
  generatorFor(target) {
    if (target !== "js") return undefined;
    return ({ ir }) => {
      const image = generate(ir);
      return { text: image.data, build: () => image };
    };
  },
  summarise({ signature }: Image & { signature?: Signature }) {
    const maxThreads = signature?.threads.reduce((product, extent) => product * extent);
    return { entries: [{ name: "item", params: ["point", "thread"], maxThreads }], variables: [] };
  },
};

const CARD_BYTES = 512 * 2 ** 20;

type Card = { freeBytes: number };
type Handles = { found: Card; device: Card; memory: ArrayBuffer; module: Module; stream: never; event: never };

export default {
  abiVersion: 1,
  manifest: {
    name: "js",
    kind: "gpu",
    architecture: "js",
    simulated: true,
    imageFormats: ["ir", "js"],
    numberTypes: ["f32", "f64"],
    subgroupWidth: 1,
    memory: { integrated: false, pageableAccess: false, managed: false, pinned: false },
    limits: {
      arrayBytes: CARD_BYTES,
      teamMemoryBytes: 48 * 1024,
      teams: [2 ** 31 - 1, 65535, 65535],
      teamSize: [1024, 1024, 64],
      threadsPerTeam: 1024,
    },
  },
  tools,
  scan: () => [{ freeBytes: CARD_BYTES }],
  start: (card) => card,
  compile: (_card, program) => generate(program.ir),
  load: (_card, image) => load(image),
  launch: (_card, module, given) => launch(module, given),
  // The collector takes the code and the card.
  unload() {},
  stop() {},
  alloc(card, bytes) {
    if (bytes > card.freeBytes)
      throw new OffloadError("OUT_OF_MEMORY", `js has ${card.freeBytes} bytes free, not ${bytes}.`);
    card.freeBytes -= bytes;
    return new ArrayBuffer(bytes);
  },
  free(card, memory) {
    card.freeBytes += memory.byteLength;
  },
  copyIn: (_card, to, bytes) => new Uint8Array(to.memory).set(bytes, to.offset),
  copyOut: (_card, bytes, from) => bytes.set(new Uint8Array(from.memory, from.offset, from.bytes)),
} satisfies Plugin<Handles> & { tools: Tools };
