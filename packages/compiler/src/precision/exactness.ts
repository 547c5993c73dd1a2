/** Which f64 values an f32 holds exactly, from their size and their count of binary places. */
import { MAX_F32_WHOLE } from "../limits.ts";
import { closure, type Node, sizeOf } from "./graph.ts";

export const ROUNDINGS: ReadonlySet<Node["op"]> = new Set(["floor", "ceil", "trunc", "nearest"]);

/** Each gives one of its operands, but perhaps for the sign. */
export const CHOICES: ReadonlySet<Node["op"]> = new Set(["variable", "select", "min", "max", "neg", "abs", "fence"]);

/** More than this may make a number subnormal, which WebGPU flushes to zero. */
const MAX_PLACES = 100;
/** A count that has grown this often is taken to grow around a loop without end. */
const MAX_RISES = 4;

/** For a constant of the form ±2^n, that n. */
export function exponentOf({ id, constants: { first: value } }: Node): number | undefined {
  const exponent = id === undefined ? Math.round(Math.log2(Math.abs(value!))) : Number.NaN;
  return Number.isFinite(exponent) && 2 ** exponent === Math.abs(value!) ? exponent : undefined;
}

/** For each node, the most binary places after the point that it has. */
export function binaryPlaces(nodes: readonly Node[]): ReadonlyMap<Node, number> {
  const places = new Map<Node, number>();
  const rises = new Map<Node, number>();

  function count({ op, operands, constants }: Node): number {
    const counts = operands.map((each) => places.get(each) ?? 0);
    const most = counts.reduce((a, b) => Math.max(a, b), 0);
    if (op === "whole" || ROUNDINGS.has(op)) return 0;
    if (op === "constant") return constants.places;
    if (op === "add" || op === "sub" || op === "fmod" || CHOICES.has(op)) return most;
    if (op === "mul") return counts[0]! + counts[1]!;
    if (op === "div") return Math.max(counts[0]! + (exponentOf(operands[1]!) ?? Infinity), 0);
    return op === "pow" && most === 0 && operands[1]!.range.lo >= 0 ? 0 : Infinity;
  }

  const pending = new Set(nodes);
  for (const node of pending) {
    pending.delete(node);
    const found = count(node);
    if (found <= (places.get(node) ?? -1)) continue;
    rises.set(node, (rises.get(node) ?? 0) + 1);
    places.set(node, rises.get(node)! > MAX_RISES ? Infinity : found);
    for (const user of node.users) pending.add(user);
  }
  return places;
}

/** The nodes that may have a value that is no f32. */
export function inexactInF32(nodes: readonly Node[], places: ReadonlyMap<Node, number>): Set<Node> {
  const isShort = (node: Node): boolean =>
    places.get(node)! <= MAX_PLACES && sizeOf(node) * 2 ** places.get(node)! <= MAX_F32_WHOLE;
  const inherits = ({ op }: Node): boolean => CHOICES.has(op) || ROUNDINGS.has(op);
  const seeds = nodes.filter((node) =>
    node.op === "constant" ? !node.constants.areF32 : node.op !== "f32" && !inherits(node) && !isShort(node),
  );
  return closure(seeds, "users", (node) => inherits(node) && !isShort(node));
}
