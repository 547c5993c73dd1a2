/** One listener for each signal, however many launches share it: Node warns of a leak past ten. */
const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

function listeners(signal: AbortSignal): Set<() => void> {
  const known = listenersOf.get(signal);
  if (known) return known;
  const added = new Set<() => void>();
  listenersOf.set(signal, added);
  signal.addEventListener("abort", () => {
    for (const listener of added) listener();
  });
  return added;
}

/** Whether a launch is to stop: by its own signal, or because its device was interrupted. */
export class Cancellation {
  readonly #device: AbortSignal;
  readonly #launch: AbortSignal | undefined;

  constructor(device: AbortSignal, launch: AbortSignal | undefined) {
    this.#device = device;
    this.#launch = launch;
  }

  get requested(): boolean {
    return this.#device.aborted || this.#launch?.aborted === true;
  }

  /** Calls `stop` if that is requested before `work` settles. */
  async during<T>(work: Promise<T>, stop: () => void): Promise<T> {
    const sets = [this.#device, this.#launch].flatMap((signal) => (signal ? [listeners(signal)] : []));
    for (const set of sets) set.add(stop);
    try {
      if (this.requested) stop();
      return await work;
    } finally {
      for (const set of sets) set.delete(stop);
    }
  }

  /** What `work` gives, or undefined as soon as a stop is requested. */
  race<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => this.during(work, () => resolve(undefined)).then(resolve, reject));
  }
}
