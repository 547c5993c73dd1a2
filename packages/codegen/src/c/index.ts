/** C for gcc and clang, from the lane IR. */
export { ENTRY, FLAGS, WORKER } from "./abi.ts";
export { emitC } from "./emit.ts";
export { type Isa, targetOf } from "./isa.ts";
