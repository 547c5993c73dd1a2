/** A whole program: it runs the kernel once on the CPU, and fails if a pixel is wrong. */
import { createRuntime, kernel } from "offload-ts";
import { params, shade } from "./spheres.ts";

const scene = { image: new Float32Array(64 * 64), spheres: Float32Array.of(0, 0, 3, 1), count: 1, width: 64 };
const device = (await createRuntime({ policy: "disabled" })).device();
await device.run(kernel(params, shade), [64, 64], scene);

const centre = 32 * 64 + 32;
const actual = scene.image[centre]!;
shade(scene, { i: 32, j: 32 });
if (!(Math.abs(actual - scene.image[centre]!) < 1e-5)) throw new Error(`Wrong result: ${actual}`);
