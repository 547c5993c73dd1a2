/** The page's or the worker's WebGPU. What it throws is the reason that the plugin is skipped. */
export async function openGpu(): Promise<GPU> {
  const gpu = (globalThis as { navigator?: { gpu?: GPU } }).navigator?.gpu;
  if (gpu !== undefined) return gpu;
  throw new Error("There is no navigator.gpu. WebGPU needs a browser that has it, and a page on https or localhost.");
}

/** A browser copies what is written to a mapped buffer once more, so `writeBuffer` is the shorter way. */
export const MAPS_IN_PLACE: boolean = false;

export const DESTROY_WAITS: boolean = false;

/** A page's devices end with it. Returns how to destroy this one sooner. */
export function destroyAtExit(device: GPUDevice, _isBusy: () => boolean): () => void {
  return () => device.destroy();
}
