import type { Manifest, ManifestInput } from "../abi/manifest.ts";
import { ABI_VERSION, type Plugin } from "../abi/plugin.ts";
import { isRecord } from "../checks.ts";
import { OffloadError } from "../errors.ts";
import { describeValue } from "../messages.ts";

const REQUIRED = ["scan", "start", "stop", "load", "unload", "alloc", "free", "copyIn", "copyOut", "launch"] as const;
const STREAMS = ["createStream", "destroyStream", "record", "wait", "streamWait", "releaseEvent", "recover"] as const;
const GRAPHS = ["createGraph", "replay", "destroyGraph"] as const;
const OPTIONAL = [
  "describe",
  "canRun",
  "compile",
  "prepare",
  "allocManaged",
  "allocPinned",
  "copy",
  "copyPeer",
  "fill",
  "launchInto",
  "global",
  "interrupt",
  "elapsed",
] as const;

function refuse(reason: string): never {
  throw new OffloadError("PLUGIN", reason);
}

/** A module stands for its default export, unless it exports the symbols itself. */
export function unwrap(module: object): Record<string, unknown> {
  const exports = module as Record<string, unknown>;
  return !("abiVersion" in exports) && isRecord(exports.default) ? unwrapOnce(exports.default) : exports;
}

/** Node gives a transpiled CommonJS module's default export as `default.default`. */
function unwrapOnce(exports: Record<string, unknown>): Record<string, unknown> {
  return exports.__esModule === true && isRecord(exports.default) ? exports.default : exports;
}

/** Checks the version first, since the symbols of another version mean nothing. Throws the reason to skip it. */
export function checkSymbols(symbols: Record<string, unknown>): Plugin {
  const { abiVersion, poolBytes } = symbols;
  if (abiVersion === undefined) refuse("It lacks the required symbol abiVersion, so it does not seem to be a plugin.");
  if (abiVersion !== ABI_VERSION) {
    refuse(`It is built for ABI version ${describeValue(abiVersion)}, and this runtime has version ${ABI_VERSION}.`);
  }
  const lacking = (names: readonly string[]): string[] => names.filter((name) => symbols[name] === undefined);
  const missing = lacking(["manifest", ...REQUIRED]);
  if (missing.length > 0) refuse(`It lacks the required symbol${missing.length > 1 ? "s" : ""} ${missing.join(", ")}.`);
  for (const name of [...REQUIRED, ...OPTIONAL, ...STREAMS, ...GRAPHS]) {
    const symbol = symbols[name];
    if (symbol === undefined || typeof symbol === "function") continue;
    refuse(`Its symbol ${name} must be a function, but is ${describeValue(symbol)}.`);
  }
  const absent = lacking(STREAMS);
  if (absent.length > 0 && (absent.length < STREAMS.length || symbols.elapsed !== undefined)) {
    const present = [...STREAMS, "elapsed"].filter((name) => symbols[name] !== undefined);
    refuse(`The stream symbols are all or none: it has ${present.join(", ")}, but lacks ${absent.join(", ")}.`);
  }
  if (![0, GRAPHS.length].includes(lacking(GRAPHS).length)) {
    refuse(`The graph symbols are all or none: it lacks ${lacking(GRAPHS).join(", ")}.`);
  }
  if (poolBytes !== undefined && !(typeof poolBytes === "number" && poolBytes >= 0)) {
    refuse(`Its poolBytes must be a number, 0 or more, but is ${describeValue(poolBytes)}.`);
  }
  return symbols as unknown as Plugin;
}

export type ReadManifest = (manifest: ManifestInput) => Manifest;

/** For the distribution's own plugins, whose manifests its tests check. */
export const withDefaults: ReadManifest = (manifest) => ({
  ...manifest,
  description: manifest.description ?? "",
  simulated: manifest.simulated ?? false,
});

/** One device's manifest. It is built afresh from the plugin's, so nothing carries over from the device before. */
export function manifestOf(plugin: Plugin, base: Manifest, found: unknown, read: ReadManifest): Manifest {
  const { limits, memory, ...rest } = plugin.describe?.(found) ?? {};
  const merged: ManifestInput = {
    ...base,
    ...defined(rest),
    name: base.name,
    limits: { ...base.limits, ...defined(limits) },
    memory: { ...base.memory, ...defined(memory) },
  };
  const manifest = read(merged);
  if (manifest.memory.managed && plugin.allocManaged === undefined) {
    refuse("Its manifest has memory.managed, but the plugin lacks the symbol allocManaged.");
  }
  return deepFreeze(manifest);
}

function defined<T extends object>(values: T | undefined): Partial<T> {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([, value]) => value !== undefined)) as Partial<T>;
}

function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
