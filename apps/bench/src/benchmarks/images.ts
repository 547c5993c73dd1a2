import { randomBytes, randomReals } from "../data.ts";
import { plainLoop, sumTolerance } from "../plain-loop.ts";
import { shapeOf } from "../sizes.ts";

type Extents = Record<"height" | "width", number>;

/** A layer of 3 by 3 filters with zero padding, over images stored one channel after another. */
export const convolution = plainLoop<Record<"y" | "x" | "weights", Float32Array> & Extents & { channels: number }>({
  name: "convolution",
  params: { y: "f32[]", x: "f32[]", weights: "f32[]", channels: "i32", height: "i32", width: "i32" },
  output: "y",
  boundBy: "arithmetic",
  body: ({ y, x, weights, channels, height, width }, { i, j, k }) => {
    let sum = 0;
    for (let channel = 0; channel < channels; channel++) {
      for (let down = 0; down < 3; down++) {
        for (let across = 0; across < 3; across++) {
          const row = j + down - 1;
          const col = k + across - 1;
          if (row >= 0 && row < height && col >= 0 && col < width) {
            const weight = weights[((i * channels + channel) * 3 + down) * 3 + across]!;
            sum += weight * x[(channel * height + row) * width + col]!;
          }
        }
      }
    }
    y[(i * height + j) * width + k] = sum;
  },
  data(size, odd) {
    const [height, width, filters, channels] = shapeOf(size, odd, {
      small: [7, 19, 5, 3],
      cpu: [128, 128, 64, 64],
      gpu: [128, 128, 64, 64],
    });
    const [x, weights] = [randomReals(channels * height * width), randomReals(filters * channels * 9)];
    return { y: new Float32Array(filters * height * width), x, weights, channels, height, width };
  },
  range: ({ y, height, width }) => [y.length / (height * width), height, width],
  flops: ({ y, channels }) => 18 * channels * y.length,
  // cuDNN may choose Winograd's algorithm, which rounds worse than a sum does.
  tolerance: ({ channels }) => 4 * sumTolerance(9 * channels),
});

/** Below the byte that the poison becomes, so that no mean of pixels is mistaken for it. */
const LEVELS = 192;

/** A 3 by 3 binomial blur of an image whose red, green and blue bytes are interleaved, and whose edges repeat. */
export const rgbFilter = plainLoop<Record<"filtered" | "image", Uint8Array> & Extents>({
  name: "rgb-filter",
  params: { filtered: "u8[]", image: "u8[]", height: "i32", width: "i32" },
  output: "filtered",
  boundBy: "memory",
  body: ({ filtered, image, height, width }, { i, j }) => {
    for (let colour = 0; colour < 3; colour++) {
      let sum = 0;
      for (let down = -1; down <= 1; down++) {
        const row = Math.min(Math.max(i + down, 0), height - 1);
        for (let across = -1; across <= 1; across++) {
          const col = Math.min(Math.max(j + across, 0), width - 1);
          sum += (2 - Math.abs(down)) * (2 - Math.abs(across)) * image[3 * (row * width + col) + colour]!;
        }
      }
      filtered[3 * (i * width + j) + colour] = sum >> 4;
    }
  },
  data(size, odd) {
    const [height, width] = shapeOf(size, odd, { small: [13, 37], cpu: [2160, 3840], gpu: [4320, 7680] });
    const image = randomBytes(3 * height * width);
    for (let i = 0; i < image.length; i++) image[i] = (image[i]! * LEVELS) >> 8;
    return { filtered: new Uint8Array(image.length), image, height, width };
  },
  range: ({ height, width }) => [height, width],
  flops: () => 0,
});
