import { ATOMICS, type PlainArguments, type Reduce } from "../harness/plain.ts";
import type { RealType } from "../harness/ulps.ts";
import { spell, type Tree } from "./tree.ts";

export type Extents = [number] | [number, number] | [number, number, number];

/** One kernel and one launch of it. */
export interface Program {
  readonly params: Readonly<Record<string, string>>;
  readonly options: {
    readonly real?: RealType;
    readonly threads?: Extents;
    readonly reduce?: Reduce;
    readonly arithmetic?: string;
    readonly unchecked?: true;
  };
  /** The type of its fractional arithmetic; undefined if it has none. */
  readonly real: RealType | undefined;
  /** Work items, or teams if the options give `threads`. */
  readonly range: Extents;
  /** No run changes these: each gets a copy. */
  readonly args: PlainArguments;
  /** For a launch that comes first and is not judged: what the compiler proved for it must not be taken on trust. */
  readonly earlierArgs: PlainArguments | undefined;
  /** The names of the helpers and tables outside the body. */
  readonly outerNames: readonly string[];
  /** The body, and then the value of each outer name. */
  readonly trees: readonly Tree[];
}

const TEAM_NAMES = ["team", "teams", "thread", "shared", "barrier", "teamReduce", "teamScan", "subgroup"];
const ITEM_NAMES = ["i", "j", "k", ...TEAM_NAMES, ...Object.keys(ATOMICS)];

/** For `Math.random`. */
export function seedOf({ range }: Program): number {
  return (range[0] - 3) * 0x9e3779b97;
}

/** As JSON, but with functions as their text. */
function textOf(value: unknown): string {
  if (typeof value !== "object" || Array.isArray(value))
    return typeof value === "function" ? String(value) : JSON.stringify(value);
  const fields = Object.entries(value!).map(([name, inner]) => `${name}: ${textOf(inner)}`);
  return `{ ${fields.join(", ")} }`;
}

function namesIn(text: string, names: readonly string[]): string[] {
  const words = new Set(text.match(/\w+/g));
  return names.filter((name) => words.has(name));
}

/**
 * The body of a function of `kernel`, `helper` and `o` that returns the kernel. To run as JavaScript, the kernel's
 * body becomes a generator that yields at each barrier, and each team or subgroup operation.
 */
export function sourceOf(program: Program, reader: "compiler" | "javascript" | "oracle"): string {
  const { params, outerNames } = program;
  const [body, ...outer] = program.trees.map((tree) => spell(tree, reader === "oracle" ? "checked" : "plain"));
  const uses = (text: string): string => `() => [${namesIn(text, outerNames).join(", ")}]`;
  const lists = `({ ${Object.keys(params).join(", ")} }, { ${namesIn(body, ITEM_NAMES).join(", ")} })`;
  const yielding = body
    .replaceAll("barrier();", "yield;")
    .replace(/(teamReduce|teamScan|subgroup\.\w+)\(/g, "yield $&");
  const code = reader === "compiler" ? `${lists} => ${body}` : `function* ${lists} ${yielding}`;
  const options = Object.entries(program.options).map(([name, value]) => `${name}: ${textOf(value)}`);
  let source = `return kernel(${JSON.stringify(params)}, ${code}, { ${[...options, `uses: ${uses(body)}`].join(", ")} });`;
  for (let index = outer.length - 1; index >= 0; index--) {
    const [name, text] = [outerNames[index], outer[index]];
    if (namesIn(source, [name]).length === 0) continue;
    source = `const ${name} = ${text.includes("=>") ? `helper(${text}, ${uses(text)})` : text};\n${source}`;
  }
  let sites = 0;
  return source.replaceAll("o.whole(", (call) => `${call}${sites++}, `);
}

/** The program and its launch, for a person to read. */
export function describeProgram(program: Program): string {
  const buffers = new Map<ArrayBufferLike, string>();
  const args = Object.entries(program.args).map(([name, value]) => {
    if (typeof value !== "object") return `${name} = ${value}`;
    const overlap = buffers.has(value.buffer) ? `, in the buffer of ${buffers.get(value.buffer)}` : "";
    if (!overlap) buffers.set(value.buffer, name);
    const start = value.subarray(0, 12).join(", ");
    return `${name} = [${start}${value.length > 12 ? ", …" : ""}] (${value.length} from byte ${value.byteOffset}${overlap})`;
  });
  const source = sourceOf(program, "compiler");
  const mentions = (name: string): number => source.split(new RegExp(`\\b${name}\\b`)).length - 1;
  const used = args.filter((line) => mentions(line.split(" ")[0]) > 2);
  if (program.earlierArgs) used.push("after a launch with smaller scalars and other arrays");
  return [
    source,
    `// ${program.options.threads ? "teams" : "range"}: [${program.range}]`,
    ...used.map((line) => `// ${line}`),
  ].join("\n");
}
