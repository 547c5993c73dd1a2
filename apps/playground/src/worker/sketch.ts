/** Turns the editor's text into a function. Every step keeps each statement on its line. */
import { type Program, parse } from "acorn";
import { transform } from "sucrase";

/** The sketch's name in stack traces. */
const FILE_NAME = "sketch.ts";

/** The line of the innermost call in the sketch. */
export function lineIn(stack = ""): number | undefined {
  const [, line] = new RegExp(`${FILE_NAME}:(\\d+):\\d+`).exec(stack) ?? [];
  return line === undefined ? undefined : Number(line);
}

export type Draw = (device: unknown, image: ImageData) => unknown;

export interface Sketch {
  /** JavaScript, with the editor's line numbers. */
  readonly code: string;
  readonly tree: Program;
}

/** Throws a `SyntaxError` with a `loc`. */
export function translate(source: string): Sketch {
  const { code: body } = transform(source, { transforms: ["typescript", "imports"], disableESTransforms: true });
  const code = `(async (exports, require) => {${body}\n})`;
  // The engine's own syntax errors have no position.
  return { code, tree: parse(code, { ecmaVersion: "latest", locations: true }) };
}

/** Runs the sketch's top level, with `library` as the module "offload-ts". */
export async function evaluate({ code }: Sketch, library: object): Promise<Draw> {
  const require = (specifier: string): object => {
    if (specifier === "offload-ts") return library;
    throw new Error(`The playground cannot import "${specifier}". Its only module is "offload-ts".`);
  };
  const exports: { default?: unknown } = {};
  // biome-ignore lint/security/noGlobalEval: running the editor's text is the point, and only eval keeps its line numbers
  await globalThis.eval(`${code}\n//# sourceURL=${FILE_NAME}`)(exports, require);
  if (typeof exports.default === "function") return exports.default as Draw;
  throw new Error("There is nothing to run. Add: export default async function draw(device, image) { ... }");
}
