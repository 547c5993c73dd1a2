import { lines } from "../../ir/print.ts";
import type { LaneKernel, LaneStatement } from "./types.ts";

const ATTRIBUTES = new Set([
  "slot",
  "site",
  "mask",
  "rare",
  "maxTrips",
  "stride",
  "streams",
  "displacement",
  "broadcasts",
]);

function head(statement: LaneStatement): string {
  const words = [
    statement.kind === "atomic" ? `atomic.${statement.op}` : "op" in statement ? statement.op : statement.kind,
  ];
  if ("variable" in statement) words.push(`$${statement.variable.id}`);
  if ("array" in statement) words.push(`@${statement.array.id}`);
  if ("label" in statement) words.push(`L${statement.label}`);
  const attributes = Object.entries(statement).filter(([key, value]) => ATTRIBUTES.has(key) && (value || value === 0));
  return [...words, ...attributes.map(([key, value]) => (value === true ? key : `${key}=${value}`))].join(" ");
}

/** The lane IR as text, for people. */
export function printLanes({ name, schedule, arrays, body }: LaneKernel): string {
  const declarations = arrays.map(
    ({ id, space, element, ...place }) => `@${id} = ${space} ${element} ${JSON.stringify(place)}`,
  );
  return [`lanes ${JSON.stringify(name)} ${JSON.stringify(schedule)}`, ...declarations, ...lines(body, head)].join(
    "\n",
  );
}
