/** Gathers what findings need to know of a launch from what the plugin is given. */
import { type KernelIR, placeIn } from "@offload-ts/compiler/ir";
import type { Entry } from "@offload-ts/core/plugin";
import type { LaunchNotes } from "../launch.ts";

const MAX_LINE_LENGTH = 160;

/**
 * In an image of our own, a team, private or constant array's symbol ends in its id, and a site's file ends in the
 * number of its source.
 */
export function namesFor(entry: Entry): Pick<LaunchNotes, "kernel" | "nameOf" | "sourceOf"> {
  const ir = entry.program?.ir as KernelIR | undefined;
  const numberIn = (name: string): number => Number(/\d+$/.exec(name)?.[0]);
  return {
    kernel: entry.name,
    nameOf: (symbol) => ir?.arrays.find((array) => array.id === numberIn(symbol))?.name ?? symbol,
    sourceOf({ file, line }) {
      const source = ir?.sources[numberIn(file)];
      if (source === undefined) return { file, line };
      const lines = source.text.split("\n");
      const indent = Math.max(lines[line - 1]?.search(/\S/) ?? 0, 0);
      const start = lines.slice(0, line - 1).reduce((offset, each) => offset + each.length + 1, indent);
      const { line: own, lead, rest } = placeIn(source, start);
      return {
        file: source.origin?.file ?? source.name,
        line: own,
        text: (lead + rest).trim().slice(0, MAX_LINE_LENGTH),
      };
    },
  };
}
