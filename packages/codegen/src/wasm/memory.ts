import { type AtomicOperator, isReal } from "@offload-ts/compiler/ir";
import { bytesOfElement, type LaneElement, type LaneTemp, type LaneValue } from "@offload-ts/compiler/lanes";
import { access, block, branchIf, type Code, get, i32, laneOp, loop, op, select, set, when } from "./code.ts";
import { FRAME } from "./layout.ts";
import { count, FRAME_ADDRESS, type Locals, lanesPerPart, partsOf, scalarType } from "./locals.ts";
import { scalarOperator } from "./scalar.ts";
import { anyLane } from "./vector.ts";

/** Where an array is: its elements start at `base + offset`. */
export interface Place {
  readonly element: LaneElement;
  readonly base: Code;
  readonly offset: number;
}

/** Arrays lie at least this far from the start of the memory. */
const MARGIN = 256;

/** An instruction's offset is added without wrapping, so it takes only what cannot leave the rest negative. */
export function displace(place: Place, elements: number): Place {
  if (elements === 0) return place;
  const bytes = Math.imul(elements, bytesOfElement(place.element));
  const [near, far] = [bytes & (MARGIN - 1), bytes & -MARGIN];
  return { ...place, base: far ? op("i32.add", place.base, i32(far)) : place.base, offset: place.offset + near };
}

export function narrowSign(element: LaneElement): string {
  return element.startsWith("i") ? "_s" : "_u";
}

function shiftFor(place: Place): Code {
  return i32(Math.log2(bytesOfElement(place.element)));
}

/** The arithmetic wraps, which is what makes it right above 2 GiB. */
export function addressOf(locals: Locals, place: Place, index: LaneValue): Code {
  const position = scalarOperator("convert", index.type, "i32", [locals.read(index)]);
  return op("i32.add", place.base, op("i32.shl", position, shiftFor(place)));
}

/** Neighbours with an active lane lie within the memory's margins. With none, they are sent to the array's start. */
function safeAddressOf(locals: Locals, place: Place, index: LaneValue, mask: LaneValue | undefined): Code {
  const address = addressOf(locals, place, index);
  return mask ? select(anyLane(locals, mask), address, place.base) : address;
}

export function addressesOf(place: Place, indices: Code): Code {
  return op("i32x4.add", op("i32x4.splat", place.base), op("i32x4.shl", indices, shiftFor(place)));
}

export function load(locals: Locals, place: Place, result: LaneTemp, index: LaneValue, mask?: LaneValue): Code {
  if (index.lanes > 1) return locals.write(result, (part) => gather(locals, place, result, index, mask, part));
  const bytes = bytesOfElement(place.element);
  const sign = narrowSign(place.element);
  if (result.lanes === 1) {
    const name = bytes < 4 ? `i32.load${8 * bytes}${sign}` : `${scalarType(result.type)}.load`;
    return locals.write(result, () => access(name, place.offset, addressOf(locals, place, index)));
  }
  const address = locals.spare("address", "i32");
  const loadPart = (part: number): Code => {
    const read = (name: string, offset: number): Code => access(name, place.offset + offset, get(address));
    if (bytes >= 4) return read("v128.load", 16 * part);
    if (bytes === 2) return read(`v128.load16x4${sign}`, 8 * part);
    return op(`i32x4.extend_low_i16x8${sign}`, read(`v128.load8x8${sign}`, 4 * part));
  };
  return [set(address, safeAddressOf(locals, place, index, mask)), locals.write(result, loadPart)];
}

export function loadSplat(locals: Locals, place: Place, result: LaneTemp, index: LaneValue): Code {
  const name = `v128.load${8 * bytesOfElement(place.element)}_splat`;
  const first = access(name, place.offset, addressOf(locals, place, index));
  return locals.write(result, (part) => (part === 0 ? first : locals.read(result)));
}

/** Inactive lanes read element 0. */
function gather(
  locals: Locals,
  place: Place,
  result: LaneTemp,
  index: LaneValue,
  mask: LaneValue | undefined,
  part: number,
): Code {
  const bits = 8 * bytesOfElement(place.element);
  const each = lanesPerPart(result.type);
  const indexPart = each === 4 ? part : part >> 1;
  const indices = locals.read(index, indexPart);
  const addresses = locals.spare("addresses", "v128");
  const address = (lane: number): Code => laneOp("i32x4.extract_lane", (part * each + lane) % 4, get(addresses));
  const vector = count(each).reduce(
    (sofar: Code, lane) => {
      if (lane === 0 && bits >= 32) return access(`v128.load${bits}_zero`, place.offset, address(0));
      return [access(`v128.load${bits}_lane`, place.offset, address(lane), sofar), lane * Math.max(1, 32 / bits)];
    },
    locals.splat("i32", 0),
  );
  const extend = bits < 32 && narrowSign(place.element) === "_s";
  return [
    set(addresses, addressesOf(place, mask ? op("v128.and", indices, locals.read(mask, indexPart)) : indices)),
    extend ? op("i32x4.shr_s", op("i32x4.shl", vector, i32(32 - bits)), i32(32 - bits)) : vector,
  ];
}

export function store(locals: Locals, place: Place, index: LaneValue, value: LaneValue, mask?: LaneValue): Code {
  const bytes = bytesOfElement(place.element);
  if (value.lanes === 1) {
    const name = bytes < 4 ? `i32.store${8 * bytes}` : `${scalarType(value.type)}.store`;
    return access(name, place.offset, addressOf(locals, place, index), locals.read(value));
  }
  if (index.lanes > 1)
    return scatter(locals, place, value, mask, (part) => addressesOf(place, locals.read(index, part)));

  const address = locals.spare("address", "i32");
  const setAddress = set(address, addressOf(locals, place, index));
  const whole = partsOf(value).map((part) => storePart(locals, place, get(address), locals.read(value, part), part));
  if (!mask) return [setAddress, whole];
  const parts = partsOf(mask).map((part) => locals.read(mask, part));
  const common = parts.reduce((a, b) => op("v128.and", a, b));
  const neighbours = (part: number): Code => {
    const offsets = count(4).map((lane) => (4 * part + lane) * bytes);
    return op("i32x4.add", op("i32x4.splat", get(address)), locals.vector(offsets));
  };
  return [setAddress, when(op("i32x4.all_true", common), whole, scatter(locals, place, value, mask, neighbours))];
}

function storePart(locals: Locals, place: Place, address: Code, vector: Code, part: number): Code {
  const bytes = bytesOfElement(place.element);
  if (bytes >= 4) return access("v128.store", place.offset + 16 * part, address, vector);
  const lowBytes = bytes === 1 ? [0x0c080400, 0, 0, 0] : [0x05040100, 0x0d0c0908, 0, 0];
  const packed = op("i8x16.swizzle", vector, locals.vector(lowBytes));
  return [access(`v128.store${32 * bytes}_lane`, place.offset + 4 * bytes * part, address, packed), 0];
}

/** Inactive lanes write to the frame's sink, so there is no branch to mispredict. */
function scatter(
  locals: Locals,
  place: Place,
  value: LaneValue,
  mask: LaneValue | undefined,
  addressesFor: (quartet: number) => Code,
): Code {
  const bits = 8 * bytesOfElement(place.element);
  const each = lanesPerPart(value.type);
  const addresses = locals.spare("addresses", "v128");
  const sink = op("i32x4.splat", op("i32.add", get(FRAME_ADDRESS), i32(FRAME.sink)));
  return count(value.lanes / 4).map((quartet) => {
    const start = addressesFor(quartet);
    const wanted = place.offset ? op("i32x4.add", start, locals.splat("i32", place.offset)) : start;
    const stores = count(4).map((k) => {
      const lane = 4 * quartet + k;
      const address = laneOp("i32x4.extract_lane", k, get(addresses));
      const vector = locals.read(value, Math.floor(lane / each));
      return [access(`v128.store${bits}_lane`, 0, address, vector), (lane % each) * Math.max(1, 32 / bits)];
    });
    return [set(addresses, mask ? op("v128.bitselect", wanted, sink, locals.read(mask, quartet)) : wanted), stores];
  });
}

const ATOMIC_INSTRUCTIONS = {
  add: "add",
  and: "and",
  or: "or",
  xor: "xor",
  exchange: "xchg",
  compareExchange: "cmpxchg",
};

export function atomic(
  locals: Locals,
  place: Place,
  operator: AtomicOperator,
  result: LaneTemp,
  args: readonly LaneValue[],
): Code {
  const address = addressOf(locals, place, args[0]!);
  const [, value, expected] = args.map((arg) => locals.read(arg)) as [Code, Code, Code];
  const { type } = result;
  const bits = 8 * bytesOfElement(place.element);
  if (bits >= 32 && !isReal(type) && operator !== "min" && operator !== "max") {
    const operands = operator === "compareExchange" ? [expected, value] : [value];
    const name = `i${bits}.atomic.rmw.${ATOMIC_INSTRUCTIONS[operator]}`;
    return locals.write(result, () => access(name, place.offset, address, ...operands));
  }

  // The rest retry an exchange of bits, and write nothing where nothing would change.
  const word = type === "f64" ? "i64" : "i32";
  const [width, unsigned] = bits < 32 ? [bits, "_u"] : ["", ""];
  const [old, wanted] = [locals.spare("old", word), locals.spare("wanted", word)];
  const bitsOf = (number: Code): Code => scalarOperator("bitcast", type, word, [number]);
  const isSigned = bits < 32 && narrowSign(place.element) === "_s";
  const extended = isSigned ? op("i32.shr_s", op("i32.shl", get(old), i32(32 - bits)), i32(32 - bits)) : get(old);
  const current = locals.read(result);
  const combined = (): Code => {
    if (operator === "exchange") return value;
    if (operator !== "compareExchange") return scalarOperator(operator, type, type, [current, value]);
    return select(op(`${word}.eq`, bitsOf(current), bitsOf(expected)), value, current);
  };
  const found = access(`${word}.atomic.rmw${width}.cmpxchg${unsigned}`, place.offset, address, get(old), get(wanted));
  const [done, retry] = [{}, {}];
  const attempt = [
    set(old, access(`${word}.atomic.load${width}${unsigned}`, place.offset, address)),
    locals.write(result, () => scalarOperator("bitcast", word, type, [extended])),
    set(wanted, bitsOf(combined())),
    branchIf(done, op(`${word}.eq`, get(wanted), extended)),
    branchIf(retry, op(`${word}.ne`, found, get(old))),
  ];
  return block(done, loop(retry, attempt));
}
