import { instructionsOf } from "./instructions.ts";
import { fuses, type Isa, vectorBytesOf } from "./isa.ts";

const SCALARS = {
  i8: "signed char",
  u8: "unsigned char",
  i16: "short",
  u16: "unsigned short",
  i32: "int",
  u32: "unsigned",
  i64: "long long",
  u64: "unsigned long long",
  f32: "float",
  f64: "double",
};

/**
 * The types and the small functions that one kernel uses. It includes no header: `immintrin.h` alone takes several
 * times as long to compile as a kernel does.
 *
 * `vf32` and its like fill one register. A unit is the lanes of one such register of 32 bits, and so two of 64. `mask`
 * covers a unit, and `halfmask` one register of 64 bits. `hf32` is half a register, `vu8` a unit of bytes, and
 * `wu8` two units of them, which widen to one register of `wu16`.
 */
export class Prelude {
  readonly isa: Isa;
  readonly unit: number;
  readonly fuses: boolean;
  private readonly instructions: ReadonlyMap<string, readonly string[]>;
  private readonly functions = new Map<string, string>();

  constructor(isa: Isa) {
    this.isa = isa;
    this.unit = vectorBytesOf(isa) / 4;
    this.fuses = fuses(isa);
    this.instructions = instructionsOf(isa);
  }

  /**
   * A call of a function, which is defined on first use. `signature` is its type, with named parameters. `portable` is
   * its body for a compiler that has no instruction for it.
   */
  call(name: string, signature: string, portable: () => string, ...args: string[]): string {
    if (!this.functions.has(name)) {
      // The body comes first, so that the functions which it calls are defined before it.
      const body = this.bodyOf(name, portable);
      this.functions.set(name, `INLINE ${signature.replace("(", `${name}(`)} {\n${body}\n}`);
    }
    return `${name}(${args.join(", ")})`;
  }

  private bodyOf(name: string, portable: () => string): string {
    const lines: string[] = [];
    const finish = (last: string): string =>
      lines.length ? [...lines, "#else", `  ${last}`, "#endif"].join("\n") : `  ${last}`;
    for (const body of this.instructions.get(name) ?? []) {
      const builtins = new Set(body.match(/__builtin_(ia32_|nontemporal_)\w*/g));
      if (builtins.size === 0) return finish(body);
      const test = [...builtins].map((builtin) => `__has_builtin(${builtin})`).join(" && ");
      lines.push(`#${lines.length ? "elif" : "if"} ${test}`, `  ${body}`);
    }
    return finish(portable());
  }

  toString(): string {
    const bytes = this.unit * 4;
    const vector = (element: string, name: string, size: number): string =>
      `typedef ${element} ${name} __attribute__((vector_size(${size})));`;
    const inBits = this.isa === "avx512";
    return [
      "#ifndef __has_builtin\n#define __has_builtin(name) 0\n#endif",
      "#define INLINE static inline __attribute__((always_inline))",
      ...Object.entries(SCALARS).map(([name, type]) => {
        const size = Math.min(bytes, (this.unit * Number(name.slice(1))) / 8);
        return `typedef ${type} ${name}; ${vector(name, `v${name}`, size)}`;
      }),
      ["i32", "u32", "f32"].map((name) => vector(name, `h${name}`, bytes / 2)).join("\n"),
      ["i8", "u8"].map((name) => vector(name, `w${name}`, bytes / 2)).join("\n"),
      vector("u16", "wu16", bytes),
      // The types that x86 builtins insist on.
      ...[16, 32, 64].map(
        (size) => `${vector("char", `chars${size}`, size)} ${vector("short", `shorts${size / 2}`, size)}`,
      ),
      vector("i64", "longs2", 16),
      "typedef f32 piece __attribute__((vector_size(16), aligned(1)));",
      `typedef ${inBits ? "u16" : "vi32"} mask; typedef ${inBits ? "u8" : "vi64"} halfmask;`,
      ...this.functions.values(),
    ].join("\n");
  }
}
