import { offThread } from "@offload-ts/compiler/ir";
import { emitPtxInPhases } from "./module.ts";

export { emitPtx, type PtxKernel, type PtxTarget } from "./module.ts";

export const generatePtx = offThread(emitPtxInPhases, "codegen/dist/ptx/index.js");
