export { ENTRY_NAME, FAULT_RECORD, LOG_LINE, MAX_LOG_LINES, type Signature, type Slot } from "../gpu/signature.ts";
export { emitPtx, type PtxKernel, type PtxTarget } from "./module.ts";
