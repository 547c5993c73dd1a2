import { offThread } from "@offload-ts/compiler/ir";
import { emitWgslInPhases } from "./module.ts";

export { bindArrays, type Placement } from "./bindings.ts";
export { emitWgsl, type WgslTarget } from "./module.ts";
export { BINDING, ENTRY_NAME, isWritten, MAX_TEAMS, type Signature, type WgslKernel } from "./signature.ts";

export const generateWgsl = offThread(emitWgslInPhases, "codegen/dist/wgsl/index.js");
