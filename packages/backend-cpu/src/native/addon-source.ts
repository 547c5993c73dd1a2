/** `scripts/embed-c.mjs` replaces this module in `dist` with one that holds the text, so that bundlers take it along. */
import { readdirSync, readFileSync } from "node:fs";

/** The C of the addon, amalgamated into one translation unit. */
export function addonSource(): string {
  const folder = new URL("../../c/", import.meta.url);
  const included = new Set<string>();
  const expand = (name: string): string => {
    if (included.has(name)) return "";
    included.add(name);
    const text = readFileSync(new URL(name, folder), "utf8");
    return text.replace(/^#include "(.+)"/gm, (_, header: string) => expand(header));
  };
  const units = readdirSync(folder).filter((name) => name.endsWith(".c"));
  return units.sort().map(expand).join("\n");
}
