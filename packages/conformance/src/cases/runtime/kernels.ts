/** Small kernels for the cases that are about the runtime. */
import { kernel } from "../../harness/trial.ts";

export const add = kernel({ amount: "i32", x: "i32[]" }, ({ amount, x }, { i }) => {
  x[i] += amount;
});

export const assign = kernel({ from: "i32[]", to: "i32[]" }, ({ from, to }, { i }) => {
  to[i] = from[i];
});

export const total = kernel({ x: "i32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });

/** Takes a while, and gives a different result if launches change places or overlap. */
export const churn = kernel({ rounds: "i32", key: "i32", x: "i32[]" }, ({ rounds, key, x }, { i }) => {
  let value = x[i];
  for (let round = 0; round < rounds; round++) value = Math.imul(value, 31) ^ key;
  x[i] = value;
});

export function churned(start: number, rounds: number, key: number): number {
  let value = start;
  for (let round = 0; round < rounds; round++) value = Math.imul(value, 31) ^ key;
  return value;
}

/** Fails on the device, after a delay, if `flag[0]` is not 0. */
export const failIf = kernel({ flag: "i32[]" }, ({ flag }) => {
  let value = flag[0];
  for (let round = 0; round < 20_000; round++) value = Math.imul(value, 3);
  if (value !== 0) throw new Error("the flag is set");
});
