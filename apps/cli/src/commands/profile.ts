import { createReadStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { describeStatus, runChild } from "../child.ts";
import { checkOutput, saveOutput } from "../files.ts";
import { EXIT, examples, printable, printJson } from "../output.ts";
import { describeProfile } from "../profile/report.ts";
import { Tally } from "../profile/tally.ts";
import { joinTraces } from "../profile/traces.ts";

interface Options {
  readonly device?: string;
  readonly output: string;
  readonly json?: boolean;
}

export function profileCommand(): Command {
  return new Command("profile")
    .description("run a program, and show its time by kernel and by copy, and the copies that it could save")
    .argument("<program>", "what to run, such as node")
    .argument("[arguments...]", "its arguments")
    .option("--device <selector>", "the program's default device")
    .option("-o, --output <file>", "where to write the trace", "offload-trace.json")
    .option("--json", "print one JSON object, and send the program's output to standard error")
    .passThroughOptions()
    .addHelpText(
      "after",
      examples("offload profile -- node app.js", "offload profile --device cpu:wasm -o run.json -- node app.js"),
    )
    .action(profile);
}

async function profile(program: string, args: string[], { device, output, json }: Options): Promise<void> {
  await checkOutput(output, [program, ...args]);
  const folder = await mkdtemp(join(tmpdir(), "offload-profile-"));
  try {
    const variables = { OFFLOAD_TRACE: join(folder, "%p.json"), ...(device && { OFFLOAD_DEVICE: device }) };
    const status = await runChild(program, args, { command: "profile", variables, json });
    const tally = new Tally();
    const joined = await joinTraces(folder, (event) => tally.add(event));

    const { profile } = tally;
    const isEmpty = profile.kernels.length + profile.copies.length === 0;
    // An earlier trace stays until there is a new one.
    if (!isEmpty) await saveOutput(output, createReadStream(joined));
    if (status !== 0 || isEmpty) process.exitCode = EXIT.failed;
    if (json) return printJson({ status, trace: isEmpty ? null : output, ...profile });
    const sections = isEmpty
      ? ["offload profile: the program made no launch and no copy."]
      : [...describeProfile(profile), `The trace is ${output}. Open it in Perfetto, at https://ui.perfetto.dev.`];
    if (status !== 0) sections.push(describeStatus(status));
    console.log(printable(`\n${sections.join("\n\n")}`));
  } finally {
    await rm(folder, { recursive: true });
  }
}
