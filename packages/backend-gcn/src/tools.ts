/** For the command line. It is versioned with it, and is not for applications. */

import type { Generate, ImageSummary } from "@offload-ts/backend-kit";
import { emitAmd } from "@offload-ts/codegen/amd";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { type Image, OffloadError } from "@offload-ts/core/plugin";
import { AMD_PROCESSORS } from "@offload-ts/formats";
import { buildCodeObject } from "#clang";
import { codeTargetOf } from "./code-target.ts";
import { readCodeObject } from "./images/code-object.ts";
import { isLocalPointer, isSupplied, readKernels } from "./images/metadata.ts";
import { formatTargetId, parseTargetId } from "./images/target.ts";

/** Generic targets need a later code object version than the one that is built. */
const PROCESSORS = Object.values(AMD_PROCESSORS).filter((name) => /^gfx(9|1\d)\w\w$/.test(name));

export function generatorFor(wanted: string): Generate {
  const id = parseTargetId(wanted);
  if (id === undefined || !PROCESSORS.includes(id.processor)) {
    throw new OffloadError(
      "ARGUMENT",
      `An AMD target is one of ${PROCESSORS.toSorted().join(", ")}, perhaps with features as in gfx90a:xnack+, but is "${wanted}".`,
    );
  }
  const target = formatTargetId(id);
  return ({ ir }) => {
    const { text, flags, signature } = emitAmd(ir as KernelIR, codeTargetOf(id));
    return {
      text,
      build: async (host) => ({
        format: "hsaco",
        target,
        data: await buildCodeObject(host, text, flags, target),
        signature,
      }),
    };
  };
}

export function summarise({ data }: Image): ImageSummary {
  const { metadata, variables } = readCodeObject(data as Uint8Array);
  return {
    entries: readKernels(metadata).map((kernel) => ({
      name: kernel[".name"],
      params: kernel[".args"]
        .filter((arg) => !isSupplied(arg))
        .map(
          (arg) =>
            (isLocalPointer(arg) ? `local ${arg[".type_name"] ?? "pointer"}` : arg[".type_name"]) ??
            (arg[".value_kind"] === "global_buffer" ? "pointer" : `b${arg[".size"] * 8}`),
        ),
      maxThreads: kernel[".max_flat_workgroup_size"],
      teamMemoryBytes: kernel[".group_segment_fixed_size"],
      privateBytes: kernel[".private_segment_fixed_size"],
      registers: kernel[".vgpr_count"],
      scalarRegisters: kernel[".sgpr_count"],
    })),
    variables,
  };
}
