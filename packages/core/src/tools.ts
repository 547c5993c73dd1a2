/** For the command line. It is versioned with it, and is not for applications. */

export { imageFor } from "./api/image-for.ts";
export { isBundle } from "./bundle/container.ts";
export { type BundledImage, type BundledKernel, readBundle, writeBundle } from "./bundle/contents.ts";
export { declarationsOf } from "./bundle/definition.ts";
export { describeDeclaration } from "./data/declarations.ts";
export { PackedImage, readImages, UnknownImage } from "./images/recognise.ts";
export { unwrap } from "./registry/check-plugin.ts";
export { importPlugin } from "./registry/import-plugin.ts";
