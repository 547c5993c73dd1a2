/** Warp-wide loads, stores and products of matrix fragments. Registers pass through the thread's `fragments`. */
import type { Operand, Space } from "../ptx/syntax.ts";
import { B32, B64, S32, type Type } from "../ptx/types.ts";
import { type ElementName, FRAGMENTS, type Fragment, type Role, SHAPES } from "../runtime/fragments.ts";
import { FRAGMENT_BYTES, ROUNDINGS } from "../runtime/tensor-core.ts";
import { loadWords, type Pair, storeWords } from "../translate/values.ts";
import type { Rules, Writer } from "../translate/writer.ts";
import { accessMemory, addressWords, elementsOf, takeSpace } from "./addressing.ts";
import { takeRounding } from "./real.ts";
import { meet } from "./sync.ts";
import { addPairs } from "./wide.ts";

const ELEMENTS: readonly ElementName[] = ["f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s32"];

export function fragmentOf(w: Writer, role: Role, shape: string, type: ElementName): Fragment {
  const found = FRAGMENTS.find((each) => each.role === role && each.shape === shape && each.type === type);
  if (found === undefined) throw w.lacks(`the simulator does not support ${w.name}`);
  return found;
}

/** Moves between the registers and a slot of `t.fragments`. */
function moveRegisters(w: Writer, direction: "load" | "store", operand: Operand, fragment: Fragment, slot = 0): void {
  const type: Type = fragment.type === "f64" ? B64 : B32;
  const bytes = type.bits / 8;
  const view = w.temp("t.fragments");
  elementsOf(w, operand, (fragment.count * fragment.elementBytes) / bytes).forEach((register, position) => {
    const offset = `${slot * FRAGMENT_BYTES + position * bytes}`;
    if (direction === "load") w.setWords(register, type, loadWords(view, offset, type.bits));
    else w.emit(storeWords(view, offset, type.bits, w.words(register, type)));
  });
}

interface Matrix {
  readonly fragment: Fragment;
  readonly space: Space | undefined;
  readonly base: Pair;
  readonly isRowMajor: boolean;
  readonly stride: string;
}

/** Moves a lane's elements between memory and `t.fragments`. */
function moveElements(w: Writer, { fragment, space, base, isRowMajor, stride }: Matrix, writes: boolean): void {
  const { count, elementBytes: bytes } = fragment;
  w.emit(`for (let position = 0; position < ${count}; position++) {`);
  const index = `lib.FRAGMENTS[${FRAGMENTS.indexOf(fragment)}].indexOf(t.lane, position, ${isRowMajor}, ${stride})`;
  const distance = w.temp(`${index} * ${bytes}`);
  const address = addPairs(w, base, [`(${distance} | 0)`, `Math.floor(${distance} / 2 ** 32)`]);
  const access = { bytes, elementBytes: bytes, unusedElements: 0, atomic: false, reads: !writes, writes };
  accessMemory(w, address, space, access, (memory) => {
    const own = { view: "t.fragments", offset: `position * ${bytes}` };
    const [to, from] = writes ? [memory, own] : [own, memory];
    w.emit(storeWords(to.view, to.offset, 8 * bytes, loadWords(from.view, from.offset, 8 * bytes)));
  });
  w.emit("}");
}

/** The lanes meet before a load and after a store, since each may touch what another does. */
function transfer(w: Writer, shape: string, writes: boolean): void {
  const role = writes ? w.choice("d") : w.choice("a", "b", "c");
  const isRowMajor = w.choice("row", "col") === "row";
  const space = takeSpace(w);
  if (space !== undefined && space !== "global" && space !== "shared") throw w.error(`${w.name} is in the wrong space`);
  const fragment = fragmentOf(w, role === "d" ? "c" : role, shape, w.choice(...ELEMENTS));
  const [first, second, given] = w.operands(2, 1);
  const [address, registers] = writes ? [first, second] : [second, first];
  const base = addressWords(w, address, space);
  const stride = given === undefined ? `${isRowMajor ? fragment.columns : fragment.rows}` : w.int(given, S32);
  if (writes) {
    moveRegisters(w, "store", registers, fragment);
    moveElements(w, { fragment, space, base, isRowMajor, stride }, true);
    meet(w, "syncWarp", "-1", []);
    return;
  }
  // Registers that only this instruction reads are not kept while the thread waits.
  meet(w, "syncWarp", "-1", [...base, stride]);
  moveElements(w, { fragment, space, base: ["t.a", "t.b"], isRowMajor, stride: "t.c" }, false);
  moveRegisters(w, "load", registers, fragment);
}

/** `inputs` are the fragments of A, B and C. */
export function emitProduct(
  w: Writer,
  name: "wmma" | "mma",
  inputs: readonly Fragment[],
  result: Fragment,
  mode: number,
): void {
  const [to, ...sources] = w.operands(4);
  for (const [slot, fragment] of inputs.entries()) moveRegisters(w, "store", sources[slot]!, fragment, slot);
  const chosen = [...inputs, result].reduce(
    (bits, fragment, byte) => bits | (FRAGMENTS.indexOf(fragment) << (8 * byte)),
    0,
  );
  meet(w, name, "-1", [`${chosen}`, `${mode}`]);
  moveRegisters(w, "load", to, result);
}

function multiply(w: Writer, shape: string): void {
  for (const _ of ["a", "b"]) w.choice("row", "col");
  const [dType, second, third] = [w.choice(...ELEMENTS), w.choice(...ELEMENTS), w.option(...ELEMENTS)];
  // Factors of `f16` are left unsaid.
  const types = third === undefined ? (["f16", "f16", second] as const) : [second, third, w.choice(...ELEMENTS)];
  const inputs = (["a", "b", "c"] as const).map((role, position) => fragmentOf(w, role, shape, types[position]!));
  const result = fragmentOf(w, "c", shape, dType);
  let mode = 0;
  if (dType === "s32") mode = Number(w.flag("satfinite"));
  if (dType === "f64") mode = ROUNDINGS.indexOf((takeRounding(w) ?? "nearest") as (typeof ROUNDINGS)[number]);
  emitProduct(w, "wmma", inputs, result, mode);
}

export const WMMA_RULES: Rules = {
  wmma(w) {
    const action = w.choice("load", "store", "mma");
    w.choice("sync");
    w.flag("aligned");
    const shape = w.option(...SHAPES);
    if (shape === undefined) throw w.lacks(`the simulator does not support ${w.name}`);
    if (action === "mma") multiply(w, shape);
    else transfer(w, shape, action === "store");
  },
};
