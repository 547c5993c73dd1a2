#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { checkCommand } from "./commands/check.ts";
import { compileCommand } from "./commands/compile.ts";
import { conformanceCommand } from "./commands/conformance.ts";
import { demoCommand } from "./commands/demo.ts";
import { devicesCommand } from "./commands/devices.ts";
import { inspectCommand } from "./commands/inspect.ts";
import { profileCommand } from "./commands/profile.ts";
import { describeError, EXIT, examples } from "./output.ts";

const HINT = "Add --help to see what is allowed.";

/** The manifest is read only when asked for, so that a bundle runs without it. */
function printVersion(): never {
  const { version } = createRequire(import.meta.url)("../package.json") as { version: string };
  console.log(version);
  throw new CommanderError(0, "commander.version", version);
}

const program = new Command("offload")
  .description("Runs TypeScript kernels on the CPU and on GPUs.")
  .option("-V, --version", "print the version")
  .on("option:version", printVersion)
  .enablePositionalOptions()
  .addHelpText("after", examples("offload demo", "offload help conformance"))
  .showHelpAfterError(HINT)
  .exitOverride();

const commands = [
  devicesCommand(),
  demoCommand(),
  checkCommand(),
  profileCommand(),
  compileCommand(),
  inspectCommand(),
  conformanceCommand(),
];
for (const command of commands) {
  program.addCommand(command.showHelpAfterError(HINT).exitOverride());
}

// A reader that has seen enough, such as `head`, is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    return;
  }
  console.error(`offload: ${describeError(error)}`);
  process.exitCode = EXIT.failed;
}

/** A module that `compile` imported, or a plugin, may have left a timer or a server running. */
function exitOnceWritten(): void {
  const leave = (): boolean => process.stderr.write("", () => process.stdout.write("", () => process.exit()));
  setTimeout(leave, 1000).unref();
}

void program.parseAsync().catch(fail).then(exitOnceWritten);
