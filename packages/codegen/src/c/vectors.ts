/** Spreads the lane IR's values over registers. Each method gives one C expression for each register. */
import type { Operator } from "@offload-ts/compiler/ir";
import type { LaneElement, LaneStatement, LaneValue, LaneVariable } from "@offload-ts/compiler/lanes";
import { Records } from "./interleaved.ts";
import { Memory } from "./memory.ts";
import type { Prelude } from "./prelude.ts";
import { Registers } from "./registers.ts";
import { bitsOf, isReal, literal, scalarOp, scalarType } from "./scalars.ts";
import { Strided } from "./strided.ts";

type Of<Kind> = Extract<LaneStatement, { kind: Kind }>;
type Typed = Pick<LaneValue, "type" | "lanes">;

const COMPARISONS = new Set<Operator>(["eq", "ne", "lt", "le"]);

/** Joins the results for each two registers of 64 bits. */
function inPairs(parts: readonly string[], join: (lower: string, upper: string) => string): string[] {
  return parts.flatMap((part, at) => (at % 2 ? [] : join(part, parts[at + 1]!)));
}

export class Vectors {
  readonly registers: Registers;
  readonly memory: Memory;
  private readonly strided: Strided;
  private readonly records: Records;
  private readonly c: Prelude;

  constructor(prelude: Prelude) {
    this.c = prelude;
    this.registers = new Registers(prelude);
    this.memory = new Memory(prelude, this.registers);
    this.strided = new Strided(prelude, this.registers, this.memory);
    this.records = new Records(prelude, this.registers, this.memory);
  }

  typeOf({ type, lanes }: Typed): string {
    return lanes === 1 ? scalarType(type) : type === "bool" ? "mask" : `v${type}`;
  }

  /** One result for each register of a value; a scalar has one. */
  map({ type, lanes }: Typed, map: (register: number) => string): string[] {
    return Array.from({ length: lanes === 1 ? 1 : lanes / this.registers.lanesOf(type) }, (_, at) => map(at));
  }

  parts(value: LaneValue | LaneVariable): string[] {
    if ("id" in value) return this.map(value, (at) => `${"kind" in value ? "t" : "v"}${value.id}${at ? `_${at}` : ""}`);
    const number = literal(value.type, value.value);
    return this.map(value, () => (value.lanes === 1 ? number : this.registers.splat(value.type, number)));
  }

  scalar(value: LaneValue): string {
    return this.parts(value)[0]!;
  }

  /** A mask's part for each register of elements of that type. */
  private masks(mask: LaneValue, type: string): string[] {
    const units = this.parts(mask);
    if (bitsOf(type) < 64) return units;
    return units.flatMap((unit) => [false, true].map((upper) => this.registers.halfOfMask(unit, upper)));
  }

  /** A vector of 32 bits, cut to match the registers of elements of that type. */
  private matching(value: LaneValue, type: string): string[] {
    const units = this.parts(value);
    if (bitsOf(type) < 64) return units;
    return units.flatMap((unit) => [false, true].map((upper) => this.registers.half(value.type, unit, upper)));
  }

  any(mask: LaneValue): string {
    return this.registers.any(this.parts(mask).join(" | "));
  }

  /** A `u64` with one bit for each lane. */
  bits(mask: LaneValue): string {
    const units = this.parts(mask).map((unit, at) => `(u64)${this.registers.bits("i32", unit)} << ${at * this.c.unit}`);
    return units.join(" | ");
  }

  compute({ op, args, results: [result] }: Of<"compute">): string[] {
    const { registers } = this;
    const last = args.at(-1)!;
    const parts = args.map((arg) => this.parts(arg));
    const operands = (at: number): string[] => parts.map((part, arg) => part[args[arg]!.lanes === 1 ? 0 : at]!);
    if (result.lanes === 1) return [scalarOp(this.c, op, last.type, result.type, operands(0))];
    if (op === "convert") return this.convert(last, result);
    if (op === "bitcast") return parts[0]!.map((part) => `(v${result.type})${part}`);
    if (op === "select") {
      return this.masks(args[0]!, result.type).map((mask, at) =>
        registers.select(result.type, mask, parts[1]![at]!, parts[2]![at]!),
      );
    }
    if (COMPARISONS.has(op)) {
      const masks = this.map(last, (at) => registers.compare(op, last.type, parts[0]![at]!, parts[1]![at]!));
      return bitsOf(last.type) === 64 ? inPairs(masks, (lower, upper) => registers.joinMasks(lower, upper)) : masks;
    }
    // Against a constant that is neither zero nor NaN, one comparison gives JavaScript's answer.
    const plain = args.findIndex((arg) => arg.kind === "constant" && Math.abs(arg.value) > 0);
    if ((op === "min" || op === "max") && isReal(result.type) && plain >= 0) {
      return this.map(result, (at) => registers.extreme(op, result.type, parts[plain]![at]!, parts[1 - plain]![at]!));
    }
    return this.map(result, (at) => registers.op(op, result.type, operands(at)));
  }

  private convert(value: LaneValue, { type }: Typed): string[] {
    const { registers } = this;
    const sources = bitsOf(value.type) === 64 ? this.parts(value) : this.matching(value, type);
    const converted = sources.map((source) => registers.convert(value.type, type, source));
    if (bitsOf(type) >= bitsOf(value.type)) return converted;
    return inPairs(converted, (lower, upper) => registers.joinHalves(type, lower, upper));
  }

  /** The address of each register's worth of neighbouring elements. */
  addresses(array: string, index: string, value: Typed, stride = 1): string[] {
    return this.map(value, (at) => this.memory.address(array, index, at * stride * this.registers.lanesOf(value.type)));
  }

  private everyLane(lanes: number, element: LaneElement): string[] {
    return this.masks({ kind: "constant", type: "bool", value: 1, lanes }, element);
  }

  load(name: string, { array: { element }, args: [index, mask], results: [result], stride }: Of<"load">): string[] {
    const { memory, strided } = this;
    if (result.lanes === 1) return [`${name}[${this.scalar(index)}]`];
    const masks = mask && this.masks(mask, element);
    if (index.lanes > 1) {
      const active = masks ?? this.everyLane(index.lanes, element);
      return this.matching(index, element).map((indices, at) => memory.gather(element, name, indices, active[at]!));
    }
    const addresses = this.addresses(name, this.scalar(index), result, stride);
    if (stride) return strided.load(element, addresses, stride, masks);
    return addresses.map((address, at) => memory.load(element, address, masks?.[at]));
  }

  /** The lines that load or store records, a register of each field at a time. */
  moveRecords(
    name: string,
    { kind, array: { element }, args: [index, ...stored], results }: Of<"loadInterleaved" | "storeInterleaved">,
  ): string[] {
    const fields = kind === "loadInterleaved" ? results : stored;
    const parts = fields.map((field) => this.parts(field));
    const places =
      index.lanes > 1
        ? this.matching(index, element).map((indices) => ({ address: name, indices }))
        : this.addresses(name, this.scalar(index), fields[0]!, fields.length).map((address) => ({ address }));
    return places.map((place, at) => {
      const registers = parts.map((part) => part[at]!);
      if (kind === "storeInterleaved") return `${this.records.store(element, place, registers)};`;
      return `${this.typeOf(fields[0]!)} ${registers.join(", ")}; ${this.records.load(element, place, registers)};`;
    });
  }

  store(name: string, { array: { element }, args: [index, value, mask], stride, streams }: Of<"store">): string[] {
    const { memory, strided } = this;
    const parts = this.parts(value);
    if (value.lanes === 1) return [`${name}[${this.scalar(index)}] = ${parts[0]}`];
    const masks = mask && this.masks(mask, element);
    const active = (at: number): string => (masks ?? this.everyLane(value.lanes, element))[at]!;
    if (index.lanes > 1) {
      return this.matching(index, element).map((indices, at) =>
        memory.scatter(element, name, indices, parts[at]!, active(at)),
      );
    }
    return this.addresses(name, this.scalar(index), value, stride).map((address, at) => {
      if (stride) return strided.store(element, address, stride, parts[at]!, masks?.[at], active(at));
      return streams ? memory.stream(address, parts[at]!) : memory.store(element, address, parts[at]!, masks?.[at]);
    });
  }
}
