import { OffloadError } from "@offload-ts/core/plugin";
import * as z from "zod";

/** Throws `ARGUMENT`, with the path of each field that is wrong. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new OffloadError("ARGUMENT", `${what} cannot be used:\n${z.prettifyError(parsed.error)}`);
}
