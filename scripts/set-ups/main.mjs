// Installs packed tarballs into real projects outside the checkout, and runs each set-up without and with the build
// plugin. Build first.
//
//   node scripts/set-ups/main.mjs [--quick] [--keep FOLDER] [NAME]...
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { closure, pack } from "../tarballs.mjs";
import { root } from "../workspace.mjs";
import { Project } from "./project.mjs";
import { SET_UPS } from "./table.mjs";

const { values: options, positionals } = parseArgs({
  options: { quick: { type: "boolean" }, keep: { type: "string" } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !(name in SET_UPS));
if (unknown) throw new Error(`There is no set-up "${unknown}". There are: ${Object.keys(SET_UPS).join(", ")}.`);
const names =
  positionals.length > 0 ? positionals : Object.keys(SET_UPS).filter((name) => !options.quick || SET_UPS[name].quick);

/** Where the probe `place` reads past its array. */
function placeOfFault() {
  const lines = readFileSync(join(root, "test-support/projects/shared/probes.js"), "utf8").split("\n");
  const at = lines.findIndex((line) => line.includes("x[i + 1]"));
  return `shared/probes.js:\\d+:${lines[at].indexOf("x[i + 1]") + 1}\n(?:.*\n)? +\\d+ \\| .*x\\[i \\+ 1\\]`;
}

function problemsIn(text, device, errors) {
  const report = JSON.parse(text);
  const wrong = Object.entries(report.outcomes).filter(([name, outcome]) => !(errors[name] ?? /^right$/).test(outcome));
  // A driver may be missing, but never the package that calls it.
  const lost = report.skipped.filter((reason) => reason.includes("koffi"));
  const elsewhere = report.device === device ? [] : [`it ran on ${report.device}: ${report.skipped.join("; ")}`];
  return [...elsewhere, ...lost, ...wrong.map(([name, outcome]) => `${name}: ${outcome}`)];
}

async function check(project, { run, devices, errors }, hasPlugin) {
  project.variables = hasPlugin ? { PLUGIN: "1" } : {};
  const expected = hasPlugin
    ? { place: new RegExp(`^BOUNDS: [^]*${placeOfFault()}`) }
    : { ...errors, place: /^BOUNDS/ };
  try {
    const reports = [await run(project)].flat();
    return reports.flatMap((report, at) => problemsIn(report, devices[at] ?? devices[0], expected));
  } catch (error) {
    return [error.message];
  }
}

if (options.keep) mkdirSync(options.keep, { recursive: true });
const work = realpathSync(mkdtempSync(join(options.keep ?? tmpdir(), "offload-set-ups-")));
try {
  const tarballs = closure(pack(work), ["offload-ts"]);
  const projects = new Map();
  for (const name of names) {
    const setUp = SET_UPS[name];
    if (!projects.has(setUp.project)) projects.set(setUp.project, new Project(setUp.project, work, tarballs));
    for (const hasPlugin of setUp.hasNoPlugin ? [false] : [false, true]) {
      const problems = await check(projects.get(setUp.project), setUp, hasPlugin);
      console.log(
        `${problems.length > 0 ? "FAILED" : "passed"}  ${name}, ${hasPlugin ? "with" : "without"} the plugin`,
      );
      for (const problem of problems) console.log(problem.replace(/^/gm, "    "));
      if (problems.length > 0) process.exitCode = 1;
    }
  }
} finally {
  if (options.keep) console.log(`The projects are in ${work}.`);
  else rmSync(work, { recursive: true, force: true });
}
