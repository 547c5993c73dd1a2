/**
 * Measures the error of `Math` on real devices, and prints the table in docs/math.md.
 * Usage: npx tsx --conditions=@offload-ts/source scripts/math/measure.ts [samples] [device...]
 */
import { createRuntime, type Device, kernel } from "../../../offload-ts/src/index.ts";
import type { MathFunction } from "../../src/ir/types.ts";
import { LIBRARY } from "../../src/math/library.ts";
import { worstError } from "../../test/math/error.ts";
import { nearQuadrantEdges, type Reals, type RealType, samples } from "../../test/math/samples.ts";

const [count = "1000000", ...named] = process.argv.slice(2);
const SUSPECTS = 1000;

async function evaluate(device: Device, name: MathFunction, type: RealType, x: Reals, y: Reals): Promise<Reals> {
  const call = name === "fmod" ? "x % y" : `Math.${name}(${LIBRARY[name].f32.length === 2 ? "x, y" : "x"})`;
  const fn = new Function("x", "y", `return ${call}`) as (x: number, y: number) => number;
  const apply = kernel(
    { x: `${type}[]`, y: `${type}[]`, got: `${type}[]` },
    ({ x, y, got }, { i }) => {
      got[i] = fn(x[i]!, y[i]!);
    },
    { uses: () => [fn] },
  );
  const got = x.slice();
  await device.run(apply, x.length, { x, y, got });
  return got;
}

const selectors = named.length > 0 ? named : ["cpu:native", "cpu:wasm"];
const runtimes = await Promise.all(selectors.map((device) => createRuntime({ device })));
const types: RealType[] = ["f32", "f64"];

const headings = types.flatMap((type) => selectors.map((selector) => `${type}, \`${selector}\``));
console.log(`| Function | ${headings.join(" | ")} |\n|${" --- |".repeat(headings.length + 1)}`);
for (const name of Object.keys(LIBRARY) as MathFunction[]) {
  const cells: string[] = [];
  for (const type of types) {
    const { x, y } = samples(name, type, Number(count));
    if (["sin", "cos", "tan"].includes(name)) x.set(nearQuadrantEdges(type).subarray(0, x.length));
    for (const runtime of runtimes) {
      const got = await evaluate(runtime.device(), name, type, x, y);
      const worst = worstError(name, type, { x, y, got }, SUSPECTS);
      cells.push((Math.ceil(worst.error * 100) / 100).toFixed(2));
      if (worst.error > 4) {
        console.error(`${name} in ${type} on ${runtime.device().id} is out of bounds:`, worst);
        process.exitCode = 1;
      }
    }
  }
  console.log(`| \`${name === "fmod" ? "%" : name}\` | ${cells.join(" | ")} |`);
}
