/** How results are stored in ../recorded: a digest where they must be exact, and the values where they need not be. */
import { digest } from "./build.ts";
import { bitsOf } from "./edge-values.ts";

function base64(array) {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString("base64");
}

const SIGN = 1n << 63n;
const QUIET_NAN = 0x7ff8n << 48n;

function isNaN64(bits) {
  return (bits & ~SIGN) > 0x7ffn << 52n;
}

/** Which of two double-precision NaNs wins is up to the assembler, and the sign of a new one up to the host. */
function withoutArbitraryNaNs({ operands }, values, rows) {
  return values.map((bits, at) => {
    const given = rows.filter((row, position) => operands[position] === "f64" && isNaN64(row[at])).length;
    return isNaN64(bits) && given !== 1 ? QUIET_NAN : bits;
  });
}

export function formRecord(form, values, rows) {
  const { result, approximate } = form;
  if (approximate) return base64(bitsOf(result) === 64 ? values : Uint32Array.from(values, Number));
  return digest(result === "f64" ? withoutArbitraryNaNs(form, values, rows) : values);
}

export function kernelRecord({ approximate }, bytes) {
  if (approximate === undefined) return digest(bytes);
  return base64(bytes.subarray(0, (approximate.count * bitsOf(approximate.type)) / 8));
}
