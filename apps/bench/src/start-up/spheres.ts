export const params = { image: "f32[]", spheres: "f32[]", count: "i32", width: "i32" } as const;

export type Scene = { image: Float32Array; spheres: Float32Array; count: number; width: number };

/** The 30-line kernel whose compiling is timed. It casts a ray at spheres, and shades the nearest. */
export function shade({ image, spheres, count, width }: Scene, { i, j }: { i: number; j: number }): void {
  const x = (2 * j - width) / width;
  const y = (2 * i - width) / width;
  const scale = 1 / Math.sqrt(x * x + y * y + 1);
  const dx = x * scale;
  const dy = y * scale;
  let nearest = 1e30;
  let hit = -1;
  for (let s = 0; s < count; s++) {
    const cx = spheres[4 * s]!;
    const cy = spheres[4 * s + 1]!;
    const cz = spheres[4 * s + 2]!;
    const radius = spheres[4 * s + 3]!;
    const along = cx * dx + cy * dy + cz * scale;
    const inside = radius * radius - (cx * cx + cy * cy + cz * cz - along * along);
    if (inside < 0) continue;
    const distance = along - Math.sqrt(inside);
    if (distance > 0 && distance < nearest) {
      nearest = distance;
      hit = s;
    }
  }
  let light = 0.1;
  if (hit >= 0) {
    const up = (spheres[4 * hit + 1]! - nearest * dy) / spheres[4 * hit + 3]!;
    const back = (spheres[4 * hit + 2]! - nearest * scale) / spheres[4 * hit + 3]!;
    light += Math.max(0, 0.6 * up + 0.8 * back) / (1 + 0.01 * nearest);
  }
  image[i * width + j] = Math.min(light, 1);
}
