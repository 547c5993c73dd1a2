/**
 * A kernel's outer values as they are at one call, as plain data. Nothing says yet which of them the kernel reads, so
 * it holds all that can be reached. A replica of them is then, to the front end, as good as the originals.
 */

import { builtinFor, valueOfBuiltin } from "../frontend/globals.ts";
import type { Origin } from "../ir/types.ts";
import { type Capture, Captures, isTooLong } from "../outer/capture.ts";
import { copyOf, type Table } from "../outer/carriers.ts";
import { isBundledNamespace } from "../outer/namespaces.ts";
import { givesPrototype, NAMES, PROTOTYPE, propertyKeysOf, reflect, setFact } from "../outer/reflection.ts";
import { type AnyFunction, helper, originOf, standIn, textOf, type Uses, valuesOf } from "../outer/uses.ts";

/** Each key with the position of its value's node. */
type Fields = readonly (readonly [string, number])[];

/** `facts` are those of `reflect`. */
export type Node = Shape & { facts?: Fields };

type Shape =
  | { readonly kind: "primitive"; readonly value: unknown }
  | { readonly kind: "symbol" }
  | { readonly kind: "builtin"; readonly key: string }
  | { readonly kind: "table"; readonly contents: Table }
  | { readonly kind: "too long"; readonly length: number }
  | { readonly kind: "instance"; readonly name: string }
  | { readonly kind: "object" | "array"; readonly fields: Fields }
  /** `list` is the text of the function that lists its outer names, unless a record does. With neither, it has no `fields`. */
  | {
      readonly kind: "function";
      readonly name: string;
      readonly text: string;
      readonly origin: Origin | undefined;
      readonly list: string | undefined;
      readonly fields: Fields | undefined;
    };

export interface Snapshot {
  /** The body first. */
  readonly nodes: readonly Node[];
  /** The same values, with the program's own objects. */
  readonly captures: Captures;
  /** The work that it took, in captured values. */
  readonly weight: number;
}

/** How many elements of a table weigh as much as one value. */
const ELEMENTS_PER_VALUE = 32;

/** Undefined if it would weigh more than `room`, or if taking it would throw, or run a getter that the kernel may not. */
export function takeSnapshot(body: AnyFunction, uses: Uses | undefined, room: number): Snapshot | undefined {
  const captures = new Captures(body, uses);
  const positions = new Map([[captures.body, 0]]);
  let weight = 1;

  const prototypes = new Set<Capture>();

  function fieldsOf(
    parent: Capture,
    owner: object,
    keys: readonly string[],
    read: typeof reflect = Reflect.get,
  ): Fields {
    return keys.map((key) => {
      if (weight > room || Object.getOwnPropertyDescriptor(owner, key)?.get) throw new RangeError();
      const child = captures.child(parent, key, key, () => read(owner, key));
      if (givesPrototype(key) && child.keys) prototypes.add(child);
      if (!positions.has(child)) {
        positions.set(child, positions.size);
        weight += (child.contents?.length ?? 0) / ELEMENTS_PER_VALUE;
      }
      weight++;
      return [key, positions.get(child)!];
    });
  }

  function nodeOf(capture: Capture): Node {
    const { value, contents, keys, uses } = capture;
    if (Object(value) !== value) return typeof value === "symbol" ? { kind: "symbol" } : { kind: "primitive", value };
    if (isTooLong(value)) return { kind: "too long", length: value.length };
    // The front end learns from the object itself which variables its members stand for.
    if (isBundledNamespace(value)) throw new RangeError();
    if (contents) return { kind: "table", contents };
    const builtin = capture === captures.body ? undefined : builtinFor(value);
    if (builtin) return { kind: "builtin", key: builtin.key };
    if (keys)
      return { kind: Array.isArray(value) ? "array" : "object", fields: fieldsOf(capture, value as object, keys) };
    if (typeof value !== "function") return { kind: "instance", name: String((value as object).constructor?.name) };
    const [listed, list] = [valuesOf(uses), typeof uses === "function" ? textOf(uses) : undefined];
    const fields = uses && fieldsOf(capture, listed, Object.keys(listed));
    const [text, origin] = [textOf(value as AnyFunction), originOf(value as AnyFunction)];
    return { kind: "function", name: String(value.name), text, origin, list, fields };
  }

  function addFacts(node: Node, capture: Capture, keys: readonly string[]): void {
    if (keys.length > 0)
      node.facts = [...(node.facts ?? []), ...fieldsOf(capture, capture.value as object, keys, reflect)];
  }

  function nodeWithFacts(capture: Capture): Node {
    const [node, value] = [nodeOf(capture), capture.value as object];
    if (node.kind !== "object" && node.kind !== "function") return node;
    if (reflect(value, PROTOTYPE) !== undefined) addFacts(node, capture, [PROTOTYPE]);
    if (node.kind === "function") addFacts(node, capture, propertyKeysOf(value));
    return node;
  }

  try {
    const nodes: Node[] = [];
    // Breadth first: the map grows while it is read. An object may turn out to be a prototype after its own turn.
    for (const capture of positions.keys()) {
      nodes.push(nodeWithFacts(capture));
      for (const prototype of prototypes) {
        const node = nodes[positions.get(prototype)!];
        if (!node) continue;
        prototypes.delete(prototype);
        if (!node.facts?.some(([key]) => key === NAMES))
          addFacts(node, prototype, propertyKeysOf(prototype.value as object));
      }
    }
    return { nodes, captures, weight: Math.ceil(weight) };
  } catch {
    return undefined;
  }
}

/** A value with no fields yet, and the object that they go into. */
function shellOf(node: Node): [value: unknown, holder?: object] {
  switch (node.kind) {
    case "primitive":
      return [node.value];
    case "symbol":
      return [Symbol()];
    case "builtin":
      return [valueOfBuiltin(node.key)];
    case "table":
      return [copyOf(node.contents)];
    case "too long":
      return [Object.defineProperty(new Uint8Array(), "length", { value: node.length })];
    case "instance":
      return [Object.create({ constructor: { name: node.name }, [Symbol.toStringTag]: "Opaque" })];
    case "object":
    case "array": {
      const holder: object = node.kind === "array" ? [] : Object.create(null);
      return [holder, holder];
    }
    case "function": {
      const fn = standIn(node.name, node.text, undefined, node.origin);
      if (!node.fields) return [fn];
      const holder = Object.create(null);
      const uses: Uses = node.list === undefined ? holder : standIn("", node.list, holder);
      return [helper(fn, uses), holder];
    }
  }
}

/** A stand-in for the body, with its outer names listed as a helper's are. */
export function replicaOf(nodes: readonly Node[]): AnyFunction {
  const shells = nodes.map(shellOf);
  for (const [at, node] of nodes.entries()) {
    for (const [key, child] of ("fields" in node && node.fields) || [])
      Reflect.set(shells[at]![1]!, key, shells[child]![0]);
    for (const [key, child] of node.facts ?? []) setFact(shells[at]![0] as object, key, shells[child]![0]);
  }
  return shells[0]![0] as AnyFunction;
}
