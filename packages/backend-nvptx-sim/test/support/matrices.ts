/** Programs for one warp that run each form of `ldmatrix` and `mma`, with what the PTX ISA's fragment layouts make of them. */
import { bf16Bits, f16Bits, f32Bits } from "@offload-ts/sim/float";

/** Each lane starts with this many words of `out` in `%w0` and on, and stores its first four back. */
export const WORDS = 12;

const lanes = Array.from({ length: 32 }, (_, lane) => ({ lane, group: lane >> 2, inGroup: lane % 4 }));
const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const packed = (halves) => upTo(halves.length / 2).map((at) => (halves[2 * at] | (halves[2 * at + 1] << 16)) >>> 0);
const registers = (first, count) => `{${upTo(count).map((at) => `%w${first + at}`)}}`;

function program(name, instructions, inputOf, outputOf) {
  const text = `.version 7.0\n.target sm_80\n.address_size 64
.entry main(.param .u64 array) {
.reg .b64 own; .reg .b32 tid, row, %w<${WORDS}>; .reg .pred low; .shared .align 16 .b8 rows[512];
ld.param.u64 own, [array]; mov.u32 tid, %tid.x; mad.wide.u32 own, tid, ${4 * WORDS}, own;
${upTo(WORDS / 4)
  .map((at) => `ld.global.v4.b32 ${registers(4 * at, 4)}, [own+${16 * at}];`)
  .join(" ")}
${instructions}
st.global.v4.b32 [own], ${registers(0, 4)};
}`;
  const inputs = lanes.map((lane) => upTo(WORDS).map((at) => inputOf(lane)[at] ?? 0));
  const expected = lanes.flatMap((lane) => inputs[lane.lane].map((word, at) => outputOf(lane)[at] ?? word));
  return { name, text, input: Uint32Array.from(inputs.flat()), expected: Uint32Array.from(expected) };
}

/** Each lane stores a row, and gives the address of another, so that the rows are not in order. */
export function loadProgram(count, transposed, guard = "") {
  const element = (matrix, row, column) => 0x8000 + 8 * ((8 * matrix + row) ^ 5) + column;
  const opcode = `ldmatrix.sync.aligned.m8n8.x${count}${transposed ? ".trans" : ""}.shared.b16`;
  return program(
    opcode,
    `mov.u32 row, rows; mad.lo.u32 %w8, tid, 16, row; st.shared.v4.b32 [%w8], ${registers(0, 4)}; bar.sync 0;
    xor.b32 %w9, tid, 5; mad.lo.u32 row, %w9, 16, row; setp.lt.u32 low, tid, 16;
    ${guard} ${opcode} ${registers(0, count)}, [row];`,
    ({ lane }) => packed(upTo(8).map((column) => 0x8000 + 8 * lane + column)),
    ({ group, inGroup }) =>
      upTo(count).flatMap((matrix) =>
        packed(
          [0, 1]
            .map((at) => 2 * inGroup + at)
            .map((along) => (transposed ? element(matrix, along, group) : element(matrix, group, along))),
        ),
      ),
  );
}

/** Small whole numbers, whose sums are exact in any order. */
export function productProgram(type, depth) {
  const bits = type === "f16" ? f16Bits : bf16Bits;
  const a = (row, k) => ((7 * row + 3 * k * k + row * k) % 23) - 11;
  const b = (k, column) => ((5 * k + 11 * column * column + k * column) % 19) - 9;
  const c = (row, column) => 100 * row - column;
  const placesOfSums = ({ group, inGroup }) => upTo(4).map((i) => [group + (i < 2 ? 0 : 8), 2 * inGroup + (i & 1)]);
  const opcode = `mma.sync.aligned.m16n8k${depth}.row.col.f32.${type}.${type}.f32`;
  const [sums, ofA, ofB] = [registers(0, 4), registers(4, depth / 4), registers(4 + depth / 4, depth / 8)];
  return program(
    opcode,
    `${opcode} ${sums}, ${ofA}, ${ofB}, ${sums};`,
    ({ group, inGroup }) => [
      ...placesOfSums({ group, inGroup }).map(([row, column]) => f32Bits(c(row, column))),
      ...packed(
        upTo(depth / 2).map((i) => bits(a(group + (i % 4 < 2 ? 0 : 8), 2 * inGroup + (i & 1) + (i < 4 ? 0 : 8)))),
      ),
      ...packed(upTo(depth / 4).map((i) => bits(b(2 * inGroup + (i & 1) + (i < 2 ? 0 : 8), group)))),
    ],
    (lane) =>
      placesOfSums(lane).map(([row, column]) =>
        f32Bits(upTo(depth).reduce((sum, k) => sum + a(row, k) * b(k, column), c(row, column))),
      ),
  );
}

export const MATRIX_PROGRAMS = [
  ...[1, 2, 4].flatMap((count) => [loadProgram(count, false), loadProgram(count, true)]),
  ...["f16", "bf16"].flatMap((type) => [productProgram(type, 8), productProgram(type, 16)]),
];
