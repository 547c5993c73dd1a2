/** Launches an entry of an image that was compiled elsewhere. */
import { checkAddresses } from "@offload-ts/core/internal";
import type { Launch } from "@offload-ts/core/plugin";
import type { Address } from "../driver/api.ts";
import type { Stream } from "../stream.ts";
import { type ArgumentValue, arrayAddress, type Kernel } from "./kernel.ts";

export function launchForeign(kernel: Kernel, launch: Launch<Address>, stream: Stream): void {
  const { entry, range, threads, sharedBytes, args } = launch;
  checkAddresses(kernel.params, launch);
  const values = args.map((arg, at): ArgumentValue => {
    if (typeof arg === "object") return arrayAddress(stream.device, arg, 1, entry.access[at] === "readwrite");
    const { type } = entry.params[at]!;
    return type === "f32" || type === "f64" ? { real: Number(arg) } : arg;
  });
  kernel.dispatch(stream, entry.name, range, threads!, sharedBytes, values);
}
