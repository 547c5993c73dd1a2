/** The tags that the build plugin puts on functions and classes. Built libraries hold them, so their form is fixed. */
import type { Origin } from "../ir/types.ts";

export const TAG_KEY = "offload-ts.source";

export interface Tag {
  /** As it was before any transform but the removal of types. */
  readonly text: string;
  readonly origin?: Origin;
  /** Its outer names, as in `G` or `vec3.dot`. */
  readonly names?: readonly string[];
  /** What each of them holds now. */
  readonly values?: () => readonly unknown[];
  /** How many of the last names are globals. Such a one is undefined where it does not exist. */
  readonly globals?: number;
}

/** A subclass inherits its parent's tag, which is not its own. */
export function tagOf(fn: object): Tag | undefined {
  return Object.hasOwn(fn, TAG_KEY) ? Reflect.get(fn, TAG_KEY) : undefined;
}

function withTag<F extends object>(fn: F, tag: Tag): F {
  return Object.defineProperty(fn, TAG_KEY, { value: tag, configurable: true });
}

function listText(names: readonly string[]): Tag {
  return { text: `() => [${names.join(", ")}]` };
}

/** A tag's outer names as a `uses` function. What `given` has under a name takes that name's place. */
export function listIn(tag: Tag, given?: Readonly<Record<string, unknown>>): (() => readonly unknown[]) | undefined {
  const { names = [], values, globals = 0 } = tag;
  if (!values) return undefined;
  if (!tagOf(values)) withTag(values, listText(names));
  if (!given && globals === 0) return values;
  let now: readonly unknown[];
  try {
    now = values();
  } catch {
    // The reading that follows meets the same exception, and reports it.
    return values;
  }
  const listed = new Map<string, unknown>();
  for (const [at, name] of names.entries()) {
    const isMissing = at >= names.length - globals && now[at] === undefined;
    if (!isMissing && !Object.hasOwn(given ?? {}, name.split(".")[0]!)) listed.set(name, now[at]);
  }
  for (const name of names.map((each) => each.split(".")[0]!))
    if (given && Object.hasOwn(given, name)) listed.set(name, given[name]);
  return withTag(() => [...listed.values()], listText([...listed.keys()]));
}
