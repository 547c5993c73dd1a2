import type { Body, KernelIR, Statement, Value } from "./types.ts";

function show(value: Value): string {
  if (value.kind === "temp") return `%${value.id}`;
  return `${Object.is(value.value, -0) ? "-0" : value.value}:${value.type}`;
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
      return `${statement.kind} @${statement.array.id}`;
    case "atomic":
      return `atomic.${statement.op} @${statement.array.id}`;
    case "block":
    case "loop":
    case "for":
    case "exit":
      return `${statement.kind} L${statement.label}`;
    case "fault":
    case "log":
      return `${statement.kind} #${statement.site}`;
    case "contribute":
      return `contribute #${statement.reduction}`;
    case "shuffle":
      return `shuffle ^${statement.mask}`;
    default:
      return statement.kind;
  }
}

function lines(body: Body, indent: string): string[] {
  return body.flatMap((statement) => {
    const results = statement.results.map((result) => `%${result.id}:${result.type}`).join(", ");
    const line = `${indent}${results && `${results} = `}${head(statement)} ${statement.args.map(show).join(", ")}`;
    const inner = (list: Body): string[] => lines(list, `${indent}  `);
    if ("body" in statement) return [line.trimEnd(), ...inner(statement.body)];
    if (statement.kind !== "if") return [line.trimEnd()];
    return [line, ...inner(statement.yes), ...(statement.no.length ? [`${indent}else`, ...inner(statement.no)] : [])];
  });
}

/** The IR as text, for people. */
export function print(ir: KernelIR): string {
  const arrays = ir.arrays.map(
    (array) => `@${array.id} = ${array.space} ${array.element} ${JSON.stringify(array.name)}`,
  );
  const reductions = ir.reductions.map(({ op, type }, at) => `#${at} = reduce ${op} ${type}`);
  return [`kernel ${JSON.stringify(ir.name)}`, ...arrays, ...reductions, ...lines(ir.body, "  ")].join("\n");
}
