/** Proves that a launch sets every element of an array and reads none, so that its earlier contents are dead. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { Constraints, Point } from "./dependence-test.ts";
import { axesOf, type Summary } from "./dependences.ts";
import { conjunctsOf } from "./value-graph.ts";

/** It looks for a store that every work item reaches, whose index runs through the array as a mixed-radix number. */
export function overwrites({ fills }: Summary, param: number, facts: LaunchFacts): boolean {
  return fills.some(({ array, index, guard }) => {
    if (array.space !== "global" || array.param !== param) return false;
    const point = new Point(new Constraints(), { ...facts, threads: undefined });
    // The axes with more than one work item become the first variables.
    const extents = facts.range.filter((_, axis) => point.coordinate(axesOf("index")[axis]!).length > 1);
    const [offset, ...strides] = point.formOf(index);
    const digits = extents.map((extent, at) => [strides[at] ?? 0, extent] as const).sort(([a], [b]) => a - b);
    const covered = digits.reduce((count, [stride, extent]) => (stride === count ? count * extent : 0), 1);
    const isAffine = offset === 0 && !strides.slice(extents.length).some(Boolean);
    return isAffine && covered === facts.values[param] && conjunctsOf(guard).every((each) => point.truthOf(each));
  });
}
