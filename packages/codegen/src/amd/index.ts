import { offThread } from "@offload-ts/compiler/ir";
import { emitAmdInPhases } from "./module.ts";

export {
  DEFAULT_POLL_INTERVAL,
  ENTRY_NAME,
  FAULT_RECORD,
  LOG_LINE,
  MAX_LOG_LINES,
  type SlotSource,
  STREAM_WORDS,
} from "../gpu/signature.ts";
export { type AmdKernel, type AmdSignature, type AmdTarget, emitAmd } from "./module.ts";
export { RESERVED_TEAM_BYTES } from "./team.ts";

export const generateAmd = offThread(emitAmdInPhases, "codegen/dist/amd/index.js");
