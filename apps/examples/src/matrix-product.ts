// A matrix product in which each team loads tiles into its shared memory, and its threads all read them from there.
import { createRuntime, kernel } from "offload-ts";

const [rows = 1024, inner = rows, columns = rows] = process.argv.slice(2).map(Number);
if (![rows, inner, columns].every((n) => Number.isInteger(n) && n > 0)) {
  console.error("Usage: node matrix-product.js [rows] [inner] [columns], with positive whole numbers");
  process.exit(2);
}

const TILE = 16;

const multiply = kernel(
  { a: "f32[][]", b: "f32[][]", c: "f32[][]" },
  ({ a, b, c }, { team, thread, shared, barrier }) => {
    const tileA = shared("f32", TILE * TILE);
    const tileB = shared("f32", TILE * TILE);
    const { x, y } = thread;
    const [row, column] = [team.y * TILE + y, team.x * TILE + x];

    let sum = 0;
    for (let start = 0; start < b.length; start += TILE) {
      // Tiles that hang over an edge are padded with zeros.
      tileA[y * TILE + x] = a[row]?.[start + x] ?? 0;
      tileB[y * TILE + x] = b[start + y]?.[column] ?? 0;
      barrier(); // The tiles are complete.
      for (let k = 0; k < TILE; k++) sum += tileA[y * TILE + k]! * tileB[k * TILE + x]!;
      barrier(); // Everyone has finished reading them.
    }
    if (row < c.length && column < c[row]!.length) c[row]![column] = sum;
  },
  { threads: [TILE, TILE], uses: () => [TILE] },
);

const a = { data: Float32Array.from({ length: rows * inner }, (_, n) => (n % 7) - 2), shape: [rows, inner] };
const b = { data: Float32Array.from({ length: inner * columns }, (_, n) => (n % 11) - 4), shape: [inner, columns] };
const c = new Float32Array(rows * columns);

const device = (await createRuntime()).device();
const teams = [Math.ceil(columns / TILE), Math.ceil(rows / TILE)] as const;
await device.run(multiply, { teams }, { a, b, c: { data: c, shape: [rows, columns] } });

console.log(`Multiplied ${rows} x ${inner} by ${inner} x ${columns} on ${device.id}.`);
console.log(`The first entry is ${c[0]}, and the last is ${c.at(-1)}.`);
console.log(`Their squares all add up to ${c.reduce((sum, entry) => sum + entry ** 2, 0)}.`);
