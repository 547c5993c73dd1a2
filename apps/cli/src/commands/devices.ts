import { Command } from "commander";
import { type Device, OffloadError, type Runtime } from "offload-ts";
import { examples, indent, printJson, printSkipped } from "../output.ts";
import { title, withRuntime } from "../runtime.ts";

export function devicesCommand(): Command {
  return new Command("devices")
    .description("list every device with its memory decision, and all that was skipped and why")
    .option("--json", "print one JSON object, with each device's whole manifest")
    .addHelpText("after", examples("offload devices", "OFFLOAD_MEMORY=copy offload devices --json"))
    .action(({ json }: { json?: boolean }) => withRuntime({}, json ? printAsJson : printAsText));
}

/** Having no default device is something to explain, not a failure of this command. */
function findDefault(runtime: Runtime): Device | undefined {
  try {
    return runtime.device();
  } catch (error) {
    if (error instanceof OffloadError && error.code === "NO_DEVICE") return undefined;
    throw error;
  }
}

function printAsJson(runtime: Runtime): void {
  const chosen = findDefault(runtime);
  printJson({
    devices: runtime.devices.map((device) => ({
      id: device.id,
      default: device === chosen,
      memory: device.memory,
      manifest: device.manifest,
    })),
    skipped: runtime.skipped,
  });
}

function printAsText(runtime: Runtime): void {
  const chosen = findDefault(runtime);
  for (const device of runtime.devices) {
    const { kind, architecture, numberTypes, limits } = device.manifest;
    const teamMemory = `${Math.floor(limits.teamMemoryBytes / 1024)} KiB`;
    console.log(`${title(device)}${device === chosen ? "  [default]" : ""}`);
    console.log(indent(`kind    ${kind}, ${architecture}, ${numberTypes.join(" and ")}`));
    console.log(indent(`teams   up to ${limits.threadsPerTeam} threads that share ${teamMemory}`));
    console.log(indent(`memory  ${device.memory.mode}: ${device.memory.reason}\n`));
  }
  if (chosen === undefined) console.log("There is no default device.\n");
  printSkipped(runtime);
}
