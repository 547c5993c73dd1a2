import { type CaseResult, runConformance } from "@offload-ts/conformance";
import { Command } from "commander";
import type { Runtime } from "offload-ts";
import { EXIT, examples, indent, printJson, progress } from "../output.ts";
import { title, withRuntime } from "../runtime.ts";

interface Options {
  device?: string;
  plugin?: string;
  filter?: string;
  json?: boolean;
}

export function conformanceCommand(): Command {
  return new Command("conformance")
    .description("run the conformance suite on one device")
    .option("--device <selector>", "the device; default: the plugin's first, or else the default device")
    .option("--plugin <specifier>", "load only this plugin: a short name, a package or a path")
    .option("--filter <text>", 'run only the cases whose "topic: name" contains this text')
    .option("--json", "print one JSON object, with every case")
    .addHelpText(
      "after",
      examples("offload conformance --device cpu:wasm", "offload conformance --plugin ./my-plugin.js --json"),
    )
    .action((options: Options) => {
      const { plugin, device } = options;
      // The variable would load another plugin, whose device could pass in place of one that failed to load.
      if (plugin !== undefined) delete process.env.OFFLOAD_DEVICE;
      const plugins = plugin === undefined ? undefined : [plugin];
      return withRuntime({ plugins, device }, (runtime) => run(runtime, options));
    });
}

async function run(runtime: Runtime, { device: selector, plugin, filter, json }: Options): Promise<void> {
  const pluginsFirst = plugin !== undefined && selector === undefined ? runtime.devices[0] : undefined;
  const device = pluginsFirst ?? runtime.device(selector);
  if (!json) console.log(`${title(device)}\n`);
  const report = await runConformance(runtime, device, { filter, onResult: json ? showProgress : printResult });
  progress("");

  if (json) printJson({ device: device.id, ...report });
  else console.log(`\n${report.passed} passed, ${report.failed} failed, ${report.skipped} skipped`);

  if (report.results.length === 0) console.error(`offload: no case's "topic: name" contains "${filter}"`);
  if (report.failed > 0 || report.passed === 0) process.exitCode = EXIT.failed;
}

const LABELS = { passed: "ok  ", failed: "FAIL", skipped: "skip" } as const;

function showProgress({ topic, name }: CaseResult): void {
  progress(`${topic}: ${name}`);
}

function printResult({ topic, name, status, reason }: CaseResult): void {
  console.log(`${LABELS[status]}  ${topic}: ${name}`);
  if (reason !== undefined) console.log(indent(reason, 8));
}
