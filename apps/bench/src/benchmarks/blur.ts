import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript, randomBytes } from "../data.ts";
import { shapeOf } from "../sizes.ts";

const params = { blurred: "u8[]", image: "u8[]", width: "i32", height: "i32" } as const;

type Images = { blurred: Uint8Array; image: Uint8Array; width: number; height: number };

function average({ blurred, image, width, height }: Images, i: number, j: number): void {
  let sum = 0;
  for (let down = -1; down <= 1; down++) {
    const row = Math.min(Math.max(i + down, 0), height - 1);
    for (let across = -1; across <= 1; across++) {
      sum += image[row * width + Math.min(Math.max(j + across, 0), width - 1)]!;
    }
  }
  blurred[i * width + j] = sum / 9;
}

/** The mean of 3 by 3 pixels of a grey image, whose edges repeat. */
export const blur: Benchmark<Images> = {
  name: "blur",
  params,
  kernel: kernel(params, (images, { i, j }) => average(images, i, j), { uses: () => [average] }),
  outputs: ["blurred"],
  boundBy: "memory",
  problem(size, odd) {
    const [width, height] = shapeOf(size, odd, { small: [70, 40], cpu: [3840, 2160], gpu: [7680, 4320] });
    const pixels = width * height;
    const args = { blurred: new Uint8Array(pixels), image: randomBytes(pixels), width, height };
    return { range: [height, width], args, bytes: 2 * pixels, flops: 0 };
  },
  javascript(images) {
    for (let i = 0; i < images.height; i++) for (let j = 0; j < images.width; j++) average(images, i, j);
    return undefined;
  },
  checker: (args) => likeJavaScript(blur, args),
};
