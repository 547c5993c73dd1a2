import type { LaunchFacts, Param } from "../abi/program.ts";
import { OffloadError } from "../errors.ts";

/** Throws `ARGUMENT` if a pair of array parameters, between which the kernel `name` copies, overlap. */
export function checkDisjoint(
  name: string,
  params: readonly Param[],
  pairs: readonly (readonly [number, number])[],
  { aliases }: LaunchFacts,
): void {
  const pair = aliases && pairs.find(([to, from]) => aliases[to] === aliases[from]);
  if (!pair) return;
  const [to, from] = pair.map((param) => params[param]?.name);
  throw new OffloadError(
    "ARGUMENT",
    `Kernel "${name}" copies from \`${from}\` to \`${to}\` with \`set\`, but they overlap, and it cannot tell which ` +
      "comes first. Pass the array once, and take both parts from that parameter with `subarray`.",
  );
}
