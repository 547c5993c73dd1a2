/** Undefined in a browser, also where a bundler supplies a partial `process`. */
export const nodeProcess: NodeJS.Process | undefined =
  typeof process === "object" && process.versions?.node !== undefined ? process : undefined;

/** Makes a buffer refuse transfers, for good. It does nothing until {@link loadTransferGuard}, or in a browser. */
export let forbidTransfer: (buffer: ArrayBufferLike) => void = () => {};

export async function loadTransferGuard(): Promise<void> {
  if (nodeProcess === undefined) return;
  // A test runner's sandbox may have no dynamic import, and Node before 20.16 has nothing else.
  const threads =
    nodeProcess.getBuiltinModule?.("node:worker_threads") ??
    (await importAtRunTime<typeof import("node:worker_threads")>("node:worker_threads"));
  forbidTransfer = (buffer) => {
    threads.markAsUntransferable(buffer);
    // The buffer's own methods ignore that mark before Node 24.
    for (const name of ["transfer", "transferToFixedLength"]) {
      if (name in buffer && !Object.hasOwn(buffer, name))
        Reflect.defineProperty(buffer, name, { value: refuseTransfer });
    }
  };
}

function refuseTransfer(): never {
  throw new TypeError("A GPU uses this buffer by its address, so it cannot be transferred. Transfer a slice() of it.");
}

/** An import that bundlers leave alone, so that a browser build holds none of Node's modules. */
export function importAtRunTime<Module>(specifier: string): Promise<Module> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ specifier);
}
