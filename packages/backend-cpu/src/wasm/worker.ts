import type { Endpoint, Platform } from "./platform.ts";

/** The instructions in one call of a module: about a tenth of a millisecond. */
export const FUEL = 400_000;

/** How many launches a worker can take turns on. */
export const SEATS = 32;

/** A worker's control words. The owner rings `BELL` after any change, and counts in `MAIL` the messages it has sent. */
const BELL = 0;
const MAIL = 1;
const READY = 2;
/** The owner has gone back to its event loop, and wants a message whenever a seat is left. */
const LISTENING = 3;
/** Each seat has a state, a module's id and a frame's address. */
const FIRST_SEAT = 4;
const SEAT_WORDS = 3;
const WORDS = FIRST_SEAT + SEATS * SEAT_WORDS;

/** The owner may take back an offer, but only the worker leaves a seat that is taken. */
export const Seat = { empty: 0, offered: 1, taken: 2, trapped: 3, lost: 4 } as const;

/** How often an idle worker looks at its bell before it sleeps: waking takes as long as a small launch. */
const SPINS = 10_000;

/**
 * It is text, not a function, so that no bundler, minifier or coverage tool can tie it to anything outside. It returns
 * to its event loop only to fetch a message.
 */
const SOURCE = `(post) => {
  const { load, store, compareExchange, wait } = Atomics;
  const runs = new Map();
  let control, memory, received = 0;
  const hasMail = () => load(control, ${MAIL}) !== received;

  function work(seat) {
    let state = ${Seat.empty};
    try {
      if (runs.get(control[seat + 1])(control[seat + 2], ${FUEL})) return;
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      state = ${Seat.trapped};
    }
    store(control, seat, state);
    if (load(control, ${LISTENING})) post(0);
  }

  function serve() {
    for (;;) {
      const bell = load(control, ${BELL});
      let idle = true;
      for (let seat = ${FIRST_SEAT}; seat < ${WORDS}; seat += ${SEAT_WORDS}) {
        if (load(control, seat) === ${Seat.offered}) compareExchange(control, seat, ${Seat.offered}, ${Seat.taken});
        if (load(control, seat) !== ${Seat.taken}) continue;
        if (hasMail()) return;
        work(seat);
        idle = false;
      }
      if (hasMail()) return;
      if (!idle) continue;
      for (let spins = 0; spins < ${SPINS} && load(control, ${BELL}) === bell; spins++);
      wait(control, ${BELL}, bell);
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
  /** How many launches have a seat here. */
  load = 0;
  /** Why it could not start, or ended. */
  failure: string | undefined;
  readonly #control = new Int32Array(new SharedArrayBuffer(4 * WORDS));
  readonly #modules = new Set<number>();
  #endpoint: Endpoint | undefined;
  #listeners = 0;

  constructor(platform: Platform, memory: WebAssembly.Memory, onNews: (worker: PoolWorker) => void) {
    const fail = (reason: string): void => {
      this.failure ??= reason;
      for (let seat = 0; seat < SEATS; seat++) this.#change(seat, Seat.taken, Seat.lost);
      onNews(this);
    };
    try {
      this.#endpoint = platform.spawn(SOURCE, () => onNews(this), fail);
      this.#send({ control: this.#control, memory });
    } catch (error) {
      fail(String(error));
    }
  }

  get ready(): boolean {
    return this.failure === undefined && Atomics.load(this.#control, READY) === 1;
  }

  seat(seat: number, code: Shareable, frame: number, state: typeof Seat.offered | typeof Seat.taken): void {
    if (!this.#modules.has(code.id)) this.#send({ id: code.id, module: code.module });
    this.#modules.add(code.id);
    const word = FIRST_SEAT + seat * SEAT_WORDS;
    this.#control[word + 1] = code.id;
    this.#control[word + 2] = frame;
    Atomics.store(this.#control, word, state);
    this.#ring();
  }

  stateOf(seat: number): number {
    return Atomics.load(this.#control, FIRST_SEAT + seat * SEAT_WORDS);
  }

  /** Takes back an offer, unless it has been taken up. */
  withdraw(seat: number): void {
    this.#change(seat, Seat.offered, Seat.empty);
  }

  clear(seat: number): void {
    Atomics.store(this.#control, FIRST_SEAT + seat * SEAT_WORDS, Seat.empty);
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

  #change(seat: number, from: number, to: number): void {
    Atomics.compareExchange(this.#control, FIRST_SEAT + seat * SEAT_WORDS, from, to);
  }

  #send(message: object): void {
    Atomics.add(this.#control, MAIL, 1);
    this.#endpoint?.post(message);
    this.#ring();
  }

  #ring(): void {
    Atomics.add(this.#control, BELL, 1);
    Atomics.notify(this.#control, BELL);
  }
}
