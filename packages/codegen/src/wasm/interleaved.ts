/** Interleaved accesses: loads and stores of records, with one vector for each field. */
import { bytesOfElement, type LaneTemp, type LaneValue } from "@offload-ts/compiler/lanes";
import { access, type Code, get, i32, laneOp, op, set } from "./code.ts";
import { count, type Locals, lanesPerPart, partsOf } from "./locals.ts";
import { addressesOf, addressOf, narrowSign, type Place } from "./memory.ts";
import { pickWords } from "./vector.ts";

/** An address, and what to add to it. */
type Address = readonly [Code, number];

/** The records of one part's lanes: the code that finds them, and then where each starts. */
function locate(
  locals: Locals,
  place: Place,
  index: LaneValue,
  fields: readonly LaneValue[],
  part: number,
): [Code, Address[]] {
  const each = lanesPerPart(fields[0]!.type);
  const lanes = count(each).map((lane) => part * each + lane);
  if (index.lanes === 1) {
    const address = locals.spare("address", "i32");
    const bytes = fields.length * bytesOfElement(place.element);
    return [
      set(address, addressOf(locals, place, index)),
      lanes.map((lane) => [get(address), place.offset + lane * bytes]),
    ];
  }
  const addresses = locals.spare("addresses", "v128");
  return [
    set(addresses, addressesOf(place, locals.read(index, lanes[0]! >> 2))),
    lanes.map((lane) => [laneOp("i32x4.extract_lane", lane % 4, get(addresses)), place.offset]),
  ];
}

/** Where each 16 bytes of one part's records are, in order. */
function piecesOf(starts: readonly Address[], fields: number, isPacked: boolean): Address[] {
  const inRecord = isPacked ? fields : fields / starts.length;
  return (isPacked ? starts.slice(0, 1) : starts).flatMap(([address, offset]) =>
    count(inRecord).map((piece): Address => [address, offset + 16 * piece]),
  );
}

/** Word `k` of the result is word `words[k]` of all the sources in a row. */
function pick(sources: readonly Code[], words: readonly number[]): Code {
  const [first, ...others] = [...new Set(words.map((word) => word >> 2))] as [number, ...number[]];
  if (others.length === 0)
    return pickWords(
      words.map((word) => word % 4),
      sources[first]!,
      sources[first]!,
    );
  return others.reduce((sofar: Code, source, step) => {
    const from = (word: number, k: number): number => {
      if (word >> 2 === source) return 4 + (word % 4);
      return step === 0 && word >> 2 === first ? word % 4 : k;
    };
    return pickWords(words.map(from), sofar, sources[source]!);
  }, sources[first]!);
}

/** Turns over a table of elements that lies row by row in `sources`. Gives the code to run first, and the vectors. */
function transpose(locals: Locals, sources: readonly Code[], columns: number, wordsEach: number): [Code, Code[]] {
  const rows = (4 * sources.length) / wordsEach / columns;
  if (rows === 4 && columns === 4) {
    const mixed = count(4).map((k) => locals.spare(`mixed ${k}`, "v128"));
    const mix = (k: number): Code =>
      pickWords(k < 2 ? [0, 4, 1, 5] : [2, 6, 3, 7], sources[2 * (k % 2)]!, sources[2 * (k % 2) + 1]!);
    const finish = (k: number): Code =>
      pickWords(k % 2 ? [2, 3, 6, 7] : [0, 1, 4, 5], get(mixed[k & 2]!), get(mixed[(k & 2) + 1]!));
    return [mixed.map((local, k) => set(local, mix(k))), count(4).map(finish)];
  }
  const sourceOf = (word: number): number => {
    const element = Math.floor(word / wordsEach);
    return ((element % rows) * columns + Math.floor(element / rows)) * wordsEach + (word % wordsEach);
  };
  return [
    [],
    sources.map((_, at) =>
      pick(
        sources,
        count(4).map((k) => sourceOf(4 * at + k)),
      ),
    ),
  ];
}

export function loadInterleaved(locals: Locals, place: Place, index: LaneValue, fields: readonly LaneTemp[]): Code {
  const bits = 8 * bytesOfElement(place.element);
  const loaded = fields.map((_, at) => locals.spare(`piece ${at}`, "v128"));
  return partsOf(fields[0]!).map((part) => {
    const [find, starts] = locate(locals, place, index, fields, part);
    const assign = (vectors: readonly Code[]): Code =>
      fields.map((field, at) => locals.writePart(field, part, vectors[at]!));
    if (bits >= 32) {
      const pieces = piecesOf(starts, fields.length, index.lanes === 1);
      const loads = pieces.map(([address, offset], at) => set(loaded[at]!, access("v128.load", offset, address)));
      const [mix, vectors] = transpose(locals, loaded.map(get), fields.length, bits / 32);
      return [find, loads, mix, assign(vectors)];
    }
    const words =
      index.lanes === 1
        ? access("v128.load", starts[0]![1], starts[0]![0])
        : starts.reduce(
            (sofar: Code, [address, offset], lane) => [access("v128.load32_lane", offset, address, sofar), lane],
            locals.splat("i32", 0),
          );
    const field = (at: number): Code =>
      op(
        `i32x4.shr${narrowSign(place.element)}`,
        op("i32x4.shl", get(loaded[0]!), i32(32 - (at + 1) * bits)),
        i32(32 - bits),
      );
    return [find, set(loaded[0]!, words), assign(fields.map((_, at) => field(at)))];
  });
}

export function storeInterleaved(locals: Locals, place: Place, index: LaneValue, fields: readonly LaneValue[]): Code {
  const bits = 8 * bytesOfElement(place.element);
  return partsOf(fields[0]!).map((part) => {
    const [find, starts] = locate(locals, place, index, fields, part);
    const given = fields.map((field) => locals.read(field, part));
    if (bits >= 32) {
      const [mix, vectors] = transpose(locals, given, starts.length, bits / 32);
      const pieces = piecesOf(starts, fields.length, index.lanes === 1);
      return [find, mix, pieces.map(([address, offset], at) => access("v128.store", offset, address, vectors[at]!))];
    }
    const words = locals.spare("piece 0", "v128");
    const placed = given.map((field, at) =>
      op("i32x4.shl", op("v128.and", field, locals.splat("i32", 2 ** bits - 1)), i32(at * bits)),
    );
    const stores =
      index.lanes === 1
        ? access("v128.store", starts[0]![1], starts[0]![0], get(words))
        : starts.map(([address, offset], lane) => [access("v128.store32_lane", offset, address, get(words)), lane]);
    return [
      find,
      set(
        words,
        placed.reduce((a, b) => op("v128.or", a, b)),
      ),
      stores,
    ];
  });
}
