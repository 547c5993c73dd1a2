export { emitWasm, WASM_TARGET } from "./emit.ts";
export { FRAME, JOB, LOG_RECORDS, type WasmKernel } from "./layout.ts";
