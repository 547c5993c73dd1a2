import { createRuntime } from "@offload-ts/core";
import { LANGUAGE_TOPICS } from "../../src/cases/language/index.ts";
import { runCase } from "../../src/harness/run-case.ts";
import { interpreterPlugin } from "../../src/interpreter-plugin.ts";

/** Runs the language's cases on the interpreter, and gives a line for each. */
export async function runLanguageCases() {
  const runtime = await createRuntime({ plugins: [interpreterPlugin] });
  const lines = [];
  for (const topic of LANGUAGE_TOPICS) {
    for (const entry of topic.cases) {
      const { status, reason } = await runCase(runtime, runtime.device("interpreter"), topic, entry);
      lines.push(status === "passed" ? status : `${topic.name}: ${entry.name}: ${reason}`);
    }
  }
  return lines;
}
