// No kernel here lists its outer names.
import { createRuntime, kernel } from "offload-ts";
import * as field from "./field.ts";

function tabulate(f: (x: number) => number) {
  return kernel({ y: "f64[]" }, ({ y }, { i }) => {
    for (const [at, weight] of [[i, 1]]) y[at!] = f(i / 7) * weight!;
  });
}

async function main(): Promise<void> {
  const runtime = await createRuntime({ plugins: ["cpu"] });
  const device = runtime.device("cpu:wasm");
  const along = (x: number): number => field.height(x, 0.3);
  const [heights, y] = [tabulate(along), new Float64Array(16)];
  const errors: number[] = [];
  for (const gain of [1, 2.5]) {
    field.settings.gain = gain;
    await device.run(heights, y.length, { y });
    errors.push(Math.max(...y.map((value, i) => Math.abs(value - along(i / 7)))));
  }
  const faulty = kernel({ x: "f32[]" }, ({ x }, { i }) => field.outside(x, i), { reduce: "+" });
  const refused = kernel({ x: "f32[]" }, ({ x }, { i }): void => {
    x[i] = (1 as number) + Date.now();
  });
  const messages: string[] = [];
  for (const each of [faulty, refused] as (typeof refused)[])
    await device.run(each, 2, { x: new Float32Array(2) }).catch((error) => messages.push(error.message));
  console.log(JSON.stringify({ errors, messages, unreached: field.unreached().length }));
  await runtime.close();
}

void main();
