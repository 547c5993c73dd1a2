/** What the plugin needs only once it has found an adapter. */
export { Device } from "./device.ts";
export { Memory } from "./memory/memory.ts";
export { copyIn, copyOut, copyWithin, fill } from "./memory/transfer.ts";
export { Stream } from "./stream.ts";
