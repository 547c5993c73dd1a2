// Finds the embeddings that are most like a query, among a million that are stored as f16.
import { createRuntime, kernel } from "offload-ts";
import { topK } from "offload-ts/algorithms";

const [count, width, k] = [Number(process.argv[2] ?? 1_000_000), 128, 5];
if (!Number.isInteger(count) || count < k) {
  console.error(`Usage: node vector-search.js [count], with a whole number of at least ${k}`);
  process.exit(2);
}

const randomise = kernel({ rows: "f16[][]" }, ({ rows }, { i, j }) => {
  rows[i]![j] = Math.random() - 0.5;
});
const cosines = kernel({ rows: "f16[][]", query: "f16[]", scores: "f32[]" }, ({ rows, query, scores }, { i }) => {
  const dot = (a: Float32Array, b: Float32Array) => a.reduce((sum, value, j) => sum + value * b[j]!, 0);
  scores[i] = dot(rows[i]!, query) / Math.sqrt(dot(rows[i]!, rows[i]!) * dot(query, query));
});

const device = (await createRuntime()).device();
const rows = { data: device.alloc("f16", count * width), shape: [count, width] };
const scores = device.alloc("f32", count);
device.run(randomise, [count, width], { rows }, { seed: 1 });

// The query is one of the embeddings, so that one should come first.
const wanted = Math.floor(count / 3);
device.run(cosines, count, { rows, query: rows.data.subarray(wanted * width, (wanted + 1) * width), scores });
const { values, indices } = await topK(device, scores, k);

console.log(`The nearest to embedding ${wanted} of ${count}, on ${device.id}:`);
for (const [rank, index] of indices.entries()) console.log(`${index} has the cosine ${values[rank]!.toFixed(4)}`);
