/** What `runtime.subscribe` reports. `device` is a device's `id`. */
export type RuntimeEvent = { readonly device: string } & (
  | { readonly type: "alloc" | "free"; readonly bytes: number }
  | { readonly type: "copy"; readonly direction: "to" | "from" | "within" | "between"; readonly bytes: number }
  | { readonly type: "compile"; readonly kernel: string; readonly milliseconds: number }
  | { readonly type: "launch"; readonly kernel: string; readonly range: readonly [number, number, number] }
  | { readonly type: "fallback"; readonly kernel: string; readonly to: string; readonly reason: string }
);

export type Listener = (event: RuntimeEvent) => void;

function describeEvent(event: RuntimeEvent): string {
  switch (event.type) {
    case "alloc":
    case "free":
      return `${event.type} ${event.bytes} bytes`;
    case "copy":
      return `copy ${event.bytes} bytes ${event.direction} ${event.direction === "between" ? "devices" : "the device"}`;
    case "compile":
      return `compile ${event.kernel} in ${event.milliseconds.toFixed(1)} ms`;
    case "launch":
      return `launch ${event.kernel} over [${event.range.join(", ")}]`;
    case "fallback":
      return `fallback of ${event.kernel} to ${event.to}: ${event.reason}`;
  }
}

/** Where events are written with their times, which are in milliseconds. */
export interface Tracer {
  note(event: RuntimeEvent): void;
  /** `clock` says who measured the duration. */
  span(event: RuntimeEvent, queue: number, start: number, duration: number, clock: "host" | "device"): void;
  /** An instant on the host's row. */
  mark(device: string, category: string, name: string, args: object): void;
  checksum(bytes: Uint8Array, earlier: number): number;
  flush(): void;
}

/** Sends events to listeners, the debug log and the trace. */
export class Events {
  /** False when nobody is looking, so that hot paths build no events. */
  active = false;
  readonly debug: ((line: string) => void) | undefined;
  readonly trace: Tracer | undefined;
  #listeners: readonly { readonly listener: Listener }[] = [];

  constructor(debug: boolean, trace: Tracer | undefined) {
    this.debug = debug ? (line) => console.error(`offload: ${line}`) : undefined;
    this.trace = trace;
    this.#setListeners([]);
  }

  subscribe(listener: Listener): () => void {
    const subscription = { listener };
    this.#setListeners([...this.#listeners, subscription]);
    return () => this.#setListeners(this.#listeners.filter((other) => other !== subscription));
  }

  emit(event: RuntimeEvent): void {
    this.debug?.(`${event.device}: ${describeEvent(event)}`);
    this.trace?.note(event);
    for (const { listener } of this.#listeners) {
      try {
        listener(event);
      } catch (error) {
        console.error("offload-ts: a listener given to runtime.subscribe threw", error);
      }
    }
  }

  #setListeners(listeners: readonly { readonly listener: Listener }[]): void {
    this.#listeners = listeners;
    this.active = listeners.length > 0 || this.debug !== undefined || this.trace !== undefined;
  }
}
