import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { interpret } from "@offload-ts/compiler/ir";
import { layoutOf, newPartials, planLaunch, toLanes } from "@offload-ts/compiler/lanes";
import { afterAll, describe } from "vitest";
import { noteSkip } from "../../../../test-support/skips.ts";
import { needs } from "../../../../test-support/tools.ts";
import { emitC, FLAGS, targetOf, WORKER } from "../../src/c/index.ts";

const X86 = {
  sse4: { flags: ["-march=x86-64-v2"], feature: "sse4_2" },
  avx2: { flags: ["-march=x86-64-v3"], feature: "avx2" },
  avx512: { flags: ["-march=x86-64-v4"], feature: "avx512vl" },
};
const UNDEFINED_BEHAVIOUR = ["-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"];
const QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"];
const CROSS = "aarch64-linux-gnu-gcc";

/** Each compiler with each instruction set. */
const MACHINES = [
  ...["gcc", "clang-19"].flatMap((cc) => [
    { cc, isa: "generic", flags: UNDEFINED_BEHAVIOUR },
    ...Object.entries(X86).map(([isa, { flags }]) => ({ cc, isa, flags })),
  ]),
  { cc: CROSS, isa: "neon", flags: [], runner: QEMU },
  { cc: "clang-19", isa: "neon", flags: ["--target=aarch64-linux-gnu"], runner: QEMU },
];

function run([program, ...args], input) {
  const result = spawnSync(program, args, { input, timeout: 100_000, maxBuffer: 2 ** 28 });
  if (result.status !== 0) throw new Error(`${program}: ${result.signal ?? result.status}\n${result.stderr}`);
  return result;
}

function bytesOf(array) {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

function copied(args) {
  return args.map((arg) => (typeof arg === "number" ? arg : arg.slice()));
}

/** What the interpreter makes of a launch, in the form that `execute` gives. */
export function reference(ir, range, given, fused = false) {
  const outcome = { args: copied(given), partials: [], news: [] };
  const report = {
    fault: (...words) => outcome.news.push(`fault ${words.join(" ")}`),
    log: (site, words) => outcome.news.push(["log", site, ...Array.from(words)].join(" ")),
    partials: (lists) => outcome.partials.push(...lists),
  };
  interpret(ir, { range, args: outcome.args, report, fused });
  return { ...outcome, news: outcome.news.sort() };
}

/** A schedule with vectors, even where scalars would be quicker: tests would otherwise seldom reach gathers. */
export function inVectors(target, { traversal, jam, depth, ...choices } = {}) {
  return { traversal, jam, depth, regions: [{ width: target.vectorBytes / 4, ...choices }] };
}

/** An outcome with its whole partials added up. */
export const summed = (outcome) => ({
  ...outcome,
  partials: outcome.partials.map((list) => list.reduce((a, b) => a + b, 0n)),
});

/** Whether programs for that instruction set can run here, on the processor or under emulation. */
export function canRun(isa) {
  const features = process.platform === "linux" ? readFileSync("/proc/cpuinfo", "utf8") : "";
  const runs = features !== "" && (!X86[isa] || features.includes(` ${X86[isa].feature}`));
  if (!runs) noteSkip(`this is not Linux on a processor with ${isa}`);
  return runs;
}

/** A suite for each machine. `execute` runs a launch there, on copies of its arrays. */
export function onEachMachine(define) {
  MACHINES.forEach(({ cc, isa, flags, runner = [] }, number) => {
    describe.runIf(canRun(isa) && needs(cc, ...(runner.length ? [CROSS, runner[0]] : [])))(`${cc} for ${isa}`, () => {
      let folder: string | undefined;
      afterAll(() => folder && rmSync(folder, { recursive: true }));
      const compile = (source, output, ...more) =>
        run([cc, ...flags, ...FLAGS, "-pipe", "-x", "c", "-", "-o", join(folder, output), ...more], source);

      function execute(ir, range, given, { layout, schedule, fenceInFront, optimise = "-O2" } = {}) {
        if (!folder) {
          folder = mkdtempSync(join(tmpdir(), "offload-test-"));
          compile(
            readFileSync(new URL("driver.c", import.meta.url), "utf8").replace("WORKER", WORKER),
            "driver",
            "-ldl",
          );
        }
        const target = targetOf(isa);
        const args = copied(given);
        const kernel = toLanes(
          ir,
          target,
          layout ?? layoutOf(ir, target, { range, args }),
          inVectors(target, schedule),
        );
        compile(emitC(kernel, isa), "kernel.so", optimise, "-fPIC", "-shared", "-lm");
        const { chunks, slots } = planLaunch(kernel, { range, args });
        const partials = newPartials(kernel, chunks);
        const arrays = [...partials, ...args].map((arg) => (typeof arg === "number" ? new Uint8Array() : bytesOf(arg)));
        const head = Float64Array.of(chunks, kernel.scratchBytes, slots.length, arrays.length, ...slots);
        const request = [head, ...arrays.flatMap((array) => [Float64Array.of(array.length), array])].map(bytesOf);
        const command = [
          ...runner,
          join(folder, "driver"),
          join(folder, "kernel.so"),
          ...(fenceInFront ? ["front"] : []),
        ];
        const { stdout, stderr } = run(command, Buffer.concat(request));
        let at = 0;
        for (const array of arrays) at += stdout.copy(array, 0, at, at + array.length);
        return { args, partials, news: stderr.toString().split("\n").filter(Boolean).sort() };
      }

      define({ execute, isa, number });
    });
  });
}
