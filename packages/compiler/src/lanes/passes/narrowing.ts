/**
 * Type narrowing by demanded bits. A store of bytes or shorts needs only the low 16 bits of its value, so integer
 * arithmetic from narrow loads to such a store, as in an image filter, runs with twice the lanes to a register.
 *
 * Where the four bytes of a pixel are treated alike, the even ones are packed into one vector and the odd ones into
 * another, as in superword-level parallelism. Dead code removal then drops the wide arithmetic.
 */
import { isWord } from "../../ir/scalar-types.ts";
import { definitionsIn, rewrite } from "../../ir/tree.ts";
import type { Operator } from "../../ir/types.ts";
import { upperBoundsIn } from "../analysis/upper-bounds.ts";
import { literal } from "../ir/builder.ts";
import {
  bytesOfElement,
  type LaneKernel,
  type LaneStatement,
  type LaneStatementOf,
  type LaneTemp,
  type LaneValue,
  type Target,
} from "../ir/types.ts";

/** One value, or two fields of a pixel, whose lanes take turns in the narrowed vector. */
type Pack = readonly LaneValue[];
type Head = { kind: LaneStatement["kind"]; op?: Operator; args: Pack };
type Access = LaneStatementOf<"load" | "store" | "loadInterleaved" | "storeInterleaved">;

/** The low bits of their results depend only on the low bits of their operands. */
const MODULAR = new Set<Operator>(["add", "sub", "mul", "and", "or", "xor"]);

/** The values that an access moves, if it is unmasked and contiguous, and of narrow elements or of pixels. */
function packsOf({ kind, array, args, results }: Access): Pack[] {
  const [index, ...values] = [...args, ...results] as [LaneValue, ...LaneValue[]];
  if (index.lanes > 1 || bytesOfElement(array.element) >= 4) return [];
  if (kind === "load" || kind === "store") return values.length === 1 ? [values] : [];
  return values.length === 4 && array.element === "u8" ? [0, 1].map((at) => [values[at]!, values[at + 2]!]) : [];
}

/** NaN unless all are one constant. */
function commonConstant(pack: Pack): number {
  const values = new Set(pack.map((value) => (value?.kind === "constant" ? value.value : Number.NaN)));
  return values.size === 1 ? [...values][0]! : Number.NaN;
}

function keyOf(pack: Pack): string {
  return pack.map((value) => (value.kind === "temp" ? `%${value.id}` : value.value)).join();
}

export function narrowIntegers(kernel: LaneKernel, target: Target): LaneKernel {
  if (kernel.arrays.every(({ element }) => bytesOfElement(element) >= 4)) return kernel;
  let { nextId } = kernel;
  const definitions = definitionsIn(kernel.body);
  const positions = new Map([...definitions.keys()].map((id, position) => [id, position]));
  const upperBound = upperBoundsIn(kernel.body);
  const narrowed = new Map<string, LaneValue | undefined>();
  /** The new statements that follow each old one. */
  const added = new Map<LaneStatement, LaneStatement[]>();

  const definitionOf = (value: LaneValue) => (value.kind === "temp" ? definitions.get(value.id) : undefined);
  const positionOf = (value: LaneValue): number => (value.kind === "temp" ? positions.get(value.id)! : -1);
  const operands = (pack: Pack, at: number): Pack => pack.map((value) => definitionOf(value)!.args[at]!);
  const isShort = (value: LaneValue): boolean => upperBound(value) < 2 ** 16;

  /** Adds a statement after the last definition of a pack, with `count` results of that pack's narrowed type. */
  function define(pack: Pack, statement: Head, count = 1): LaneTemp[] {
    const type = { type: "u32", lanes: pack.length * pack[0]!.lanes, bits: 16 } as const;
    const results = Array.from({ length: count }, (): LaneTemp => ({ kind: "temp", id: nextId++, ...type }));
    const last = definitionOf(pack.reduce((a, b) => (positionOf(a) > positionOf(b) ? a : b)))!;
    added.set(last, [...(added.get(last) ?? []), { ...statement, results } as unknown as LaneStatement]);
    return results;
  }

  function splat(pack: Pack, user: Pack): LaneValue {
    const args = pack.map((value) => definitionOf(value)?.args[0] ?? { ...value, lanes: 1 });
    return define(user, { kind: "splat", args })[0]!;
  }

  function compute(pack: Pack, op: Operator, ...args: (LaneValue | undefined)[]): LaneValue | undefined {
    return args.every((arg) => arg !== undefined) ? define(pack, { kind: "compute", op, args })[0] : undefined;
  }

  function narrow(pack: Pack, user: Pack): LaneValue | undefined {
    if (!pack.every(({ type }) => isWord(type))) return undefined;
    // Constants have no place of their own, so they are built beside their user.
    if (pack.every(({ kind }) => kind === "constant")) return splat(pack, user);
    if (!narrowed.has(keyOf(pack))) narrowed.set(keyOf(pack), narrowAfresh(pack));
    return narrowed.get(keyOf(pack));
  }

  function narrowAfresh(pack: Pack): LaneValue | undefined {
    const all = pack.map(definitionOf);
    const [first] = all;
    if (all.every((each) => !each || each.kind === "splat")) return splat(pack, pack);
    if (first?.kind === "load" || first?.kind === "loadInterleaved") {
      const keys = packsOf(first).map(keyOf);
      if (!keys.includes(keyOf(pack))) return undefined;
      for (const [at, result] of define(pack, first, keys.length).entries()) narrowed.set(keys[at]!, result);
      return narrowed.get(keyOf(pack));
    }
    if (first?.kind !== "compute" || all.some((each) => each?.kind !== "compute" || each.op !== first.op))
      return undefined;
    const [{ op }, left, right] = [first, operands(pack, 0), operands(pack, 1)];
    if (op === "convert") return narrow(left, pack);
    if (MODULAR.has(op)) return compute(pack, op, narrow(left, pack), narrow(right, pack));
    const count = commonConstant(right);
    if ((op !== "shl" && op !== "shr") || !(count >= 0 && count < 32)) return undefined;
    const keepsAllBits = count < 16 && (op === "shl" || left.every(isShort));
    if (keepsAllBits) return compute(pack, op, narrow(left, pack), literal("u32", count));
    return op === "shr" ? highProduct(pack, left, count) : undefined;
  }

  /** A product with a constant, shifted down, as small quotients are made. */
  function highProduct(pack: Pack, products: Pack, shift: number): LaneValue | undefined {
    const isProduct = (each: LaneStatement | undefined): boolean => each?.kind === "compute" && each.op === "mul";
    if (!products.every((value) => isProduct(definitionOf(value)) && upperBound(value) < 2 ** 31)) return undefined;
    const scaled = commonConstant(operands(products, 1)) * 2 ** Math.max(0, 16 - shift);
    if (!(scaled < 2 ** 16) || !operands(products, 0).every(isShort)) return undefined;
    const high = compute(pack, "mulHigh", narrow(operands(products, 0), pack), splat([literal("u32", scaled)], pack));
    return compute(pack, "shr", high, literal("u32", Math.max(0, shift - 16)));
  }

  const stores = rewrite(kernel.body, (store) => {
    const packs = store.kind === "store" || store.kind === "storeInterleaved" ? packsOf(store) : [];
    const place = packs.find((pack) => pack.some(({ kind }) => kind === "temp"));
    if (!place || 2 * place.length * place[0]!.lanes < target.vectorBytes) return [store];
    const values = packs.map((pack) => narrow(pack, place));
    return [values.includes(undefined) ? store : ({ ...store, args: [store.args[0], ...values] } as LaneStatement)];
  });
  return { ...kernel, body: rewrite(stores, (each) => [each, ...(added.get(each) ?? [])]), nextId };
}
