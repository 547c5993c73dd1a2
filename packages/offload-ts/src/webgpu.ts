export { bufferOf, pluginOn } from "@offload-ts/backend-webgpu";
