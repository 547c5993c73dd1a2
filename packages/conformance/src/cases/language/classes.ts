import { helper } from "@offload-ts/compiler";
import { test, topic } from "../../harness/case.ts";
import { f32s, i32s, scattered } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";
import { Vector } from "./library.ts";

const operands = { a: i32s(67, scattered(-20, 30)), b: i32s(67, (i) => i % 5), out: "f32" } as const;

class Surface {
  static gloss = 0.5;
  bounces = 0;

  normal(at: Vector): Vector {
    return at;
  }

  shade(at: Vector): number {
    this.bounces++;
    return this.normal(at).dot(at) * Surface.gloss;
  }
}

class Ball extends Surface {
  readonly centre: Vector;

  constructor(centre: Vector) {
    super();
    this.centre = centre;
  }

  override normal(at: Vector): Vector {
    return at.plus(this.centre.scaled(-1));
  }

  override shade(at: Vector): number {
    return super.shade(at) + this.centre.size;
  }
}

class Floor extends Surface {
  override normal(): Vector {
    return Vector.UP;
  }
}
helper(Floor, () => [Vector]);

export const classes = topic(
  "classes and recursion",
  [compiler],
  [
    test("a class in the body has fields, methods, accessors and static members", (t) =>
      t.evaluates(operands, (put, a, b) => {
        class Counter {
          static step = 3;
          count = 1;
          last?: number;

          get twice(): number {
            return 2 * this.count;
          }

          set twice(value: number) {
            this.count = value / 2;
          }

          advance(times: number): this {
            for (let k = 0; k < times; k++) this.last = this.count += Counter.step;
            return this;
          }
        }
        class Skipper extends Counter {
          override advance(times: number): this {
            return super.advance(2 * times);
          }
        }
        const counter = a > 0 ? new Skipper() : new Counter();
        counter.twice += a;
        put(counter.advance(b).twice);
        put(counter.last ?? -1);
        put(Number(counter instanceof Skipper));
      })),

    test("outer classes and their instances are seen as they are at each launch", async (t) => {
      const light = new Vector(1, 2);
      const render = kernel(
        { x: "i32[]", y: "f32[]" },
        ({ x, y }, { i }) => {
          const scene: Surface[] = [new Ball(new Vector(x[i], 1)), new Floor(), new Ball(light)];
          let at = new Vector(i % 7, -2);
          for (let k = 0; k < i % 3; k++) at = at.plus(light);
          const hit = scene[x[i] % 3];
          y[i] = hit.shade(at) + hit.bounces + scene[0].bounces + Number(hit instanceof Ball);
        },
        { uses: () => [Ball, Floor, Vector, light] },
      );
      for (const step of [0, 1, 2]) {
        [light.x, Surface.gloss] = [1 + step, 0.5 + step / 4];
        await t.agrees(render, 67, { x: i32s(67, scattered(0, 30)), y: f32s(67) });
      }
    }),

    test("recursion is unfolded as far as constants take it", (t) =>
      t.evaluates(operands, (put, a, b) => {
        function bounce(energy: number, depth: number): number {
          if (depth === 0 || energy < 0) return energy;
          return energy % 2 ? bounce(energy - b, depth - 1) + 1 : bounce(energy / 2, depth - 1) - bounce(b, depth - 1);
        }
        const sum = (values: number[]): number => (values.length === 0 ? 0 : values[0] + sum(values.slice(1)));
        put(bounce(a, 3));
        put(sum([a, b, 7]));
      })),
  ],
);
