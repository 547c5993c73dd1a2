import type { LaneElement, LaneStatement, LaneStatementOf, LaneValue, LaneVariable } from "@offload-ts/compiler/lanes";
import * as interleaved from "./interleaved.ts";
import * as memory from "./memory.ts";
import type { Prelude } from "./prelude.ts";
import * as registers from "./registers.ts";
import { bitsOf, isReal, literal, scalarOp, scalarType } from "./scalars.ts";

type Typed = Pick<LaneValue, "type" | "lanes" | "bits">;

/** Joins the results for each two registers of 64 bits. */
function inPairs(parts: readonly string[], join: (lower: string, upper: string) => string): string[] {
  return parts.flatMap((part, at) => (at % 2 ? [] : join(part, parts[at + 1]!)));
}

export class Vectors {
  private readonly c: Prelude;

  constructor(prelude: Prelude) {
    this.c = prelude;
  }

  typeOf({ type, lanes, bits }: Typed): string {
    if (bits) return "wu16";
    return lanes === 1 ? scalarType(type) : type === "bool" ? "mask" : `v${type}`;
  }

  /** One result for each register of a value; a scalar has one. */
  map(value: Typed, map: (register: number) => string): string[] {
    return Array.from({ length: Math.ceil(value.lanes / this.lanesEach(value)) }, (_, at) => map(at));
  }

  private lanesEach({ type, bits }: Typed): number {
    return bits ? 2 * this.c.unit : registers.lanesOf(this.c, type);
  }

  parts(value: LaneValue | LaneVariable): string[] {
    if ("id" in value) return this.map(value, (at) => `${"kind" in value ? "t" : "v"}${value.id}${at ? `_${at}` : ""}`);
    const number = literal(value.type, value.value);
    return this.map(value, () => (value.lanes === 1 ? number : registers.splat(this.c, value.type, number)));
  }

  scalar(value: LaneValue): string {
    return this.parts(value)[0]!;
  }

  /** A mask's part for each register of elements of that type. */
  private masks(mask: LaneValue, type: string): string[] {
    const units = this.parts(mask);
    if (bitsOf(type) < 64) return units;
    return units.flatMap((unit) => [false, true].map((upper) => registers.halfOfMask(this.c, unit, upper)));
  }

  /** A vector of 32 bits, cut to match the registers of elements of that type. */
  private matching(value: LaneValue, type: string): string[] {
    const units = this.parts(value);
    if (bitsOf(type) < 64) return units;
    return units.flatMap((unit) => [false, true].map((upper) => registers.half(this.c, value.type, unit, upper)));
  }

  any(mask: LaneValue): string {
    return registers.any(this.c, this.parts(mask).join(" | "));
  }

  /** A `u64` with one bit for each lane. */
  bitmask(mask: LaneValue): string {
    const units = this.parts(mask).map(
      (unit, at) => `(u64)${registers.bitmask(this.c, "i32", unit)} << ${at * this.c.unit}`,
    );
    return units.join(" | ");
  }

  compute({ op, args, results: [result] }: LaneStatementOf<"compute">): string[] {
    const last = args.at(-1)!;
    const parts = args.map((arg) => this.parts(arg));
    const operands = (at: number): string[] => parts.map((part, arg) => part[args[arg]!.lanes === 1 ? 0 : at]!);
    if (result.lanes === 1) return [scalarOp(this.c, op, last.type, result.type, operands(0))];
    if (op === "convert") return this.convert(last, result);
    if (op === "toF16" || op === "fromF16") return parts[0]!.map((part) => this.convertHalves(op, part));
    if (op === "bitcast") return parts[0]!.map((part) => `(v${result.type})${part}`);
    if (op === "select") {
      return this.masks(args[0]!, result.type).map((mask, at) =>
        registers.select(this.c, result.type, mask, parts[1]![at]!, parts[2]![at]!),
      );
    }
    if (result.type === "bool" && last.type !== "bool") {
      const masks = this.map(last, (at) => registers.compare(this.c, op, last.type, parts[0]![at]!, parts[1]![at]!));
      return bitsOf(last.type) === 64
        ? inPairs(masks, (lower, upper) => registers.joinMasks(this.c, lower, upper))
        : masks;
    }
    // Against a constant that is neither zero nor NaN, one comparison gives JavaScript's answer.
    const plain = args.findIndex((arg) => arg.kind === "constant" && Math.abs(arg.value) > 0);
    if ((op === "min" || op === "max") && isReal(result.type) && plain >= 0) {
      return this.map(result, (at) =>
        registers.extreme(this.c, op, result.type, parts[plain]![at]!, parts[1 - plain]![at]!),
      );
    }
    return this.map(result, (at) => registers.operator(this.c, op, result.type, operands(at)));
  }

  /** A load, a splat or an operator, with lanes of 16 bits. */
  narrowed(statement: LaneStatement): string[] {
    const result = statement.results[0]!;
    const parts = statement.args.map((arg) => this.parts(arg));
    if (statement.kind === "load") {
      const { id, element } = statement.array;
      return this.addresses(`a${id}`, parts[0]![0]!, result).map((address) =>
        memory.loadNarrowed(this.c, element, address),
      );
    }
    if (statement.kind !== "compute") return this.map(result, () => registers.repeat(this.c, parts.flat()));
    return this.map(result, (at) =>
      registers.narrowedOp(this.c, statement.op, parts[0]![at]!, parts[1]![at] ?? parts[1]![0]!),
    );
  }

  private convert(value: LaneValue, { type }: Typed): string[] {
    const sources = bitsOf(value.type) === 64 ? this.parts(value) : this.matching(value, type);
    const converted = sources.map((source) => registers.convert(this.c, value.type, type, source));
    if (bitsOf(type) >= bitsOf(value.type)) return converted;
    return inPairs(converted, (lower, upper) => registers.joinHalves(this.c, type, lower, upper));
  }

  private convertHalves(op: "toF16" | "fromF16", x: string): string {
    const { c } = this;
    const [from, to] = op === "toF16" ? (["f32", "i32"] as const) : (["i32", "f32"] as const);
    const result = op === "toF16" ? "vu16" : "vf32";
    const byLane = (): string =>
      `${result} r; for (int l = 0; l < ${c.unit}; l++) r[l] = ${scalarOp(c, op, from, to, ["a[l]"])}; return r;`;
    if (op === "fromF16") return c.call(op, "vf32 (vu16 a)", byLane, memory.truncate(c, 16, x));
    return memory.extend(c, "u16", c.call(op, "vu16 (vf32 a)", byLane, x));
  }

  /** The address of each register's worth of neighbouring elements. */
  addresses(array: string, index: string, value: Typed, stride = 1): string[] {
    return this.map(value, (at) => memory.addressOf(this.c, array, index, at * stride * this.lanesEach(value)));
  }

  private everyLane(lanes: number, element: LaneElement): string[] {
    return this.masks({ kind: "constant", type: "bool", value: 1, lanes }, element);
  }

  load(
    name: string,
    { array: { element }, args: [index, mask], results: [result] }: LaneStatementOf<"load">,
  ): string[] {
    if (result.lanes === 1) return [`${name}[${this.scalar(index)}]`];
    const masks = mask && this.masks(mask, element);
    if (index.lanes > 1) {
      const active = masks ?? this.everyLane(index.lanes, element);
      return this.matching(index, element).map((indices, at) =>
        memory.gather(this.c, element, name, indices, active[at]!),
      );
    }
    return this.addresses(name, this.scalar(index), result).map((address, at) =>
      memory.load(this.c, element, address, masks?.[at]),
    );
  }

  /** Two fields of one byte share each lane of 16 bits, so they part and join by shifts. */
  private bytePairs(kind: string, address: string, [even, odd]: readonly string[]): string {
    if (kind === "storeInterleaved")
      return `${memory.storeNarrowed(this.c, "u16", address, `(${even} & 255) | ${odd} << 8`)};`;
    const pairs = registers.pinned(this.c, memory.loadNarrowed(this.c, "u16", address));
    return `wu16 ${even} = ${pairs}, ${odd} = ${even} >> 8; ${even} &= 255;`;
  }

  /** The lines of an interleaved access, a register of each field at a time. */
  interleaved(
    name: string,
    {
      kind,
      array: { element },
      args: [index, ...stored],
      results,
    }: LaneStatementOf<"loadInterleaved" | "storeInterleaved">,
  ): string[] {
    const fields = kind === "loadInterleaved" ? results : stored;
    const parts = fields.map((field) => this.parts(field));
    const places =
      index.lanes > 1
        ? this.matching(index, element).map((indices) => ({ address: name, indices }))
        : this.addresses(name, this.scalar(index), fields[0]!, fields.length).map((address) => ({ address }));
    return places.map((place, at) => {
      const names = parts.map((part) => part[at]!);
      if (fields[0]!.bits) return this.bytePairs(kind, place.address, names);
      if (kind === "storeInterleaved") return `${interleaved.store(this.c, element, place, names)};`;
      return `${this.typeOf(fields[0]!)} ${names.join(", ")}; ${interleaved.load(this.c, element, place, names)};`;
    });
  }

  store(
    name: string,
    { array: { element }, args: [index, value, mask], stride, streams }: LaneStatementOf<"store">,
  ): string[] {
    const parts = this.parts(value);
    if (value.lanes === 1) return [`${name}[${this.scalar(index)}] = ${parts[0]}`];
    const masks = mask && this.masks(mask, element);
    const active = (at: number): string => (masks ?? this.everyLane(value.lanes, element))[at]!;
    if (index.lanes > 1) {
      return this.matching(index, element).map((indices, at) =>
        stride === 4 && bitsOf(element) === 8 && !mask
          ? memory.storeQuarters(this.c, name, indices, parts[at]!)
          : memory.scatter(this.c, element, name, indices, parts[at]!, active(at)),
      );
    }
    return this.addresses(name, this.scalar(index), value).map((address, at) => {
      if (value.bits) return memory.storeNarrowed(this.c, element, address, parts[at]!);
      return streams
        ? memory.stream(this.c, address, parts[at]!)
        : memory.store(this.c, element, address, parts[at]!, masks?.[at]);
    });
  }
}
