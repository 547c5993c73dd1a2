// docs/support.md is this test's snapshot: `npx vitest run test/support-table.test.ts -u` rewrites it.
import { expect, test } from "vitest";
import { CATALOG } from "../src/catalog.ts";
import { createRuntime } from "../src/index.ts";

const FEATURES = {
  "Native queues": "createStream",
  "Device timestamps": "elapsed",
  "Managed memory": "allocManaged",
  "Pinned memory": "allocPinned",
  "Direct copies between devices": "copyPeer",
  "Module variables": "global",
  "Native graphs": "createGraph",
  "Stops running kernels": "interrupt",
};

function table(header: string[], rows: unknown[][]): string {
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

test("the support table says what the manifests do", async () => {
  const plugins = await Promise.all(CATALOG.defaults.map(async (name) => (await CATALOG.plugins[name]()).default));
  const row = (label: string, cell) => [label, ...plugins.map(cell)];
  const byPlugin = table(
    ["", ...plugins.map(({ manifest }) => `\`${manifest.name}\``)],
    [
      row("Real numbers", ({ manifest }) => manifest.numberTypes.join(", ")),
      row("Images", ({ manifest }) => manifest.imageFormats.filter((format) => format !== "ir").join(", ") || "none"),
      ...Object.entries(FEATURES).map(([label, symbol]) => row(label, (plugin) => (plugin[symbol] ? "yes" : "no"))),
    ],
  );

  const runtime = await createRuntime({ plugins: ["nvptx-sim", "gcn-sim"] });
  const bySimulator = table(
    ["Device", "Architecture", "Memory mode", "Subgroup", "Threads in a team", "Team memory, bytes"],
    runtime.devices.map(({ id, memory, manifest: { architecture, subgroupWidth, limits } }) => [
      `\`${id}\``,
      architecture,
      memory.mode,
      subgroupWidth,
      limits.threadsPerTeam,
      limits.teamMemoryBytes,
    ]),
  );
  await runtime.close();

  await expect(`# Support table

This page is generated from the plugins and their manifests. A feature of a plugin is used where the device has it too;
\`offload devices\` gives the facts of the devices on your machine.

${byPlugin}

## The simulators' default devices

${bySimulator}
`).toMatchFileSnapshot("../../../docs/support.md");
});
