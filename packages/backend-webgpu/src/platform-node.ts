import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { importOptional, resolveOptional } from "@offload-ts/backend-kit/native";

/** Dawn ends the process if this is collected while any of its objects live, so it is kept for good. */
let dawn: GPU | undefined;

/** A `navigator.gpu` that the program or its runtime provides, or else Dawn. What it throws is the reason to skip. */
export async function openGpu(): Promise<GPU> {
  const provided = (globalThis as { navigator?: { gpu?: GPU } }).navigator?.gpu;
  if (provided !== undefined) return provided;
  if (!isMainThread) {
    throw new Error("Dawn aborts the process if a worker thread is ended in a launch, so it is not loaded in one.");
  }
  // Dawn is slow to find that out, and prints its complaints.
  if (process.platform === "linux") checkVulkan();
  const { create } = await importDawn();
  // Dawn otherwise rounds an adapter's limits and its timestamps, against fingerprinting.
  dawn ??= create(["disable-dawn-features=tiered_adapter_limits,timestamp_quantization"]);
  return dawn;
}

async function importDawn(): Promise<typeof import("webgpu")> {
  try {
    return await importOptional(await resolveOptional("webgpu", "@offload-ts/backend-webgpu"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new Error("Node has no WebGPU of its own. To add it: npm install webgpu", { cause: error });
  }
}

/** Throws unless some Vulkan driver may find a device. Drivers that the environment names are taken on trust. */
function checkVulkan(): void {
  const { env } = process;
  if (env.VK_DRIVER_FILES || env.VK_ICD_FILENAMES || env.VK_ADD_DRIVER_FILES) return;
  const manifests = vulkanManifests();
  if (manifests.length === 0) {
    throw new Error(
      "No Vulkan driver is installed. Install the GPU's, or name its manifest in VK_DRIVER_FILES. " +
        "Node also needs a package for WebGPU: npm install webgpu",
    );
  }
  const hasGpu = namesIn("/dev").some((name) => /^(?:dri|nvidia|dxg|mali|kgsl|galcore)/.test(name));
  if (!hasGpu && !manifests.some((name) => /lvp|swiftshader/.test(name)))
    throw new Error("No Vulkan driver is installed that needs no GPU, and /dev has none.");
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Looks where the Vulkan loader does. */
function vulkanManifests(): string[] {
  const { env } = process;
  const roots = [
    env.XDG_CONFIG_HOME || join(homedir(), ".config"),
    env.XDG_CONFIG_DIRS || "/etc/xdg",
    "/etc",
    "/usr/local/etc",
    env.XDG_DATA_HOME || join(homedir(), ".local/share"),
    env.XDG_DATA_DIRS || "/usr/local/share:/usr/share",
    // NixOS builds its loader to look here.
    "/run/opengl-driver/share",
  ];
  return roots
    .flatMap((list) => list.split(":"))
    .flatMap((root) => namesIn(join(root, "vulkan/icd.d")))
    .filter((name) => name.endsWith(".json"));
}

/** Dawn maps a buffer in place, while its `writeBuffer` makes and clears new staging memory for each long upload. */
export const MAPS_IN_PLACE: boolean = true;

/** Dawn's `destroy` blocks until the device is idle. */
export const DESTROY_WAITS: boolean = true;

/** How long the end of the process waits for a device's work, since a driver can crash if it is unloaded at a bad time. */
const EXIT_GRACE_MS = 250;

/** With a way to ask whether each has work that is not complete. It also keeps them from the collector. */
const running = new Map<GPUDevice, () => boolean>();

/** A device's work may never end, so a busy one is left to the system. */
function destroyIdle(): void {
  const isBusy = [...running.values()].some((ask) => ask());
  if (isBusy) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, EXIT_GRACE_MS);
  for (const [device, ask] of running) if (!ask()) device.destroy();
}

/** `process.exit` ends the process without Node's usual clean-up, which would destroy every device. */
function leave(): void {
  if ([...running.values()].some((ask) => ask())) process.exit();
}

/** After the program's own listeners. */
function leaveLast(): void {
  process.off("exit", leave).on("exit", leave);
}

/** An uncaught error skips the clean-up too, and has yet to be printed. */
function stay(): void {
  process.off("exit", leave);
}

/** Returns how to destroy the device sooner, which must wait until it is idle. */
export function destroyAtExit(device: GPUDevice, isBusy: () => boolean): () => void {
  if (running.size === 0)
    process.on("exit", destroyIdle).on("beforeExit", leaveLast).on("uncaughtExceptionMonitor", stay);
  running.set(device, isBusy);
  return () => {
    running.delete(device);
    if (running.size === 0) {
      process
        .off("exit", destroyIdle)
        .off("exit", leave)
        .off("beforeExit", leaveLast)
        .off("uncaughtExceptionMonitor", stay);
    }
    device.destroy();
  };
}
