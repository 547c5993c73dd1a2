import { createRuntime, kernel } from "offload-ts";

const saxpy = kernel({ a: "f32", x: "f32[]", y: "f32[]" }, ({ a, x, y }, { i }) => {
  y[i]! += a * x[i]!;
});

const x = Float32Array.from({ length: 1_000_000 }, (_, i) => i);
const y = new Float32Array(x.length).fill(1);

const device = (await createRuntime()).device();
await device.run(saxpy, y.length, { a: 2, x, y });
console.log(device.id, y.subarray(0, 4)); // 1, 3, 5, 7
