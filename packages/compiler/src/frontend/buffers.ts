/**
 * Type punning: typed arrays and `DataView`s over one private buffer. The buffer is an array of 32-bit words, which keep
 * every bit, and each element is put together from those. Where all indices are constants the words become variables, and
 * only the bit casts are left.
 */
import { isHalf } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type ElementType, elementBytes } from "@offload-ts/core/plugin";
import { constant, TRUE } from "../ir/fold.ts";
import { HALF_CONVERSIONS } from "../ir/halves.ts";
import { ELEMENTS, isReal, typeOfElement } from "../ir/scalar-types.ts";
import type { Element, LocalArray, Value } from "../ir/types.ts";
import { fromWords, wordsOf } from "../sites.ts";
import { joinWords } from "./bigints.ts";
import type { Context } from "./context.ts";
import { allocate, classNameOf, constantLength, fill, fromElement, toElement } from "./memory.ts";
import { truth } from "./numbers.ts";
import { getField, hiddenName, newStruct } from "./objects.ts";
import { toRelativeIndex } from "./relative-indices.ts";
import {
  type Builtin,
  FROZEN_ORIGINS,
  isKnownNumber,
  known,
  type Memory,
  type Struct,
  UNDEFINED,
  type Val,
} from "./values.ts";
import { isOutside } from "./views.ts";

const WORD = 4;

export interface PrivateBuffer {
  readonly bytes: number;
  /** Its `ArrayBuffer`. */
  object?: Struct;
  /** The order of the bytes in its words, which is that of its first access, so that most never swap any. */
  isBigEndian?: boolean;
}

function bitsToElement(cx: Context, element: Element, [low, high]: readonly Value[]): Value {
  const { b } = cx;
  const type = typeOfElement(element);
  if (high) return isReal(type) ? b.bitcast(fromWords(b, [low!, high], "i64"), type) : joinWords(cx, low!, high);
  if (type === element) return isReal(type) ? b.bitcast(low!, type) : b.convert(low!, type);
  const spare = 32 - 8 * elementBytes(element);
  const raised = b.op("shl", low!, spare);
  const narrow = b.convert(
    b.op("shr", ELEMENTS[element].kind === "signed" ? b.convert(raised, "i32") : raised, spare),
    "i32",
  );
  return isHalf(element) ? b.compute(HALF_CONVERSIONS[element].widen, "f32", [narrow]) : narrow;
}

function elementToBits({ b }: Context, element: Element, value: Value): Value[] {
  return wordsOf(b, isHalf(element) ? b.compute(HALF_CONVERSIONS[element].narrow, "i32", [value]) : value);
}

/** The low `size` bytes in the opposite order. */
function swapBytes({ b }: Context, word: Value, size: number): Value {
  const byteAt = (at: number): Value => b.op("shl", b.op("and", b.op("shr", word, 8 * at), 255), 8 * (size - 1 - at));
  return Array.from({ length: size }, (_, at) => byteAt(at)).reduce((all, byte) => b.op("or", all, byte));
}

function swapIf(cx: Context, condition: Value, bits: Value, size: number): Value {
  if (size === 1 || (condition.kind === "constant" && !condition.value)) return bits;
  return cx.b.select(condition, swapBytes(cx, bits, size), bits);
}

/** An aligned run of at most a word's bytes. */
interface Part {
  readonly words: LocalArray;
  /** It counts parts of this size. */
  readonly at: Value;
  readonly size: number;
  /** A `bool`: the order in which its bytes make a number. */
  readonly isLittleEndian: Value;
}

/** The word that holds a part, how far up in it the part lies, and whether its bytes are in the other order there. */
function placeOfPart(cx: Context, { words, at, size, isLittleEndian }: Part): [Value, Value, Value] {
  const { b } = cx;
  const buffer = cx.buffers.get(words)!;
  buffer.isBigEndian ??= isLittleEndian.kind === "constant" && !isLittleEndian.value;
  const perWord = WORD / size;
  const position = b.convert(b.op("rem", at, perWord), "u32");
  const shift = b.op("mul", buffer.isBigEndian ? b.op("sub", perWord - 1, position) : position, 8 * size);
  return [b.op("div", at, perWord), shift, buffer.isBigEndian ? isLittleEndian : b.op("not", isLittleEndian)];
}

/** The bits above the part's own are unspecified. */
function loadPart(cx: Context, part: Part): Value {
  const [word, shift, isSwapped] = placeOfPart(cx, part);
  return swapIf(cx, isSwapped, cx.b.op("shr", cx.b.load(part.words, word), shift), part.size);
}

function storePart(cx: Context, part: Part, given: Value): void {
  const { b } = cx;
  const { words, size } = part;
  const [word, shift, isSwapped] = placeOfPart(cx, part);
  const bits = swapIf(cx, isSwapped, given, size);
  if (size === WORD) {
    b.store(words, word, bits);
    return;
  }
  const mask = b.op("shl", constant("u32", 2 ** (8 * size) - 1), shift);
  const others = b.op("and", b.load(words, word), b.op("not", mask));
  b.store(words, word, b.op("or", others, b.op("and", b.op("shl", bits, shift), mask)));
}

/** The parts of the element at a place, in the order of memory. */
function partsOf({ b }: Context, { array, words }: Memory, at: Value, isLittleEndian: Value): Part[] {
  const size = elementBytes(array.element);
  const places = size <= WORD ? [at] : [0, 1].map((half) => b.op("add", b.op("mul", at, 2), half));
  return places.map((place) => ({ words: words!, at: place, size: Math.min(size, WORD), isLittleEndian }));
}

/** Between the order of a number's words, the low one first, and their order in memory. It is its own inverse. */
function inOrder({ b }: Context, words: readonly Value[], isLittleEndian: Value): Value[] {
  return words.map((word, at) => b.select(isLittleEndian, word, words.at(-1 - at)!));
}

/** The element at a place in an array that lies in a buffer. */
export function loadPunned(cx: Context, memory: Memory, at: Value, isLittleEndian: Value = TRUE): Value {
  const parts = partsOf(cx, memory, at, isLittleEndian).map((part) => loadPart(cx, part));
  return bitsToElement(cx, memory.array.element, inOrder(cx, parts, isLittleEndian));
}

export function storePunned(cx: Context, memory: Memory, at: Value, value: Value, isLittleEndian: Value = TRUE): void {
  const bits = inOrder(cx, elementToBits(cx, memory.array.element, value), isLittleEndian);
  for (const [each, part] of partsOf(cx, memory, at, isLittleEndian).entries()) storePart(cx, part, bits[each]!);
}

/** The words for a new buffer, which are zeros. */
export function newWords(cx: Context, bytes: number): LocalArray {
  const memory = allocate(cx, cx.key("words"), "private", "u32", Math.ceil(bytes / WORD));
  fill(cx, memory, known(0));
  cx.buffers.set(memory.array as LocalArray, { bytes });
  cx.dissolving.push(memory.array as LocalArray);
  return memory.array as LocalArray;
}

/** A typed array over `length` elements of a buffer, from the element `start` on. */
export function newPunnedArray(
  cx: Context,
  words: LocalArray,
  type: ElementType,
  start: number,
  length: number,
): Memory {
  const memory = allocate(cx, cx.key("view"), "private", type, 0);
  const axis = { length: constant("i64", length), stride: constant("i64", 1) };
  const array = { ...memory.array, name: `new ${classNameOf(type)}(${length})` };
  return cx.register({ ...memory, array, words, view: { offset: constant("i64", start), axes: [axis] } });
}

/** The bytes that an `ArrayBuffer` or a `DataView` stands for. */
const BYTES = hiddenName("bytes", "");

function builtinPrototype(name: string, lookUp?: Struct["lookUp"]): Struct {
  const key = `${name}.prototype`;
  return { kind: "struct", key, born: 0, tuple: false, fields: new Map(), origins: FROZEN_ORIGINS, lookUp };
}

function bytesOf(cx: Context, val: Val | undefined, prototype: string): Memory | undefined {
  const isOne = val?.kind === "struct" && val.prototype?.key === `${prototype}.prototype`;
  const bytes = isOne ? getField(cx, val, BYTES) : undefined;
  if (bytes?.kind === "union") cx.fail(`A kernel cannot choose between two of \`${prototype}\` at run time.`);
  return bytes?.kind === "memory" ? bytes : undefined;
}

export function isBuffer(cx: Context, val: Val): boolean {
  return bytesOf(cx, val, "ArrayBuffer") !== undefined;
}

function bufferOver(cx: Context, words: LocalArray): Struct {
  const buffer = cx.buffers.get(words)!;
  const fields = { [BYTES]: newPunnedArray(cx, words, "u8", 0, buffer.bytes), byteLength: known(buffer.bytes) };
  buffer.object ??= newStruct(cx, false, Object.entries(fields), FROZEN_ORIGINS, builtinPrototype("ArrayBuffer"));
  return buffer.object;
}

/** `array.buffer`. An array learns only here that it needs one, so the kernel is read again. */
export function bufferOf(cx: Context, { array, words, key }: Memory): Struct {
  if (words) return bufferOver(cx, words);
  if (array.space !== "private") {
    cx.fail(
      `Only an array that the work item made has a \`buffer\`, and \`${array.name}\` is not one. To cast bits, make ` +
        "`new Float32Array(1)` and a view of its buffer inside the function. For a part of an array, use `subarray`.",
    );
  }
  cx.state.punned.add(key);
  cx.stale = true;
  cx.privateBytes -= array.length * elementBytes(array.element);
  return bufferOver(cx, newWords(cx, array.length * elementBytes(array.element)));
}

/** The part of a buffer that a constructor's arguments select, in elements of that size. */
function partFor(cx: Context, [buffer, offset, length]: readonly Val[], size: number): [LocalArray, number, number] {
  const words = bytesOf(cx, buffer, "ArrayBuffer")?.words;
  if (!words) return cx.fail("This takes an `ArrayBuffer` that the work item made, as in `new ArrayBuffer(8)`.");
  const given = (val: Val | undefined): number | undefined => {
    if (val === undefined || (val.kind === "known" && val.value === undefined)) return undefined;
    if (!isKnownNumber(val)) cx.fail("A view of a buffer has a constant offset and length. Use `subarray` for others.");
    return constantLength(cx, val);
  };
  const [total, start] = [cx.buffers.get(words)!.bytes / size, (given(offset) ?? 0) / size];
  const count = given(length) ?? total - start;
  if (!Number.isInteger(start) || !Number.isInteger(count) || count < 0 || start + count > total)
    cx.fail(`This view must lie inside its buffer of ${total * size} bytes, on multiples of ${size}.`);
  return [words, start, count];
}

/** `new Float32Array(buffer, byteOffset, length)` */
export function typedView(cx: Context, type: ElementType, args: readonly Val[]): Memory {
  const [words, start, length] = partFor(cx, args, ARRAY_CLASSES[type].BYTES_PER_ELEMENT);
  return newPunnedArray(cx, words, type, start, length);
}

/** An element at a byte offset. One that may not be aligned goes through a buffer of its own, a byte at a time. */
function accessBytes(cx: Context, bytes: Memory, type: ElementType, stores: boolean, args: readonly Val[]): Val {
  const { b } = cx;
  const [size, { offset, axes }] = [ARRAY_CLASSES[type].BYTES_PER_ELEMENT, bytes.view!];
  const at = toRelativeIndex(cx, args[0] ?? UNDEFINED, constant("i64", 0));
  const parts = ["offset ", { value: "i64" } as const, ` does not leave ${size} bytes inside the \`DataView\`.`];
  cx.check(isOutside(cx, at, b.op("sub", axes[0]!.length, size - 1)), { code: "BOUNDS", parts }, () => wordsOf(b, at));
  const start = b.op("add", offset, at);
  const isAligned = size === 1 || (start.kind === "constant" && start.value % size === 0);
  const typed = newPunnedArray(cx, isAligned ? bytes.words! : newWords(cx, size), type, 0, 0);
  const place = isAligned ? b.op("div", start, size) : constant("i64", 0);
  const copyBytes = (): void => {
    const staged = { ...bytes, words: typed.words! };
    for (let each = 0; each < size && !isAligned; each++) {
      const [inView, inStaged] = [b.op("add", start, each), constant("i64", each)];
      if (stores) storePunned(cx, bytes, inView, loadPunned(cx, staged, inStaged));
      else storePunned(cx, staged, inStaged, loadPunned(cx, bytes, inView));
    }
  };
  // Its words become variables.
  if (!isAligned) cx.privateBytes -= Math.max(size, WORD);
  const isLittleEndian = truth(cx, args[stores ? 2 : 1] ?? UNDEFINED);
  if (stores) storePunned(cx, typed, place, toElement(cx, typed, args[1] ?? UNDEFINED), isLittleEndian);
  copyBytes();
  return stores ? UNDEFINED : fromElement(cx, typed, loadPunned(cx, typed, place, isLittleEndian));
}

/** `getFloat32`, `setUint16` and the others. */
function dataViewMethod(name: string): Builtin | undefined {
  const [, action, kind] = /^(get|set)(\w+)$/.exec(name) ?? [];
  const type = (Object.keys(ARRAY_CLASSES) as ElementType[]).find((each) => classNameOf(each) === `${kind}Array`);
  if (!type || type === "u8c") return undefined;
  const call = (cx: Context, args: readonly Val[], self?: Val): Val => {
    const bytes = bytesOf(cx, self, "DataView") ?? cx.fail(`\`${name}\` must be called on one \`DataView\`.`);
    return accessBytes(cx, bytes, type, action === "set", args);
  };
  return { kind: "builtin", key: `DataView.${name}`, call };
}

function newDataView(cx: Context, args: readonly Val[]): Val {
  const [words, start, length] = partFor(cx, args, 1);
  const bytes = newPunnedArray(cx, words, "u8", start, length);
  const fields = { [BYTES]: bytes, buffer: args[0]!, byteOffset: known(start), byteLength: known(length) };
  const prototype = builtinPrototype("DataView", (_cx, name) => dataViewMethod(name));
  return newStruct(cx, false, Object.entries(fields), FROZEN_ORIGINS, prototype);
}

export function bufferBuiltins(): [unknown, Builtin][] {
  const newBuffer = (cx: Context, [length = known(0)]: readonly Val[]): Val =>
    bufferOver(cx, newWords(cx, constantLength(cx, length)));
  return [
    [ArrayBuffer, { kind: "builtin", key: "ArrayBuffer", construct: newBuffer }],
    [DataView, { kind: "builtin", key: "DataView", construct: newDataView }],
  ];
}
