/** Instructions as nested values, in the folded style of the text format: `op("i32.add", a, b)`. */
import { OPCODES, signed, unsigned } from "./opcodes.ts";

export type WasmType = "i32" | "i64" | "f32" | "f64" | "v128";

/** Anything with an identity. A branch goes to the innermost open construct that has it. */
export type Label = object | number;

/** Bytes, and the marks from which `assemble` works out the depth of each branch. */
export type Code = number | readonly Code[] | Mark;

type Mark = { readonly mark: "open" | "target"; readonly label: Label } | { readonly mark: "close" };

const NO_RESULT = 0x40;
const UNNAMED: Label = {};

function opcode(name: string): readonly number[] {
  const bytes = OPCODES.get(name);
  if (!bytes) throw new Error(`WebAssembly has no instruction ${name}`);
  return bytes;
}

export function op(name: string, ...operands: Code[]): Code {
  return [operands, opcode(name)];
}

/** An instruction that names a lane. */
export function laneOp(name: string, lane: number, ...operands: Code[]): Code {
  return [operands, opcode(name), lane];
}

export function shuffle(bytes: readonly number[], a: Code, b: Code): Code {
  return [op("i8x16.shuffle", a, b), bytes];
}

/** A load, a store or an atomic operation. Its first operand is the address, to which `offset` is added. */
export function access(name: string, offset: number, ...operands: Code[]): Code {
  const atomicAlignment = name.startsWith("i64") ? 3 : name.includes("8") ? 0 : name.includes("16") ? 1 : 2;
  return [operands, opcode(name), name.includes("atomic") ? atomicAlignment : 0, unsigned(offset)];
}

const [GET, SET] = [opcode("local.get")[0]!, opcode("local.set")[0]!];

export function get(local: number): Code {
  return [GET, local < 0x80 ? local : unsigned(local)];
}

export function set(local: number, value: Code): Code {
  return [value, SET, local < 0x80 ? local : unsigned(local)];
}

/** As `cond ? yes : no`, but both sides are worked out. */
export function select(condition: Code, yes: Code, no: Code): Code {
  return op("select", yes, no, condition);
}

export function bytesOf(array: ArrayBufferView): number[] {
  return [...new Uint8Array(array.buffer)];
}

export function i32(value: number): Code {
  const wrapped = value | 0;
  return [opcode("i32.const"), wrapped >= 0 && wrapped < 64 ? wrapped : signed(BigInt(wrapped))];
}

export function constant(type: Exclude<WasmType, "v128">, value: number): Code {
  if (type === "i32") return i32(value);
  if (type === "i64") return [opcode("i64.const"), signed(BigInt.asIntN(64, BigInt(value)))];
  return [opcode(`${type}.const`), bytesOf((type === "f32" ? Float32Array : Float64Array).of(value))];
}

export function open(kind: "block" | "loop" | "if", label: Label): Code {
  return [opcode(kind), NO_RESULT, { mark: "open", label }];
}

export const END: Code = [opcode("end"), { mark: "close" }];

export function block(label: Label, ...body: Code[]): Code {
  return [open("block", label), body, END];
}

/** A branch to its label starts it again; reaching its end leaves it. */
export function loop(label: Label, ...body: Code[]): Code {
  return [open("loop", label), body, END];
}

export function when(condition: Code, yes: Code, no?: Code): Code {
  return [condition, open("if", UNNAMED), yes, no === undefined ? [] : [opcode("else"), no], END];
}

export function branch(label: Label): Code {
  return [opcode("br"), { mark: "target", label }];
}

export function branchIf(label: Label, condition: Code): Code {
  return [condition, opcode("br_if"), { mark: "target", label }];
}

export function assemble(code: Code): number[] {
  const bytes: number[] = [];
  const labels: Label[] = [];
  const write = (items: readonly Code[]): void => {
    for (let k = 0; k < items.length; k++) {
      const item = items[k] as number | Code[] | Mark;
      if (typeof item === "number") bytes.push(item);
      else if (Array.isArray(item)) write(item);
      else if (item.mark === "open") labels.push(item.label);
      else if (item.mark === "close") labels.pop();
      else write(unsigned(labels.length - 1 - labels.lastIndexOf(item.label)));
    }
  };
  write([code]);
  return bytes;
}
