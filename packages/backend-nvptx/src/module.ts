import type { GpuImage, GpuModule, ImageContents } from "@offload-ts/backend-kit/gpu";
import { ENTRY_NAME, type Signature } from "@offload-ts/codegen/gpu";
import type { Span } from "@offload-ts/core/plugin";
import { asDependent, hasDependentLaunch } from "./dependent-launch.ts";
import type { Device } from "./device.ts";
import type { Address, Handle, Out } from "./driver/api.ts";
import { STATUS } from "./driver/constants.ts";
import { readCubin } from "./images/cubin.ts";
import { readPtx } from "./images/ptx.ts";
import { Kernel } from "./kernel.ts";
import { runStructors } from "./structors.ts";

/** An image that the driver has loaded. */
export class Module implements GpuModule {
  readonly device: Device;
  readonly contents: ImageContents;
  readonly #handle: Handle;
  readonly #sharedBytes: number | undefined;
  /** Kept where a twin can be made of it. */
  #generated: GpuImage | undefined;
  /** It is a module of its own, so that launches outside graphs run the code as it was generated and tuned. */
  #twin: Module | undefined;
  #loadingTwin: Promise<Module> | undefined;

  private constructor(device: Device, handle: Handle, contents: ImageContents, sharedBytes: number | undefined) {
    this.device = device;
    this.contents = contents;
    this.#handle = handle;
    this.#sharedBytes = sharedBytes;
  }

  static async load(device: Device, image: GpuImage): Promise<Module> {
    const { format, data, signature } = image;
    const contents = contentsOf(image);
    // A cubin is copied, since the driver's ELF reader needs it aligned.
    const bytes = format === "cubin" ? new Uint8Array(data as Uint8Array) : new TextEncoder().encode(`${data}\0`);
    const handle = await device.loadModule(bytes, `Loading the ${format} image`);
    const module = new Module(device, handle, contents, signature?.sharedBytes);
    if (signature !== undefined && format === "ptx" && hasDependentLaunch(device.context)) module.#generated = image;
    return module;
  }

  kernel(symbol: string, name: string): Kernel {
    const { context } = this.device;
    const fn = context.get(`cuModuleGetFunction of ${symbol}`, (driver, out) =>
      driver.cuModuleGetFunction(out, this.#handle, symbol),
    );
    const kernel = new Kernel(context, fn, name, this.#sharedBytes);
    if (this.#generated !== undefined) kernel.dependent = async () => (await this.#loadTwin()).kernel(symbol, name);
    return kernel;
  }

  variable(name: string): Span<Address> | undefined {
    const { context } = this.device;
    const [address, bytes]: [Out, Out] = [[0], [0]];
    const status = context.within((driver) => driver.cuModuleGetGlobal(address, bytes, this.#handle, name));
    if (status === STATUS.NOT_FOUND) return undefined;
    context.check(status, `cuModuleGetGlobal of ${name}`);
    return { memory: address[0], offset: 0, bytes: bytes[0] };
  }

  runStructors(phase: "init" | "fini"): Promise<void> {
    return runStructors(this, phase);
  }

  unload(): void {
    const { context, quiescence } = this.device;
    quiescence.defer(() => context.dispose("cuModuleUnload", (driver) => driver.cuModuleUnload(this.#handle)));
    this.#twin?.unload();
  }

  async #loadTwin(): Promise<Module> {
    const image = this.#generated!;
    try {
      this.#loadingTwin ??= Module.load(this.device, { ...image, data: asDependent(image.data as string) });
      this.#twin = await this.#loadingTwin;
      return this.#twin;
    } catch (error) {
      this.#loadingTwin = undefined;
      throw error;
    }
  }
}

/** Generated PTX is not read again, since its signature has the layout of its one entry. */
function contentsOf({ format, data, signature }: GpuImage): ImageContents {
  if (signature === undefined) return format === "cubin" ? readCubin(data as Uint8Array) : readPtx(data as string);
  const params = (signature as Signature).slots.map(
    ({ offset, type }) => ({ offset, bytes: type.endsWith("64") ? 8 : 4, kind: "bits" }) as const,
  );
  return { entries: new Map([[ENTRY_NAME, params]]), variables: [] };
}
