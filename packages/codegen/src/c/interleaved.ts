/** Interleaved accesses: loads and stores of records, with one register for each field. */
import { GATHERED_FIELDS, type LaneElement } from "@offload-ts/compiler/lanes";
import * as memory from "./memory.ts";
import type { Prelude } from "./prelude.ts";
import { lanesOf, shuffle, upTo } from "./registers.ts";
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

/** Sets the variables that `fields` name. */
export function load(c: Prelude, element: LaneElement, place: Place, fields: readonly string[]): string {
  const count = fields.length;
  const body = (): string[] => {
    if (bitsOf(element) * count === 32) return loadWords(c, element, count, place);
    return place.indices ? loadSpread(c, element) : loadPacked(c, element, count);
  };
  return call(
    c,
    "load",
    element,
    place,
    body,
    fields.map((field) => `&${field}`),
  );
}

export function store(c: Prelude, element: LaneElement, place: Place, fields: readonly string[]): string {
  const count = fields.length;
  const body = (): string[] => {
    if (bitsOf(element) * count === 32) return storeWords(c, element, count, place);
    return place.indices ? storeSpread(c, element) : storePacked(c, element, count);
  };
  return call(c, "store", element, place, body, fields);
}

/** In `body`, the fields are `f0` and so on, the address is `p`, and lane `l`'s record starts at `at[l]`. */
function call(
  c: Prelude,
  verb: string,
  element: LaneElement,
  { address, indices }: Place,
  body: () => string[],
  fields: readonly string[],
): string {
  const params = upTo(fields.length, (field) => `${registerOf(element)} ${verb === "load" ? "*" : ""}f${field}`);
  if (!indices) {
    const name = `${verb}_packed${fields.length}_${element}`;
    return c.call(name, `void (${element} *p, ${params})`, () => body().join("\n  "), address, ...fields);
  }
  // Indices come out of a vector sooner through memory than one by one, which is how a compiler would take them.
  const spill = `u32 at[${lanesOf(c, element)}]; __builtin_memcpy(at, &starts, sizeof at); __asm__("" : "+m"(at));`;
  const signature = `void (${element} *p, ${bitsOf(element) === 64 ? "hi32" : "vi32"} starts, ${params})`;
  return c.call(
    `${verb}_spread_${element}`,
    signature,
    () => [spill, ...body()].join("\n  "),
    address,
    indices,
    ...fields,
  );
}

function loadWords(c: Prelude, element: LaneElement, count: number, { indices }: Place): string[] {
  const bits = bitsOf(element);
  const word = (lane: number): string =>
    c.call("word", "u32 (const void *p)", () => "u32 r; __builtin_memcpy(&r, p, 4); return r;", `p + at[${lane}]`);
  const words = indices ? `{${upTo(c.unit, word)}}` : memory.load(c, "u32", "p", undefined);
  const field = (at: number): string =>
    element.startsWith("u")
      ? `(vi32)(words >> ${at * bits} & ${2 ** bits - 1})`
      : `(vi32)(words << ${32 - (at + 1) * bits}) >> ${32 - bits}`;
  return [`vu32 words = ${words};`, ...range(count).map((at) => `*f${at} = ${field(at)};`)];
}

function storeWords(c: Prelude, element: LaneElement, count: number, { indices }: Place): string[] {
  const bits = bitsOf(element);
  const fields = range(count).map((at) => `((vu32)f${at} & ${2 ** bits - 1}) << ${at * bits}`);
  const stores = indices
    ? range(c.unit).map((lane) => `__builtin_memcpy(p + at[${lane}], (char *)&words + ${4 * lane}, 4);`)
    : ["__builtin_memcpy(p, &words, sizeof words);"];
  return [`vu32 words = ${fields.join(" | ")};`, ...stores];
}

/** Declares `name`, with the lanes of `x` and then `y` that `laneOf` gives. */
function shuffled(
  c: Prelude,
  name: string,
  [from, to]: readonly [string, string],
  [x, y]: readonly [string, string],
  lanes: readonly number[],
  count: number,
): string {
  return `${to} ${name}; { ${from} a = ${x}, b = ${y}; ${shuffle(c, from, to, lanes.join(", "), count)} ${name} = r; }`;
}

/** Declares `name`, whose lane `l` is lane `placeOf(l)` of all the sources in a row. */
function picked(
  c: Prelude,
  name: string,
  element: LaneElement,
  sources: readonly string[],
  placeOf: (lane: number) => number,
): string[] {
  const [type, count] = [`v${element}`, lanesOf(c, element)];
  const nameOf = (step: number): string =>
    step === 0 ? sources[0]! : step === sources.length - 1 ? name : `${name}_${step}`;
  return range(sources.length)
    .slice(1)
    .map((step) => {
      const lanes = range(count).map((lane) => {
        const [source, place] = [Math.floor(placeOf(lane) / count), placeOf(lane) % count];
        return source === step ? count + place : source === 0 && step === 1 ? place : lane;
      });
      return shuffled(c, nameOf(step), [type, type], [nameOf(step - 1), sources[step]!], lanes, count);
    });
}

function loadPacked(c: Prelude, element: LaneElement, count: number): string[] {
  const lanes = lanesOf(c, element);
  const sources = range(count).map((at) => `s${at}`);
  return [
    ...sources.map((name, at) => `v${element} ${name}; __builtin_memcpy(&${name}, p + ${at * lanes}, sizeof ${name});`),
    ...range(count).flatMap((field) => [
      ...picked(c, `r${field}`, element, sources, (lane) => lane * count + field),
      `*f${field} = ${memory.extend(c, element, `r${field}`)};`,
    ]),
  ];
}

function storePacked(c: Prelude, element: LaneElement, count: number): string[] {
  const [bits, lanes] = [bitsOf(element), lanesOf(c, element)];
  const sources = range(count).map((at) => `s${at}`);
  const narrowed = (field: string): string => (bits < 32 ? `(v${element})${memory.truncate(c, bits, field)}` : field);
  return [
    ...sources.map((name, at) => `v${element} ${name} = ${narrowed(`f${at}`)};`),
    ...range(count).flatMap((at) => [
      ...picked(
        c,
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
function transposed(c: Prelude, element: LaneElement, sources: readonly string[]): string[] {
  const [type, count] = [`v${element}`, lanesOf(c, element)];
  const mix = (name: string, x: string, y: string, pattern: readonly number[]): string => {
    const side = pattern.length;
    const lanes = range(count).map((lane) => {
      const wanted = pattern[lane % side]!;
      return lane - (lane % side) + (wanted % side) + (wanted < side ? 0 : count);
    });
    return shuffled(c, name, [type, type], [x, y], lanes, count);
  };
  const [s0, s1, s2, s3] = sources as [string, string, string, string];
  if (bitsOf(element) === 64)
    return [mix("t0", s0, s1, [0, 2]), mix("t1", s0, s1, [1, 3]), mix("t2", s2, s3, [0, 2]), mix("t3", s2, s3, [1, 3])];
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
function piecesOf(c: Prelude, element: LaneElement, register: number): string[] {
  const side = 128 / bitsOf(element);
  return range(c.unit / 4).map(
    (piece) => `p + at[${piece * side + (register % side)}] + ${register - (register % side)}`,
  );
}

function loadSpread(c: Prelude, element: LaneElement): string[] {
  const pieces = upTo(c.unit / 4, (piece) => `const void *p${piece}`);
  const portable = (): string =>
    `vf32 r; ${range(c.unit / 4)
      .map((piece) => `__builtin_memcpy((char *)&r + ${16 * piece}, p${piece}, 16);`)
      .join(" ")} return r;`;
  const sources = range(GATHERED_FIELDS).map((at) => `s${at}`);
  return [
    ...sources.map(
      (name, at) =>
        `v${element} ${name} = (v${element})${c.call("load_pieces", `vf32 (${pieces})`, portable, ...piecesOf(c, element, at))};`,
    ),
    ...transposed(c, element, sources),
    ...range(GATHERED_FIELDS).map((at) => `*f${at} = t${at};`),
  ];
}

function storeSpread(c: Prelude, element: LaneElement): string[] {
  const pieces = upTo(c.unit / 4, (piece) => `void *p${piece}`);
  const portable = (): string =>
    range(c.unit / 4)
      .map((piece) => `__builtin_memcpy(p${piece}, (char *)&a + ${16 * piece}, 16);`)
      .join(" ");
  return [
    ...transposed(
      c,
      element,
      range(GATHERED_FIELDS).map((at) => `f${at}`),
    ),
    ...range(GATHERED_FIELDS).map(
      (at) =>
        `${c.call("store_pieces", `void (vf32 a, ${pieces})`, portable, `(vf32)t${at}`, ...piecesOf(c, element, at))};`,
    ),
  ];
}
