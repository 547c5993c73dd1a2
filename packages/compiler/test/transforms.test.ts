// Kernels as build tools leave them. Each text is made by `Function`, so that no tool of ours changes it again.
import { describe, expect, test } from "vitest";
import { kernel } from "../src/index.ts";
import { failure, run } from "./support/run.ts";

const fromScript = (script: string) => new Function("kernel", `const X = { x: "f32[]" }; ${script}`)(kernel);
const messageOf = (script: string): string => failure(fromScript(script), 1, { x: new Float32Array(1) }).message;

function resultOf(made): number {
  const x = Float32Array.of(3);
  run(made, 1, { x });
  return x[0]!;
}

describe("an unlisted import is named as in the source", () => {
  test.each([
    ["vitest", "__vite_ssr_import_2__"],
    ["webpack", "_lib_js__WEBPACK_IMPORTED_MODULE_0__"],
    ["esbuild", "import_lib"],
    ["Babel", "_lib"],
    ["TypeScript", "lib_1"],
  ])("after %s", (_tool, module) => {
    const body = `({ x }, { i }) => { x[i] = (0, ${module}.scale)(x[i]) * ${module}.GAIN; }`;
    const declared = `const ${module} = { scale: (v) => v, GAIN: 2 };`;
    expect(messageOf(`${declared} return kernel(X, ${body});`)).toContain("uses: () => [scale]\n");
    const partly = `${declared} return kernel(X, ${body}, { uses: () => [${module}.scale] });`;
    expect(messageOf(partly)).toContain("uses: () => [scale, GAIN]\n");
  });
});

test.each([
  ["({x:e},{i:t})=>{e[t]=n(e[t])}", /a minifier has renamed it/],
  ["({ x }, { i }) => { x[i] = _lib.default(x[i]); }", /An import that the body uses/],
  ["({ x }, { i }) => { x[i] = [1, 2].reduce(_temp2); }", /React's compiler.*"use no memo"/],
  ["function (_ref) { var it = _createForOfIteratorHelper(_ref.x); }", /preset-env.*ES2018/],
  ["function(e){var t,n=r(e.x);try{for(n.s();!(t=n.n()).done;);}finally{n.f()}}", /preset-env.*ES2018/],
  ["function (a) { try { for (var it = a.x[Symbol.iterator](); ; ); } finally {} }", /SWC.*ES5/],
  ["(a) => { const rest = __objRest(a, []); }", /older JavaScript/],
])("the error for %s names the transform and the plugin, and suggests no name", (body, cause) => {
  const message = messageOf(`return kernel(X, ${body});`);
  expect(message).toMatch(cause);
  expect(message).toContain("@offload-ts/unplugin");
  expect(message).not.toContain("() => [n]");
  expect(message).not.toContain("uses: ()");
});

test("a short name is the user's own where only white space was removed", () => {
  expect(messageOf("return kernel(X, ({x},{i})=>{x[i]=G});")).toContain("uses: () => [G]");
});

test("the helpers for array patterns and object spreads are understood", () => {
  const body = `function (a) { var pair = _slicedToArray([a.x[0], 2], 2), o = _objectSpread({}, { b: pair[1] });
    a.x[0] = __spreadProps(__spreadValues({}, o), { a: pair[0] }).a * o.b; }`;
  expect(resultOf(fromScript(`return kernel(X, ${body});`))).toBe(6);
});

describe("a namespace that a bundler has dissolved", () => {
  const members = "function twice$1(v) { return 2 * v; } let gain = 5; const twice = () => 0;";
  const made = "kernel(X, ({ x }) => { x[0] = twice$1(x[0]) + gain; }, { uses: () => [m] })";
  const getters = "const m = Object.defineProperties({}, { twice: get(() => twice$1), gain: get(() => gain) });";
  const get = "const get = (get) => ({ get, enumerable: true });";

  test("is read through its getters, at each launch", () => {
    const [scaled, setGain] = fromScript(`${members} ${get} ${getters} return [${made}, (to) => gain = to];`);
    expect(resultOf(scaled)).toBe(11);
    setGain(7);
    expect(resultOf(scaled)).toBe(13);
  });

  test("is read where it is frozen", () => {
    const frozen = "const m = Object.freeze({ __proto__: null, twice: twice$1, gain });";
    expect(resultOf(fromScript(`${members} ${frozen} return ${made};`))).toBe(11);
  });

  test("lends no member to another variable, nor does an ordinary object", () => {
    expect(messageOf(`${members} ${get} ${getters} return ${made.replace("twice$1", "twice")};`)).toContain(
      "`twice` is not",
    );
    expect(messageOf(`${members} const m = { twice$1, gain }; return ${made};`)).toContain("is not defined");
  });
});
