import { createRuntime, kernel } from "offload-ts";

const saxpy = kernel({ a: "f32", x: "f32[]", y: "f32[]" }, ({ a, x, y }, { i }) => {
  y[i] += a * x[i];
});

/** For the test to call. */
globalThis.example = async (options) => {
  const runtime = await createRuntime(options);
  const device = runtime.device();
  const x = Float32Array.of(1, 2, 3);
  const y = Float32Array.of(10, 20, 30);
  await device.run(saxpy, y.length, { a: 2, x, y });
  return { device: device.id, y: [...y], skipped: runtime.skipped };
};
