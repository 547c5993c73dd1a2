import type { DeviceArray, Shaped } from "@offload-ts/core";
import { test, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { i32s } from "../../harness/data.ts";

type Layout = Required<Omit<Shaped, "data">> & { readonly stride: number[]; readonly offset: number };

const SIDE = 40;

function placesOf({ shape, stride, offset }: Layout): number[] {
  const along = (starts: number[], extent: number, axis: number): number[] =>
    starts.flatMap((start) => Array.from({ length: extent }, (_, at) => start + at * stride[axis]));
  return shape.reduce(along, [offset]);
}

/** A copy reads all its elements before it writes one. */
function copied(into: Int32Array, to: Layout, source: Int32Array, from: Layout): Int32Array {
  const [result, values] = [into.slice(), placesOf(from).map((at) => source[at])];
  for (const [at, place] of placesOf(to).entries()) result[place] = values[at];
  return result;
}

const counting = (first: number, length = SIDE * SIDE): Int32Array => i32s(length, (at) => first + at);

const tile = (offset: number, stride = [SIDE, 1]): Layout => ({ shape: [5, 7], stride, offset });
const column = (offset: number): Layout => ({ shape: [SIDE], stride: [SIDE], offset });

/** Destinations and their sources. Within one array, most of them overlap. */
const PAIRS: readonly (readonly [Layout, Layout])[] = [
  [tile(42), tile(1)],
  [tile(1), tile(42)],
  [tile(0), tile(0, [1, SIDE])],
  [tile(300, [-SIDE, -2]), tile(100, [0, 3])],
  [tile(900, [7, 1]), tile(3)],
  [column(1), column(SIDE - 1)],
];

export const stridedCopies = topic(
  "strided copies",
  [],
  [
    test("copy moves the elements of a shape, and no others, between and within arrays", async ({ device }) => {
      type Data = Int32Array | DeviceArray<"i32">;
      const contentsOf = (data: Data): Promise<Int32Array> | Int32Array => ("read" in data ? data.read() : data);
      const places = [(array: Int32Array): Data => array, (array: Int32Array): Data => device.from(array)];
      for (const [to, from] of PAIRS) {
        for (const place of places) {
          for (const other of [...places, undefined]) {
            const [target, source] = [counting(0), counting(other ? 5000 : 0)];
            const expected = copied(target, to, source, from);
            const data = place(target);
            await device.copy({ ...to, data }, { ...from, data: other?.(source) ?? data });
            same(await contentsOf(data), expected, `after a copy to ${JSON.stringify(to)}, the data`);
          }
        }
      }
    }),

    test("long rows go one by one, and a flat array takes the other's shape", async ({ device }) => {
      const rows: Layout = { shape: [3, 9000], stride: [60000, 1], offset: 11 };
      const flat: Layout = { shape: [3, 9000], stride: [9000, 1], offset: 0 };
      using data = device.from(counting(0, 130000));
      using packed = device.alloc("i32", 27000);
      const [back, fresh] = [i32s(27000), counting(-27000, 27000)];
      device.copy(packed, { ...rows, data });
      device.copy(back, { ...rows, data });
      device.copy({ ...rows, data }, fresh);
      same(await packed.read(), copied(back, flat, counting(0, 130000), rows));
      same(back, await packed.read());
      same(await data.read(), copied(counting(0, 130000), rows, fresh, flat));
    }),

    test("queues that fill and copy columns of one array lose none", async ({ device }) => {
      using data = device.from(counting(0));
      const work = [0, 1, 2, 3].map((at) => {
        const [queue, to] = [device.queue(), { ...column(at), data }];
        return at % 2 ? queue.fill(to, -at) : queue.copy(to, i32s(SIDE).fill(-at));
      });
      await Promise.all([...work, device.queue().fill(data.subarray(50, 60), 7)]);
      const expected = (at: number): number => (at % SIDE < 4 ? 0 - (at % SIDE) : at >= 50 && at < 60 ? 7 : at);
      same(await data.read(), i32s(SIDE * SIDE, expected));
    }),

    test("update, copy and fill move part of a mapped array", async ({ device }) => {
      const data = counting(0);
      const [edge, block] = [column(SIDE - 1), tile(82)];
      await device.enter({ to: [data] }, { snapshot: true });
      const onDevice = async (): Promise<Int32Array> => {
        const copy = i32s(data.length);
        await device.copy(copy, data);
        return copy;
      };
      data.fill(-1);
      await device.update({ to: [{ ...edge, data }] });
      await device.fill({ ...tile(400), data }, 5);
      const filled = copied(
        copied(counting(0), edge, i32s(data.length).fill(-1), edge),
        tile(400),
        i32s([5]),
        tile(0, [0, 0]),
      );
      same(await onDevice(), filled);
      data.fill(-2);
      await device.update({
        from: [
          { ...block, data },
          { ...edge, data },
        ],
      });
      same(data, copied(copied(i32s(data.length).fill(-2), block, filled, block), edge, filled, edge));
      await device.copy({ ...tile(0), data }, { ...block, data });
      same(await onDevice(), copied(filled, tile(0), filled, block));
      await device.exit({ release: [data] });
    }),

    test("shapes that differ, pass their data or overlap themselves are refused", async ({ device }) => {
      const data = i32s(12);
      await rejects(
        device.copy({ data, shape: [3, 4] }, { data, shape: [4, 3] }),
        "ARGUMENT",
        "i32[3][4]",
        "i32[4][3]",
      );
      await rejects(device.fill({ data, shape: [3, 4], offset: 1 }, 1), "ARGUMENT", "element 12", "12 elements");
      await rejects(device.fill({ data, shape: [3, 4], stride: [-4, 1] }, 1), "ARGUMENT", "element -8");
      await rejects(device.copy({ data, shape: [3, 4], stride: [0, 1] }, i32s(12)), "ARGUMENT", "overlap");
      same(data, i32s(12));
    }),
  ],
);
