import { offThread } from "@offload-ts/compiler/ir";
import { emitAmdInPhases } from "./module.ts";

export { type AmdKernel, type AmdTarget, emitAmd, RESERVED_TEAM_BYTES } from "./module.ts";

export const generateAmd = offThread(emitAmdInPhases, "codegen/dist/amd/index.js");
