/** Runs a generated shader as Metal would build it: as C++, through clang with -ffast-math. For teams of one thread. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PRELUDE = `
#include <stdio.h>
#include <stdlib.h>
typedef float f32; typedef int i32; typedef unsigned u32;
struct vec3u { u32 x, y, z; };
template <class T, int N> struct array { T at[N]; T &operator[](u32 i) { return at[i]; } T operator[](u32 i) const { return at[i]; } };
template <class T, class F> T bitcast(F x) { return __builtin_bit_cast(T, x); }
template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
f32 fma(f32 a, f32 b, f32 c) { return a * b + c; }
f32 inverseSqrt(f32 x) { return 1 / __builtin_sqrtf(x); }
${["floor", "ceil", "trunc", "sqrt"].map((name) => `#define ${name} __builtin_${name}f`).join("\n")}
#define round __builtin_rintf
#define abs __builtin_elementwise_abs
#define select choose
template <class T> T choose(T no, T yes, bool which) { return which ? yes : no; }
struct { u32 stopped; } status;`;

function translated(wgsl: string): string {
  const declared = (list: string): string =>
    list.replace(/@builtin\(\w+\)|,\s*$/g, "").replace(/(\w+): (\w+)/g, "$2 $1");
  const functions = [...wgsl.matchAll(/^fn (\w+)\(([^{]*)\)(?: -> (\w+))? \{\n(.*?)\n\}$/gms)].map(
    ([, name, params, result = "void", body]) => [`${result} ${name}(${declared(params)})`, body],
  );
  const tables = [
    ...wgsl.matchAll(/^(?:const|var<private>) (\w+)(?:: (array<.*?>))?(?: = (array<.*?>)?(?:array)?\((.*?)\))?;$/gms),
  ];
  return [
    ...tables.map(([, name, type, made, data = ""]) => `${type ?? made} ${name} = {{${data}}};`),
    ...functions.map(([head]) => `${head};`),
    ...functions.map(([head, body]) => `${head} {\n${body}\n}`),
  ]
    .join("\n")
    .replace(/\b(?:let|var) (\w+): (\w+)/g, "$2 $1")
    .replace(/\b(?:let|var) /g, "auto ")
    .replace(/\bloop \{/g, "for (;;) {")
    .replaceAll("switch 0 { default {", "switch (0) { default: {")
    .replace(/(?<![\w.+-])(\d+)f\b|(?<![\w.])-(\d+)f\b/g, (text) => text.replace("f", ".f"))
    .replace(/\b(\d+)i\b/g, "$1");
}

/** The kernel's parameters are `x` and `y`, both of f32, and it has no checks. Gives `y`. */
export function runWithFastMath({ text, signature }, teams: number, x: Float32Array, outputs: number): Float32Array {
  const names = [...text.matchAll(/^ {2}(\w+): u32,$/gm)].map(([, name]) => name);
  const holders = [...text.matchAll(/var<storage.*?> (\w+)/g)].map(([, name]) => name);
  const source = `${PRELUDE}
    struct { u32 ${names}; } params;
    f32 x[${x.length}], y[${outputs}], ${holders.map((name, at) => `*${name} = ${"xy"[signature.arrays[at].param]}`)};
    ${translated(text)}
    int main(int count, char **) {
      params.zero = count - 1;
      fread(x, 1, sizeof x, stdin);
      for (u32 team = 0; team < ${teams}; team++) offload_kernel({}, {team}, {${teams}, 1, 1});
      fwrite(y, 1, sizeof y, stdout);
    }`;
  const folder = mkdtempSync(join(tmpdir(), "offload-fast-math-"));
  try {
    const flags = ["-x", "c++", "-O3", "-ffast-math", "-march=native", "-fwrapv", "-w", "-fno-exceptions"];
    execFileSync("clang-19", [...flags, "-", "-o", "shader"], { cwd: folder, input: source });
    return new Float32Array(Uint8Array.from(execFileSync(join(folder, "shader"), { input: x })).buffer);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
