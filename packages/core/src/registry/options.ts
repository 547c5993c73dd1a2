import type { LoopGrid } from "../abi/plugin.ts";
import { badArgument, checkChoice, checkKeys } from "../checks.ts";
import { MEMORY_SETTINGS, type MemorySetting, REQUIREMENTS, type Requirement } from "../memory/decision.ts";
import { POLICIES, type Policy } from "../memory/device.ts";

/** A position in `runtime.devices`, a plugin's name, or "plugin:number" or "plugin:architecture". */
export type Selector = number | string;

/** An option wins over its environment variable. */
export interface RuntimeOptions {
  /** Short names, module specifiers or plugin objects. `OFFLOAD_PLUGINS`, with commas between. */
  readonly plugins?: readonly (string | object)[] | undefined;
  /** The default device. `OFFLOAD_DEVICE`. */
  readonly device?: Selector | undefined;
  /** What happens to a kernel that a device cannot run. `OFFLOAD_POLICY`. */
  readonly policy?: Policy | undefined;
  /** Devices that lack one of these are left out. */
  readonly requires?: readonly Requirement[] | undefined;
  /** Overrides each device's memory decision. `OFFLOAD_MEMORY`. */
  readonly memory?: MemorySetting | undefined;
}

export interface Settings {
  readonly plugins: readonly (string | object)[] | undefined;
  /** With the option or variable that gave it. */
  readonly device: { readonly selector: Selector; readonly from: string } | undefined;
  readonly policy: Policy;
  readonly requires: readonly Requirement[];
  readonly memory: MemorySetting;
  readonly debug: boolean;
  readonly tracePath: string | undefined;
  readonly cacheDir: string | undefined;
  readonly threads: number | undefined;
  readonly loopGrid: LoopGrid | undefined;
}

type Environment = Readonly<Record<string, string | undefined>>;

/** A variable that is empty counts as not set. */
export function readSettings(options: unknown, environment: Environment): Settings {
  const given = checkKeys("The options of createRuntime", options, [
    "plugins",
    "device",
    "policy",
    "requires",
    "memory",
  ]);
  const variable = (name: string): string | undefined =>
    environment[`OFFLOAD_${name.toUpperCase()}`]?.trim() || undefined;
  const setting = (name: string): [what: string, value: unknown] =>
    given[name] === undefined ? [`OFFLOAD_${name.toUpperCase()}`, variable(name)] : [`The option ${name}`, given[name]];
  const choice = <T extends string>(name: string, choices: readonly T[]): T => {
    const [what, value = choices[0]] = setting(name);
    return checkChoice(what, value, choices);
  };
  const [from, selector] = setting("device");
  return {
    plugins: given.plugins === undefined ? splitList(variable("plugins")) : readPlugins(given.plugins),
    device: selector === undefined ? undefined : { selector: checkSelector(from, selector), from },
    policy: choice("policy", POLICIES),
    requires: readRequirements(given.requires ?? []),
    memory: choice("memory", MEMORY_SETTINGS),
    debug: ["1", "true"].includes(choice("debug", ["0", "1", "false", "true"])),
    tracePath: variable("trace"),
    cacheDir: variable("cache_dir"),
    threads: readCount("OFFLOAD_THREADS", variable("threads"), 1024),
    loopGrid: readLoopGrid(variable("loop_teams"), variable("loop_threads")),
  };
}

export function checkSelector(what: string, value: unknown): Selector {
  if (typeof value === "string" && /^\d+$/.test(value)) return Number(value);
  if (typeof value === "string" && /^[^:]+(:.+)?$/.test(value)) return value;
  if (Number.isSafeInteger(value) && (value as number) >= 0) return value as number;
  throw badArgument(what, 'a device number, or a selector like "nvptx", "nvptx:1" or "cpu:wasm"', value);
}

function readCount(name: string, text: string | undefined, most: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
  throw badArgument(name, `a whole number from 1 to ${most}`, text);
}

function readLoopGrid(teams: string | undefined, threads: string | undefined): LoopGrid | undefined {
  if (teams === undefined && threads === undefined) return undefined;
  const sizes = ["64", "128", "256", "512", "1024"];
  return {
    teams: readCount("OFFLOAD_LOOP_TEAMS", teams, 65535),
    threads: threads === undefined ? undefined : Number(checkChoice("OFFLOAD_LOOP_THREADS", threads, sizes)),
  };
}

function splitList(text: string | undefined): string[] | undefined {
  return text?.split(",").flatMap((item) => item.trim() || []);
}

function readPlugins(plugins: unknown): (string | object)[] {
  if (!Array.isArray(plugins)) throw badArgument("The option plugins", 'a list, like ["cpu"]', plugins);
  return Array.from(plugins, (plugin: unknown, index) => {
    if ((typeof plugin === "string" && plugin !== "") || (typeof plugin === "object" && plugin !== null)) return plugin;
    throw badArgument(`The option plugins[${index}]`, "a short name, a module specifier or a plugin object", plugin);
  });
}

function readRequirements(requires: unknown): Requirement[] {
  if (!Array.isArray(requires)) throw badArgument("The option requires", 'a list, like ["f64"]', requires);
  return Array.from(requires, (item, index) => checkChoice(`The option requires[${index}]`, item, REQUIREMENTS));
}
