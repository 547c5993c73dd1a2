/** The plugin over any HSA runtime. Nothing here needs Node. */

export { type ElfSymbol, SEGMENT_FLAG, SYMBOL_BINDING, SYMBOL_SECTION, SYMBOL_TYPE } from "@offload-ts/formats/elf";
export type { Address, Handle, HsaRuntime, Out, Status, SystemEvent, Visitor } from "./driver/api.ts";
export * from "./driver/constants.ts";
export * from "./driver/layouts.ts";
export { type CodeObject, RELOCATION, readCodeObject } from "./images/code-object.ts";
export { formatTargetId, parseTargetId, type TargetId, targetFit } from "./images/target.ts";
export { createPlugin, type PluginOptions } from "./plugin.ts";
