import { type Contents, checkAddresses, type EntryParam, matchEntry } from "@offload-ts/core/internal";
import { type Entry, type Launch, OffloadError, type Param } from "@offload-ts/core/plugin";
import type { Context } from "../context.ts";
import { teamMemoryLimit } from "../discovery.ts";
import type { Address, Handle } from "../driver/api.ts";
import { FUNC_ATTRIBUTE } from "../driver/constants.ts";
import type { Module } from "../module.ts";
import type { Stream } from "../stream.ts";
import { allowSharedBytes, type Launcher, writesHost } from "./launcher.ts";
import { arrayAddress, ParamBlock, type ScalarSlot } from "./param-block.ts";

/** Launches an entry of an image that was compiled elsewhere. */
export class ForeignLauncher implements Launcher {
  readonly #context: Context;
  readonly #fn: Handle;
  readonly #actual: readonly EntryParam[];
  readonly #slots: readonly { readonly offset: number; readonly type: ScalarSlot }[];
  readonly #params: ParamBlock;
  readonly #maxThreads: number;
  readonly #staticBytes: number;

  constructor(module: Module, contents: Contents, entry: Entry) {
    const actual = matchEntry(contents, entry);
    const context = module.device.context;
    const attribute = (which: number): number =>
      context.get("cuFuncGetAttribute", (out) => context.driver.cuFuncGetAttribute(out, which, this.#fn));
    this.#context = context;
    this.#actual = actual;
    this.#fn = module.function(entry.name);
    this.#slots = actual.map((slot, position) => ({
      offset: slot.offset,
      type: slotType(entry.params[position]!, slot),
    }));
    this.#params = new ParamBlock(Math.max(0, ...actual.map(({ offset, bytes }) => offset + bytes)));
    this.#maxThreads = attribute(FUNC_ATTRIBUTE.MAX_THREADS_PER_BLOCK);
    this.#staticBytes = attribute(FUNC_ATTRIBUTE.SHARED_SIZE_BYTES);
    allowSharedBytes(context, this.#fn, teamMemoryLimit(context.found.attributes) - this.#staticBytes);
  }

  launch(launch: Launch<Address>, stream: Stream): void {
    const { entry, range, sharedBytes, args } = launch;
    const threads = launch.threads!;
    this.#checkTeam(entry.name, threads[0] * threads[1] * threads[2], sharedBytes);
    checkAddresses(this.#actual, launch);

    const { driver } = this.#context;
    for (let position = 0; position < args.length; position++) {
      const arg = args[position]!;
      const { offset, type } = this.#slots[position]!;
      this.#params.set(offset, type, typeof arg === "object" ? arrayAddress(driver, arg, 1) : arg);
    }
    stream.launch(entry.name, this.#fn, range, threads, sharedBytes, this.#params.bytes);
    if (writesHost(launch, stream)) stream.noteHostWrite();
  }

  #checkTeam(name: string, threads: number, sharedBytes: number): void {
    if (threads > this.#maxThreads) {
      throw new OffloadError(
        "ARGUMENT",
        `"${name}" was launched with ${threads} threads in a team, but its registers or launch bounds allow ` +
          `${this.#maxThreads}. Use smaller teams.`,
      );
    }
    const room = teamMemoryLimit(this.#context.found.attributes) - this.#staticBytes;
    if (sharedBytes > room) {
      throw new OffloadError(
        "ARGUMENT",
        `"${name}" was launched with ${sharedBytes} sharedBytes, but beside its own ${this.#staticBytes} bytes of ` +
          `team memory there is room for ${room}. Ask for fewer.`,
      );
    }
  }
}

function slotType(param: Param, { bytes }: EntryParam): ScalarSlot {
  if (!param.array && (param.type === "f32" || param.type === "f64")) return param.type;
  if (bytes === 1) return "u8";
  return bytes === 4 ? "u32" : "u64";
}
