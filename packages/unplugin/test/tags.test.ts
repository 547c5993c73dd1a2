import { join } from "node:path";
import { transformSync } from "oxc-transform";
import { expect, test } from "vitest";
import { projectOf } from "./support.ts";

const KEY = "offload-ts.source";

/** Transforms and runs a script, and gives the body of its last kernel. */
function bodyIn(script: string) {
  const text = `const { kernel } = require("offload-ts")\n${script}`;
  const { root, project } = projectOf({ "main.ts": text });
  const { code, errors } = transformSync("main.ts", project.transform(join(root, "main.ts"), text)!.code);
  expect(errors).toEqual([]);
  let body;
  new Function("require", code)(() => ({
    kernel(_params, given) {
      body = given;
      for (const value of given[KEY].values?.() ?? [])
        if (typeof value === "function") expect(value).toHaveProperty([KEY]);
    },
  }));
  return body;
}

test("tagged functions keep their names, their hoisting and their behaviour, with no semicolons too", () => {
  const body = bodyIn(`
    const Object = {}
    const arrow = (a: number) => (b: number) => a + b
    const add = arrow(1)
    const shape = { side: 3, area<T>(this: any) { return this.side ** 2 } }
    abstract class Base { constructor(readonly size: number) {} }
    class Box extends Base { twice(): number { return 2 * this.size } }
    kernel({}, () => [arrow.name, add(2), shape.area(), shape.area.name, new Box(4).twice(), later(), arrow(2)(3)])
    function later() { return "</script> process.env.X" }`);
  expect(body()).toEqual(["arrow", 3, 9, "area", 8, "</script> process.env.X", 5]);
  expect(body[KEY].names).toEqual(["add", "shape", "Box", "later", "arrow"]);
});

test("members are listed in place of their object, unless it is a method's or is written to", () => {
  const { names, values, globals, text } = bodyIn(`
    declare const DEFINED: number;
    const enum Mode { A = 4 }
    const gain = { value: 2 }, absent = undefined as any, table = [1], state = { count: 0 };
    class Sim {
      #rate = 5;
      step = 6;
      make() {
        kernel({}, (_: typeof table) => {
          state.count++;
          return [gain.value, absent.a.b, table.at(0), Mode.A, this.#rate, this.step, Math.PI, DEFINED];
        });
      }
    }
    new Sim().make();`)[KEY];
  expect(names).toEqual(["state", "gain.value", "absent.a.b", "table", "Mode.A", "this_$rate", "this.step", "DEFINED"]);
  expect(values()).toEqual([{ count: 0 }, 2, undefined, [1], 4, 5, 6, undefined]);
  expect(globals).toBe(1);
  expect(text).toMatch(/^\(_\) => \{.*this_\$rate/s);
});
