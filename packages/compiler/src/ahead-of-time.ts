/** Specialises a kernel with no launch to look at: for a few families of launches that together cover them all. */
import { type LaunchFamily, MAX_EXTENT, type Variant } from "@offload-ts/core/internal";
import type { Dim3 } from "@offload-ts/core/plugin";
import type { KernelIR } from "./ir/types.ts";
import { walk } from "./ir/walk.ts";
import { finishKernel } from "./program.ts";
import { interval } from "./ranges/interval.ts";
import type { Narrowed } from "./ranges/narrow.ts";
import { plan } from "./ranges/plan.ts";
import { limitsOf } from "./variants.ts";

/** Up to here an index, its neighbours and its double all fit 32 bits. */
const USUAL_SIZE = 2 ** 30;

type Rank = KernelIR["rank"];

/** A loop kernel is most likely launched with as many dimensions as it reads. */
function naturalRank({ body, threads }: KernelIR): Rank {
  let rank = threads ? 3 : 1;
  walk(body, (statement) => {
    if (statement.kind === "input" && "axis" in statement.input) rank = Math.max(rank, statement.input.axis + 1);
  });
  return rank as Rank;
}

/** The quickest first. The second spares subarrays and work in place the 64-bit arithmetic of the last. */
export function variantsOf(wide: Narrowed, checked: boolean): Variant[] {
  const { params } = wide.ir;
  const firstArray = params.findIndex(({ array }) => array);

  function variantFor(rank: Rank, launches: LaunchFamily): Variant {
    const box = {
      range: launches.range.map((most) => interval(1, most)),
      values: params.map((param) => (param.array ? interval(0, launches.length) : limitsOf(param))),
    };
    const aliases = launches.distinct ? undefined : params.map(({ array }, at) => (array ? firstArray : at));
    return {
      launches,
      ...finishKernel(wide, plan(wide.ir, box, checked), { rank, aliases, aligned: launches.aligned }),
    };
  }

  const rank = naturalRank(wide.ir);
  const range: Dim3 = [USUAL_SIZE, rank > 1 ? USUAL_SIZE : 1, rank > 2 ? USUAL_SIZE : 1];
  const anywhere = { distinct: false, aligned: false };
  return [
    variantFor(rank, { range, length: USUAL_SIZE, distinct: true, aligned: true }),
    variantFor(rank, { range, length: USUAL_SIZE, ...anywhere }),
    variantFor(3, { range: [MAX_EXTENT, MAX_EXTENT, MAX_EXTENT], length: Number.MAX_SAFE_INTEGER, ...anywhere }),
  ];
}
