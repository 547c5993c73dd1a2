import { importAtRunTime, importBuiltin, nodeProcess } from "../platform.ts";

/** Imports a module as the user's own script would, were it in the working directory or in the page. */
export async function importPlugin(specifier: string): Promise<object> {
  return importAtRunTime(nodeProcess === undefined ? resolveInPage(specifier) : await resolveInNode(specifier));
}

function resolveInPage(specifier: string): string {
  const { location } = globalThis as { location?: { href: string } };
  return /^\.{0,2}\//.test(specifier) ? new URL(specifier, location?.href).href : specifier;
}

async function resolveInNode(specifier: string): Promise<string> {
  const { pathToFileURL } = await importBuiltin<typeof import("node:url")>("node:url");
  const { isAbsolute } = await importBuiltin<typeof import("node:path")>("node:path");
  // A path is not a URL: "#", "?" and "%" are plain characters in it.
  if (isAbsolute(specifier) || /^\.\.?[/\\]/.test(specifier)) return pathToFileURL(specifier).href;
  const { resolve } = await importAtRunTime<typeof import("import-meta-resolve")>("import-meta-resolve");
  try {
    return resolve(specifier, pathToFileURL("./").href);
  } catch (error) {
    // The program may have been started from outside its own folder, with the plugin installed beside the runtime.
    try {
      return resolve(specifier, import.meta.url);
    } catch {
      throw error;
    }
  }
}
