import type { Awaitable, Entry, Image, Program } from "@offload-ts/core/plugin";
import { Builtins, type FinisherShape } from "../builtins/index.ts";
import { yieldTurn } from "../poll.ts";
import type { GpuDevice } from "./device.ts";
import { Launcher } from "./launcher.ts";
import type { GpuImage, GpuModule, GpuSignature } from "./module.ts";

/** A module, as core gets it. */
export interface Loaded {
  readonly module: GpuModule;
  readonly signature: GpuSignature | undefined;
  /** @internal */
  readonly launchers: WeakMap<Entry, Launcher>;
}

/** The plugin, of which the kit needs one symbol that it does not supply. */
export interface Compiler {
  compile?(device: GpuDevice, program: Program): Awaitable<Image>;
}

export async function load(device: GpuDevice, image: GpuImage): Promise<Loaded> {
  const module = await device.load(image);
  try {
    await module.runStructors("init");
  } catch (error) {
    module.unload();
    throw error;
  }
  // A load and a first launch may each take a good part of a turn.
  await yieldTurn();
  return { module, signature: image.signature, launchers: new WeakMap() };
}

/** @internal */
export function launcherOf(device: GpuDevice, loaded: Loaded, entry: Entry): Launcher {
  const known = loaded.launchers.get(entry);
  if (known !== undefined) return known;
  const launcher = new Launcher(device, loaded.module, loaded.signature, entry);
  loaded.launchers.set(entry, launcher);
  return launcher;
}

/** @internal */
export const FINISHER: FinisherShape = { threads: 128, unrolls: true, shuffleWidth: 32 };

const builtinsByDevice = new WeakMap<GpuDevice, Builtins<Loaded>>();

/** @internal */
export function builtinsOf(device: GpuDevice, plugin: Compiler): Builtins<Loaded> {
  let builtins = builtinsByDevice.get(device);
  if (builtins === undefined) {
    const build = async (program: Program): Promise<Loaded> => load(device, await plugin.compile!(device, program));
    builtins = new Builtins(plugin.compile && build);
    builtinsByDevice.set(device, builtins);
  }
  return builtins;
}

export function unloadBuiltins(device: GpuDevice): void {
  builtinsByDevice.get(device)?.unloadAll(({ module }) => module.unload());
}
