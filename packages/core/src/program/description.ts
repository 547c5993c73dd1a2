/** A program as plain data. The compiler makes it, and a bundle stores it. */
import type { Program, ProgramDescription } from "../abi/program.ts";
import { OffloadError } from "../errors.ts";
import { foldsOf } from "./folds.ts";
import { render } from "./sites.ts";
import { finisher } from "./totals.ts";

/** The program of the kernel `name`, whose code is either IR or images that were built ahead of time. */
export function programFrom(
  name: string,
  { sites, outputs, ...facts }: ProgramDescription,
  code: Partial<Pick<Program, "ir" | "images">>,
): Program {
  return {
    explainFault(index, low, high, { values }) {
      const site = sites[index];
      if (!site?.code) {
        return new OffloadError("PLUGIN", `The device reported fault ${index}, which kernel "${name}" does not have.`);
      }
      const text = render(site, [low, high], values);
      return new OffloadError(
        site.code,
        `Kernel "${name}"${site.code === "THROWN" ? " threw" : ""}: ${text}${site.place}`,
      );
    },
    formatLog: (index, words) => render(sites[index]!, words),
    levelOf: (index) => sites[index]!.level,
    finishCanThrow: outputs.some(({ canOverflow }) => canOverflow),
    folds: foldsOf(outputs),
    finish: outputs.length > 0 ? finisher(name, outputs) : undefined,
    // Last, since V8 gives a hidden class of its own to each object that starts with a spread and then grows.
    ...facts,
    ...(code as Pick<Program, "ir">),
  };
}
