/** Loads and stores of records, with one register for each field. */
import { GATHERED_FIELDS, type LaneElement } from "@offload-ts/compiler/lanes";
import type { Memory } from "./memory.ts";
import type { Prelude } from "./prelude.ts";
import { type Registers, upTo } from "./registers.ts";
import { bitsOf } from "./scalars.ts";

/** The address of packed records, or of an array in which they start at `indices`. */
interface Place {
  readonly address: string;
  readonly indices?: string;
}

function range(length: number): number[] {
  return Array.from({ length }, (_, at) => at);
}

/** The type of a register that holds such elements. */
function registerOf(element: LaneElement): string {
  return bitsOf(element) < 32 ? "vi32" : `v${element}`;
}

export class Records {
  private readonly c: Prelude;
  private readonly registers: Registers;
  private readonly memory: Memory;

  constructor(prelude: Prelude, registers: Registers, memory: Memory) {
    this.c = prelude;
    this.registers = registers;
    this.memory = memory;
  }

  /** Sets the variables that `fields` name. */
  load(element: LaneElement, place: Place, fields: readonly string[]): string {
    const count = fields.length;
    const body = (): string[] => {
      if (bitsOf(element) * count === 32) return this.loadWords(element, count, place);
      return place.indices ? this.loadSpread(element) : this.loadPacked(element, count);
    };
    return this.call(
      "load",
      element,
      place,
      body,
      fields.map((field) => `&${field}`),
    );
  }

  store(element: LaneElement, place: Place, fields: readonly string[]): string {
    const count = fields.length;
    const body = (): string[] => {
      if (bitsOf(element) * count === 32) return this.storeWords(element, count, place);
      return place.indices ? this.storeSpread(element) : this.storePacked(element, count);
    };
    return this.call("store", element, place, body, fields);
  }

  /** In `body`, the fields are `f0` and so on, the address is `p`, and lane `l`'s record starts at `at[l]`. */
  private call(
    verb: string,
    element: LaneElement,
    { address, indices }: Place,
    body: () => string[],
    fields: readonly string[],
  ): string {
    const params = upTo(fields.length, (field) => `${registerOf(element)} ${verb === "load" ? "*" : ""}f${field}`);
    if (!indices) {
      const name = `${verb}_packed${fields.length}_${element}`;
      return this.c.call(name, `void (${element} *p, ${params})`, () => body().join("\n  "), address, ...fields);
    }
    // Indices come out of a vector sooner through memory than one by one, which is how a compiler would take them.
    const spill = `u32 at[${this.registers.lanesOf(element)}]; __builtin_memcpy(at, &starts, sizeof at); __asm__("" : "+m"(at));`;
    const signature = `void (${element} *p, ${bitsOf(element) === 64 ? "hi32" : "vi32"} starts, ${params})`;
    return this.c.call(
      `${verb}_spread_${element}`,
      signature,
      () => [spill, ...body()].join("\n  "),
      address,
      indices,
      ...fields,
    );
  }

  private loadWords(element: LaneElement, count: number, { indices }: Place): string[] {
    const bits = bitsOf(element);
    const word = (lane: number): string =>
      this.c.call(
        "word",
        "u32 (const void *p)",
        () => "u32 r; __builtin_memcpy(&r, p, 4); return r;",
        `p + at[${lane}]`,
      );
    const words = indices ? `{${upTo(this.c.unit, word)}}` : this.memory.load("u32", "p", undefined);
    const field = (at: number): string =>
      element.startsWith("u")
        ? `(vi32)(words >> ${at * bits} & ${2 ** bits - 1})`
        : `(vi32)(words << ${32 - (at + 1) * bits}) >> ${32 - bits}`;
    return [`vu32 words = ${words};`, ...range(count).map((at) => `*f${at} = ${field(at)};`)];
  }

  private storeWords(element: LaneElement, count: number, { indices }: Place): string[] {
    const bits = bitsOf(element);
    const fields = range(count).map((at) => `((vu32)f${at} & ${2 ** bits - 1}) << ${at * bits}`);
    const stores = indices
      ? range(this.c.unit).map((lane) => `__builtin_memcpy(p + at[${lane}], (char *)&words + ${4 * lane}, 4);`)
      : ["__builtin_memcpy(p, &words, sizeof words);"];
    return [`vu32 words = ${fields.join(" | ")};`, ...stores];
  }

  /** Declares `name`, with the lanes of `x` and then `y` that `laneOf` gives. */
  private shuffled(
    name: string,
    [from, to]: readonly [string, string],
    [x, y]: readonly [string, string],
    lanes: readonly number[],
    count: number,
  ): string {
    return `${to} ${name}; { ${from} a = ${x}, b = ${y}; ${this.registers.shuffle(from, to, lanes.join(", "), count)} ${name} = r; }`;
  }

  /** Declares `name`, whose lane `l` is lane `placeOf(l)` of all the sources in a row. */
  private picked(
    name: string,
    element: LaneElement,
    sources: readonly string[],
    placeOf: (lane: number) => number,
  ): string[] {
    const [type, count] = [`v${element}`, this.registers.lanesOf(element)];
    const nameOf = (step: number): string =>
      step === 0 ? sources[0]! : step === sources.length - 1 ? name : `${name}_${step}`;
    return range(sources.length)
      .slice(1)
      .map((step) => {
        const lanes = range(count).map((lane) => {
          const [source, place] = [Math.floor(placeOf(lane) / count), placeOf(lane) % count];
          return source === step ? count + place : source === 0 && step === 1 ? place : lane;
        });
        return this.shuffled(nameOf(step), [type, type], [nameOf(step - 1), sources[step]!], lanes, count);
      });
  }

  private loadPacked(element: LaneElement, count: number): string[] {
    const lanes = this.registers.lanesOf(element);
    const sources = range(count).map((at) => `s${at}`);
    return [
      ...sources.map(
        (name, at) => `v${element} ${name}; __builtin_memcpy(&${name}, p + ${at * lanes}, sizeof ${name});`,
      ),
      ...range(count).flatMap((field) => [
        ...this.picked(`r${field}`, element, sources, (lane) => lane * count + field),
        `*f${field} = ${this.memory.extend(element, `r${field}`)};`,
      ]),
    ];
  }

  private storePacked(element: LaneElement, count: number): string[] {
    const [bits, lanes] = [bitsOf(element), this.registers.lanesOf(element)];
    const sources = range(count).map((at) => `s${at}`);
    const narrowed = (field: string): string =>
      bits < 32 ? `(v${element})${this.memory.truncate(bits, field)}` : field;
    return [
      ...sources.map((name, at) => `v${element} ${name} = ${narrowed(`f${at}`)};`),
      ...range(count).flatMap((at) => [
        ...this.picked(
          `r${at}`,
          element,
          sources,
          (lane) => ((at * lanes + lane) % count) * lanes + Math.floor((at * lanes + lane) / count),
        ),
        `__builtin_memcpy(p + ${at * lanes}, &r${at}, sizeof r${at});`,
      ]),
    ];
  }

  /** Declares `t0` and so on: the squares of 16 bytes a side in `sources`, each turned over within its own 16 bytes. */
  private transposed(element: LaneElement, sources: readonly string[]): string[] {
    const [type, count] = [`v${element}`, this.registers.lanesOf(element)];
    const mix = (name: string, x: string, y: string, pattern: readonly number[]): string => {
      const side = pattern.length;
      const lanes = range(count).map((lane) => {
        const wanted = pattern[lane % side]!;
        return lane - (lane % side) + (wanted % side) + (wanted < side ? 0 : count);
      });
      return this.shuffled(name, [type, type], [x, y], lanes, count);
    };
    const [s0, s1, s2, s3] = sources as [string, string, string, string];
    if (bitsOf(element) === 64)
      return [
        mix("t0", s0, s1, [0, 2]),
        mix("t1", s0, s1, [1, 3]),
        mix("t2", s2, s3, [0, 2]),
        mix("t3", s2, s3, [1, 3]),
      ];
    return [
      mix("m0", s0, s1, [0, 4, 1, 5]),
      mix("m1", s2, s3, [0, 4, 1, 5]),
      mix("m2", s0, s1, [2, 6, 3, 7]),
      mix("m3", s2, s3, [2, 6, 3, 7]),
      mix("t0", "m0", "m1", [0, 1, 4, 5]),
      mix("t1", "m0", "m1", [2, 3, 6, 7]),
      mix("t2", "m2", "m3", [0, 1, 4, 5]),
      mix("t3", "m2", "m3", [2, 3, 6, 7]),
    ];
  }

  /** The addresses of the 16-byte pieces of one of the registers that {@link transposed} relates to the fields. */
  private pieces(element: LaneElement, register: number): string[] {
    const side = 128 / bitsOf(element);
    return range(this.c.unit / 4).map(
      (piece) => `p + at[${piece * side + (register % side)}] + ${register - (register % side)}`,
    );
  }

  private loadSpread(element: LaneElement): string[] {
    const pieces = upTo(this.c.unit / 4, (piece) => `const void *p${piece}`);
    const portable = (): string =>
      `vf32 r; ${range(this.c.unit / 4)
        .map((piece) => `__builtin_memcpy((char *)&r + ${16 * piece}, p${piece}, 16);`)
        .join(" ")} return r;`;
    const sources = range(GATHERED_FIELDS).map((at) => `s${at}`);
    return [
      ...sources.map(
        (name, at) =>
          `v${element} ${name} = (v${element})${this.c.call("load_pieces", `vf32 (${pieces})`, portable, ...this.pieces(element, at))};`,
      ),
      ...this.transposed(element, sources),
      ...range(GATHERED_FIELDS).map((at) => `*f${at} = t${at};`),
    ];
  }

  private storeSpread(element: LaneElement): string[] {
    const pieces = upTo(this.c.unit / 4, (piece) => `void *p${piece}`);
    const portable = (): string =>
      range(this.c.unit / 4)
        .map((piece) => `__builtin_memcpy(p${piece}, (char *)&a + ${16 * piece}, 16);`)
        .join(" ");
    return [
      ...this.transposed(
        element,
        range(GATHERED_FIELDS).map((at) => `f${at}`),
      ),
      ...range(GATHERED_FIELDS).map(
        (at) =>
          `${this.c.call("store_pieces", `void (vf32 a, ${pieces})`, portable, `(vf32)t${at}`, ...this.pieces(element, at))};`,
      ),
    ];
  }
}
