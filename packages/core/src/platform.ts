/** Undefined in a browser, also where a bundler supplies a partial `process`. */
export const nodeProcess: NodeJS.Process | undefined =
  typeof process === "object" && process.versions?.node !== undefined ? process : undefined;

/** An import that bundlers leave alone, so that a browser build holds none of Node's modules. */
export function importAtRunTime<Module>(specifier: string): Promise<Module> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ specifier);
}

/** One of Node's own modules. A test runner's sandbox may have no dynamic import, and Node before 20.16 has nothing else. */
export async function importBuiltin<Module>(specifier: `node:${string}`): Promise<Module> {
  return (nodeProcess?.getBuiltinModule?.(specifier) as Module | undefined) ?? importAtRunTime<Module>(specifier);
}
