import { OffloadError } from "@offload-ts/core/plugin";
import * as z from "zod";

const CHECKERS = ["race", "uninitialized", "barrier", "stale", "leak"] as const;

/** The checkers that can be turned on. Those for bounds, alignment and freed memory are always on. */
export type Checker = (typeof CHECKERS)[number];

export const checkersSchema = z
  .union([z.literal("all"), z.array(z.enum(CHECKERS))], `expected "all" or a list of ${CHECKERS.join(", ")}`)
  .transform((names): ReadonlySet<Checker> => new Set(names === "all" ? CHECKERS : names));

/** Reads the value of `OFFLOAD_CHECK`. */
export function parseCheckers(text: string | undefined): ReadonlySet<Checker> {
  const names = (text ?? "").split(",").map((name) => name.trim());
  const parsed = checkersSchema.safeParse(text === "all" ? text : names.filter((name) => name !== ""));
  if (parsed.success) return parsed.data;
  throw new OffloadError(
    "ARGUMENT",
    `OFFLOAD_CHECK is ${JSON.stringify(text)}. Set it to "all", or to some of ${CHECKERS.join(",")}.`,
  );
}
