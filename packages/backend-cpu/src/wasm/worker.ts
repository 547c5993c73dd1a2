import type { Endpoint, Platform } from "../platform/platform.ts";

/** The instructions in one call of a module: about a tenth of a millisecond. */
export const FUEL = 400_000;

/** How many launches a worker can take turns on. */
export const TASK_SLOTS = 32;

/** A worker's control words. An idle worker waits on `FUTEX`, which the owner advances after any change. */
const FUTEX = 0;
/** How many messages the owner has sent. */
const MESSAGES = 1;
const READY = 2;
/** The owner has gone back to its event loop, and wants a message whenever a task ends. */
const LISTENING = 3;
/** Each task slot has a state, a module's id and a frame's address. */
const FIRST_SLOT = 4;
const SLOT_WORDS = 3;
const WORDS = FIRST_SLOT + TASK_SLOTS * SLOT_WORDS;

/** The owner may take back an offer, but only the worker ends a task that is running. */
export const TaskState = { empty: 0, offered: 1, running: 2, trapped: 3, lost: 4 } as const;

/** How often an idle worker polls its futex before it sleeps: waking takes as long as a small launch. */
const SPINS = 10_000;

/**
 * It is text, not a function, so that no bundler, minifier or coverage tool can tie it to anything outside. It returns
 * to its event loop only to fetch a message.
 */
const SOURCE = `(post) => {
  const { load, store, compareExchange, wait } = Atomics;
  const runs = new Map();
  let control, memory, received = 0;
  const hasMessage = () => load(control, ${MESSAGES}) !== received;

  function work(slot) {
    let state = ${TaskState.empty};
    try {
      if (runs.get(control[slot + 1])(control[slot + 2], ${FUEL})) return;
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      state = ${TaskState.trapped};
    }
    store(control, slot, state);
    if (load(control, ${LISTENING})) post(0);
  }

  function serve() {
    for (;;) {
      const epoch = load(control, ${FUTEX});
      let idle = true;
      for (let slot = ${FIRST_SLOT}; slot < ${WORDS}; slot += ${SLOT_WORDS}) {
        if (load(control, slot) === ${TaskState.offered}) compareExchange(control, slot, ${TaskState.offered}, ${TaskState.running});
        if (load(control, slot) !== ${TaskState.running}) continue;
        if (hasMessage()) return;
        work(slot);
        idle = false;
      }
      if (hasMessage()) return;
      if (!idle) continue;
      for (let spins = 0; spins < ${SPINS} && load(control, ${FUTEX}) === epoch; spins++);
      wait(control, ${FUTEX}, epoch);
    }
  }

  return (message) => {
    received++;
    if (message.control) ({ control, memory } = message);
    if (message.module) runs.set(message.id, new WebAssembly.Instance(message.module, { env: { memory } }).exports.run);
    else runs.delete(message.id);
    store(control, ${READY}, 1);
    serve();
  };
}`;

/** Compiled code, as workers know it. */
export interface Shareable {
  readonly id: number;
  readonly module: WebAssembly.Module;
}

/** The owner's side of one worker. */
export class PoolWorker {
  /** How many launches have a task here. */
  load = 0;
  /** Why it could not start, or ended. */
  failure: string | undefined;
  readonly #control = new Int32Array(new SharedArrayBuffer(4 * WORDS));
  readonly #modules = new Set<number>();
  #endpoint: Endpoint | undefined;
  #listeners = 0;

  constructor(platform: Platform, memory: WebAssembly.Memory, onEvent: (worker: PoolWorker) => void) {
    const fail = (reason: string): void => {
      this.failure ??= reason;
      for (let slot = 0; slot < TASK_SLOTS; slot++) this.#change(slot, TaskState.running, TaskState.lost);
      onEvent(this);
    };
    try {
      this.#endpoint = platform.spawn(SOURCE, () => onEvent(this), fail);
      this.#send({ control: this.#control, memory });
    } catch (error) {
      fail(String(error));
    }
  }

  get ready(): boolean {
    return this.failure === undefined && Atomics.load(this.#control, READY) === 1;
  }

  assign(
    slot: number,
    code: Shareable,
    frame: number,
    state: typeof TaskState.offered | typeof TaskState.running,
  ): void {
    if (!this.#modules.has(code.id)) this.#send({ id: code.id, module: code.module });
    this.#modules.add(code.id);
    const word = FIRST_SLOT + slot * SLOT_WORDS;
    this.#control[word + 1] = code.id;
    this.#control[word + 2] = frame;
    Atomics.store(this.#control, word, state);
    this.#wake();
  }

  stateOf(slot: number): number {
    return Atomics.load(this.#control, FIRST_SLOT + slot * SLOT_WORDS);
  }

  /** Takes back an offer, unless it has been taken up. */
  withdraw(slot: number): void {
    this.#change(slot, TaskState.offered, TaskState.empty);
  }

  clear(slot: number): void {
    Atomics.store(this.#control, FIRST_SLOT + slot * SLOT_WORDS, TaskState.empty);
  }

  /** Counts the launches that wait for its messages. They alone keep the process alive. */
  listen(change: 1 | -1): void {
    this.#listeners += change;
    Atomics.store(this.#control, LISTENING, this.#listeners);
    this.#endpoint?.keepAlive(this.#listeners > 0);
  }

  forget(id: number): void {
    if (this.#modules.delete(id)) this.#send({ id });
  }

  /** Sends it through its event loop, where its engine learns that the memory has grown. */
  refresh(): void {
    this.#send({});
  }

  terminate(): Promise<unknown> | undefined {
    return this.#endpoint?.terminate();
  }

  #change(slot: number, from: number, to: number): void {
    Atomics.compareExchange(this.#control, FIRST_SLOT + slot * SLOT_WORDS, from, to);
  }

  #send(message: object): void {
    Atomics.add(this.#control, MESSAGES, 1);
    this.#endpoint?.post(message);
    this.#wake();
  }

  #wake(): void {
    Atomics.add(this.#control, FUTEX, 1);
    Atomics.notify(this.#control, FUTEX);
  }
}
