/** Holds the decoder against llvm-objdump on words that no compiler wrote: every opcode, with random operands. */
import { describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { IllegalInstruction } from "../src/execute/illegal.ts";
import { Program } from "../src/execute/program.ts";
import { decode } from "../src/isa/decode.ts";
import { FAMILIES } from "../src/isa/families.ts";
import { words } from "./support/data.ts";
import { difference } from "./support/syntax.ts";
import { compile, disassemble, PROCESSORS, TOOLS, widthOf } from "./support/toolchain.ts";

const NOP = 0xbf800000;
/** Room for the longest instruction, and for whatever its words are taken for if it is none. */
const SLOT_WORDS = 8;
const TRIES = 6;

/** Each has its fixed bits, where its opcode starts, how many opcodes it has, and the bits to vary in two words. */
function encodingsOf({ generation }) {
  const [gfx9, gfx11] = [generation === 9, generation === 11];
  const flat = (segment, second) => [
    0xdc000000 | (segment << (gfx11 ? 16 : 14)),
    18,
    128,
    (gfx11 ? 0x5fff : 0x10fff) & ~(segment ? 0 : gfx11 ? 0x1000 : 0x800),
    second,
  ];
  const longFlat = (segment, base) => [(0xec00007c - base) | (segment << 24), 14, 128, base & 0x1e, 0x3f1e007e];
  const memory =
    generation === 12
      ? [
          [0xf4000000, 13, 64, 0xc1f, 0x3effffff],
          ...[0, 1, 2].map((segment) => longFlat(segment, 0)),
          ...[1, 2].map((segment) => longFlat(segment, 0x7c)),
          [0xc4000000, 14, 128, 0x1f, 0x409c387e],
        ]
      : [
          [gfx9 ? 0xc0020000 : 0xf4000000, 18, 64, 0xc1f, gfx9 ? 0xffff : 0x3e00ffff],
          flat(0, 0x7e007e7e),
          flat(1, 0x7e1e7e7e),
          flat(2, 0x7e1e7e7e),
          [0xe0000000, 18, 128, 0x4fff, 0x1f077e7e],
        ];
  return [
    [0x80000000, 23, 96, 0x3e9e9e, 0],
    [0xb0000000, 23, 29, 0x3effff, 0],
    [0xbe800000, 8, 128, 0x3e009e, 0],
    [0xbf000000, 16, 96, 0x9e9e, 0],
    [0xbf800000, 16, 80, 0xf, 0],
    [0x00000000, 25, 62, 0xfcfd9e, 0],
    [0x7e000000, 9, 128, 0xfc019e, 0],
    [0x7c000000, 17, 256, 0xfd9e, 0],
    [gfx9 ? 0xd0000000 : 0xd4000000, 16, gfx9 ? 896 : 1024, 0x823e, 0x667b3d9e],
    [gfx9 ? 0xd3804000 : 0xcc004000, 16, 128, 0xbf7e, 0xfe7b3d9e],
    [0xd8000000, gfx9 ? 17 : 18, 256, 0xffff, 0x7e7e7e7e],
    ...memory,
  ];
}

describe.runIf(needs(...TOOLS))("the decoder", () => {
  it.each(process.env.GCN_BUILDS?.split(",") ?? PROCESSORS)(
    "agrees with llvm-objdump on every opcode of %s",
    (target) => {
      const family = FAMILIES[target];
      const width = widthOf(target);
      const next = words(5);
      const slots = encodingsOf(family).flatMap(([fixed, shift, opcodes, ...masks]) =>
        Array.from({ length: opcodes * TRIES }, (_, index) => {
          // LLVM wants unused fields to be 0, so each try clears some.
          const [first, second] = masks.map(
            (mask) => next() & mask & [-1, -1, 0x3ffff, 0x1ff, 0xffffff, 0][index % TRIES],
          );
          const noBase =
            fixed >>> 26 === 0x37 && masks[1] === 0x7e007e7e
              ? { 9: 0, 10: 0x7d0000, 11: 0x7c0000 }[family.generation]
              : 0;
          const word =
            fixed | (Math.floor(index / TRIES) << shift) | (index % TRIES < 2 ? first : first & ~(masks[1] && 0xff00));
          const third = family.generation === 12 && [0x31, 0x3b].includes(fixed >>> 26) ? next() & 0x7fffff7e : NOP;
          return [word, masks[1] ? second | noBase : 0x12345678, third, ...Array(SLOT_WORDS - 3).fill(NOP)];
        }),
      );
      const code = new DataView(Uint32Array.from(slots.flat()).buffer);
      const object = compile(
        "words.s",
        slots.map((slot) => `.long ${slot.map((word) => word >>> 0)}`).join("\n"),
        target,
        ["-c"],
      );
      const listing = disassemble(object, width).filter(
        ({ address, text }) => address % (4 * SLOT_WORDS) === 0 && !/^\.long|^v_illegal|\/\*/.test(text),
      );
      const program = new Program(family, { address: 0, bytes: code });
      function runs(instruction) {
        try {
          return program.translate(instruction, 0) !== undefined;
        } catch (error) {
          if (error instanceof IllegalInstruction) return false;
          throw error;
        }
      }
      const differences = new Map();
      const names = new Set();
      for (const listed of listing) {
        const instruction = decode(family, code, listed.address);
        names.add(instruction.name);
        // What it does not run needs only the right name.
        const wrong = runs(instruction)
          ? difference(instruction, listed, family, width)
          : !listed.text.startsWith(instruction.name) && listed.text;
        if (wrong) differences.set(instruction.name, wrong);
      }
      expect(differences.size, [...differences.values()].join("\n")).toBe(0);
      expect(names.size).toBeGreaterThan(950);
    },
  );
});
