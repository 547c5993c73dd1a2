/** For the command line. It is versioned with it, and is not for applications. */

import type { Generate, Generated, Variant } from "@offload-ts/backend-kit";
import { lowerToWasm } from "@offload-ts/codegen/wasm";
import { atOnce, type KernelIR } from "@offload-ts/compiler/ir";
import { evaluate, type Geometry, type Layout } from "@offload-ts/compiler/lanes";
import type { Signature, StoredBuild } from "./wasm/code.ts";

/** Longer arrays may need the layout "scalar". */
const ALWAYS_VECTOR_ELEMENTS = 2 ** 30;

export function generatorFor(): Generate {
  return generate;
}

function generate(variant: Variant): Generated {
  const ir = variant.ir as KernelIR;
  const layouts: Layout[] = ["rows"];
  if (ir.rank > 1 && !ir.threads) layouts.push("flat");
  if (variant.launches.length > ALWAYS_VECTOR_ELEMENTS) layouts.push("scalar");

  let data: number[] = [];
  const builds = layouts.map((layout): StoredBuild => {
    const { lanes, wasm } = atOnce(lowerToWasm(ir, layout, true));
    const { bytes, constants, ...rest } = wasm;
    const unshared = atOnce(lowerToWasm(ir, layout, false)).wasm.bytes;
    const offset = data.length;
    data = data.concat([...bytes], [...constants]);
    return {
      ...rest,
      offset,
      moduleBytes: bytes.length,
      constantBytes: constants.length,
      limitsAt: bytes.findIndex((byte, at) => byte !== unshared[at]),
      partials: lanes.partials,
      schedule: { ...fixCost(ir, lanes.geometry), layout },
    };
  });
  const signature: Signature = { threads: ir.threads, rank: ir.rank, builds };
  return { text: undefined, build: () => ({ format: "wasm", data: Uint8Array.from(data), signature }) };
}

/** A cost that follows the launch's sizes cannot be stored, so it counts as unknown. */
function fixCost({ params }: KernelIR, geometry: Geometry): StoredBuild["schedule"] {
  const costAt = (size: number): number =>
    evaluate(geometry.cost, { range: [size, size, size], args: params.map(() => size) });
  const cost = costAt(32);
  return { ...geometry, cost, bounded: geometry.bounded && cost === costAt(1024) };
}
