import { OffloadError } from "@offload-ts/core/plugin";
import * as z from "zod";

/** Throws `ARGUMENT`, with the path of each field that is wrong. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(value, { error: nameAllowedKeys });
  if (parsed.success) return parsed.data;
  throw new OffloadError("ARGUMENT", `${what} cannot be used:\n${z.prettifyError(parsed.error)}`);
}

function nameAllowedKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  const unknown = issue.keys.map((key) => JSON.stringify(key)).join(", ");
  return `Unrecognized key: ${unknown}. Use one of ${Object.keys(issue.inst.shape).join(", ")}`;
}
