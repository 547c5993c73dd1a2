/**
 * Records what a real card gives for the tests' kernels and instructions. In this package's folder:
 *
 *   tsx scripts/record.ts FOLDER
 *
 * It writes kernels.json, programs.json and instructions.json, which belong in test/recorded, and raw.json.gz with every value, for
 * finding out why a digest differs. A host with no compilers needs node_modules/.cache/ptx from a run of the tests.
 */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import nvptx from "@offload-ts/backend-nvptx";
import { createRuntime } from "@offload-ts/core";
import { BUILDS, ptxOf } from "../test/support/build.ts";
import { CORPUS, runKernel } from "../test/support/corpus.ts";
import { PROGRAMS } from "../test/support/programs.ts";
import { formRecord, kernelRecord } from "../test/support/recording.ts";
import { GROUPS, runGroup } from "../test/support/run-forms.ts";

const [folder, ...only] = process.argv.slice(2);
const open = () => createRuntime({ plugins: [nvptx], policy: "mandatory", memory: "copy" });
const raw = {};
let runtime = await open();
let device = runtime.device();

/** A failure is reported, and the rest are still recorded, in a new context. */
async function attempt(what, work) {
  try {
    await work();
  } catch (error) {
    console.error(`${what}: ${error.message}`);
    process.exitCode = 1;
    await runtime.close();
    runtime = await open();
    device = runtime.device();
  }
}

function save(name, results) {
  writeFileSync(join(folder, name), `${JSON.stringify({ card: device.manifest.description, results }, null, 2)}\n`);
  writeFileSync(join(folder, "raw.json.gz"), gzipSync(JSON.stringify(raw)));
}

async function recordInstructions() {
  const results = {};
  for (const [operands, forms] of GROUPS) {
    await attempt(operands, async () => {
      const run = await runGroup(device, forms);
      for (const [position, form] of forms.entries()) {
        results[form.name] = formRecord(form, run.results[position], run.rows);
        raw[form.name] = Buffer.from(run.results[position].buffer).toString("base64");
      }
    });
  }
  save("instructions.json", results);
}

async function recordKernels() {
  const results = {};
  for (const [build, { sources }] of Object.entries(BUILDS)) {
    results[build] = {};
    for (const source of sources) {
      for (const [name, launch] of Object.entries(CORPUS[source])) {
        await attempt(`${build} ${name}`, async () => {
          const bytes = await runKernel(device, ptxOf(source, build), name, launch);
          results[build][name] = kernelRecord(launch, bytes);
          raw[`${build} ${name}`] = Buffer.from(bytes).toString("base64");
          if (!launch.prints) return;
          // The driver prints straight to the process's output.
          const again = [...process.execArgv, process.argv[1], folder, build, source, name];
          results[build][`${name} prints`] = execFileSync(process.execPath, again, { encoding: "utf8" });
        });
      }
    }
    save("kernels.json", results);
  }
}

async function recordPrograms() {
  const results = {};
  for (const [name, launch] of Object.entries(PROGRAMS)) {
    await attempt(name, async () => {
      const bytes = await runKernel(device, launch.ptx, "main", launch);
      results[name] = kernelRecord(launch, bytes);
      raw[name] = Buffer.from(bytes).toString("base64");
    });
  }
  save("programs.json", results);
}

if (only.length > 0) {
  const [build, source, name] = only;
  await runKernel(device, ptxOf(source, build), name, CORPUS[source][name]);
} else {
  await recordInstructions();
  await recordPrograms();
  await recordKernels();
}
await runtime.close();
