export {
  DEFAULT_POLL_INTERVAL,
  ENTRY_NAME,
  FAULT_RECORD,
  LOG_LINE,
  MAX_LOG_LINES,
  type SlotSource,
  STREAM_WORDS,
} from "../gpu/signature.ts";
export { type StopFlag, StopFlags } from "../gpu/stop-flags.ts";
export { type AmdKernel, type AmdSignature, type AmdTarget, emitAmd, emitAmdInPhases } from "./module.ts";
export { RESERVED_TEAM_BYTES } from "./team.ts";
