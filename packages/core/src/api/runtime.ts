import { badArgument, refuseOptions } from "../checks.ts";
import type { OffloadError } from "../errors.ts";
import { Events, type Listener } from "../events.ts";
import { closedError, type Session } from "../memory/device.ts";
import { describeValue, messageOf } from "../messages.ts";
import { nodeProcess } from "../platform.ts";
import { type Catalog, discover, type Skipped } from "../registry/discover.ts";
import { checkSelector, type RuntimeOptions, readSettings, type Selector, type Settings } from "../registry/options.ts";
import { noDevice, rankDefault, select } from "../registry/selection.ts";
import { Trace } from "../trace.ts";
import { closeSession, interruptAtExit } from "./close.ts";
import { Device } from "./device.ts";

/** Every device, queue, `DeviceArray` and open region holds its runtime, so nothing can give a collected one more work. */
const forgotten = new FinalizationRegistry<Session>((session) => {
  closeSession(session, false).catch((error) => {
    console.warn(`offload-ts: a forgotten runtime could not be closed: ${messageOf(error)}`);
  });
});

/** The devices that a list of plugins found. A program that never closes it still exits by itself. */
export class Runtime {
  readonly devices: readonly Device[];
  /** Each plugin or device that was left out, and why. */
  readonly skipped: readonly Skipped[];
  readonly #session: Session;
  readonly #default: Device | undefined;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(session: Session, skipped: readonly Skipped[], { device, policy }: Settings) {
    this.#session = session;
    this.devices = Object.freeze(session.devices.map((state) => new Device(state, this)));
    this.skipped = Object.freeze([...skipped]);
    const chosen = device === undefined ? undefined : this.devices[select(session.devices, device.selector)];
    // Disabling is a switch for a program that is not to be edited, so it overrules the device that the program names.
    if (device !== undefined && chosen === undefined && policy !== "disabled") {
      throw this.#noDevice(`${device.from} is ${describeValue(device.selector)}, which matches no device.`);
    }
    if (
      policy === "mandatory" &&
      chosen === undefined &&
      !this.devices.some(({ manifest }) => manifest.kind === "gpu")
    ) {
      throw this.#noDevice('The policy is "mandatory", and there is no accelerator.');
    }
    this.#default = chosen ?? this.devices[rankDefault(session.devices, policy !== "mandatory")];
    session.events.debug?.(`the default device is ${this.#default?.id ?? "none"}, and the policy is ${policy}`);
    forgotten.register(this, session, this);
    interruptAtExit(session);
  }

  /** @internal As a queue has, so that no framework wraps it in a proxy. */
  get [Symbol.toStringTag](): string {
    return "Runtime";
  }

  /**
   * The default device, or the first that a selector picks.
   *
   * @example
   * runtime.device("nvptx:1");
   */
  device(selector?: Selector, ...extra: []): Device {
    refuseOptions("device", extra);
    if (this.#session.closed) throw closedError("device");
    if (selector === undefined) {
      if (this.#default !== undefined) return this.#default;
      const advice = this.devices.length > 0 ? " Name one in the option device, or in OFFLOAD_DEVICE." : "";
      const rule = this.#session.policy === "mandatory" ? "A simulator or the CPU" : "A simulator";
      throw this.#noDevice(`There is no default device.${advice && ` ${rule} is never the default.`}${advice}`);
    }
    const device = this.devices[select(this.#session.devices, checkSelector("A selector", selector))];
    if (device !== undefined) return device;
    const plugin = String(selector).split(":")[0]!;
    const asked = [...this.devices.map(({ manifest }) => manifest), ...this.skipped];
    const isUnknown = typeof selector === "string" && !asked.some(({ name }) => name.split(":")[0] === plugin);
    const advice = isUnknown
      ? ` To load a plugin named ${describeValue(plugin)}, give it in the option device or plugins.`
      : "";
    throw this.#noDevice(`No device matches ${describeValue(selector)}.${advice}`);
  }

  /** Reports every alloc, free, copy, compile, launch and fallback. Returns the function that ends the reports. */
  subscribe(listener: Listener, ...extra: []): () => void {
    refuseOptions("subscribe", extra);
    if (typeof listener !== "function") throw badArgument("The argument of subscribe", "a function", listener);
    return this.#session.events.subscribe(listener);
  }

  /**
   * Waits for the work in flight, rejects held work with `CLOSED`, and gives everything back to the drivers. A kernel
   * that goes on for three more seconds is taken to be endless, and is stopped.
   */
  close(...extra: []): Promise<void> {
    refuseOptions("close", extra);
    forgotten.unregister(this);
    this.#closing ??= closeSession(this.#session, true);
    return this.#closing;
  }

  #noDevice(problem: string): OffloadError {
    return noDevice(problem, this.#session.devices, this.skipped);
  }
}

/** What must be loaded before a kernel can be launched. Each runtime waits for it while it finds its devices. */
export const beforeRuntimes = new Set<() => Promise<void>>();

/** `createRuntime` for a distribution that has short names and a default list of plugins. */
export async function createRuntimeFrom(catalog: Catalog, options: RuntimeOptions = {}): Promise<Runtime> {
  const settings = readSettings(options, nodeProcess?.env ?? {});
  const trace = settings.tracePath === undefined ? undefined : await Trace.open(settings.tracePath);
  const events = new Events(settings.debug, trace);
  const unified = settings.requires.includes("unified_shared_memory");
  const session: Session = { policy: settings.policy, unified, events, devices: [], busy: new Set(), closed: false };
  const loads = Array.from(beforeRuntimes, (load) => load());
  const [skipped] = await Promise.all([discover(settings, catalog, session), ...loads]);
  return new Runtime(session, skipped, settings);
}

/**
 * Loads plugins, given as objects or module specifiers, and lists their devices without starting them.
 *
 * @example
 * const runtime = await createRuntime({ plugins: ["@offload-ts/backend-cpu"] });
 */
export function createRuntime(options?: RuntimeOptions): Promise<Runtime> {
  return createRuntimeFrom({ plugins: {}, defaults: [] }, options);
}
