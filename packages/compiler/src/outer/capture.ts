/** What a reading of a kernel saw of its outer values. The front end reads them only through captures. */
import type { Param } from "@offload-ts/core/plugin";
import { LIMITS } from "../limits.ts";
import { type Carried, type Carrier, carrierFor, copyOf, isTable, type Table, typeOfCarried } from "./carriers.ts";
import { type AnyFunction, type Uses, usesOf } from "./uses.ts";

/** By path, the outer numbers and tables that have been seen to change. */
export type Changing = Map<string, Carrier>;

/** An outer number or table that is passed at each launch. */
export interface Argument {
  /** Its place among the parameters that follow the user's. */
  readonly at: number;
  readonly param: Param;
  readonly path: string;
  readonly carrier: Carrier;
  /** As it was captured. The copy of a table is replaced and never changed, since queued launches may hold it. */
  value: Carried;
}

export interface Capture {
  readonly value: unknown;
  /** The way to it from the body, which is the same in every reading. */
  readonly path: string;
  /** Those of an object's fields, of a function's outer values, and of the facts of `reflect`, that were read. */
  readonly children: Map<string, Capture>;
  /** Of an object or a plain array. */
  keys?: readonly string[] | undefined;
  /** Of a function. */
  uses?: Uses | undefined;
  /** Of a table. */
  contents?: Table | undefined;
  /** Without it, the value is a constant. */
  argument?: Argument | undefined;
}

/** One step of a reading: a key of the capture that an earlier step gave, or of the body for -1, and its name. */
export type Read = readonly [parent: number, key: string, name: string];

/** What stands for a resource, such as a device or its memory, has one of these. */
const DISPOSERS = [
  Symbol.dispose ?? Symbol.for("Symbol.dispose"),
  Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose"),
];

/** Whether its fields are its contents: an array, a plain object or an instance of one of the program's classes. */
export function hasFields(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  if (Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null) return true;
  return Object.prototype.toString.call(value) === "[object Object]" && !DISPOSERS.some((key) => key in value);
}

export function isTooLong(value: unknown): value is Table {
  return (Array.isArray(value) || ArrayBuffer.isView(value)) && (value as Table).length > LIMITS.tableLength;
}

function stateOf(value: unknown): Pick<Capture, "keys" | "uses" | "contents"> {
  if (typeof value === "function") return { uses: usesOf(value as AnyFunction) };
  if (typeof value !== "object" || value === null || isTooLong(value)) return {};
  const contents = isTable(value) ? copyOf(value) : undefined;
  if (!hasFields(value)) return { contents };
  return { contents, keys: Array.isArray(value) ? Array.from(value.keys(), String) : Object.keys(value) };
}

/** The captures of one kernel. */
export class Captures {
  readonly body: Capture;
  readonly arguments: Argument[] = [];
  /** One capture stands for an object, however it was reached. */
  readonly objects = new Map<unknown, Capture>();
  /** The steps so far. They grow when a later reading gets further. */
  readonly reads: Read[] = [];
  /** A list of outer names threw, so nothing is known of what it holds. */
  incomplete = false;
  #changing: ReadonlyMap<string, Carrier>;
  /** Each capture with the step that first gave it. */
  readonly #steps = new Map<Capture, number>();
  /** What objects are looked up in, where it is not their present state that counts. */
  #snapshot: Captures | undefined;

  /** What `changing` lists is captured as an argument. */
  constructor(body: AnyFunction, uses: Uses | undefined, changing: ReadonlyMap<string, Carrier> = new Map()) {
    this.#changing = changing;
    this.body = { value: body, path: "", children: new Map(), uses };
  }

  /** Captures of the values as `snapshot` has them, which has read them all. Only `replay` reads these. */
  static within(snapshot: Captures, changing: Changing): Captures {
    const captures = new Captures(snapshot.body.value as AnyFunction, snapshot.body.uses, changing);
    captures.#snapshot = snapshot;
    return captures;
  }

  get count(): number {
    return this.reads.length;
  }

  /** Takes the steps that a reading of the snapshot took elsewhere. */
  replay(reads: readonly Read[]): void {
    const snapshot = this.#snapshot!;
    const given: Capture[] = [];
    for (const [step, key, name] of reads) {
      const parent = given[step] ?? this.body;
      const { children } = parent === this.body ? snapshot.body : snapshot.objects.get(parent.value)!;
      given.push(this.child(parent, key, name, () => children.get(key)?.value));
    }
  }

  /** From here on there are no new parameters. */
  seal(): void {
    this.#changing = new Map();
  }

  /** `read` is called only the first time, so that a later reading sees what the first one saw. */
  child(parent: Capture, key: string, name: string, read: () => unknown): Capture {
    let child = parent.children.get(key);
    if (child) return child;
    const value = read();
    child = this.objects.get(value) ?? this.#capture(value, `${parent.path}/${key}`, name);
    if (Object(value) === value) this.objects.set(value, child);
    parent.children.set(key, child);
    if (!this.#steps.has(child)) this.#steps.set(child, this.count);
    this.reads.push([this.#steps.get(parent) ?? -1, key, name]);
    return child;
  }

  #capture(value: unknown, path: string, name: string): Capture {
    const { keys, uses, contents } = this.#snapshot?.objects.get(value) ?? stateOf(value);
    const carried = typeof value === "number" || typeof value === "bigint" ? value : contents;
    const argument = carried === undefined ? undefined : this.#argument(carried, path, name);
    return { value, path, children: new Map(), keys, uses, contents, argument };
  }

  #argument(value: Carried, path: string, name: string): Argument | undefined {
    const [least, at] = [this.#changing.get(path), this.arguments.length];
    if (!least || at === LIMITS.outerArguments) return undefined;
    const carrier = carrierFor(value, least);
    if (!carrier) return undefined;
    const [type, array] = [typeOfCarried(value, carrier), typeof value === "object"];
    const param = { name: `${name} (outer value ${at + 1})`, array, type, outer: true } as Param;
    this.arguments.push({ at, param, path, carrier, value: array ? copyOf(value as Table, type) : value });
    return this.arguments[at];
  }
}
