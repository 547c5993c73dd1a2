export { bindArrays, type Placement } from "./bindings.ts";
export { emitWgsl, emitWgslInPhases, type WgslTarget } from "./module.ts";
export {
  type ArrayUse,
  BINDING,
  ENTRY_NAME,
  isWritten,
  LOG_LINE,
  MAX_LOG_LINES,
  MAX_TEAMS,
  type Signature,
  type Slot,
  STATUS,
  type WgslKernel,
} from "./signature.ts";
