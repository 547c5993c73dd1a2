/**
 * Measures `Math` on the WebGPU device, beside WGSL's own functions, and shows what it does with special values.
 *
 *   npx tsx --conditions=@offload-ts/source scripts/accuracy.ts [SAMPLES]
 */

import plugin from "@offload-ts/backend-webgpu";
import { kernel } from "@offload-ts/compiler";
import { createRuntime, kernelFromImages } from "@offload-ts/core";

const THREADS = 256;
const SAMPLES = Math.ceil(Number(process.argv[2] ?? 2 ** 19) / THREADS) * THREADS;
const EXPONENT_BITS = 0x7f800000;
const PARAMS = { a: "f32[]", b: "f32[]", y: "f32[]" } as const;

const UNARY = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log log2 sqrt".split(" ");

/** Each formula, and WGSL's spelling where it has one. */
const FORMULAS: readonly (readonly [string, string?])[] = [
  ["a / b", "a / b"],
  ["a % b", "a % b"],
  ...UNARY.map((name) => [`Math.${name}(a)`, `${name}(a)`] as const),
  ...["expm1", "log1p", "log10", "cbrt"].map((name) => [`Math.${name}(a)`] as const),
  ["Math.atan2(a, b)", "atan2(a, b)"],
  ["Math.abs(a) ** b", "pow(abs(a), b)"],
  ["Math.hypot(a, b)", "length(vec2(a, b))"],
];

const SPECIAL_CASES: readonly (readonly [string, number, number])[] = [
  ["a / b", 1, 0],
  ["a / b", 0, 0],
  ["a * b", 3e38, 2],
  ["a - b", Infinity, Infinity],
  ["a * 0", Infinity, 0],
  ["a + 0", -0, 0],
  ["Math.min(a, b)", NaN, 1],
  ["Number.isNaN(a + b) ? 1 : 0", NaN, 1],
  ["a !== b ? 1 : 0", NaN, 1],
  ["!(a < b) ? 1 : 0", NaN, 1],
  ["a < b ? a : b", 1, NaN],
  ["Math.atan2(a, b)", NaN, 1],
  ["a * b", 1e-30, 1e-10],
  ["a + b", 1e-40, 1e-40],
  ["a + b - a", 2 ** 25, 1],
];

const runtime = await createRuntime({ plugins: [plugin], device: "webgpu" });
const device = runtime.device();

/** Half lie near 1, and half are spread over the exponents from -60 to 60. Both signs. */
function operands(seed: number): Float32Array {
  let state = seed;
  const random = (): number => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return Float32Array.from({ length: SAMPLES }, () => {
    const width = random() < 0.5 ? 7 : 60;
    return (random() < 0.5 ? -1 : 1) * 2 ** (width * (2 * random() - 1));
  });
}

async function inKernel(formula: string, a: Float32Array, b: Float32Array): Promise<Float32Array> {
  const body = new Function("p", "{ i }", `const a = p.a[i], b = p.b[i]; p.y[i] = ${formula};`);
  const y = new Float32Array(a.length);
  await device.run(kernel(PARAMS, body as () => void), y.length, { a, b, y });
  return y;
}

async function inWgsl(formula: string, a: Float32Array, b: Float32Array): Promise<Float32Array> {
  const data = `
    @group(0) @binding(0) var<storage> left: array<f32>;
    @group(0) @binding(1) var<storage> right: array<f32>;
    @group(0) @binding(2) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(${THREADS}) fn main(@builtin(global_invocation_id) id: vec3u) {
      let a = left[id.x];
      let b = right[id.x];
      y[id.x] = ${formula};
    }`;
  const shader = kernelFromImages({ entry: "main", params: PARAMS, images: [{ format: "wgsl", data }] });
  const y = new Float32Array(a.length);
  await device.run(shader, { teams: [y.length / THREADS], threads: [THREADS] }, { a, b, y });
  return y;
}

/** In units in the last place, over the results that are normal numbers. */
function worstError(actual: Float32Array, exact: Float64Array): string {
  const exponents = new Uint32Array(new Float32Array(exact).buffer).map((bits) => bits & EXPONENT_BITS);
  const powers = new Float32Array(exponents.buffer);
  let worst = 0;
  for (let at = 0; at < exact.length; at++) {
    if (powers[at] === 0 || powers[at] === Infinity) continue;
    const error = (Math.abs(actual[at]! - exact[at]!) / powers[at]!) * 2 ** 23;
    worst = Math.max(worst, Number.isNaN(error) ? Infinity : error);
  }
  return worst < 1000 ? worst.toFixed(2) : worst.toExponential(0);
}

const [a, b] = [operands(20261), operands(77003)];
console.log(`${device.manifest.description}: the worst error in ${SAMPLES} samples, in units in the last place`);
for (const [formula, builtIn] of FORMULAS) {
  const exactly = new Function("a", "b", `return ${formula};`) as (a: number, b: number) => number;
  const exact = new Float64Array(a).map((value, at) => exactly(value, b[at]!));
  const own = worstError(await inKernel(formula, a, b), exact);
  const wgsl = builtIn ? `WGSL ${worstError(await inWgsl(builtIn, a, b), exact)}` : "";
  console.log(`${formula.padEnd(18)} kernel ${own.padEnd(8)} ${wgsl}`);
}

const specials = [];
for (const [formula, left, right] of SPECIAL_CASES) {
  const [result] = await inKernel(formula, Float32Array.of(left), Float32Array.of(right));
  specials.push({ formula, a: left, b: right, result });
}
console.table(specials);
await runtime.close();
