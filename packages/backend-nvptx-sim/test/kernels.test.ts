import { describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import recorded from "./recorded/kernels.json" with { type: "json" };
import { BUILDS, ptxOf } from "./support/build.ts";
import { tooFar, wordsOf } from "./support/closeness.ts";
import { CORPUS, runKernel } from "./support/corpus.ts";
import { kernelRecord } from "./support/recording.ts";
import { simulate } from "./support/simulate.ts";

for (const [build, { command, sources }] of Object.entries(BUILDS)) {
  describe.runIf(needs(command[0]))(`built by ${build}`, () => {
    const kernels = sources.flatMap((source) => Object.keys(CORPUS[source]).map((name) => [name, source]));

    it.each(kernels)("%s gives the card's results, and no checker objects", async (name, source) => {
      const launch = CORPUS[source][name];
      const { [name]: expected, [`${name} prints`]: printed = "" } = recorded.results[build];
      for (const check of [[], "all"]) {
        const { runtime, device, findings, output } = await simulate({ check });
        const bytes = await runKernel(device, ptxOf(source, build), name, launch);
        await runtime.close();
        const { approximate } = launch;
        if (approximate === undefined) expect(kernelRecord(launch, bytes)).toBe(expected);
        else expect(tooFar(approximate.type, wordsOf(bytes, approximate.type), expected, approximate)).toEqual([]);
        expect(output.map((line) => `${line}\n`).join("")).toBe(printed);
        expect(findings).toEqual([]);
      }
    });
  });
}
