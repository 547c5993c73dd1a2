import { expect, test } from "vitest";
import { onEachMachine, reference, summed } from "./harness.ts";
import { randomKernel, randomSchedule } from "./random-ir.ts";
import { randomRecords } from "./random-records.ts";

/** For a long run: KERNELS=500 SEED=1000 npx vitest run test/c/random.test.ts */
const [KERNELS, SEED] = [Number(process.env.KERNELS ?? 2), Number(process.env.SEED ?? 0)];

onEachMachine(({ execute, number }) => {
  const seeds = Array.from({ length: KERNELS }, (_, at) => SEED + number * KERNELS + at);
  test.each(seeds)("random kernel %i agrees with the interpreter", (seed) => {
    const { ir, range, args } = randomKernel(seed);
    const options = {
      schedule: randomSchedule(seed),
      fenceInFront: seed % 2 === 1,
      layout: seed % 11 === 10 ? "scalar" : undefined,
    };
    expect(summed(execute(ir, range, args, options))).toEqual(summed(reference(ir, range, args)));
  });
  test.each(seeds)("random records %i agree with the interpreter", (seed) => {
    const { ir, range, args } = randomRecords(seed);
    const options = { schedule: randomSchedule(seed), fenceInFront: seed % 2 === 1, optimise: "-O1" };
    expect(summed(execute(ir, range, args, options))).toEqual(summed(reference(ir, range, args)));
  });
});
