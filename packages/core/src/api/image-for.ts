import type { Image } from "../abi/plugin.ts";
import { bestImage } from "../images/select.ts";
import type { Device } from "./device.ts";
import { Queue } from "./queue.ts";

/** The image that a device would take, if any fits. The device is not started. */
export function imageFor(device: Device, images: readonly Image[]): Image | undefined {
  return bestImage(Queue.partsOf(device).device, images);
}
