import type { Manifest } from "../abi/manifest.ts";
import type { Image } from "../abi/plugin.ts";
import type { Driver } from "../driver/driver.ts";
import { OffloadError } from "../errors.ts";

interface Target {
  readonly manifest: Manifest;
  readonly driver: Driver;
}

/** A refusal, so the CPU may stand in; where it cannot, the program gets `IMAGE`. */
export class NoFittingImage extends OffloadError {
  constructor(message: string) {
    super("UNSUPPORTED", message);
  }
}

function describeImage({ format, target }: Image): string {
  return target === undefined ? format : `${format} for ${target}`;
}

/** The most specific image that the device can run; the first of equals. */
export function bestImage({ manifest, driver }: Target, images: readonly Image[]): Image | undefined {
  let best: { readonly image: Image; readonly fit: number } | undefined;
  for (const image of images) {
    const fit = manifest.imageFormats.includes(image.format) ? driver.canRun(image) : undefined;
    if (fit !== undefined && (best === undefined || fit > best.fit)) best = { image, fit };
  }
  return best?.image;
}

/** As `bestImage`, for the kernel `name`, but it throws where none fits. */
export function chooseImage(device: Target, name: string, images: readonly Image[]): Image {
  const { manifest, driver } = device;
  const best = bestImage(device, images);
  if (best !== undefined) {
    driver.events.debug?.(`${driver.id}: ${name} takes its ${describeImage(best)}`);
    return best;
  }
  const formats = manifest.imageFormats.filter((format) => format !== "ir");
  throw new NoFittingImage(
    `no image fits. The kernel has ${images.map(describeImage).join(", ")}; the device is ${manifest.architecture} ` +
      `and loads ${formats.length > 0 ? formats.join(", ") : "only kernels that are written as functions"}. ` +
      "Add an image that was built for it, or choose another device.",
  );
}
