/** The plugin over any driver. Nothing here needs Node. */
export type { Address, CudaDriver, Handle, KernelNodeParams, Out, Status } from "./driver/api.ts";
export { DEVICE_ATTRIBUTE, FLAG, FUNC_ATTRIBUTE, STATUS } from "./driver/constants.ts";
export { createPlugin, type PluginOptions } from "./plugin.ts";
