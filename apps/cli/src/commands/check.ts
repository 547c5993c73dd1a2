import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Finding } from "@offload-ts/backend-nvptx-sim";
import { Command, Option } from "commander";
import { describeStatus, runChild, type Status } from "../child.ts";
import { counted, EXIT, examples, indent, printJson } from "../output.ts";

const CHECKERS = ["race", "uninitialized", "barrier", "stale", "leak"];

interface Options {
  readonly device: string;
  readonly only?: string[];
  readonly json?: boolean;
}

/** A line of the file in which simulators report. */
interface LogEntry {
  readonly finding?: Finding;
  readonly launched?: string;
}

interface Outcome {
  readonly status: Status;
  readonly kernels: string[];
  readonly findings: (Finding & { times: number })[];
}

export function checkCommand(): Command {
  return new Command("check")
    .description("run a program on a simulated GPU with every check on; exit 1 on a finding")
    .argument("<program>", "what to run, such as node")
    .argument("[arguments...]", "its arguments")
    .option("--device <selector>", "the simulated device", "nvptx-sim")
    .addOption(new Option("--only <checkers...>", "turn on only these").choices(CHECKERS))
    .option("--json", "print one JSON object, and send the program's output to standard error")
    .passThroughOptions()
    .addHelpText("after", examples("offload check -- node app.js", "offload check --only race stale -- npm test"))
    .action(check);
}

async function check(program: string, args: string[], options: Options): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "offload-check-"));
  try {
    const log = join(folder, "findings.jsonl");
    await writeFile(log, "");
    const variables = {
      OFFLOAD_DEVICE: options.device,
      OFFLOAD_CHECK: options.only?.join(",") ?? "all",
      OFFLOAD_CHECK_LOG: log,
    };
    const status = await runChild(program, args, { command: "check", variables, json: options.json });
    const outcome = { status, ...summarise(await readFile(log, "utf8")) };
    if (options.json) printJson(outcome);
    else console.log(describe(outcome, options.device));
    const clean = status === 0 && outcome.kernels.length > 0 && outcome.findings.length === 0;
    process.exitCode = clean ? EXIT.ok : EXIT.failed;
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** A bug that is met again at the same lines is counted, and shown once. */
function summarise(log: string): Omit<Outcome, "status"> {
  const entries = log
    .split("\n")
    .slice(0, -1)
    .map((line): LogEntry => JSON.parse(line));
  const findings = new Map<string, Outcome["findings"][number]>();
  for (const finding of entries.flatMap((entry) => entry.finding ?? [])) {
    const key = JSON.stringify([
      finding.kind,
      finding.kernel,
      finding.array,
      finding.threads.map(({ source }) => source),
    ]);
    if (!findings.has(key)) findings.set(key, { ...finding, times: 0 });
    findings.get(key)!.times++;
  }
  return { kernels: [...new Set(entries.flatMap((entry) => entry.launched ?? []))], findings: [...findings.values()] };
}

function describe({ status, kernels, findings }: Outcome, device: string): string {
  const lines = findings.map(
    ({ kind, message, times }) => `${kind}${times > 1 ? ` (${times} times)` : ""}\n${indent(message)}\n`,
  );
  if (kernels.length === 0) {
    lines.push(
      `offload check: no kernel ran on ${device}, so nothing was checked. The program must use the default device.`,
    );
  } else lines.push(`offload check: ${counted(findings.length, "finding")} in ${counted(kernels.length, "kernel")}.`);
  if (status !== 0) lines.push(describeStatus(status));
  return lines.join("\n");
}
