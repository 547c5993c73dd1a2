// No function's own text can be read here, so this runs only if `Math` and the algorithms have all their tags.
import { createRuntime, kernel } from "offload-ts";
import { compact, scan, sort, topK } from "offload-ts/algorithms";

Function.prototype.toString = () => "(";

function everything(v: number): number {
  const circular = Math.sin(v) + Math.cos(v) + Math.tan(v) + Math.asin(v) + Math.acos(v) + Math.atan(v);
  const hyperbolic = Math.sinh(v) + Math.cosh(v) + Math.tanh(v) + Math.asinh(v) + Math.acosh(1 + v) + Math.atanh(v);
  const logarithmic = Math.log(v) + Math.log2(v) + Math.log10(v) + Math.log1p(v) + Math.exp(v) + Math.expm1(v);
  return circular + hyperbolic + logarithmic + Math.atan2(v, 2) + Math.cbrt(v) + Math.hypot(v, 1) + v ** v + (7 % v);
}

const runtime = await createRuntime({ plugins: ["cpu", "nvptx-sim"] });
const device = runtime.device("cpu:wasm");
for (const real of ["f32", "f64"] as const) {
  const sum = kernel({ v: "f32" }, ({ v }) => everything(v) + 0 * Math.random(), { reduce: "+", real });
  console.log(Math.abs((await device.run(sum, 1, { v: 0.375 })) - everything(0.375)) < 1e-4);
}

// A CPU and a GPU get different kernels.
for (const on of [device, runtime.device("nvptx-sim")]) {
  const [keys, out, least] = [Float32Array.of(3, 1, 2), new Float32Array(3), 2];
  await sort(on, keys);
  await scan(on, out, keys, { op: { identity: 0, combine: (a, b) => a + b + 0 * least } });
  const kept = await compact(on, new Float32Array(3), keys, (key) => key >= least);
  console.log(`${keys} ${out} ${kept} ${(await topK(on, out, 1)).values}`);
}
