import type { Image } from "../abi/plugin.ts";

export type ImageSource = string | Uint8Array | ArrayBuffer | Image;

export function readImages(source: unknown, _what: string): Image[] {
  if (typeof source !== "string") return [source as Image];
  return [{ format: "ptx", target: /\.target\s+(sm_\w+)/.exec(source)?.[1], data: source }];
}
