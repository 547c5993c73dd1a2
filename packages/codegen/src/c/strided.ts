/** Accesses to every second, third or fourth element: one field of small records, or one channel of an image. */
import type { LaneElement } from "@offload-ts/compiler/lanes";
import type { Memory } from "./memory.ts";
import type { Prelude } from "./prelude.ts";
import { type Registers, upTo } from "./registers.ts";
import { bitsOf } from "./scalars.ts";

export class Strided {
  private readonly c: Prelude;
  private readonly registers: Registers;
  private readonly memory: Memory;

  constructor(prelude: Prelude, registers: Registers, memory: Memory) {
    this.c = prelude;
    this.registers = registers;
    this.memory = memory;
  }

  /** The indices of a gather or scatter that does the same. */
  private indices(element: LaneElement, stride: number): string {
    const lanes = upTo(this.registers.lanesOf(element), (lane) => lane * stride);
    return `(${bitsOf(element) === 64 ? "hi32" : "vi32"}){${lanes}}`;
  }

  /** One result for each address, which are those of the registers' first elements. */
  load(
    element: LaneElement,
    addresses: readonly string[],
    stride: number,
    masks: readonly string[] | undefined,
  ): string[] {
    return addresses.map((address, at) => {
      const mask = masks?.[at];
      if (bitsOf(element) * stride === 32) {
        return mask || addresses.length === 1
          ? this.fromWords(element, address, mask)
          : this.fromSpan(element, address, at > 0);
      }
      if (mask) return this.memory.gather(element, address, this.indices(element, stride), mask);
      const body = (): string => this.picked(element, stride);
      return this.memory.extend(
        element,
        this.c.call(`every${stride}_${element}`, `v${element} (const ${element} *p)`, body, address),
      );
    });
  }

  /** The element in the lowest bits of each word. */
  private lowest(element: LaneElement, words: string): string {
    const spare = 32 - bitsOf(element);
    return element.startsWith("u") ? `(vi32)(${words} & -1u >> ${spare})` : `(vi32)(${words} << ${spare}) >> ${spare}`;
  }

  /** A whole register reaches past its last element. That is safe toward another register's, so later ones reach back. */
  private fromSpan(element: LaneElement, address: string, reachesBack: boolean): string {
    if (!reachesBack) return this.lowest(element, this.memory.load("u32", address, undefined));
    const spare = 32 - bitsOf(element);
    const words = this.memory.load(
      element.startsWith("u") ? "u32" : "i32",
      `(char *)${address} - ${spare / 8}`,
      undefined,
    );
    return `(vi32)(${words} >> ${spare})`;
  }

  /** Each element lies in an aligned word of its own, and reading the rest of that word cannot trap. */
  private fromWords(element: LaneElement, address: string, mask: string | undefined): string {
    const body = (): string => {
      const words = this.memory.load("u32", "(void *)((u64)p & -4)", mask && "m");
      return `return ${this.lowest(element, `(${words} >> (u32)((u64)p % 4 * 8))`)};`;
    };
    if (!mask) return this.c.call(`in_all_words_${element}`, "vi32 (const void *p)", body, address);
    return this.c.call(`in_words_${element}`, "vi32 (const void *p, mask m)", body, address, mask);
  }

  /** Loads all that lies between the first element and the last, and shuffles the wanted ones in, load by load. */
  private picked(element: LaneElement, stride: number): string {
    const [type, count] = [`v${element}`, this.registers.lanesOf(element)];
    const lines = [`${type} a = {0}, b;`];
    for (let load = 0; load < stride; load++) {
      const start = Math.min(load * count, (count - 1) * stride + 1 - count);
      const lanes = upTo(count, (lane) => {
        const place = lane * stride - start;
        return place >= 0 && place < count ? count + place : lane;
      });
      lines.push(`__builtin_memcpy(&b, p + ${start}, sizeof b);`);
      lines.push(`{ ${this.registers.shuffle(type, type, lanes, count)} a = r; }`);
    }
    return `${lines.join("\n  ")}\n  return a;`;
  }

  store(
    element: LaneElement,
    address: string,
    stride: number,
    value: string,
    mask: string | undefined,
    all: string,
  ): string {
    const scatter = (to: string, from: string): string =>
      this.memory.scatter(element, to, this.indices(element, stride), from, mask ?? all);
    if (mask || bitsOf(element) !== 8 || stride !== 4) return scatter(address, value);
    return this.c.call("store_quarters", "void (void *p, vi32 a)", () => `${scatter("p", "a")};`, address, value);
  }
}
