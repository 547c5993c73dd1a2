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
export { type StopFlag, StopFlags } from "../gpu/stop-flags.ts";
export { emitPtx, emitPtxInPhases, type PtxKernel, type PtxTarget } from "./module.ts";
