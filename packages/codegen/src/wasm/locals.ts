import type { Type } from "@offload-ts/compiler/ir";
import type { LaneValue } from "@offload-ts/compiler/lanes";
import { CPU } from "@offload-ts/compiler/lanes";
import { access, bytesOf, type Code, constant, get, op, set, type WasmType } from "./code.ts";
import type { Liveness, Name } from "./liveness.ts";

/** The two parameters of `run`. */
export const FRAME_ADDRESS = 0;
export const FUEL = 1;
const PARAMETERS = 2;

const ZERO: Code = [op("v128.const"), new Array(16).fill(0)];

export function scalarType(type: Type): Exclude<WasmType, "v128"> {
  return type === "bool" || type === "u32" ? "i32" : (type as Exclude<WasmType, "v128">);
}

function wasmType({ type, lanes }: Name): WasmType {
  return lanes > 1 ? "v128" : scalarType(type);
}

/** A mask has 32 bits to a lane, whatever it was compared from. */
export function lanesPerPart(type: Type): number {
  return type === "f64" || type === "i64" ? 2 : 4;
}

/** The numbers of the parts, each a `v128` or a scalar, over which a value is spread. */
export function partsOf(value: { readonly type: Type; readonly lanes: number }): readonly number[] {
  return count(Math.ceil(value.lanes / lanesPerPart(value.type)));
}

const counts: (readonly number[])[] = [];

export function count(length: number): readonly number[] {
  counts[length] ??= Array.from({ length }, (_, k) => k);
  return counts[length];
}

/** The function's locals. Names share them where they can: an engine's work at each branch grows with their number. */
export class Locals {
  readonly types: WasmType[] = [];
  /** Sets the invariants. It runs on every entry, so they are never saved. */
  readonly prologue: Code[] = [];
  readonly #ofName = new Map<number, number[]>();
  readonly #keyed = new Map<string, number>();
  readonly #residentOffsets = new Map<number, number>();
  /** Zeroes the names that are kept in the frame. */
  readonly clearResidents: Code[] = [];
  /** The frame's bytes up to the end of those names. */
  readonly frameBytes: number;
  #hoisted = 0;

  constructor(liveness: Liveness, freeOffset: number) {
    this.frameBytes = freeOffset;
    for (const { name } of liveness.spans) {
      if (!liveness.resident.has(name.id)) continue;
      this.#residentOffsets.set(name.id, this.frameBytes);
      this.frameBytes += 16 * partsOf(name).length;
      this.clearResidents.push(this.write(name, () => (name.lanes > 1 ? ZERO : constant(scalarType(name.type), 0))));
    }
    const spans = liveness.spans.filter(({ name }) => !liveness.resident.has(name.id));
    const free: Record<WasmType, number[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
    const byEnd = spans.toSorted((a, b) => a.end - b.end);
    let ended = 0;
    for (const { name, start } of spans.toSorted((a, b) => a.start - b.start)) {
      for (; byEnd[ended]!.end < start; ended++) {
        for (const local of this.of(byEnd[ended]!.name.id)) free[this.typeOf(local)].push(local);
      }
      const type = wasmType(name);
      const locals = partsOf(name).map(() => free[type].pop() ?? this.#declare(type));
      this.#ofName.set(name.id, locals);
    }
  }

  of(id: number): readonly number[] {
    return this.#ofName.get(id)!;
  }

  typeOf(local: number): WasmType {
    return this.types[local - PARAMETERS]!;
  }

  read(value: LaneValue | Name, part = 0): Code {
    if ("id" in value) {
      const offset = this.#residentOffsets.get(value.id);
      if (offset === undefined) return get(this.of(value.id)[part]!);
      return access(`${wasmType(value)}.load`, offset + 16 * part, get(FRAME_ADDRESS));
    }
    return value.lanes > 1 ? this.splat(value.type, value.value) : constant(scalarType(value.type), value.value);
  }

  /** Sets each part of a name. */
  write(name: Name, partOf: (part: number) => Code): Code {
    return partsOf(name).map((part) => this.writePart(name, part, partOf(part)));
  }

  writePart(name: Name, part: number, value: Code): Code {
    const offset = this.#residentOffsets.get(name.id);
    if (offset === undefined) return set(this.of(name.id)[part]!, value);
    return access(`${wasmType(name)}.store`, offset + 16 * part, get(FRAME_ADDRESS), value);
  }

  /** A local for use within one statement. */
  spare(role: string, type: WasmType): number {
    const key = `${role} ${type}`;
    if (!this.#keyed.has(key)) this.#keyed.set(key, this.#declare(type));
    return this.#keyed.get(key)!;
  }

  /** A value that stays the same for the whole launch. */
  invariant(role: string, type: WasmType, value: Code): Code {
    if (!this.#keyed.has(`${role} ${type}`)) this.prologue.push(set(this.spare(role, type), value));
    return get(this.spare(role, type));
  }

  splat(type: Type, value: number): Code {
    const role = `${type} ${Object.is(value, -0) ? "-0" : value}`;
    return this.#hoist(role, () => {
      if (type === "i64") return new BigInt64Array(2).fill(BigInt(value));
      if (type === "f64") return new Float64Array(2).fill(value);
      if (type === "f32") return new Float32Array(4).fill(value);
      return new Int32Array(4).fill(type === "bool" ? -value : value);
    });
  }

  /** A constant of four different 32-bit words. */
  vector(words: readonly number[]): Code {
    return this.#hoist(words.join(), () => Int32Array.from(words));
  }

  #hoist(role: string, contents: () => ArrayBufferView): Code {
    const local = this.#keyed.get(`${role} v128`);
    if (local !== undefined) return get(local);
    const built = [op("v128.const"), bytesOf(contents())];
    return this.#hoisted++ < CPU.wasm.maxHoistedConstants ? this.invariant(role, "v128", built) : built;
  }

  #declare(type: WasmType): number {
    return PARAMETERS + this.types.push(type) - 1;
  }
}
