import type { Manifest } from "../abi/manifest.ts";
import type { Host, Plugin } from "../abi/plugin.ts";
import { Driver } from "../driver/driver.ts";
import { decideMemory, unmetRequirement } from "../memory/decision.ts";
import { loadDetachGuard } from "../memory/detach-guard.ts";
import { DeviceState, type Session } from "../memory/device.ts";
import { alternatives, describeValue, messageOf } from "../messages.ts";
import { checkSymbols, manifestOf, type ReadManifest, unwrap, withDefaults } from "./check-plugin.ts";
import { importPlugin } from "./import-plugin.ts";
import type { Settings } from "./options.ts";

/** The short names of a distribution. Core knows no backend itself. */
export interface Catalog {
  readonly plugins: Readonly<Record<string, () => Promise<object>>>;
  /** The list when the user gives none, in order of preference. */
  readonly defaults: readonly string[];
}

export interface Skipped {
  readonly name: string;
  readonly reason: string;
}

interface Loaded {
  readonly name: string;
  readonly plugin: Plugin;
  readonly manifest: Manifest;
  readonly read: ReadManifest;
}

const CPU_ONLY = 'The policy is "disabled", which leaves only the CPU.';

/** Loads and scans the plugins, and fills `session.devices`. Returns what was left out. */
export async function discover(settings: Settings, catalog: Catalog, session: Session): Promise<Skipped[]> {
  const sources = [...new Set(settings.plugins ?? catalog.defaults)];
  const loaded = await Promise.all(sources.map((source, index) => load(source, index, catalog)));
  const named = String(settings.device?.selector).split(":")[0]!;
  if (Object.hasOwn(catalog.plugins, named) && !loaded.some(({ name }) => name === named)) {
    loaded.push(await load(named, loaded.length, catalog));
  }
  const seen = new Map<string, Plugin>();
  const skipped: Skipped[] = [];
  const skip = (name: string, reason: string): void => {
    skipped.push(Object.freeze({ name, reason }));
    session.events.debug?.(`${name}: skipped: ${reason}`);
  };
  const { cacheDir, threads, loopGrid } = settings;
  const host: Host = { cacheDir, threads, loopGrid, debug: session.events.debug, skip };
  for (const entry of loaded) {
    if ("reason" in entry) skip(entry.name, entry.reason);
    else if (!seen.has(entry.name)) {
      seen.set(entry.name, entry.plugin);
      await scan(entry, settings, host, session);
    } else if (seen.get(entry.name) !== entry.plugin) skip(entry.name, "An earlier plugin in the list has this name.");
  }
  if (session.devices.some(({ driver }) => driver.hasStreams)) await loadDetachGuard();
  return skipped;
}

async function load(source: string | object, index: number, catalog: Catalog): Promise<Loaded | Skipped> {
  let name = typeof source === "string" ? source : `plugins[${index}]`;
  try {
    const symbols = unwrap(typeof source === "string" ? await importByName(source, catalog) : source);
    const claimed = (symbols.manifest as Partial<Manifest> | undefined)?.name;
    if (typeof source !== "string" && typeof claimed === "string") name = claimed;
    const plugin = checkSymbols(symbols);
    const isOwn = typeof source === "string" && Object.hasOwn(catalog.plugins, source);
    const read = isOwn ? withDefaults : (await import("#check-manifest")).checkManifest;
    const manifest = read(plugin.manifest);
    return { name: manifest.name, plugin, manifest, read };
  } catch (error) {
    return { name, reason: messageOf(error) };
  }
}

async function importByName(name: string, { plugins }: Catalog): Promise<object> {
  const isShort = Object.hasOwn(plugins, name);
  try {
    return await (isShort ? plugins[name]!() : importPlugin(name));
  } catch (error) {
    const shortNames = Object.keys(plugins);
    const mayBeMisspelt = !isShort && /^[\w-]+$/.test(name) && shortNames.length > 0;
    const hint = mayBeMisspelt ? ` (a short name is one of ${alternatives(shortNames)})` : "";
    throw new Error(`It could not be imported: ${messageOf(error)}${hint}`);
  }
}

async function scan(loaded: Loaded, settings: Settings, host: Host, session: Session): Promise<void> {
  const { name, plugin } = loaded;
  // Scanning starts a GPU's driver, which is slow, and is what someone who disables offloading wants to avoid.
  if (settings.policy === "disabled" && loaded.manifest.kind !== "cpu") return host.skip(name, CPU_ONLY);
  let explained = false;
  let found: readonly unknown[];
  try {
    const skip: Host["skip"] = (device, reason) => {
      explained = true;
      host.skip(device, reason);
    };
    found = await plugin.scan({ ...host, skip });
    if (!Array.isArray(found)) throw new Error(`Its scan must return a list, but returned ${describeValue(found)}.`);
  } catch (error) {
    return host.skip(name, messageOf(error));
  }
  if (found.length === 0 && !explained) host.skip(name, "It found no device.");
  const ids = new Set<string>();
  for (const [ordinal, handle] of found.entries()) {
    let id = `${name}:${ordinal}`;
    try {
      const manifest = manifestOf(plugin, loaded.manifest, handle, loaded.read);
      // CPU devices are ways to use one processor, which a number would not tell apart.
      const byArchitecture = `${name}:${manifest.architecture}`;
      if (manifest.kind === "cpu" && !ids.has(byArchitecture)) id = byArchitecture;
      ids.add(id);
      const memory = Object.freeze(decideMemory(manifest.memory, settings.memory));
      if (settings.policy === "disabled" && manifest.kind !== "cpu") throw new Error(CPU_ONLY);
      for (const requirement of settings.requires) {
        const reason = unmetRequirement(requirement, manifest, memory);
        if (reason !== undefined) throw new Error(`The program requires ${requirement}. ${reason}`);
      }
      const driver = new Driver(id, plugin, handle, host, session.events);
      session.devices.push(new DeviceState(session, { id, ordinal, manifest, memory }, driver));
      host.debug?.(`${id}: ${manifest.description || manifest.architecture}, ${memory.mode} memory: ${memory.reason}`);
    } catch (error) {
      host.skip(id, messageOf(error));
    }
  }
}
