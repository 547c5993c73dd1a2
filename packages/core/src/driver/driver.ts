import type { Awaitable, GraphNode, Host, Image, Launch, Plugin, Span } from "../abi/plugin.ts";
import { isPromise } from "../awaitable.ts";
import { OffloadError } from "../errors.ts";
import type { Events } from "../events.ts";
import { messageOf, sentence } from "../messages.ts";

/** Idle streams that are kept for the next queue that has work. */
const SPARE_STREAMS = 16;

type Symbols = Required<Plugin>;
/** Those whose first parameter is a started device. */
type DeviceSymbol = Exclude<
  keyof Symbols,
  "abiVersion" | "manifest" | "poolBytes" | "schedules" | "scan" | "describe" | "canRun" | "start"
>;
type ArgumentsOf<Name extends DeviceSymbol> = Parameters<Symbols[Name]> extends [unknown, ...infer Rest] ? Rest : never;

/** A plugin's error as the program gets it. */
function pluginError(plugin: string, symbol: string, cause: unknown): OffloadError {
  if (cause instanceof OffloadError) return cause;
  return new OffloadError("PLUGIN", `The plugin ${plugin} failed in ${symbol}: ${messageOf(cause)}`, { cause });
}

/** All calls into the plugin for one device. It starts the device on first use, and remembers when it is lost. */
export class Driver {
  readonly id: string;
  readonly plugin: Plugin;
  readonly host: Host;
  /** Those of the whole runtime. */
  readonly events: Events;
  readonly counts = { launches: 0, bytesToDevice: 0, bytesFromDevice: 0 };
  readonly hasStreams: boolean;
  readonly hasTimestamps: boolean;
  /** What all work rejects with, once the device is gone. */
  lost: OffloadError | undefined;
  /** Why no more work may start: the device is lost, or was interrupted. */
  refusal: OffloadError | undefined;
  readonly #interruption = new AbortController();
  readonly #found: unknown;
  readonly #spareStreams: { readonly handle: unknown }[] = [];
  /** The stream that was given back last. An awaited launch takes it and returns it, which is slow with a list. */
  #warmStream: { readonly handle: unknown } | undefined;
  readonly #graphs = new Set<{ readonly handle: unknown }>();
  #started = false;
  #device: unknown;

  constructor(id: string, plugin: Plugin, found: unknown, host: Host, events: Events) {
    this.events = events;
    this.id = id;
    this.plugin = plugin;
    this.#found = found;
    this.host = host;
    this.hasStreams = plugin.createStream !== undefined;
    this.hasTimestamps = plugin.elapsed !== undefined;
  }

  /** Stops the compiling that is done for this device. */
  get interruption(): AbortSignal {
    return this.#interruption.signal;
  }

  /** Needs no started device. */
  canRun(image: Image): number | undefined {
    try {
      return this.plugin.canRun === undefined ? 0 : this.plugin.canRun(this.#found, image);
    } catch (error) {
      throw this.#explain("canRun", error);
    }
  }

  /** Calls a symbol of the plugin on the device, which it starts if need be. The symbol must exist. */
  call<Name extends DeviceSymbol>(symbol: Name, ...args: ArgumentsOf<Name>): ReturnType<Symbols[Name]> {
    if (this.lost !== undefined) throw this.lost;
    if (!this.#started) this.#start();
    try {
      return this.#explainLater(symbol, Reflect.apply(this.plugin[symbol]!, this.plugin, [this.#device, ...args]));
    } catch (error) {
      throw this.#explain(symbol, error);
    }
  }

  unload(module: unknown): Awaitable<void> {
    return this.#cleanUp("unload", () => this.plugin.unload(this.#device, module));
  }

  /** Memory is given back even to a lost device, whose errors about it are ignored. */
  free(memory: unknown): void {
    try {
      this.plugin.free(this.#device, memory);
    } catch (error) {
      if (this.lost === undefined) throw this.#explain("free", error);
    }
  }

  copyPeer(to: Span, peer: Driver, from: Span, stream: unknown): Awaitable<void> {
    if (peer.lost !== undefined) throw peer.lost;
    return this.call("copyPeer", to, peer.#device, from, stream);
  }

  /** Not through `call`, whose look-up is megamorphic. A module is loaded, so the device has started. */
  launch(module: unknown, launch: Launch, stream: unknown): Awaitable<void> {
    try {
      const pending = this.plugin.launch(this.#device, module, launch, stream);
      return pending === undefined ? undefined : this.#explainLater("launch", pending);
    } catch (error) {
      throw this.#explain("launch", error);
    }
  }

  createGraph(nodes: readonly GraphNode[]): Awaitable<{ readonly handle: unknown }> {
    const keep = (handle: unknown): { readonly handle: unknown } => {
      const graph = { handle };
      this.#graphs.add(graph);
      return graph;
    };
    const created = this.call("createGraph", nodes);
    return isPromise(created) ? created.then(keep) : keep(created);
  }

  destroyGraph(graph: { readonly handle: unknown }): void {
    if (!this.#graphs.delete(graph)) return;
    void this.#cleanUp("destroyGraph", () => this.plugin.destroyGraph!(this.#device, graph.handle));
  }

  destroyAllGraphs(): void {
    for (const graph of this.#graphs) this.destroyGraph(graph);
  }

  takeStream(): { readonly handle: unknown } {
    const stream = this.#warmStream ?? this.#spareStreams.pop();
    this.#warmStream = undefined;
    return stream ?? { handle: this.call("createStream") };
  }

  giveBackStream(stream: { readonly handle: unknown }): void {
    if (this.#warmStream === undefined) this.#warmStream = stream;
    else if (this.#spareStreams.length < SPARE_STREAMS) this.#spareStreams.push(stream);
    else this.#destroyStream(stream.handle);
  }

  /** Every event is waited for, even on a lost device. */
  wait(event: unknown): Awaitable<void> {
    try {
      return this.#explainLater("wait", this.plugin.wait!(this.#device, event));
    } catch (error) {
      throw this.#explain("wait", error);
    }
  }

  releaseEvent(event: unknown): void {
    void this.#cleanUp("releaseEvent", () => this.plugin.releaseEvent!(this.#device, event));
  }

  /** A stream that stayed faulted would skip kernels in silence, so a failure here ends the device. */
  recover(stream: unknown): void {
    try {
      this.call("recover", stream);
    } catch (error) {
      this.lose(error);
    }
  }

  /** Undefined where the device cannot tell. */
  elapsed(from: unknown, to: unknown): number | undefined {
    if (!this.hasTimestamps) return undefined;
    try {
      return this.call("elapsed", from, to);
    } catch (error) {
      this.host.debug?.(`${this.id}: no timestamp: ${messageOf(error)}`);
      return undefined;
    }
  }

  lose(cause: unknown): void {
    const message = `${this.id} cannot go on: ${sentence(messageOf(cause))} Close this runtime and create another.`;
    this.lost ??= new OffloadError("DEVICE_LOST", message, { cause });
    this.refusal = this.lost;
  }

  /** Stops the generated kernels in flight, for good. Needs the symbol `interrupt`. */
  interrupt(reason: OffloadError): void {
    this.refusal ??= reason;
    this.#interruption.abort(reason);
    if (this.#started) void this.#cleanUp("interrupt", () => this.plugin.interrupt!(this.#device));
  }

  async stop(): Promise<void> {
    if (!this.#started) return;
    for (const stream of [this.#warmStream ?? [], this.#spareStreams].flat()) this.#destroyStream(stream.handle);
    try {
      await this.plugin.stop(this.#device);
    } catch (error) {
      if (this.lost === undefined) throw this.#explain("stop", error);
    } finally {
      // The program's arrays remember their last operations, and so this object.
      this.#device = undefined;
    }
  }

  #destroyStream(stream: unknown): void {
    void this.#cleanUp("destroyStream", () => this.plugin.destroyStream!(this.#device, stream));
  }

  #start(): void {
    this.host.debug?.(`${this.id}: start`);
    try {
      this.#device = this.plugin.start(this.#found, this.host);
    } catch (error) {
      throw this.#explain("start", error);
    }
    this.#started = true;
  }

  /** Giving something back has no caller who could act on an error, and must not stop the rest: it only warns. */
  #cleanUp(symbol: string, call: () => Awaitable<void>): Awaitable<void> {
    const warn = (cause: unknown): void => {
      const error = this.#explain(symbol, cause);
      if (this.lost === undefined) console.warn(`offload-ts: ${this.id}: ${error.message}`);
    };
    try {
      const pending = call();
      if (isPromise(pending)) return pending.then(undefined, warn);
    } catch (error) {
      warn(error);
    }
  }

  #explainLater<T>(symbol: string, value: T): T {
    if (!isPromise(value)) return value;
    return value.then(undefined, (error) => {
      throw this.#explain(symbol, error);
    }) as T;
  }

  #explain(symbol: string, cause: unknown): OffloadError {
    const error = pluginError(this.plugin.manifest.name, symbol, cause);
    if (error.code !== "DEVICE_LOST") return error;
    this.lost ??= error;
    this.refusal = this.lost;
    return this.lost;
  }
}
