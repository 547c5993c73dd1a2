export interface Image {
  /** One of the manifest's `imageFormats`, or what the plugin's own `compile` returns. For "ir" the data is a `Program`. */
  readonly format: string;
  /** What it was built for, such as "sm_80" or "gfx90a:xnack+". */
  readonly target?: string;
  /** Text for "ptx" and "wgsl", a `Uint8Array` for "cubin" and "hsaco". */
  readonly data: unknown;
}
