/** Specialises a kernel with no launch to look at: for a few families of launches that together cover them all. */

import { type LaunchFamily, MAX_EXTENT, ownAliasesOf, type Variant } from "@offload-ts/core/internal";
import type { Param } from "@offload-ts/core/plugin";
import { type Summary, verdictForAll } from "./analysis/dependences.ts";
import type { Settings } from "./definition.ts";
import type { KernelIR } from "./ir/types.ts";
import { contains } from "./ir/walk.ts";
import { forDecisions, forFamily } from "./pipeline/shared.ts";
import type { Representations } from "./precision/representations.ts";
import { describe } from "./program.ts";
import { type Box, limitsOf, USUAL_SIZE } from "./ranges/box.ts";
import { decide } from "./ranges/decisions.ts";
import { type Interval, interval, meet } from "./ranges/interval.ts";

/** Limits on extents and integer scalars, under which more of a kernel's fractions may be f32. The largest first. */
const SMALL_SIZES = [2 ** 24, 2 ** 20, 2 ** 16, 2 ** 12];

type Rank = KernelIR["rank"];

/**
 * The quickest first. The last but one spares subarrays and work in place the 64-bit arithmetic of the last. `axes` is
 * how many the body reads.
 */
export function variantsOf(
  representations: Representations,
  dependences: Summary,
  axes: Rank,
  { checked, declarations, equalities }: Settings,
): Variant[] {
  const { params, body } = representations.lowered.ir;
  const firstArray = params.findIndex(({ array }) => array);
  const own = ownAliasesOf(declarations);
  const ownAliases = own.some((first, at) => first !== at) ? params.map((_, at) => own[at] ?? at) : undefined;

  function boxOf({ range, length, scalar = Infinity }: LaunchFamily): Box {
    const rangeOf = (param: Param): Interval =>
      param.type === "i32" || param.type === "u32"
        ? meet(limitsOf(param), interval(-scalar, scalar))!
        : limitsOf(param);
    return {
      range: range.map((most) => interval(1, most)),
      values: params.map((param) => (param.array ? interval(0, length) : rangeOf(param))),
    };
  }

  function variantFor(rank: Rank, launches: LaunchFamily): Variant {
    const box = boxOf(launches);
    const aliases = launches.distinct ? ownAliases : params.map(({ array }, at) => (array ? firstArray : at));
    const starts = launches.distinct ? ownAliases?.map(() => 0) : undefined;
    const { collisions } = verdictForAll(dependences, { rank, aliases, starts });
    const wide = forFamily(
      representations.forBox(box),
      { rank, aliases, aligned: launches.aligned, collisions },
      checked,
    );
    const finished = forDecisions(wide, decide(wide.ir, box, checked));
    return { launches, ir: finished.ir, description: describe(finished) };
  }

  // A kernel is most likely launched with as many dimensions as it reads.
  const readsTeams = (axis: number): boolean =>
    contains(body, (each) => each.kind === "input" && each.input.what === "team" && each.input.axis === axis);
  const rank = readsTeams(2) ? 3 : readsTeams(1) ? 2 : axes;
  const upTo = (size: number): LaunchFamily => ({
    axes,
    range: [size, rank > 1 ? size : 1, rank > 2 ? size : 1],
    length: USUAL_SIZE,
    distinct: true,
    aligned: true,
    ...(equalities.length > 0 && { equalities }),
  });
  const usual = upTo(USUAL_SIZE);
  const smaller = SMALL_SIZES.map((size) => ({ ...upTo(size), scalar: size }));
  const narrowest = representations.forBox(boxOf(smaller.at(-1)!));
  const small = [usual, ...smaller].find((family) => representations.forBox(boxOf(family)) === narrowest)!;
  const anywhere = { ...usual, distinct: false, aligned: false };
  return [
    ...(small === usual ? [] : [variantFor(rank, small)]),
    variantFor(rank, usual),
    variantFor(rank, anywhere),
    variantFor(3, { ...anywhere, range: [MAX_EXTENT, MAX_EXTENT, MAX_EXTENT], length: Number.MAX_SAFE_INTEGER }),
  ];
}
