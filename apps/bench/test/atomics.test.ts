import { contains, type KernelIR } from "@offload-ts/compiler/ir";
import { DEFINITION, type LaunchFacts } from "@offload-ts/core/internal";
import { expect, it } from "vitest";
import { ALL_BENCHMARKS } from "../src/benchmarks/index.ts";

const ASK_FOR_ATOMICS = ["histogram", "scatter"];

it.each(ALL_BENCHMARKS)("$name has no race, and no atomic that it did not ask for", ({ name, kernel, problem }) => {
  const definition = kernel[DEFINITION];
  for (const odd of [false, true]) {
    const { range, args } = problem("small", odd);
    const extents = range.teams ?? [range].flat();
    const facts: LaunchFacts = {
      rank: extents.length,
      range: [extents[0], extents[1] ?? 1, extents[2] ?? 1],
      values: definition.params.map(({ name, array }) => (array ? args[name].length : args[name])),
      aliases: undefined,
      aligned: true,
    };
    const { body } = definition.specialise(facts).ir as KernelIR;
    expect(contains(body, ({ kind }) => kind === "atomic")).toBe(ASK_FOR_ATOMICS.includes(name));
    definition.checkRaces(facts);
  }
});
