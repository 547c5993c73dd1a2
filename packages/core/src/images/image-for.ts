import type { Image } from "../abi/plugin.ts";
import type { Device } from "../device/device.ts";
import { Queue } from "../queue/queue.ts";
import { bestImage } from "./select.ts";

/** The image that a device would take, if any fits. The device is not started. */
export function imageFor(device: Device, images: readonly Image[]): Image | undefined {
  return bestImage(Queue.schedulerOf(device).device, images);
}
