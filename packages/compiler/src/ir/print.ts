import type { Node, Typed } from "./tree.ts";
import type { KernelIR, LoopMarks, Statement, Value, Variable } from "./types.ts";

export function typeName({ type, lanes = 1, bits }: Typed): string {
  return `${bits ? `u${bits}` : type}${lanes > 1 ? `x${lanes}` : ""}`;
}

function show(value: Value & Typed): string {
  if (value.kind === "temp") return `%${value.id}`;
  return `${Object.is(value.value, -0) ? "-0" : value.value}:${typeName(value)}`;
}

function marksOf({ reductions, sums }: LoopMarks): string {
  const names = (variables: readonly Variable[]): string => variables.map(({ id }) => `$${id}`).join(" ");
  const each = reductions?.map(({ op, variable, companions = [] }) => `${op} ${names([variable, ...companions])}`);
  const iterator = each && (each.length > 0 ? ` [reduces ${each.join(", ")}]` : " [parallel]");
  return `${iterator ?? ""}${sums ? ` [sums ${names(sums.variables)} by ${sums.block}]` : ""}`;
}

function head(statement: Statement): string {
  switch (statement.kind) {
    case "compute":
      return statement.op;
    case "math":
      return `math.${statement.fn}`;
    case "input":
      return Object.values(statement.input).join(".");
    case "get":
    case "set":
      return `${statement.kind} $${statement.variable.id}`;
    case "load":
    case "store":
    case "uniformLoad":
    case "loadMatrices":
      return `${statement.kind} @${statement.array.id}`;
    case "copyAsync":
      return `copyAsync @${statement.array.id} @${statement.to.id}`;
    case "multiplyMatrices":
      return `multiplyMatrices.${statement.element}`;
    case "combine":
    case "collective":
      return `${statement.kind}.${statement.op}`;
    case "atomic":
      return `atomic.${statement.op} @${statement.array.id}`;
    case "block":
    case "loop":
    case "exit":
      return `${statement.kind} L${statement.label}`;
    case "for":
      return `for L${statement.label}${marksOf(statement)}`;
    case "fault":
    case "log":
      return `${statement.kind} #${statement.site}`;
    case "contribute":
      return `contribute #${statement.reduction}`;
    default:
      return statement.kind;
  }
}

const ATTRIBUTES = new Set([
  ...["scope", "offset", "mask", "among", "teamArraysOnly", "unlikely", "maxTrips", "unrolled"],
  ...["across", "scans", "role", "field", "pending", "transposed"],
  ...["implicit", "transient", "ownsRuns"],
]);

/** Of a statement or an array. */
function attributesOf(item: object): string {
  const shown = Object.entries(item).filter(([name, value]) => ATTRIBUTES.has(name) && value !== undefined);
  return shown.map(([name, value]) => (value === true ? ` [${name}]` : ` [${name} ${value}]`)).join("");
}

/** A line for each statement, of which `head` gives the part between its results and its operands. */
export function lines<S extends Node<S>>(body: readonly S[], head: (statement: S) => string, indent = "  "): string[] {
  return body.flatMap((statement) => {
    const results = statement.results.map((result) => `%${result.id}:${typeName(result)}`).join(", ");
    const args = statement.args.map(show).join(", ");
    const line = `${indent}${results && `${results} = `}${head(statement)}${attributesOf(statement)} ${args}`;
    const inner = (list: readonly S[] = []): string[] => lines(list, head, `${indent}  `);
    const otherwise = statement.no?.length ? [`${indent}else`, ...inner(statement.no)] : [];
    return [line.trimEnd(), ...inner(statement.body ?? statement.yes), ...otherwise];
  });
}

/** The IR as text, for people. */
export function print(ir: KernelIR): string {
  const arrays = ir.arrays.map(
    (array) => `@${array.id} = ${array.space} ${array.element} ${JSON.stringify(array.name)}${attributesOf(array)}`,
  );
  const reductions = ir.reductions.map(({ op, type }, at) => `#${at} = reduce ${op} ${type}`);
  return [`kernel ${JSON.stringify(ir.name)}`, ...arrays, ...reductions, ...lines(ir.body, head)].join("\n");
}
