import { expect, test } from "vitest";
import { reference, summed } from "../c/harness.ts";
import { randomKernel, randomSchedule } from "../c/random-ir.ts";
import { randomRecords } from "../c/random-records.ts";
import { launch } from "./harness.ts";

/** For a long run: KERNELS=500 SEED=1000 npx vitest run test/wasm/random.test.ts */
const [KERNELS, SEED] = [Number(process.env.KERNELS ?? 20), Number(process.env.SEED ?? 0)];

function check(generate, seed) {
  const { ir, range, args } = generate(seed);
  expect(summed(launch(ir, range, args, seed % 2 ? 50 : 1e9, randomSchedule(seed)))).toEqual(
    summed(reference(ir, range, args)),
  );
}

const seeds = (count) => Array.from({ length: count }, (_, at) => SEED + at);

test.each(seeds(KERNELS))("random kernel %i agrees with the interpreter", (seed) => check(randomKernel, seed));
test.each(seeds(4 * KERNELS))("random records %i agree with the interpreter", (seed) => check(randomRecords, seed));
