import {
  type CodeObject,
  formatTargetId,
  type Handle,
  readCodeObject,
  STATUS,
  targetFit,
} from "@offload-ts/backend-gcn/driver";
import { OffloadError } from "@offload-ts/core/plugin";
import { FAMILIES } from "../isa/families.ts";
import { LoadedObject } from "../loader/loaded-object.ts";
import { layOut } from "../loader/relocate.ts";
import type { Agent } from "./agents.ts";
import { type Attributes, symbolAttributes } from "./attributes.ts";
import type { Handles } from "./handles.ts";
import type { Memory } from "./memory.ts";
import { fail } from "./statuses.ts";

function read(image: Uint8Array): CodeObject {
  try {
    return readCodeObject(image);
  } catch (error) {
    if (error instanceof OffloadError) fail(STATUS.INVALID_CODE_OBJECT, error.message);
    throw error;
  }
}

/** Code objects that are loaded together. Its kernels can run once it is frozen. */
export class Executable {
  private frozen = false;
  private readonly loaded: { readonly agent: Agent; readonly object: LoadedObject }[] = [];
  /** By address. */
  private readonly symbolHandles = new Map<number, Handle>();
  private readonly memory: Memory;
  private readonly symbols: Handles<Attributes>;

  constructor(memory: Memory, symbols: Handles<Attributes>) {
    this.memory = memory;
    this.symbols = symbols;
  }

  get agents(): Agent[] {
    return this.loaded.map(({ agent }) => agent);
  }

  load(agent: Agent, image: Uint8Array): void {
    if (this.frozen) fail(STATUS.FROZEN_EXECUTABLE, "the executable is frozen");
    const { target, pools } = agent.gpu ?? fail(STATUS.INVALID_AGENT, "the CPU loads no code objects");
    const object = read(image);
    if (targetFit(object.target, target) === undefined) {
      const [built, wanted] = [object.target, target].map(formatTargetId);
      fail(STATUS.INCOMPATIBLE_ARGUMENTS, `the code object is for ${built}, and the agent is ${wanted}`);
    }
    const layout = layOut(object);
    if (pools.every(({ bytes }) => bytes < layout.bytes))
      fail(STATUS.OUT_OF_RESOURCES, `it takes ${layout.bytes} bytes`);
    const region = this.memory.allocateOwn("variable", "code object", layout.bytes, agent);
    try {
      this.loaded.push({ agent, object: new LoadedObject(FAMILIES[target.processor], object, layout, region) });
    } catch (error) {
      this.memory.free(region);
      throw error;
    }
  }

  freeze(): void {
    if (this.frozen) fail(STATUS.FROZEN_EXECUTABLE, "the executable is frozen already");
    this.frozen = true;
    for (const { object } of this.loaded) this.memory.allocations.get(object.region)!.code = object;
  }

  symbol(agent: Agent, name: string): Handle {
    if (!this.frozen) fail(STATUS.INVALID_EXECUTABLE, "its symbols have no addresses until it is frozen");
    const { object } =
      this.loaded.find((entry) => entry.agent === agent && entry.object.symbols.has(name)) ??
      fail(STATUS.INVALID_SYMBOL_NAME, `there is no kernel descriptor or variable ${JSON.stringify(name)}`);
    const { value, bytes } = object.symbols.get(name)!;
    const address = object.address + value;
    const handle =
      this.symbolHandles.get(address) ??
      this.symbols.add(symbolAttributes(address, bytes, object.kernels.get(value)?.descriptor));
    this.symbolHandles.set(address, handle);
    return handle;
  }

  destroy(): void {
    for (const handle of this.symbolHandles.values()) this.symbols.take(handle);
    for (const { object } of this.loaded) this.memory.free(object.region);
  }
}
