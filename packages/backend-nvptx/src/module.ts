import type { Signature } from "@offload-ts/codegen/ptx";
import { type Contents, listed } from "@offload-ts/core/internal";
import { type Image, OffloadError, type Span } from "@offload-ts/core/plugin";
import type { Device } from "./device.ts";
import type { Address, Handle, Out } from "./driver/api.ts";
import { STATUS } from "./driver/constants.ts";
import { readCubin } from "./images/cubin.ts";
import { readPtx } from "./images/ptx.ts";

/** What `compile` gives: PTX, with the way to call it. */
export interface CompiledImage extends Image {
  readonly signature?: Signature;
}

/** An image that the driver has loaded. */
export class Module {
  readonly device: Device;
  /** For a kernel that we compiled. */
  readonly signature: Signature | undefined;
  /** For an image from elsewhere. */
  readonly contents: Contents | undefined;
  readonly #handle: Handle;

  private constructor(
    device: Device,
    handle: Handle,
    signature: Signature | undefined,
    contents: Contents | undefined,
  ) {
    this.device = device;
    this.#handle = handle;
    this.signature = signature;
    this.contents = contents;
  }

  static async load(device: Device, { format, data, signature }: CompiledImage): Promise<Module> {
    const contents =
      format === "cubin" ? readCubin(data as Uint8Array) : signature ? undefined : readPtx(data as string);
    // A cubin is copied, since the driver's ELF reader needs it aligned.
    const bytes = format === "cubin" ? new Uint8Array(data as Uint8Array) : new TextEncoder().encode(`${data}\0`);
    return new Module(device, await device.loadModule(bytes, `Loading the ${format} image`), signature, contents);
  }

  unload(): void {
    const { context, quiet } = this.device;
    quiet.whenIdle(() => context.dispose("cuModuleUnload", (driver) => driver.cuModuleUnload(this.#handle)));
  }

  function(name: string): Handle {
    const { context } = this.device;
    return context.get(`cuModuleGetFunction of ${name}`, (out) =>
      context.enter().cuModuleGetFunction(out, this.#handle, name),
    );
  }

  global(name: string): Span<Address> {
    const { context } = this.device;
    const address: Out = [0];
    const bytes: Out = [0];
    const status = context.enter().cuModuleGetGlobal(address, bytes, this.#handle, name);
    if (status === STATUS.NOT_FOUND) {
      const present = listed(this.contents?.variables ?? []);
      throw new OffloadError("IMAGE", `The image has no variable "${name}". Its variables: ${present}.`);
    }
    context.check(status, `cuModuleGetGlobal of ${name}`);
    return { memory: address[0], offset: 0, bytes: bytes[0] };
  }
}
