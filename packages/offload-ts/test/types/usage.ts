/** Compiled against the built declarations, never run. A line marked as an error must be one. */
import {
  createRuntime,
  type Device,
  type DeviceArray,
  kernel,
  kernelFromImages,
  loadBundle,
  OffloadError,
} from "offload-ts";

type Equal<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Equal<Actual, Expected>): void };

const device: Device = (await createRuntime()).device();
const [x, y, counts] = [new Float32Array(4), new Float32Array(4), new Int32Array(4)];

// Parameters are inferred.
const saxpy = kernel({ a: "f32", x: "f32[]", y: "f32[]" }, ({ a, x, y }, { i }) => {
  y[i]! += a * x[i]!;
});
kernel({ on: "bool", n: "u32", bytes: "u8c[]" }, ({ on, n, bytes }, item) => {
  typeOf(on).is<boolean>(true);
  typeOf(n).is<number>(true);
  typeOf(bytes[item.j]).is<number | undefined>(true);
  // @ts-expect-error a loop kernel has no teams
  item.barrier();
});
// @ts-expect-error no such type
kernel({ x: "f8[]" }, () => {});
// @ts-expect-error no such parameter
kernel({ x: "f32[]" }, ({ z }) => z);

// Halves are reals in the body and bits outside it, and 64-bit integers are BigInts.
const sized = kernel({ h: "f16[]", ids: "u64[]", seed: "i64" }, ({ h, ids, seed }, { i, atomicAdd, atomicMax }) => {
  typeOf(h[i]).is<number | undefined>(true);
  typeOf(ids[i]).is<bigint | undefined>(true);
  typeOf(atomicAdd(ids, i, seed)).is<bigint>(true);
  typeOf(atomicMax(h, i, 0.5)).is<number>(true);
  // @ts-expect-error a number is no BigInt
  atomicAdd(ids, i, 1);
});
const [bits, ids] = [new Uint16Array(4), new BigUint64Array(4)];
await device.run(sized, 4, { h: bits, ids, seed: 1n });
await device.run(sized, 4, { h: device.from(bits), ids: device.from(ids), seed: 1 });
await device.copy(device.alloc("bf16", 4), bits);
typeOf(device.from(bits)).is<DeviceArray<"u16">>(true);
// @ts-expect-error another format
device.run(sized, 4, { h: device.alloc("bf16", 4), ids, seed: 1n });
// @ts-expect-error signed elements
device.run(sized, 4, { h: bits, ids: new BigInt64Array(4), seed: 1n });

// Arguments are checked.
await device.run(saxpy, 4, { a: 2, x, y });
await device.run(saxpy, [2, 2], { a: 2, x: device.alloc("f32", 4).subarray(1), y: device.allocShared("f32", 4) });
// @ts-expect-error y is missing
device.run(saxpy, 4, { a: 2, x });
// @ts-expect-error b is not a parameter
device.run(saxpy, 4, { a: 2, b: 1, x, y });
// @ts-expect-error a is a number
device.run(saxpy, 4, { a: true, x, y });
// @ts-expect-error the wrong typed array
device.run(saxpy, 4, { a: 2, x: counts, y });
// @ts-expect-error the wrong DeviceArray
device.run(saxpy, 4, { a: 2, x: device.alloc("i32", 4), y });
// @ts-expect-error a plain array
device.run(saxpy, 4, { a: 2, x: [1, 2], y });
// @ts-expect-error a plain function
device.run(() => {}, 4, {});

// The range follows the kind of kernel.
const teams = kernel({ x: "f32[]" }, (_, { barrier }) => barrier(), { threads: [64] });
await device.run(teams, { teams: [2, 2] }, { x });
// @ts-expect-error a team kernel takes teams
device.run(teams, 4, { x });
// @ts-expect-error a loop kernel does not
device.run(saxpy, { teams: [1] }, { a: 2, x, y });
// @ts-expect-error three dimensions at most
device.run(saxpy, [1, 1, 1, 1], { a: 2, x, y });

// Results are inferred.
const sum = kernel({ x: "f32[]" }, ({ x }, { i }) => x[i]!, { reduce: "+" });
const span = kernel({ x: "f32[]" }, ({ x }, { i }) => ({ low: x[i]!, high: x[i]! }), {
  reduce: { low: "min", high: "max" },
});
typeOf(device.run(saxpy, 4, { a: 2, x, y })).is<Promise<void>>(true);
typeOf(await device.run(sum, 4, { x })).is<number>(true);
const extremes = await device.queue().run(span, 4, { x });
typeOf(extremes.low).is<number>(true);
const one = device.alloc("f32", 1);
typeOf(device.run(sum, 4, { x }, { into: one })).is<Promise<void>>(true);
typeOf(device.run(span, 4, { x }, { into: { low: one, high: one }, seed: 1 })).is<Promise<void>>(true);
typeOf(device.graph((queue) => queue.run(sum, 4, { x }, { into: one })).run({ times: 2 })).is<Promise<void>>(true);
// @ts-expect-error a record needs an array for each number
device.run(span, 4, { x }, { into: { low: one } });
// @ts-expect-error it has no reduction
device.run(saxpy, 4, { a: 2, x, y }, { into: one });
// @ts-expect-error no such reduction
extremes.middle;
// @ts-expect-error high is not returned
kernel({}, () => ({ low: 1 }), { reduce: { low: "min", high: "max" } });
// @ts-expect-error no such operator
kernel({}, () => 1, { reduce: "-" });
typeOf(await device.data({ to: [x] }, async () => "done" as const)).is<"done">(true);
typeOf(await device.callback(() => x.length)).is<number>(true);

// Memory.
using scratch = device.alloc("f32", 4);
typeOf(scratch).is<DeviceArray<"f32">>(true);
typeOf(device.allocShared("u8c", 4)).is<Uint8ClampedArray>(true);
await device.copy(scratch, x);
await device.copy(x, scratch);
await device.copy(device.alloc("u8", 1), new Uint8Array(1));
// @ts-expect-error the element types differ
device.copy(counts, scratch);
// @ts-expect-error a clause is a list
device.enter({ to: x });
// @ts-expect-error enter has no from
device.enter({ from: [x] });
// @ts-expect-error a DeviceArray needs no mapping
device.update({ to: [scratch] });

// Kernels that were compiled elsewhere.
const scale = kernelFromImages({
  entry: "scale",
  params: { x: "f32[]", n: "u64" },
  access: { x: "read" },
  images: [""],
});
await device.run(scale, { teams: [1], threads: [32], sharedBytes: 0 }, { x, n: 4n });
typeOf(await device.global(scale, "counter", "u32")).is<DeviceArray<"u32">>(true);
kernelFromImages({ entry: "reset", params: {}, images: scale });
// @ts-expect-error threads are missing
device.run(scale, { teams: [1] }, { x, n: 4 });
// @ts-expect-error n is no array
kernelFromImages({ entry: "scale", params: { x: "f32[]", n: "u64" }, access: { n: "read" }, images: [""] });
// @ts-expect-error only images have variables
device.global(saxpy, "counter", "u32");

// A bundle has the kernels of its source, with their types.
const bundle = loadBundle<{ saxpy: typeof saxpy; scale: typeof scale; size: number }>(new Uint8Array());
typeOf(bundle).is<{ readonly saxpy: typeof saxpy }>(true);
await device.run(loadBundle(new ArrayBuffer(0)).saxpy!, 4, { a: 2, x, y });

// Declarations can be written for all of these.
export { saxpy, scale, span, teams };
export const { devices, skipped } = await createRuntime();
export const facts = [device.memory, device.manifest, device.stats(), device.queue(), device.alloc("u8", 1)] as const;

// Options and errors.
// @ts-expect-error no such policy
createRuntime({ policy: "always" });
await device.finish().catch((error: unknown) => {
  // @ts-expect-error no such code
  if (error instanceof OffloadError) return error.code === "OOPS";
});

// So are those of other reductions, and the parameters of a combiner.
const summary = kernel({ x: "f32[]" }, ({ x }, { i }) => ({ best: x[i]!, any: i > 1, span: { low: x[i]! } }), {
  reduce: {
    best: "argmax",
    any: "||",
    span: { identity: { low: Infinity }, combine: (a, b) => ({ low: Math.min(a.low, b.low) }) },
  },
});
type Summary = { best: { value: number; index: number }; any: boolean; span: { low: number } };
typeOf(await device.run(summary, 4, { x }, { seed: 1 })).is<Summary>(true);
const affine = kernel({}, (_, { i }) => [2, i], {
  reduce: { identity: [1, 0], combine: ([a, b], [c, d]) => [a! * c!, b! * c! + d!] },
});
typeOf(await device.run(affine, 4, {})).is<[number, number]>(true);
// @ts-expect-error the body's result has another shape than the identity
kernel({}, () => ({ high: 1 }), { reduce: { identity: { low: 0 }, combine: (a) => a } });
kernel(
  {},
  (_, { teamReduce, teamScan, subgroup }) => {
    typeOf(teamReduce("||", subgroup.lane > 3)).is<boolean>(true);
    typeOf(teamScan("+", subgroup.shuffle(1, 0))).is<number>(true);
    // @ts-expect-error no such operator
    subgroup.reduce("-", 1);
  },
  { threads: [64] },
);
