import { OffloadError } from "@offload-ts/core/plugin";
import { type Machine, type Region, type Site, SLOT_BYTES } from "@offload-ts/sim";
import { paramBytesOf, signatureOfFunction } from "../ptx/parse.ts";
import type { Instruction, PtxFunction, Variable } from "../ptx/syntax.ts";
import { quote } from "../ptx/tokens.ts";
import type { Access } from "../translate/writer.ts";
import { DYNAMIC_SHARED_SLOT, SHARED_SHIFT, WINDOWS } from "./addresses.ts";
import { LIBRARY } from "./library.ts";
import type { Program } from "./program.ts";
import { SYSTEM_CALLS } from "./system-calls.ts";
import type { Thread } from "./thread.ts";

/** Returns whether the thread is suspended. */
export type Translated = (thread: Thread, frame: number, ...args: number[]) => boolean;

export interface SharedArray {
  readonly slot: number;
  readonly name: string;
  readonly bytes: number;
  readonly elementBytes: number | undefined;
  readonly isReserved: boolean;
}

export interface Kernel {
  readonly module: Module;
  readonly fn: PtxFunction;
  readonly paramBytes: number;
  readonly sharedArrays: readonly SharedArray[];
  /** Of the static arrays. */
  readonly sharedBytes: number;
}

export interface ModuleMemory {
  readonly machine: Machine;
  /** Throws when there is no room. */
  allocate(kind: "constant" | "variable", name: string, bytes: number): Region;
  free(region: Region): void;
}

/** Member pointers keep flags in the low bits of a function's address. */
const CODE_STRIDE = 16;

/** A variable's name in its source, from the ways in which compilers spell local and file-scope ones. */
function plainName(symbol: string): string {
  const [, length, rest] = /^_ZZ.*E(\d+)([A-Za-z_]\w*)$/.exec(symbol) ?? /^_ZL?(\d+)(\w+)$/.exec(symbol) ?? [];
  return rest?.slice(0, Number(length)) ?? symbol;
}

/** Compilers declare most arrays as bytes, and then only an access tells the size of an element. */
function declaredElementBytes({ elementBytes }: Variable): number | undefined {
  return elementBytes > 1 ? elementBytes : undefined;
}

/** A program on a device: its variables have memory, and each function is translated when it is first needed. */
export class Module {
  readonly sites: Site[] = [];
  private readonly variables = new Map<Variable, Region>();
  private readonly table: Translated[];
  private readonly ready = new Set<PtxFunction>();
  private readonly signatures: string[];
  private readonly program: Program;
  private readonly memory: ModuleMemory;

  constructor(program: Program, memory: ModuleMemory) {
    this.program = program;
    this.memory = memory;
    const { variables, functions } = program.syntax;
    this.signatures = functions.map(signatureOfFunction);
    this.table = functions.map(
      (fn) =>
        (thread, frame, ...args) =>
          this.translated(fn)(thread, frame, ...args),
    );
    try {
      for (const variable of variables) {
        if (variable.space === "shared" || variable.external) continue;
        const region = memory.allocate(
          variable.space === "const" ? "constant" : "variable",
          plainName(variable.name),
          variable.bytes,
        );
        region.elementBytes = declaredElementBytes(variable);
        this.variables.set(variable, region);
      }
    } catch (error) {
      this.unload();
      throw error;
    }
    for (const [variable, region] of this.variables) this.initialise(variable, region);
  }

  unload(): void {
    for (const region of this.variables.values()) this.memory.free(region);
  }

  /** Throws `IMAGE` for one that the simulator cannot run, for which a driver has no status. */
  kernel(name: string): Kernel | undefined {
    const fn = this.program.syntax.functions.find((candidate) => candidate.name === name);
    const obstacle = fn?.isKernel ? this.program.unsupported.get(fn) : undefined;
    if (obstacle !== undefined) {
      throw new OffloadError(
        "IMAGE",
        `The entry ${quote(name)} cannot be simulated. PTX ${obstacle.message}. If ptxas accepts that line, run ` +
          "this entry on a GPU. Entries that do not reach it can run here.",
      );
    }
    const shared = fn && this.program.sharedVariables.get(fn);
    if (shared === undefined) return undefined;
    const sharedArrays = shared.map((variable) => ({
      slot: this.program.sharedSlots.get(variable)!,
      name: plainName(variable.name),
      bytes: variable.bytes,
      elementBytes: declaredElementBytes(variable),
      isReserved: variable.isReserved ?? false,
    }));
    const sharedBytes = sharedArrays.reduce(
      (total, { slot, bytes }) => total + (slot === DYNAMIC_SHARED_SLOT ? 0 : bytes),
      0,
    );
    return { module: this, fn: fn!, paramBytes: paramBytesOf(fn!), sharedArrays, sharedBytes };
  }

  variable(name: string): Region | undefined {
    return [...this.variables].find(([variable]) => variable.name === name)?.[1];
  }

  translated(fn: PtxFunction): Translated {
    if (!this.ready.has(fn))
      this.table[fn.id] = fn.body === undefined ? SYSTEM_CALLS.get(fn.name)!.run : this.translate(fn);
    this.ready.add(fn);
    return this.table[fn.id]!;
  }

  /** By the low word of its address. Undefined unless a function with that signature is there. */
  functionAt(address: number, signature: string): Translated | undefined {
    const id = address / CODE_STRIDE;
    const fn = this.program.syntax.functions[id];
    if (fn === undefined || fn.isKernel || this.signatures[id] !== signature) return undefined;
    return this.program.functions.has(fn) || SYSTEM_CALLS.get(fn.name)?.signature === signature
      ? this.table[id]
      : undefined;
  }

  private addressOf(symbol: Variable | PtxFunction): bigint {
    if (symbol.kind === "function") return BigInt(WINDOWS.code * SLOT_BYTES + symbol.id * CODE_STRIDE);
    return BigInt(this.variables.get(symbol)?.address ?? this.program.sharedSlots.get(symbol)! << SHARED_SHIFT);
  }

  private initialise(variable: Variable, region: Region): void {
    const bytes = region.slice(0, region.bytes);
    for (const { offset, bytes: count, value, symbol, shift = 0n } of variable.initials) {
      const whole = (value + (symbol === undefined ? 0n : this.addressOf(symbol))) >> shift;
      for (let byte = 0; byte < count; byte++)
        bytes[offset + byte] = Number(BigInt.asUintN(8, whole >> BigInt(8 * byte)));
    }
  }

  private addSite({ location, line }: Instruction, { bytes, elementBytes, unusedElements, atomic }: Access): number {
    // What was inlined from another file, such as one of CUDA's headers, is named by the line that uses it.
    let outermost = location;
    while (outermost?.inlinedAt !== undefined) outermost = outermost.inlinedAt;
    let place = location;
    while (place !== undefined && place.file !== outermost!.file) place = place.inlinedAt;
    const file = place && this.program.syntax.files.get(place.file);
    const id = this.sites.length;
    this.sites.push({
      id,
      file: file ?? "PTX",
      line: file === undefined ? line : place!.line,
      bytes,
      elementBytes,
      unusedElements,
      atomic,
    });
    return id;
  }

  private translate(fn: PtxFunction): Translated {
    const text = this.program.functions.get(fn)!.translate({
      checks: this.memory.machine.seesAccesses,
      capability: this.program.syntax.capability,
      addressOf: (symbol) => this.addressOf(symbol),
      site: (instruction, access) => this.addSite(instruction, access),
    });
    const prelude = "const [lib, regions, sites, functions] = imports, { WORDS, SINGLE, DOUBLE, BIG } = lib;";
    const link = new Function("imports", `"use strict"; ${prelude} return ${text};`);
    return link([LIBRARY, this.memory.machine.space.regions, this.sites, this.table]);
  }
}
