/**
 * Which doubles must have JavaScript's value. One must if a whole number in it may pass 2^24. So must one that is made of
 * whole numbers alone and then rounded or tested for equality, where an error in the last place would become a whole one.
 * The rest are fractions, which may round to f32.
 */
import { writes } from "../ir/effects.ts";
import type { Body, Statement } from "../ir/types.ts";
import { rewrite, walk } from "../ir/walk.ts";
import { MAX_F32_WHOLE } from "../limits.ts";
import { removeDeadCode } from "../passes/dead-code.ts";
import { CHOICES, ROUNDINGS } from "./exactness.ts";
import { closure, type Graph, type Node, type Sink, sizeOf } from "./graph.ts";

type Nodes = ReadonlySet<Node>;

/** Halves and quarters are how whole formulas such as n(n + 1)/2 look on the way. Finer than that is a fraction. */
const MAX_WHOLE_PLACES = 2;

const isSmall = (node: Node): boolean => sizeOf(node) <= MAX_F32_WHOLE;
const isUnbounded = (node: Node): boolean => sizeOf(node) === Infinity && node.operands.length > 0;

/** The seeds and all that is computed from them, until a rounding makes it whole. */
function untilRounded(seeds: readonly Node[]): Nodes {
  return closure(seeds, "users", ({ op }) => !ROUNDINGS.has(op));
}

export function fractionsAmong(nodes: readonly Node[], places: ReadonlyMap<Node, number>): Nodes {
  const isSource = ({ op, operands }: Node): boolean =>
    op === "constant" || op === "argument" || (op === "div" && isSmall(operands[0]!));
  return untilRounded(nodes.filter((node) => isSource(node) && places.get(node)! > MAX_WHOLE_PLACES));
}

function isOrdering({ statement }: Sink): boolean {
  return statement.kind === "compute" && (statement.op === "lt" || statement.op === "le");
}

/** A test for equality, a conversion to an integer, or a store in a Float64Array or in an array of halves. */
function isDiscrete({ statement, operands: [first, second] }: Sink): boolean {
  if (statement.kind !== "compute") return "array" in statement;
  const isEquality = (statement.op === "eq" || statement.op === "ne") && first !== second;
  const isToInteger = statement.op === "toInt32" || (statement.op === "convert" && statement.results[0].type !== "f32");
  return isEquality || isToInteger || statement.op === "toOddF32";
}

/** The backward slice of the kernel's exits, which is what stays when its other effects are taken out. */
function variablesThatEndLoops(body: Body): Set<number> {
  const isEffect = (statement: Statement): boolean => writes(statement) || statement.kind === "fault";
  const found = new Set<number>();
  walk(removeDeadCode(rewrite(body, (statement) => (isEffect(statement) ? [] : [statement]))), (statement) => {
    if (statement.kind === "get") found.add(statement.variable.id);
  });
  return found;
}

/** The nodes in which a whole number may pass 2^24, or a constant needs f64. `isOpen` excuses one that no range bounds. */
function largeAmong({ nodes, ofLargeWholes }: Graph, isOpen: (node: Node) => boolean): Nodes {
  const passes = (node: Node): boolean =>
    node.constants.needF64 || !(isSmall(node) || CHOICES.has(node.op) || isOpen(node));
  return new Set([
    ...closure(nodes.filter(passes), "users"),
    ...closure(ofLargeWholes, "users", (node) => !isOpen(node)),
  ]);
}

export function exactAmong(graph: Graph, body: Body, fractions: Nodes): Nodes {
  const { nodes, sinks } = graph;
  // An inexact literal that is only chosen is as cheap to keep exact as a whole number. Arithmetic on it is not.
  const literals = nodes.filter(({ op, constants }) => op === "argument" || !constants.areF32);
  const users = [...closure(literals, "users", ({ op }) => CHOICES.has(op))].flatMap((node) => node.users);
  const approximate = untilRounded(users.filter(({ op }) => !CHOICES.has(op) && !ROUNDINGS.has(op)));
  // Where no range bounds a value, it still is no whole number if it comes from an inexact literal, or from a
  // recurrence on fractions that ends its own loop, as Mandelbrot's does when it escapes.
  const tested = variablesThatEndLoops(body);
  const escaping = untilRounded(
    nodes.filter((node) => tested.has(node.id!) && fractions.has(node) && isUnbounded(node)),
  );
  const found = largeAmong(graph, (node) => isUnbounded(node) && (approximate.has(node) || escaping.has(node)));

  // A bound that is only compared with loses nothing by rounding, unless that changes what it means.
  const compared = new Set(sinks.filter(isOrdering).flatMap(({ operands }) => operands));
  const isBound = (node: Node): boolean => node.id === undefined && compared.has(node) && !node.constants.needF64;
  const large = new Set([...found].filter((node) => !isBound(node)));

  const ofLarge = [...large];
  const ofWholes = nodes.filter((node) => ROUNDINGS.has(node.op) || (node.op === "fmod" && !approximate.has(node)));
  for (const sink of sinks) {
    const { operands } = sink;
    if (isOrdering(sink) && operands.some((node) => large.has(node))) ofLarge.push(...operands);
    if (!isDiscrete(sink)) continue;
    if (operands.some((node) => large.has(node) || !isSmall(node))) ofLarge.push(...operands);
    else if (!operands.some((node) => approximate.has(node))) ofWholes.push(...operands);
  }
  return new Set([...closure(ofLarge, "operands"), ...closure(ofWholes, "operands", (node) => !approximate.has(node))]);
}
