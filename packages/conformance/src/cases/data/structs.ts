import { type StructArray, type StructType, type StructValue, struct } from "@offload-ts/core";
import { test, testIf, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { f32s, i32s, scattered } from "../../harness/data.ts";
import { compiler, f64 } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const Point = struct({ x: "f32", y: "f32" });
const Body = struct({ mass: "f32", id: "u32", at: Point, age: "u8" });

/** Its padding is not zeros, so that a store to it would show. */
function filled<Value>(type: StructType<Value>, length: number, make: (at: number) => Value): StructArray<Value> {
  const array = type.alloc(length);
  new Uint8Array(array.buffer).fill(0xa5);
  for (let at = 0; at < length; at++) array.set(at, make(at));
  return array;
}

function someBodies(length: number): StructArray<StructValue<typeof Body>> {
  const random = scattered(1, 99);
  const at = (id: number) => ({ x: random(id + 500), y: random(id + 1000) });
  return filled(Body, length, (id) => ({ mass: random(id), id, at: at(id), age: 250 + (id % 6) }));
}

function shift(point: StructValue<typeof Point>, by: StructValue<typeof Point>): void {
  point.x += by.x;
  point.y += by.y;
}

export const structs = topic(
  "structs",
  [compiler],
  [
    test("fields are read and written in place, through names and helpers too", (t) =>
      t.agrees(
        kernel(
          { bodies: Body.array, wind: Point, out: "f32[]" },
          ({ bodies, wind, out }, { i }) => {
            const body = bodies[i];
            bodies[i].at.x += 1;
            shift(body.at, wind);
            body.age += 3;
            body[i & 1 ? "mass" : "id"] *= 2;
            const { mass, at } = bodies[i];
            out[i] = mass + at.x + body.at.y + bodies.length;
          },
          { uses: () => [shift] },
        ),
        203,
        { bodies: someBodies(203), wind: { x: 0.5, y: -2 }, out: f32s(203) },
      )),

    test("whole elements are read, chosen, compared and stored", (t) =>
      t.agrees(
        kernel({ bodies: Body.array, out: Body.array }, ({ bodies, out }, { i }) => {
          const me = bodies[i];
          let heaviest = null;
          for (const other of bodies) {
            if (other !== me && other.at.x < me.at.x && other.mass > (heaviest?.mass ?? 0)) heaviest = other;
          }
          const { id, ...rest } = me;
          out[i] = heaviest ?? { ...rest, id: id + 1000, age: 300 };
          out[i].at = { x: out[i].at.y, y: out[i].at.x };
        }),
        37,
        { bodies: someBodies(37), out: someBodies(40) },
      )),

    test("a name keeps the old element when that is replaced", (t) =>
      t.agrees(
        kernel({ bodies: Body.array, other: "i32[]" }, ({ bodies, other }, { i }) => {
          const [first, second] = [4 * i, 4 * i + other[i]];
          const [held, place] = [bodies[first], bodies[second].at];
          bodies[first] = bodies[second];
          bodies[second] = held;
          bodies[first].id += place.x;
          const last = bodies[4 * i + 3];
          for (let k = 0; k < other[i]; k++) {
            [bodies[first + k], bodies[first + k + 1]] = [bodies[first + k + 1], bodies[first + k]];
          }
          last.mass += 100;
          const renew = (): number => {
            bodies[first + 1] = { ...last, id: 0 };
            return 1;
          };
          const [before, one] = [bodies[first + 1], renew()];
          bodies[first + 1].age = renew();
          bodies[first + 2].id = before.id + one;
          bodies[first].age = last.mass;
        }),
        50,
        { bodies: someBodies(200), other: i32s(50, scattered(0, 3)) },
      )),

    test("items that share a field lose no update, with atomics or without", (t) => {
      const Cell = struct({ count: "u32", flags: "u8", mass: "f32", most: "i32" });
      const gather = kernel({ bodies: Body.array, cells: Cell.array }, ({ bodies, cells }, { i, atomicMax }) => {
        const cell = cells[bodies[i].at.x % 5];
        cell.count++;
        cell.flags |= 1 << (i % 8);
        cell.mass += bodies[i].mass;
        atomicMax(cell, "most", bodies[i].at.y);
      });
      const cells = filled(Cell, 5, () => ({ count: 0, flags: 0, mass: 0, most: 0 }));
      return t.agrees(gather, 500, { bodies: someBodies(500), cells });
    }),

    test("races and bounds are told field by field", async (t) => {
      const follow = kernel({ bodies: Body.array, n: "i32" }, ({ bodies, n }, { i }) => {
        bodies[i].at.x = bodies[(i + 1) % n].at.y + bodies[(i + 2) % n].id;
      });
      await t.agrees(follow, 40, { bodies: someBodies(40), n: 40 });
      await rejects(t.device.run(follow, 40, { bodies: someBodies(40), n: 41 }), "BOUNDS", "index 40", "length is 40");
      const chain = kernel({ bodies: Body.array }, ({ bodies }, { i }) => {
        bodies[i].at.y = bodies[i + 1].at.y;
      });
      await rejects(t.device.run(chain, 39, { bodies: someBodies(40) }), "RACE", /`bodies\[\d+\]\.at\.y`/);
    }),

    test("halves and BigInts are fields too", (t) => {
      const Wide = struct({ half: "f16", long: "i64", brain: "bf16", bits: "u64" });
      const step = kernel({ all: Wide.array, by: Wide }, ({ all, by }, { i }) => {
        all[i].half += by.half;
        all[i].brain = 255 + i + by.brain;
        all[i].long -= by.long * BigInt(i);
        all[i].bits ^= by.bits;
      });
      const all = filled(Wide, 9, (at) => ({ half: 2044 + at, long: 5n, brain: 0, bits: BigInt(at) }));
      return t.agrees(step, 9, { all, by: { half: 1, long: 2n ** 50n, brain: 257, bits: 2n ** 64n - 1n } });
    }),

    testIf([f64], "fields of every width lie where C puts them", async (t) => {
      const Mixed = struct({ a: "u8", b: "f64", c: "i16" });
      const write = kernel({ all: Mixed.array }, ({ all }, { i }) => {
        all[i] = { a: 7, b: (i + 1) / 3, c: -2 };
      });
      const all = Mixed.alloc(2);
      await t.device.run(write, 2, { all });
      const bytes = new DataView(all.buffer);
      same(
        [bytes.byteLength, bytes.getUint8(24), bytes.getFloat64(32, true), bytes.getInt16(40, true)],
        [48, 7, 2 / 3, -2],
      );
    }),

    testIf([f64], "a real and an integer of 64 bits keep their own bits", (t) => {
      const Pair = struct({ real: "f64", long: "i64" });
      const step = kernel({ all: Pair.array }, ({ all }, { i }) => {
        all[i] = { real: all[i].real / 3, long: all[i].long - 1n };
      });
      return t.agrees(step, 21, { all: filled(Pair, 21, (at) => ({ real: at, long: BigInt(at) })) });
    }),

    test("structs stay on the device, in its own arrays or mapped", async ({ device }) => {
      const grow = kernel({ bodies: Body.array }, ({ bodies }, { i }) => {
        bodies[i].id += 10;
      });
      const idsOf = (array: StructArray<{ id: number }>) =>
        Array.from({ length: array.length }, (_, at) => array.get(at).id);
      const host = someBodies(4);
      const resident = device.from(host);
      const more = device.alloc(Body, 5);
      device.run(grow, 2, { bodies: resident.subarray(1, 3) });
      device.fill(more, { ...host.get(0), id: 77 });
      device.copy(more.subarray(1), resident);
      same(idsOf(await more.read()), [77, 0, 11, 12, 3]);
      for (const array of [resident, more]) array.free();
      await device.data({ tofrom: [host] }, () => device.run(grow, 3, { bodies: host }));
      same(idsOf(host), [10, 11, 12, 3]);
    }),
  ],
);
