/** For the command line. It is versioned with it, and is not for applications. */

import type { Generate, Generated, ImageSummary, Variant } from "@offload-ts/backend-kit";
import { emitWgsl } from "@offload-ts/codegen/wgsl";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { type Image, OffloadError } from "@offload-ts/core/plugin";
import { type ComputeEntry, reflect } from "./images/reflect.ts";

/** What every device has. A kernel that declares more gets what it asks for, and is checked when it is loaded. */
const LEAST_TEAM_BYTES = 16384;

export function generatorFor(): Generate {
  return generate;
}

/** It uses no optional feature, so that it runs on any adapter. */
function generate({ ir, description }: Variant): Generated {
  const teamMemoryBytes = Math.ceil((description.teamMemoryBytes + 1) / LEAST_TEAM_BYTES) * LEAST_TEAM_BYTES;
  const { text, signature } = emitWgsl(ir as KernelIR, { teamMemoryBytes });
  return { text, build: () => ({ format: "wgsl", data: text, signature }) };
}

export function summarise({ data }: Image): ImageSummary {
  const entries = [...entriesOf(data as string)].map(([name, { resources, threads }]) => ({
    name,
    params: resources.map((resource) => `${resource.name}: ${resource.type}`),
    maxThreads: threads.every((extent) => typeof extent === "number") ? threads.reduce((a, b) => a * b, 1) : undefined,
  }));
  return { entries, variables: [] };
}

/** No driver has checked this text, as one has before a launch. */
function entriesOf(text: string): Map<string, ComputeEntry> {
  try {
    return reflect(text);
  } catch (cause) {
    throw new OffloadError("IMAGE", "The WGSL has a malformed declaration. Load it on WebGPU to learn where.", {
      cause,
    });
  }
}
