/** Shaped arrays and structs. Compiled against the built declarations, never run. A line marked as an error must be one. */
import { createRuntime, kernel, kernelFromImages, type Shaped, type StructValue, struct } from "offload-ts";

type Equal<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Equal<Actual, Expected>): void };

const device = (await createRuntime()).device();
const data = new Float32Array(6);
const matrix: Shaped<Float32Array> = { data, shape: [2, 3] };

export const rows = kernel({ a: "f32[][]", cube: "i64[][][]" }, ({ a, cube }, { i, j }) => {
  typeOf(a[i]).is<Float32Array | undefined>(true);
  typeOf(cube[i]![j]![0]).is<bigint | undefined>(true);
  a[i]![j] = a.length;
  // @ts-expect-error a row cannot be replaced
  a[i] = a[j]!;
});
const cube = { data: device.alloc("i64", 8), shape: [2, 2, 2], stride: [1, 2, 4], offset: 0 };
device.run(rows, [2, 3], { a: matrix, cube });
// @ts-expect-error a flat array has no shape
device.run(rows, [2, 3], { a: data, cube });
// @ts-expect-error the data has another type
device.run(rows, [2, 3], { a: cube, cube });

device.copy(matrix, { data: device.alloc("f32", 6), shape: [2, 3], stride: [1, 2] });
device.copy(data, matrix);
device.fill(cube, 1n);
device.update({ from: [matrix] });
// @ts-expect-error the types differ
device.copy(matrix, cube);
// @ts-expect-error only its data can be mapped
device.enter({ to: [matrix] });

export const Point = struct({ x: "f32", y: "f32" });
export const Body = struct({ mass: "f32", id: "u64", at: Point });
type Body = { mass: number; id: bigint; at: { x: number; y: number } };
// @ts-expect-error no such type
struct({ on: "bool" });

export const move = kernel({ bodies: Body.array, wind: Point }, ({ bodies, wind }, { i, atomicAdd }) => {
  typeOf(bodies[i]!).is<Body>(true);
  bodies[i]!.at.x += wind.x;
  bodies[i] = { mass: 1, id: 2n, at: wind };
  typeOf(atomicAdd(bodies[0]!, "id", 1n)).is<bigint>(true);
  // @ts-expect-error no such field
  atomicAdd(bodies[0]!.at, "z", 1);
  // @ts-expect-error an argument cannot be changed
  wind.x = 0;
});
const [bodies, wind] = [Body.alloc(4), { x: 1, y: 2 }];
typeOf(bodies.get(0)).is<StructValue<typeof Body>>(true);
typeOf((await device.from(bodies).read()).get(0)).is<Body>(true);
device.data({ tofrom: [bodies] }, () => device.run(move, 4, { bodies, wind }));
device.run(move, 4, { bodies: device.alloc(Body, 4).subarray(1), wind });
device.copy(device.alloc(Body, 4), bodies);
device.fill(device.alloc(Point, 4), wind);
// @ts-expect-error they are other structs
device.run(move, 4, { bodies: Point.alloc(4), wind });
// @ts-expect-error y is missing
device.run(move, 4, { bodies, wind: { x: 1 } });
// @ts-expect-error they are other structs
device.copy(Point.alloc(4), bodies);

const foreign = kernelFromImages({
  entry: "k",
  params: { bodies: Body.array, wind: Point },
  access: { bodies: "read" },
  images: [],
});
device.run(foreign, { teams: [1], threads: [4] }, { bodies, wind });
