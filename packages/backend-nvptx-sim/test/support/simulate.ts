import { createRuntime, kernelFromImages } from "@offload-ts/core";
import { expect, onTestFinished } from "vitest";
import { createSimulator } from "../../src/index.ts";

/** A simulator for one test, with what it finds and prints. */
export async function simulate(options = {}, selector = "nvptx-sim:0") {
  const findings = [];
  const output = [];
  const simulator = createSimulator({
    check: [],
    onFinding: (finding) => findings.push(finding),
    onOutput: (line) => output.push(line),
    ...options,
  });
  const runtime = await createRuntime({ plugins: [simulator], policy: "mandatory" });
  onTestFinished(() => runtime.close());
  return { simulator, runtime, device: runtime.device(selector), findings, output };
}

/** The error that a promise rejects with. */
export function failure(promise) {
  return promise.then(
    () => expect.unreachable("it should have failed"),
    (error) => error,
  );
}

export const HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n";

/** In `body`, `out` has the address of the array, `tid` the thread, and `own` the address of `out[tid]`. */
export function moduleOf(body, declarations = "") {
  return `${HEADER}${declarations}
.entry main(.param .u64 array) {
.reg .b64 out, own, %rd<9>; .reg .b32 tid, %r<9>; .reg .pred %p<4>;
ld.param.u64 out, [array]; mov.u32 tid, %tid.x; mad.wide.u32 own, tid, 4, out;
${body}
}`;
}

export function kernelOf(text) {
  return kernelFromImages({ entry: "main", params: { out: "u32[]" }, images: [{ format: "ptx", data: text }] });
}

export async function runPtx(device, text, { teams = 1, threads = 1, out = new Uint32Array(threads) } = {}) {
  await device.run(kernelOf(text), { teams: [teams], threads: [threads] }, { out });
  return [...out];
}
