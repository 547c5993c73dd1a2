/** It is built apart from the rest of core, and imported only for a plugin of someone else's, so that a page loads no zod. */
import english from "zod/v4/locales/en.js";
import { type Manifest, manifestSchema } from "../abi/manifest.ts";

/** Gives the manifest with its defaults. Throws the reason to skip its plugin. */
export function checkManifest(manifest: unknown): Manifest {
  const { data, error } = manifestSchema.safeParse(manifest, { error: english().localeError });
  if (error === undefined) return data;
  const issues = error.issues.map(({ path, message }) => `${["manifest", ...path].join(".")}: ${message}`);
  throw new Error(`Its manifest is not valid. ${issues.join("; ")}.`);
}
