import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../test-support/tools.ts";
import { FLAGS } from "../../src/c/index.ts";
import { Prelude } from "../../src/c/prelude.ts";
import { bitmask, compare } from "../../src/c/registers.ts";
import { canRun } from "./harness.ts";

const MASKS = ["k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7"];
const GENERAL = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];

test.runIf(canRun("avx512") && needs("gcc"))("a mask that is spilled to a dirty stack gains no lanes", () => {
  const prelude = new Prelude("avx512");
  const bits = bitmask(prelude, "i32", compare(prelude, "lt", "i32", "pair[0]", "pair[1]"));
  const source = `${prelude}
    int visited;
    __attribute__((noipa)) void dirty(void) { volatile char bytes[4096]; for (int i = 0; i < 4096; i++) bytes[i] = -1; }
    __attribute__((noipa)) void visit(int lane) { visited++; }
    __attribute__((noipa)) void each(vi32 *pair) {
      u32 left = ${bits};
      __asm__ volatile("" ::: ${[...MASKS, ...GENERAL].map((name) => `"${name}"`)});
      for (; left; left &= left - 1) visit(__builtin_ctz(left));
    }
    int main(void) { vi32 pair[2] = {{0}, {1, 0, 1}}; dirty(); each(pair); __builtin_printf("%d", visited); }`;
  const folder = mkdtempSync(join(tmpdir(), "offload-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const program = join(folder, "masks");
  execFileSync("gcc", ["-march=x86-64-v4", ...FLAGS, "-O2", "-x", "c", "-", "-o", program], { input: source });
  expect(execFileSync(program, { encoding: "utf8" })).toBe("2");
});
