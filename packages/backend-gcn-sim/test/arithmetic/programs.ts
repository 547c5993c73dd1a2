/** C that runs both on the simulator and on the host, whose compiled code then is the reference. */
import { F16, f16Bits, f16FromBits, narrow } from "@offload-ts/sim/float";
import { words } from "../support/data.ts";
import { declare, PRELUDE, SCALAR_TYPES, spell, TYPES } from "./expressions.ts";

export const ROWS = 1024;
/** Every input and output has this many bytes. */
export const CELL_BYTES = 16;
export const OPERANDS = 3;

/** A function that reads its inputs from one row and writes `results.length` cells of another. */
const program = (name, type, body, results) => ({ name, type, body, results });

function cell(array, row, count, index) {
  return `*(SPACE T *)(${array} + (${row} * ${count} + ${index}) * ${CELL_BYTES})`;
}

/** Every expression of a type, side by side. */
export function tables() {
  return TYPES.map((type, index) => {
    const { expressions } = type;
    const operands = [..."abc"].map((name, at) => `${name} = ${cell("in", "row", OPERANDS, at)}`).join(", ");
    // clang 19 crashes on some pairs of expressions over the same vector of bytes.
    const apart = type.length > 1 && type.bytes === 1 ? "HIDE(row);" : "";
    const lines = expressions.map(
      (expression, at) =>
        `{ ${apart} T ${operands}; ${cell("out", "row", expressions.length, at)} = (T)(${spell(expression, type)}); }`,
    );
    const results = expressions.map((label) => ({ label, type }));
    return program(`table${index}`, type, [declare(type), ...lines].join("\n"), results);
  });
}

const CONSTANTS = [0, 1, 2, 4, -1, -16, 31, 64, 65, 255, 256, 0x7fff, 0xffff, 0xff00ff, -0x12345678, 0.5, -2, 0.1, 1e3];

/** A chain of expressions over all types, under branches and in loops. Some inputs are the same across a team. */
export function randomProgram(seed) {
  const next = words(seed);
  const pick = (list) => list[next() % list.length];
  const long = SCALAR_TYPES.find(({ name }) => name === "signed long");
  const values = ["row", "team"].flatMap((row) =>
    [0, 1, 2].map((at) => ({ type: long, text: `({ ${declare(long)} ${cell("in", row, OPERANDS, at)}; })` })),
  );
  function operand(type) {
    if (next() % 5 === 0) return `(T)${type.real ? pick(CONSTANTS) : Math.trunc(pick(CONSTANTS))}`;
    const from = pick(next() % 3 ? values.slice(-4) : values);
    if (from.type.real && !type.real) return `(T)WITHIN(int, ${from.text}, -2e9, 2e9)`;
    // The host and the GPU take different roads from a wide integer to a half.
    return type.real && !from.type.real
      ? `(T)(${type.bytes === 2 ? "short" : pick(["int", "short"])})${from.text}`
      : `(T)${from.text}`;
  }
  const lines = [];
  let type = pick(SCALAR_TYPES);
  for (let index = 0; index < 24; index++) {
    if (next() % 3 === 0) type = pick(SCALAR_TYPES);
    const compute = () =>
      `({ ${declare(type)} T a = ${operand(type)}, b = ${operand(type)}, c = ${operand(type)}; (T)(${spell(pick(type.expressions), type)}); })`;
    const name = `v${index}`;
    lines.push(`${type.name} ${name} = ${compute()};`);
    const count = `({ ${declare(long)} ${operand(long)} & 3; })`;
    values.push({ type, text: name });
    if (next() % 4 === 0)
      lines.push(`${pick([`if (${count} > 1)`, `for (int n = ${count}; n > 0; n--)`])} ${name} = ${compute()};`);
  }
  const kept = values.slice(6).filter((_, index) => index % 3 === 2);
  const stores = kept.map(
    ({ type, text }, at) => `{ ${declare(type)} ${cell("out", "row", kept.length, at)} = ${text}; }`,
  );
  return program(
    `random${seed}`,
    long,
    [...lines, ...stores].join("\n"),
    kept.map(({ type, text }) => ({ label: text, type })),
  );
}

/** Each program has a kernel with a row for each thread, and one with a row for each team, for the scalar unit. */
export function sourceOf(programs) {
  const parameters = "const SPACE char *restrict in, SPACE char *restrict out";
  const functions = programs.map(
    ({ name, body }) => `INLINE void ${name}(${parameters}, long row, long team) {\n${body}\n}`,
  );
  const kernels = programs.map(
    ({ name }) => `
KERNEL ${name}_by_thread(${parameters}) { ${name}(in, out, TEAM * 64 + __builtin_amdgcn_workitem_id_x(), TEAM); }
KERNEL ${name}_by_team(${parameters}) { ${name}(in, out, TEAM, TEAM / 64); }`,
  );
  const calls = programs.map(({ name, results }) => `RUN(${name}, ${results.length})`);
  return `${PRELUDE}
#define INLINE static inline __attribute__((always_inline))
#ifdef __AMDGCN__
#define SPACE __attribute__((address_space(1)))
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define TEAM __builtin_amdgcn_workgroup_id_x()
#define HIDE(value) asm volatile("" : "+v"(value))
#else
#define HIDE(value)
#define SPACE
#endif
${functions.join("\n")}
#ifdef __AMDGCN__
${kernels.join("\n")}
#else
#include <stdio.h>
#include <stdlib.h>
#define RUN(name, results) { \\
  char *in = malloc(${ROWS * OPERANDS * CELL_BYTES}), *out = calloc(${ROWS} * results, ${CELL_BYTES}); \\
  if (fread(in, ${CELL_BYTES}, ${ROWS * OPERANDS}, stdin) == 0) return 1; \\
  for (long row = 0; row < ${ROWS}; row++) name(in, out, row, row / 64); \\
  fwrite(out, ${CELL_BYTES}, ${ROWS} * results, stdout); }
int main(void) { ${calls.join(" ")} }
#endif
`;
}

function edgesOf({ real, bytes }) {
  if (!real) {
    const powers = [7, 8, 15, 16, 23, 24, 31, 32, 53, 63].map((bit) => 1n << BigInt(bit % (8 * bytes)));
    return [0n, 1n, 3n, -1n, -2n, 1234n, ...powers, ...powers.map((power) => power - 1n)];
  }
  const [precision, top] = { 2: [11, 15], 4: [24, 127], 8: [53, 1023] }[bytes];
  const belowTwo = 2 - 2 ** (1 - precision);
  const sizes = [0, 1, 2.5, belowTwo, Infinity, belowTwo * 2 ** top, 2 ** (1 - top), 2 ** (2 - top - precision)];
  return [
    ...sizes,
    ...sizes.map((size) => -size),
    NaN,
    0.5,
    3,
    -1.5,
    1 / 3,
    2 ** precision - 1,
    2 ** 31,
    1.3 * 2 ** -top,
    2 ** (top - 1),
    0.1,
  ];
}

export function write(view, at, { real, bytes }, value) {
  if (!real) return new Uint8Array(view.buffer).set(new Uint8Array(BigInt64Array.of(value).buffer, 0, bytes), at);
  if (bytes === 2) return view.setUint16(at, f16Bits(narrow(value, F16, "nearest")), true);
  return view[`setFloat${8 * bytes}`](at, value, true);
}

export function read(view, at, { real, bytes }) {
  if (!real) return view[bytes === 8 ? "getBigInt64" : `getInt${8 * bytes}`](at, true);
  return bytes === 2 ? f16FromBits(view.getUint16(at, true)) : view[`getFloat${8 * bytes}`](at, true);
}

/** Every pair of edge values, then random ones of every size. */
export function inputsOf(type) {
  const next = words(type.bytes);
  const edges = edgesOf(type);
  const top = { 2: 25, 4: 150, 8: 1075 }[type.bytes];
  function random() {
    if (!type.real)
      return BigInt.asIntN(64, (BigInt(next()) << 32n) | BigInt(next())) >> BigInt(next() % 2 ? 0 : next() % 64);
    const range = next() % 2 ? top : Math.min(top, 34);
    return ((next() + next() / 2 ** 32) / 2 ** 31 - 1) * 2 ** ((next() % (2 * range)) - range);
  }
  const view = new DataView(new ArrayBuffer(ROWS * OPERANDS * CELL_BYTES));
  for (let row = 0; row < ROWS; row++) {
    const pair = row < edges.length ** 2 ? [edges[row % edges.length], edges[Math.floor(row / edges.length)]] : [];
    for (let operand = 0; operand < OPERANDS; operand++) {
      for (let element = 0; element < type.length; element++) {
        const value =
          (element === 0 ? pair[operand] : undefined) ?? (next() % 4 ? random() : edges[next() % edges.length]);
        write(view, (row * OPERANDS + operand) * CELL_BYTES + element * type.bytes, type, value);
      }
    }
  }
  return view;
}
