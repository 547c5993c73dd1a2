/** Access paths: the steps from a value to the part of it that a kernel may use. The empty path means all of it. */
import type { Call } from "./call-sites.ts";

export type Step =
  /** A property or an element. Without a name, any. */
  | { readonly kind: "member"; readonly name: string | undefined }
  /** What a call returns, or the instance that it makes. `call` is undefined where the caller is out of sight. */
  | { readonly kind: "result"; readonly call: Call | undefined }
  /** What a call stores into its argument at `index`. */
  | { readonly kind: "stored"; readonly call: Call; readonly index: number }
  /** Nothing: this last step asks which function the value is, since `call` calls it. */
  | { readonly kind: "callee"; readonly call: Call };

export type Path = readonly Step[];

export function member(name: string | undefined): Step {
  return { kind: "member", name };
}

export const ANY: Step = member(undefined);
export const RESULT: Step = { kind: "result", call: undefined };

export function isQuestion(path: Path): boolean {
  return path.at(-1)?.kind === "callee";
}

/** What is left of a path under the property `key`, which is undefined if computed. Undefined if it goes elsewhere. */
export function under(path: Path, key: string | undefined): Path | undefined {
  const [step, ...rest] = path;
  if (!step) return path;
  const matches = step.kind === "member" && (step.name === undefined || key === undefined || step.name === key);
  return matches ? rest : undefined;
}

function keyOfStep(step: Step): string {
  if (step.kind === "member") return step.name === undefined ? "*" : `.${step.name}`;
  const index = step.kind === "stored" ? step.index : "";
  return `${step.kind}${index} ${step.call?.module.file} ${step.call?.site.range}`;
}

/** Recursive data has paths without end, so the analysis is k-limited. */
const MAX_LENGTH = 10;
/** A value may have any number of one-step paths, as a namespace does, and this many longer ones. */
const MAX_LONG_PATHS = 256;
/** Bounds the time to about a second. The search is breadth first, so what it gives up is farthest from the kernels. */
const MAX_DEMANDS = 200_000;

/** The paths that have been followed from each place. */
export class Visited {
  readonly #places = new Map<object, { readonly keys: Set<string>; long: number }>();
  #count = 0;

  /** False if the path has been followed from there, or is past the limits. */
  add(place: object, path: Path): boolean {
    if (!this.#places.has(place)) this.#places.set(place, { keys: new Set(), long: 0 });
    const seen = this.#places.get(place)!;
    const key = path.map(keyOfStep).join("\0");
    if (seen.keys.has(key) || path.length > MAX_LENGTH) return false;
    if (path.length > 1 && ++seen.long > MAX_LONG_PATHS) return false;
    if (path.length > 1 && ++this.#count > MAX_DEMANDS) return false;
    seen.keys.add(key);
    return true;
  }
}
