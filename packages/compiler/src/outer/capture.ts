/** What a reading of a kernel saw of its outer values. The front end reads them only through captures. */
import type { Param } from "@offload-ts/core/plugin";
import { LIMITS } from "../limits.ts";
import { type Carrier, carrierFor, copyOf, isTable, type Table, typeOfCarried } from "./carriers.ts";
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
  value: number | Table;
}

export interface Capture {
  readonly value: unknown;
  /** The way to it from the body, which is the same in every reading. */
  readonly path: string;
  /** Those of an object's fields, or of a function's outer values, that were read. */
  readonly children: Map<string, Capture>;
  /** Of a plain object or array. */
  keys?: readonly string[];
  /** Of a function. */
  uses?: Uses | undefined;
  /** Of a table. */
  contents?: Table;
  /** Without it, the value is a constant. */
  argument?: Argument | undefined;
}

export function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isTooLong(value: unknown): value is Table {
  return (Array.isArray(value) || ArrayBuffer.isView(value)) && (value as Table).length > LIMITS.tableLength;
}

/** The captures of one kernel. */
export class Captures {
  readonly body: Capture;
  readonly arguments: Argument[] = [];
  /** One capture stands for an object, however it was reached. */
  readonly objects = new Map<unknown, Capture>();
  /** How many there are. It grows when a later reading gets further. */
  count = 0;
  /** A list of outer names threw, so nothing is known of what it holds. */
  incomplete = false;
  #changing: ReadonlyMap<string, Carrier>;

  /** What `changing` lists is captured as an argument. */
  constructor(body: AnyFunction, uses: Uses | undefined, changing: ReadonlyMap<string, Carrier> = new Map()) {
    this.#changing = changing;
    this.body = { value: body, path: "", children: new Map(), uses };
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
    this.count++;
    return child;
  }

  #capture(value: unknown, path: string, name: string): Capture {
    const capture: Capture = { value, path, children: new Map() };
    if (isTooLong(value)) return capture;
    if (typeof value === "function") capture.uses = usesOf(value as AnyFunction);
    if (isTable(value)) capture.contents = copyOf(value);
    if (typeof value === "number" || capture.contents)
      capture.argument = this.#argument(value as number | Table, path, name);
    if (typeof value === "object" && value !== null && isPlain(value))
      capture.keys = Array.isArray(value) ? Array.from(value.keys(), String) : Object.keys(value);
    return capture;
  }

  #argument(value: number | Table, path: string, name: string): Argument | undefined {
    const [least, at] = [this.#changing.get(path), this.arguments.length];
    if (!least || at === LIMITS.outerArguments) return undefined;
    const carrier = carrierFor(value, least);
    const [type, array] = [typeOfCarried(value, carrier), typeof value !== "number"];
    const param = { name: `${name} (outer value ${at + 1})`, array, type } as Param;
    this.arguments.push({ at, param, path, carrier, value: array ? copyOf(value as Table, type) : value });
    return this.arguments[at];
  }
}
