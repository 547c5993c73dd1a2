import { layoutOf, newPartials, planLaunch, toLanes } from "@offload-ts/compiler/lanes";
import { emitWasm, FRAME, JOB, WASM_TARGET } from "../../src/wasm/index.ts";
import { inVectors } from "../c/harness.ts";

let nextId = 0;

export const temp = (type, lanes = 1) => ({ kind: "temp", id: nextId++, type, lanes });
export const variable = (type, lanes = 1) => ({ id: nextId++, type, lanes });
export const constant = (type, value, lanes = 1) => ({ kind: "constant", type, lanes, value });
export const globalArray = (param, element) => ({ id: nextId++, space: "global", param, group: param, element });
export const label = () => nextId++;

/** Collects lane IR by hand. Each method that defines a value returns it. */
export class Lanes {
  body = [];

  push(kind, args, result, rest = {}) {
    this.body.push({ kind, args, results: result ? [result] : [], ...rest });
    return result;
  }
  compute(op, type, ...args) {
    return this.push("compute", args, temp(type, args[0].lanes), { op });
  }
  load(array, type, lanes, ...args) {
    return this.push("load", args, temp(type, lanes), { array });
  }
  store(array, ...args) {
    this.push("store", args, undefined, { array });
  }
  get(variable) {
    return this.push("get", [], temp(variable.type, variable.lanes), { variable });
  }
  set(variable, value) {
    this.push("set", [value], undefined, { variable });
  }
  nested(fill) {
    const outer = this.body;
    this.body = [];
    fill();
    const inner = this.body;
    this.body = outer;
    return inner;
  }
  if(condition, yes, no = () => {}) {
    this.push("if", [condition], undefined, { yes: this.nested(yes), no: this.nested(no), rare: false });
  }
  /** Runs `fill` for 0, 1, 2 and so on below `end`. */
  repeat(end, fill) {
    const [counter, name] = [variable("i32"), label()];
    this.set(counter, constant("i32", 0));
    const body = this.nested(() => {
      const k = this.get(counter);
      this.if(this.compute("le", "bool", end, k), () => this.push("exit", [], undefined, { label: name }));
      fill(k);
      this.set(counter, this.compute("add", "i32", k, constant("i32", 1)));
    });
    this.push("loop", [], undefined, { label: name, body });
  }
}

const memory = new WebAssembly.Memory({ initial: 16, maximum: 65536, shared: true });
const JOB_AT = 4096;
const FRAME_AT = 8192;
const ARRAYS_AT = 512 * 1024;

/** Runs a body to its end over copies of `data`, one typed array for each of `arrays`; gives them back. */
export function execute(lanes, arrays, data, { fuel = 1e9, scratchBytes = 0 } = {}) {
  const wasm = emitWasm({ body: lanes.body, arrays, variables: [], scratchBytes, partials: [], logs: false }, true);
  const { run } = new WebAssembly.Instance(new WebAssembly.Module(wasm.bytes), { env: { memory } }).exports;
  const words = new Uint32Array(memory.buffer);
  words.fill(0, JOB_AT / 4, FRAME_AT / 4 + 16).fill(0xdeadbeef, FRAME_AT / 4 + 16, ARRAYS_AT / 4);
  words[(FRAME_AT + FRAME.job) / 4] = JOB_AT;
  const views = data.map((array, k) => {
    const view = new array.constructor(memory.buffer, ARRAYS_AT + k * 65536, array.length);
    view.set(array);
    words[(JOB_AT + JOB.cells) / 4 + 2 * k] = view.byteOffset;
    return view;
  });
  let calls = 1;
  while (run(FRAME_AT, fuel)) calls++;
  return { results: views.map((view) => [...view]), calls, bytes: wasm.bytes.length };
}

/** Runs a kernel's IR on copies of its arrays. The outcome has the form of the C harness's. */
export function launch(ir, range, given, fuel, schedule) {
  const target = WASM_TARGET;
  const kernel = toLanes(ir, target, layoutOf(ir, target, { range, args: given }), inVectors(target, schedule));
  const wasm = emitWasm(kernel, true);
  const { chunks, slots } = planLaunch(kernel, { range, args: given });
  const own = new WebAssembly.Memory({ initial: 32, maximum: 65536, shared: true });
  const view = new DataView(own.buffer);
  let free = FRAME_AT + wasm.frameBytes;
  const place = (array) => {
    const placed = new array.constructor(own.buffer, free, array.length);
    placed.set(array);
    free += 8 * Math.ceil(array.byteLength / 8);
    return placed;
  };
  const args = given.map((arg) => (typeof arg === "number" ? arg : place(arg)));
  const partials = newPartials(kernel, chunks).map(place);
  const arrays = [...wasm.params.map((param) => args[param]), ...partials];
  view.setUint32(FRAME_AT + FRAME.job, JOB_AT, true);
  view.setUint32(JOB_AT + JOB.chunks, chunks, true);
  for (const [at, { byteOffset }] of arrays.entries()) view.setUint32(JOB_AT + JOB.cells + 8 * at, byteOffset, true);
  for (const [at, slot] of slots.entries()) view.setFloat64(JOB_AT + JOB.cells + 8 * (arrays.length + at), slot, true);
  const { run } = new WebAssembly.Instance(new WebAssembly.Module(wasm.bytes), { env: { memory: own } }).exports;
  while (run(FRAME_AT, fuel));
  return { args, partials, news: view.getUint32(JOB_AT + JOB.faultSite) ? ["fault"] : [] };
}
