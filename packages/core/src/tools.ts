/** For the command line and the backends' parts of it. It is versioned with them, and is not for applications. */

export { imageFor } from "./api/image-for.ts";
export { isBundle } from "./bundle/container.ts";
export { type BundledImage, type BundledKernel, readBundle, writeBundle } from "./bundle/contents.ts";
export type { EntrySummary, Generate, Generated, ImageSummary } from "./bundle/tools.ts";
export { readImages, UnknownImage } from "./images/recognise.ts";
