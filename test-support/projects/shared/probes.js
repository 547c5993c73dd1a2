// Every project runs these. Each probe is a kernel, and the plain JavaScript that gives its right answer.
import { vec3 } from "gl-matrix";
import { createRuntime, helper, kernel } from "offload-ts";
import { compact, sort } from "offload-ts/algorithms";
import { createNoise2D } from "simplex-noise";
import * as shapes from "./shapes.js";
import { area, perimeter, SIDES } from "./shapes.js";

const XY = { x: "f32[]", y: "f32[]" };
const x = Float32Array.from({ length: 64 }, (_, i) => (i + 1) / 80);

let seed = 1;
const noise = createNoise2D(() => {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
});

function allOfMath(v) {
  const circular = Math.sin(v) + Math.cos(v) + Math.tan(v) + Math.asin(v) + Math.acos(v) + Math.atan(v);
  const hyperbolic = Math.sinh(v) + Math.cosh(v) + Math.tanh(v) + Math.asinh(v) + Math.acosh(1 + v) + Math.atanh(v);
  const logarithmic = Math.log(v) + Math.log2(v) + Math.log10(v) + Math.log1p(v) + Math.exp(v) + Math.expm1(v);
  return circular + hyperbolic + logarithmic + Math.atan2(v, 2) + Math.cbrt(v) + Math.hypot(v, 1) + v ** v + (7 % v);
}

function patterns(v, scale = 2) {
  const [first, second] = [v, scale].map((each) => each + 1);
  const pair = { first, second };
  const point = { ...pair, third: 3 };
  return point.first * pair.second + point.third;
}

function loops(v) {
  const pair = [v, 2];
  let sum = 0;
  for (const each of pair.map((one) => one)) sum += each;
  return sum + Math.max(...pair);
}

const fence = helper(
  (v) => perimeter(v) + SIDES,
  () => [perimeter, SIDES],
);

class Spring {
  constructor(stiffness) {
    this.stiffness = stiffness;
  }

  force(stretch) {
    return -this.stiffness * area(stretch);
  }
}
const spring = new Spring(3);

function terrain(v) {
  return noise(v * 9, 0.5) + vec3.length(vec3.cross(vec3.create(), [v, 1, 0], [0, 2, v]));
}

const through = (f, options) => [
  kernel(XY, ({ x, y }, { i }) => void (y[i] = f(x[i])), { uses: () => [f], ...options }),
  f,
];

const PROBES = {
  math: through(allOfMath),
  math64: through(allOfMath, { real: "f64" }),
  listed: through(fence),
  patterns: through(patterns),
  loops: through(loops),
  bigint: through((v) => Number(BigInt(Math.floor(v * 64)) * 3n)),
  namespace: [
    kernel(XY, ({ x, y }, { i }) => void (y[i] = shapes.area(x[i]) + shapes.perimeter(x[i])), { uses: () => [shapes] }),
    (v) => area(v) + perimeter(v),
  ],
  unlisted: [kernel(XY, ({ x, y }, { i }) => void (y[i] = area(x[i]) + area(2))), (v) => area(v) + 4],
  instance: [kernel(XY, ({ x, y }, { i }) => void (y[i] = spring.force(x[i]))), (v) => spring.force(v)],
  npm: [kernel(XY, ({ x, y }, { i }) => void (y[i] = terrain(x[i]))), terrain],
  place: [kernel(XY, ({ x, y }, { i }) => void (y[i] = x[i + 1]))],
};

/** "right", or else what went wrong. */
export async function outcomeOf(device, [made, expected]) {
  const y = new Float32Array(x.length);
  try {
    await device.run(made, x.length, { x, y });
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
  const wrong = y.findIndex((value, i) => !(Math.abs(value - expected(x[i])) < 1e-4 * (1 + Math.abs(value))));
  return wrong < 0 ? "right" : `${y[wrong]} at ${wrong}, where JavaScript has ${expected(x[wrong])}`;
}

async function algorithmsOn(device) {
  const keys = Int32Array.of(3, -1, 2);
  await sort(device, keys);
  const result = `${await compact(device, keys, keys, (key) => key > 0)} of ${keys}`;
  return result === "2 of 2,3,3" ? "right" : result;
}

/** `hold` stands for how a framework keeps the runtime and the device. */
export async function probe({ more = {}, hold = (value) => value } = {}) {
  const runtime = hold(await createRuntime());
  const device = hold(runtime.device());
  const outcomes = {};
  for (const [name, each] of Object.entries({ ...PROBES, ...more })) outcomes[name] = await outcomeOf(device, each);
  outcomes.algorithms = await algorithmsOn(device).catch(String);
  const simulated = await createRuntime({ plugins: ["nvptx-sim"] });
  outcomes.simulator = await outcomeOf(simulated.device("nvptx-sim"), PROBES.listed);
  const skipped = runtime.skipped.map(({ reason }) => reason);
  await Promise.all([runtime.close(), simulated.close()]);
  return JSON.stringify({ device: device.id, outcomes, skipped });
}
