// Kernels can call functions and pass small objects. `uses` and `helper`
// list the outer names that each function needs.
import { type Device, helper, kernel } from "offload-ts";

type Vector = { x: number; y: number; z: number };

const SUN = { x: 0.53, y: 0.72, z: -0.45 };

function along(p: Vector, d: Vector, t: number): Vector {
  return { x: p.x + d.x * t, y: p.y + d.y * t, z: p.z + d.z * t };
}

/** How far p is from a ball that melts into a ring, over a floor. */
function distance({ x, y, z }: Vector): number {
  const ball = Math.sqrt(x * x + (y - 0.95) ** 2 + z * z) - 0.62;
  const radius = Math.sqrt(x * x + z * z) - 1;
  const ring = Math.sqrt(radius ** 2 + (y - 0.55 - 0.3 * x) ** 2) - 0.2;
  const melt = Math.max(0.5 - Math.abs(ball - ring), 0);
  return Math.min(Math.min(ball, ring) - melt * melt * 0.5, y);
}

function sunlight(p: Vector): number {
  let shadow = 1;
  for (let t = 0.05; t < 3; t += 0.08) {
    shadow = Math.min(shadow, (8 * distance(along(p, SUN, t))) / t);
  }
  const facing = (distance(along(p, SUN, 0.01)) - distance(p)) / 0.01;
  return Math.max(facing, 0) * Math.max(shadow, 0);
}
helper(sunlight, () => [SUN, along, distance]);

const render = kernel(
  { pixels: "u8c[]", size: "i32" },
  ({ pixels, size }, { i, j }) => {
    const [u, v] = [j / size - 0.5, 0.5 - i / size];
    const n = Math.hypot(u, v, 1.4);
    const ray = {
      x: u / n,
      y: (0.9 * v - 0.61) / n,
      z: (0.436 * v + 1.26) / n,
    };
    let p = { x: 0, y: 2.6, z: -4.1 };
    for (let step = 0; step < 96; step++) {
      const gap = distance(p);
      if (gap < 0.0005) break;
      p = along(p, ray, gap);
    }

    const sun = sunlight(p);
    const sky = 0.5 + 2 * distance({ x: p.x, y: p.y + 0.25, z: p.z });
    const fog = 1 / (1 + 0.06 * (p.x * p.x + p.z * p.z) ** 1.5);
    const tile = 0.16 + 0.07 * ((Math.floor(p.x) + Math.floor(p.z)) & 1);
    const paint = p.y < 0.002 ? [tile, tile, tile * 1.3] : [0.9, 0.3, 0.07];
    for (let c = 0; c < 3; c++) {
      const light = sun + Math.max(sky, 0) * (0.1 + 0.08 * c);
      pixels[4 * (i * size + j) + c] = 255 * Math.sqrt(paint[c] * light * fog);
    }
  },
  { name: "render", uses: () => [along, distance, sunlight] },
);

export default async function draw(device: Device, image: ImageData) {
  const size = image.width;
  await device.run(render, [size, size], { pixels: image.data, size });
}
