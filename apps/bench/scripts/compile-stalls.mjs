// Usage: compile-stalls.mjs [DEVICE...]. Measures how long compiling holds up the event loop, in a new process for each
// kernel. Build first.
import { execFileSync } from "node:child_process";
import { createRuntime, kernel } from "offload-ts";
import { BENCHMARKS } from "../dist/benchmarks/index.js";
import { worstStall } from "./worst-stall.mjs";

const XY = { x: "f32[]", y: "f32[]" };
const arrays = (n) => ({ x: new Float32Array(n), y: new Float32Array(n) });
const repeated = (line, times) =>
  kernel(XY, new Function(`return ({ x, y }, { i }) => { let s = x[i];\n${`${line}\n`.repeat(times)} y[i] = s; }`)());

/** Each gives the work to time. `prepare` compiles all that a launch would, and runs nothing. */
const CASES = {
  ...Object.fromEntries(
    BENCHMARKS.map((benchmark) => [
      benchmark.name,
      (device) => {
        const { range, args } = benchmark.problem("small");
        return () => device.prepare(benchmark.kernel, range, args);
      },
    ]),
  ),
  "a launch, a new variant and a changed outer value": (device) => {
    const config = { rate: 0.5 };
    const body = ({ x, y }, { i }) => {
      y[i] = Math.exp(-config.rate * x[i]);
    };
    const decay = kernel(XY, body, { uses: () => [config] });
    return async () => {
      const { x, y } = arrays(64);
      await device.run(decay, 64, { x, y });
      await device.run(decay, 63, { x: x.subarray(1), y });
      config.rate = 0.25;
      await device.run(decay, 64, { x, y });
    };
  },
  "300 sines": (device) => prepared(device, repeated("s = Math.sin(s) + 1.5;", 300)),
  "5,000 lines": (device) => prepared(device, repeated("s = s * x[i] + 1.5;", 5000)),
};

function prepared(device, made) {
  return () => device.prepare(made, 64, arrays(64));
}

const args = process.argv.slice(2);
if (args[0] === "--one") {
  const [, id, name] = args;
  const runtime = await createRuntime({ device: id });
  const device = runtime.device();
  await device.fill(device.alloc("f32", 1), 0);
  console.log(Math.round(await worstStall(CASES[name](device))));
  await runtime.close();
} else {
  for (const id of args.length > 0 ? args : ["cpu:native", "cpu:wasm"]) {
    const stallOf = (name) => Number(execFileSync(process.execPath, [process.argv[1], "--one", id, name]));
    console.log(id, Object.fromEntries(Object.keys(CASES).map((name) => [name, stallOf(name)])));
  }
}
