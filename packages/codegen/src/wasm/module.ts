import { OffloadError } from "@offload-ts/core/plugin";
import { assemble, type Code, op, type WasmType } from "./code.ts";
import { unsigned } from "./opcodes.ts";

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTION = { type: 1, import: 2, function: 3, export: 7, code: 10 };
const TYPE: Record<WasmType, number> = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const FUNCTION_TYPE = 0x60;
const KIND = { function: 0, memory: 2 };
const LIMITS = { bounded: 1, shared: 2 };
const MAX_PAGES = 65536;

/** What the JavaScript interface lets one function have, in every engine. */
const MAX_LOCALS = 50_000;
const MAX_FUNCTION_BYTES = 7_654_321;

function sized(bytes: readonly number[]): number[] {
  return unsigned(bytes.length).concat(bytes);
}

function name(text: string): number[] {
  return sized([...text].map((letter) => letter.charCodeAt(0)));
}

/** A section with one entry. */
function section(id: number, entry: readonly number[]): number[] {
  return [id].concat(sized([1].concat(entry)));
}

/** A module that imports `env.memory` and exports `run`, from two `i32` to one. `locals` follow the parameters. */
export function encodeModule(body: Code, locals: readonly WasmType[], shared: boolean): Uint8Array<ArrayBuffer> {
  const code = assemble([unsigned(locals.length), locals.map((type) => [1, TYPE[type]]), body, op("end")]);
  if (locals.length + 2 > MAX_LOCALS || code.length > MAX_FUNCTION_BYTES) {
    throw new OffloadError(
      "UNSUPPORTED",
      `The kernel needs ${code.length} bytes of WebAssembly and ${locals.length} locals, but one function can have ` +
        `${MAX_FUNCTION_BYTES} and ${MAX_LOCALS}. Split it into smaller kernels.`,
    );
  }
  const limits = [LIMITS.bounded | (shared ? LIMITS.shared : 0), 1, ...unsigned(MAX_PAGES)];
  return new Uint8Array(
    HEADER.concat(
      section(SECTION.type, [FUNCTION_TYPE, ...sized([TYPE.i32, TYPE.i32]), ...sized([TYPE.i32])]),
      section(SECTION.import, [...name("env"), ...name("memory"), KIND.memory, ...limits]),
      section(SECTION.function, [0]),
      section(SECTION.export, [...name("run"), KIND.function, 0]),
      section(SECTION.code, sized(code)),
    ),
  );
}
