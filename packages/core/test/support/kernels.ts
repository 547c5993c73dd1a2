import { OffloadError } from "../../src/index.ts";
import { DEFINITION } from "../../src/internal.ts";

/**
 * A kernel as the compiler would hand it to core, but with a JavaScript function for its IR. `body` does the whole
 * launch, and returns its contribution, or `FAULT`.
 */
export function fakeKernel(name, params, body, options = {}) {
  const { writes = [], unused = [], canFault = false, reduces = false, threads, overwrites, ...rest } = options;
  const list = Object.entries(params).map(([name, type]) => ({
    name,
    array: type.endsWith("[]"),
    type: type.replace("[]", ""),
  }));
  const program = {
    ir: body,
    access: list.map(({ name, array }) => {
      if (!array || unused.includes(name)) return "none";
      return writes.includes(name) ? "readwrite" : "read";
    }),
    usesF64: list.some(({ type }) => type === "f64"),
    teamMemoryBytes: 0,
    canFault,
    explainFault: () => new OffloadError("BOUNDS", `${name} went out of bounds`),
    formatLog: (site, words) => `${site}: ${Array.from(words)}`,
    finish: reduces ? (lists) => lists[0]?.[0] ?? 0 : undefined,
    folds: reduces ? [{ path: [], reduction: 0, op: "add" }] : undefined,
    ...rest,
  };
  const seen = [];
  const specialise = (facts) => {
    seen[0] = facts;
    return program;
  };
  return {
    name,
    seen,
    [DEFINITION]: { kind: "function", name, params: list, threads, reduces, specialise, overwrites },
  };
}

/**
 * The kernel as one that another thread has to compile, for each launch. `compile` gives the promise of that. `forced`
 * counts the launches that did not wait for it.
 */
export function deferring(kernel, compile) {
  const defer = (_facts, signal) => {
    let isReady = false;
    const ready = compile(signal).then(() => {
      isReady = true;
    });
    const bind = () => {
      if (!isReady) made.forced++;
      return { kernel, outer: [] };
    };
    return { ready, bind };
  };
  const made = { forced: 0, [DEFINITION]: { ...kernel[DEFINITION], background: { lookUp: () => undefined, defer } } };
  return made;
}

/** Gives back every other kernel, or so, as one that takes some turns to compile. `count` gives small numbers. */
export function sometimesDeferring(count) {
  const compile = async () => {
    for (let turns = count(); turns > 0; turns--) await turn();
  };
  return (kernel) => (count() > 0 ? deferring(kernel, compile) : kernel);
}

export const FAULT = Symbol("fault");

export const add = fakeKernel(
  "add",
  { x: "i32[]", by: "i32" },
  ({ x, by }, n) => {
    for (let i = 0; i < n; i++) x[i] += by;
  },
  { writes: ["x"] },
);

/** y = 3y + x, so the order of launches shows in the result. */
function mixing({ x, y }, n) {
  for (let i = 0; i < n; i++) y[i] = 3 * y[i] + x[i];
}

export const mix = fakeKernel("mix", { x: "i32[]", y: "i32[]" }, mixing, { writes: ["y"] });

/** Falls back from a device that has no f64. */
export const mixInF64 = fakeKernel("mixInF64", { x: "i32[]", y: "i32[]" }, mixing, { writes: ["y"], usesF64: true });

export const sum = fakeKernel("sum", { x: "i32[]" }, ({ x }) => x.reduce((a, b) => a + b, 0), { reduces: true });

/** Faults if `bad`; otherwise does nothing. */
export const check = fakeKernel("check", { bad: "bool" }, ({ bad }) => (bad ? FAULT : undefined), { canFault: true });

export const ints = (...values) => Int32Array.from(values);

export const turn = () => new Promise((resolve) => setImmediate(resolve));

/** The error that a promise rejects with. */
export function errorOf(promise) {
  return promise.then(
    () => Promise.reject(new Error("expected a rejection")),
    (error) => error,
  );
}
