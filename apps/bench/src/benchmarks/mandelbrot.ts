import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { steps: "i32[]", width: "i32", left: "f32", top: "f32", pitch: "f32", limit: "i32" } as const;

type View = { steps: Int32Array; width: number; left: number; top: number; pitch: number; limit: number };

const FLOPS_IN_STEP = 8;
const COARSE_WIDTH = 128;

/** Escape times over the whole Mandelbrot set: bound by arithmetic, with uneven loops. */
export const mandelbrot: Benchmark<View> = {
  name: "mandelbrot",
  params,
  kernel: kernel(params, ({ steps, width, left, top, pitch, limit }, { i, j }) => {
    const cx = left + j * pitch;
    const cy = top + i * pitch;
    let x = 0;
    let y = 0;
    let step = 0;
    while (step < limit && x * x + y * y <= 4) {
      const next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
      step++;
    }
    steps[i * width + j] = step;
  }),
  outputs: ["steps"],
  boundBy: "arithmetic",
  problem(size, odd) {
    const width = lengthOf(size, odd, { small: 70, cpu: 1024, gpu: 2048 });
    const [left, top] = [Math.fround(-2 - Math.random() / 100), Math.fround(-1.25 - Math.random() / 100)];
    const args = {
      steps: new Int32Array(width * width),
      width,
      left,
      top,
      pitch: Math.fround(2.5 / width),
      limit: 256,
    };
    return { range: [width, width], args, bytes: 4 * width ** 2, flops: FLOPS_IN_STEP * meanSteps(args) * width ** 2 };
  },
  javascript({ steps, width, left, top, pitch, limit }) {
    for (let i = 0; i < width; i++) {
      for (let j = 0; j < width; j++) {
        const cx = left + j * pitch;
        const cy = top + i * pitch;
        let x = 0;
        let y = 0;
        let step = 0;
        while (step < limit && x * x + y * y <= 4) {
          const next = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = next;
          step++;
        }
        steps[i * width + j] = step;
      }
    }
    return undefined;
  },
  // JavaScript computes in f64, and at the edge of the set the last bit decides.
  checker: (args) => likeJavaScript(mandelbrot, args, { excused: 0.01 }),
};

/** Estimated from a coarse picture of the same view. */
function meanSteps(view: View): number {
  const steps = new Int32Array(COARSE_WIDTH ** 2);
  mandelbrot.javascript({ ...view, steps, width: COARSE_WIDTH, pitch: (view.pitch * view.width) / COARSE_WIDTH });
  return steps.reduce((sum, count) => sum + count) / steps.length;
}
