/** What the cost model needs to know of a kernel's loop nest. It is plain data, so that any thread can choose a schedule. */
import { isHalf, type LaunchFacts } from "@offload-ts/core/internal";
import { Affine, atomsOf, constantOf } from "../analysis/affine.ts";
import { productIn, survivesNarrowing } from "../analysis/products.ts";
import { slicer } from "../analysis/slices.ts";
import { countMentions, variablesSetIn } from "../analysis/variables.ts";
import { CPU } from "../costs.ts";
import { TYPES } from "../ir/scalar-types.ts";
import type { Body, GlobalArray, Input, KernelIR, Statement, StatementOf } from "../ir/types.ts";
import { bodiesOf, contains, isLoop, rewrite, sizeOf } from "../ir/walk.ts";
import { removeBlocks } from "../passes/control-flow.ts";
import { constantTrips } from "../passes/counted-loops.ts";
import { markLoops } from "../passes/mark-loops.ts";
import { FEW_TERMS } from "../passes/mark-sums.ts";
import type { Axis } from "./types.ts";

/** A sum of products of a launch's values. */
type Polynomial = readonly { readonly coefficient: number; readonly factors: readonly Input[] }[];

export interface Nest {
  /** The loops whose trips threads may share. */
  readonly shared: readonly SharedLoop[];
  /** For each outermost loop that goes down the columns of an array, the axis along which its rows lie. */
  readonly columnWalks: readonly (Pick<SharedLoop, "trips"> & { readonly walked: number; readonly axis: Axis })[];
  /** Pairs of axes such that a loop loads something along the first alone, and something along the second alone. */
  readonly reuse: readonly (readonly [Axis, Axis])[];
  /** Those pairs for which matrix units can run the loop, with its trips. */
  readonly products: readonly { readonly axes: readonly [Axis, Axis]; readonly trips: Polynomial }[];
  /** The axes along which a load, and a store, reach neighbouring elements. */
  readonly loadsAlong: readonly Axis[];
  readonly storesAlong: readonly Axis[];
  /** The 32-bit words that a work item carries around its loops. */
  readonly carriedWords: number;
  readonly statements: number;
  readonly hasLoop: boolean;
}

export interface SharedLoop {
  /** Undefined where they depend on the item, or on memory. */
  readonly trips: Polynomial | undefined;
  /** An array of which each item walks a row of its own. */
  readonly walked: number | undefined;
  /** How many of its accesses are gathers or scatters, if neighbouring lanes have trips, or items along each axis. */
  readonly gathers: { amongTrips: number; readonly amongItems: number[] };
}

type Access = Statement & { readonly array: GlobalArray };

const AXES: readonly Axis[] = [0, 1, 2];
/** Elements this close together still share a line of the cache, as the fields of small records do. */
const NEAR = 4;

export function evaluate(polynomial: Polynomial, { values, range }: LaunchFacts): number {
  const of = (input: Input): number => ("param" in input ? values[input.param]! : range[input.axis]);
  return polynomial.reduce(
    (sum, { coefficient, factors }) => sum + factors.reduce((all, each) => all * of(each), coefficient),
    0,
  );
}

/** Rows of their own lengths are taken to share their array evenly. */
export function tripsIn({ trips, walked }: Pick<SharedLoop, "trips" | "walked">, launch: LaunchFacts): number {
  if (trips) return evaluate(trips, launch);
  return walked === undefined ? 0 : launch.values[walked]! / (launch.range[0] * launch.range[1] * launch.range[2]);
}

/** The parameters that its loops' trips depend on. */
export function paramsOfNest({ shared, columnWalks }: Nest): number[] {
  const loops = [...shared, ...columnWalks];
  const inputs = loops.flatMap(({ trips = [] }) => trips.flatMap(({ factors }) => factors));
  return [
    ...inputs.flatMap((input) => ("param" in input ? input.param : [])),
    ...loops.flatMap(({ walked }) => walked ?? []),
  ];
}

/** Undefined for a team kernel, whose author has scheduled it. */
export function nestOf(raised: KernelIR): Nest | undefined {
  // A kernel that reduces a record becomes a team kernel too.
  if (raised.threads || contains(raised.body, ({ kind }) => kind === "field")) return undefined;
  const ir = markLoops(raised);
  const [affine, sliceOf, mentions] = [new Affine(ir, "exact"), slicer(ir.body), countMentions(ir.body)];
  const inputOf = (atom: number): Input | undefined => {
    const definition = affine.definitionOf(atom);
    return definition?.kind === "input" ? definition.input : undefined;
  };
  const shared: { loop: StatementOf<"for">; walked: number | undefined; gathers: SharedLoop["gathers"] }[] = [];
  const [loadsAlong, storesAlong, inLoops] = [new Set<Axis>(), new Set<Axis>(), new Set<number>()];
  const columnWalks = new Map<string, Nest["columnWalks"][number]>();
  let carriedWords = 0;

  function note(access: Access, loops: readonly Statement[]): void {
    const form = affine.of(access.args[0]!);
    const [outer] = loops;
    const descends =
      outer?.kind === "for" &&
      atomsOf(form).includes(outer.results[0].id) &&
      affine.strideAlong(form, outer.results[0].id) >= CPU.interchange.minPitch;
    for (const atom of atomsOf(form)) {
      const input = inputOf(atom);
      if (input?.what !== "index" || affine.strideAlong(form, atom) > NEAR) continue;
      (access.kind === "load" ? loadsAlong : storesAlong).add(input.axis);
      const [walked, { axis }] = [access.array.param, input];
      if (descends) columnWalks.set(`${outer.label} ${walked} ${axis}`, { trips: tripsOf(outer), walked, axis });
    }
    const axes = sliceOf([access.args[0]!])?.axes;
    if (axes && loops.length > 0 && access.kind === "load")
      inLoops.add([...axes].reduce((mask, axis) => mask | (1 << axis), 0));
    const own = shared.find(({ loop }) => loop === loops[0]);
    if (!own) return;
    const [induction, ofStart] = [own.loop.results[0].id, sliceOf([own.loop.args[0]])?.axes];
    const [moves, isNear] = [atomsOf(form).includes(induction), affine.strideAlong(form, induction) <= NEAR];
    if (!isNear && (moves || !axes)) own.gathers.amongTrips++;
    for (const axis of AXES) {
      const isFar = !axes || (axes.has(axis) && affine.strideAlongAxis(form, axis) > NEAR);
      const startsFar =
        !ofStart || (ofStart.has(axis) && affine.strideAlongAxis(affine.of(own.loop.args[0]), axis) > NEAR);
      if (isFar || (moves && startsFar)) own.gathers.amongItems[axis]!++;
    }
    if (isNear && (axes?.size !== 0 || ofStart?.size !== 0)) own.walked ??= access.array.param;
  }

  function visit(list: Body, loops: readonly Statement[]): void {
    for (const statement of list) {
      if ("array" in statement && statement.array.space === "global") note(statement as Access, loops);
      if (statement.kind === "for" && statement.reductions)
        shared.push({ loop: statement, walked: undefined, gathers: { amongTrips: 0, amongItems: [0, 0, 0] } });
      if (isLoop(statement) && loops.length === 0) {
        const inLoop = countMentions(statement.body);
        const carried = [...variablesSetIn(statement.body).values()].filter(
          (each) => inLoop(each).set < mentions(each).set,
        );
        carriedWords = Math.max(
          carriedWords,
          carried.reduce((sum, { type }) => sum + (type === "f64" ? TYPES.f64.bits / 32 : 1), 0),
        );
      }
      for (const inner of bodiesOf(statement)) visit(inner, isLoop(statement) ? [...loops, statement] : loops);
    }
  }

  function tripsOf({ args: [start, end, step] }: StatementOf<"for">): Polynomial | undefined {
    const { terms, offset } = affine.add(affine.of(end), affine.of(start), -1);
    const by = constantOf(affine.of(step))!;
    const all = [...terms, { atoms: [], coefficient: offset }].map(({ atoms, coefficient }) => ({
      coefficient: coefficient / by,
      factors: atoms.map(inputOf),
    }));
    return all.every(({ factors }) => factors.every((input) => input && input.what !== "index"))
      ? (all as Polynomial)
      : undefined;
  }

  function productsAlong(axes: readonly [Axis, Axis]): Nest["products"] {
    const product = productIn(removeBlocks(ir), axes);
    const trips = product && survivesNarrowing(product, affine) ? tripsOf(product.loop) : undefined;
    return trips && (constantTrips(product!.loop) ?? Infinity) > FEW_TERMS ? [{ axes, trips }] : [];
  }

  visit(ir.body, []);
  const hasOnly = (axis: Axis, not: Axis): boolean =>
    [...inLoops].some((mask) => mask & (1 << axis) && !(mask & (1 << not)));
  const reuse = AXES.flatMap((x) => AXES.filter((y) => hasOnly(x, y) && hasOnly(y, x)).map((y) => [x, y] as const));
  return {
    shared: shared.map(({ loop, ...rest }) => ({ trips: tripsOf(loop), ...rest })),
    columnWalks: [...columnWalks.values()].filter(({ trips }) => trips),
    reuse,
    products: ir.arrays.some(({ element }) => isHalf(element)) ? reuse.flatMap(productsAlong) : [],
    loadsAlong: [...loadsAlong],
    storesAlong: [...storesAlong],
    carriedWords,
    statements: sizeOf(rewrite(ir.body, (each) => (each.kind === "bounds" ? [] : [each]))),
    hasLoop: contains(ir.body, isLoop),
  };
}
