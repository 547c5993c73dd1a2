/** For the command line. It is versioned with it, and is not for applications. */

import type { Generate, ImageSummary } from "@offload-ts/backend-kit";
import type { EntryParam } from "@offload-ts/backend-kit/gpu";
import { emitPtx } from "@offload-ts/codegen/ptx";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { type Image, OffloadError } from "@offload-ts/core/plugin";
import { OLDEST_CAPABILITY } from "./discovery.ts";
import { readCubin } from "./images/cubin.ts";
import { readPtx, readPtxResources } from "./images/ptx.ts";

/** The most that any GPU has. A launch is checked against the limit of its own device. */
const TEAM_MEMORY_BYTES = 227 * 1024;

export function generatorFor(wanted: string): Generate {
  const capability = Number(/^sm_(\d{2,3})[af]?$/.exec(wanted)?.[1] ?? 0);
  if (capability < OLDEST_CAPABILITY) {
    throw new OffloadError("ARGUMENT", `An NVIDIA target is sm_${OLDEST_CAPABILITY} or later, but is "${wanted}".`);
  }
  return ({ ir }) => {
    const { text, target, signature } = emitPtx(ir as KernelIR, { capability, teamMemoryBytes: TEAM_MEMORY_BYTES });
    return { text, build: () => ({ format: "ptx", target, data: text, signature }) };
  };
}

export function summarise({ format, data }: Image): ImageSummary {
  const { entries, variables, resources } =
    format === "cubin"
      ? readCubin(data as Uint8Array)
      : { ...readPtx(data as string), resources: readPtxResources(data as string) };
  return {
    entries: [...entries].map(([name, params]) => ({ name, params: params.map(typeOf), ...resources.get(name) })),
    variables,
  };
}

function typeOf({ kind, bytes }: EntryParam): string {
  return `${kind === "real" ? "f" : ["integer", "word", "pointer"].includes(kind) ? "i" : "b"}${bytes * 8}`;
}
