import { offThread } from "@offload-ts/compiler/ir";
import { emitPtxInPhases } from "./module.ts";

export {
  DEFAULT_POLL_INTERVAL,
  ENTRY_NAME,
  FAULT_RECORD,
  LOG_LINE,
  MAX_LOG_LINES,
  type Signature,
  type Slot,
  STREAM_WORDS,
} from "../gpu/signature.ts";
export { emitPtx, type PtxKernel, type PtxTarget } from "./module.ts";

export const generatePtx = offThread(emitPtxInPhases, "codegen/dist/ptx/index.js");
