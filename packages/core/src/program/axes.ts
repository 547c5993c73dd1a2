import type { LaunchFacts } from "../abi/program.ts";
import { OffloadError } from "../errors.ts";

/** Throws `ARGUMENT` for a range with fewer axes than the body of the kernel `name` reads. */
export function checkAxes(name: string, axes: number, { rank }: LaunchFacts): void {
  if (rank >= axes) return;
  const [index, range] = axes === 2 ? ["j", "[rows, cols]"] : ["k", "[a, b, c]"];
  throw new OffloadError(
    "ARGUMENT",
    `Kernel "${name}" reads \`${index}\`, but its range has ${rank === 1 ? "one axis" : "two axes"}. Launch it over ${range}.`,
  );
}
