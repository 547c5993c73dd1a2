import { OffloadError } from "@offload-ts/core/plugin";
import type { Handle, HsaRuntime, Out, Status, SystemEvent, Visitor } from "./driver/api.ts";
import { EVENT_TYPE, STATUS } from "./driver/constants.ts";
import { nameOfStatus, statusError } from "./driver/status.ts";

/** Room for any attribute: the longest is a name of 64 characters. */
const INFO_BYTES = 64;

/** Long enough for the runtime's thread to go from one report of an error to the next. */
const QUIESCENT_MILLISECONDS = 20;

/**
 * The libraries that have reported a memory fault or a hardware exception. The kernel's driver then never runs this
 * process's queues on that GPU again, and the runtime reports no second event, so new work would hang.
 */
const faulted = new WeakSet<HsaRuntime>();

/** One initialised HSA runtime. It ends when the last device and the last pinned array let go of it. */
export class System {
  /** By agent: who hears of its memory faults and hardware exceptions. */
  readonly faultListeners = new Map<Handle, (event: SystemEvent) => void>();
  /** Pinned memory is opened to all of its GPUs. */
  readonly pinnedBuffers = new WeakSet<ArrayBufferLike>();
  #hsa: HsaRuntime | undefined;
  #holds = 0;
  #errors = 0;

  private constructor(hsa: HsaRuntime) {
    this.#hsa = hsa;
  }

  /** Throws `NO_DEVICE`; no other call follows a failed start. */
  static async start(hsa: HsaRuntime): Promise<System> {
    if (faulted.has(hsa)) {
      const problem =
        "An AMD GPU faulted or was reset earlier in this process, and its driver will run no more for it.";
      throw new OffloadError("NO_DEVICE", `${problem} Start the program again.`);
    }
    const status = await (hsa.background ?? hsa).hsa_init();
    if (status !== STATUS.SUCCESS) {
      const advice = "There is no AMD GPU, or this user cannot open /dev/kfd (join the group that owns it).";
      throw new OffloadError("NO_DEVICE", `hsa_init failed with ${nameOfStatus(status)}. ${advice}`);
    }
    const system = new System(hsa);
    const registered = hsa.hsa_amd_register_system_event_handler((event) => system.#onEvent(hsa, event));
    system.check(registered, "hsa_amd_register_system_event_handler");
    return system;
  }

  get hsa(): HsaRuntime {
    if (this.#hsa === undefined)
      throw new OffloadError("CLOSED", "The HSA runtime has been shut down. Create a new runtime.");
    return this.#hsa;
  }

  hold(): void {
    this.#holds++;
  }

  release(): void {
    if (--this.#holds === 0) this.shutDown();
  }

  shutDown(): void {
    const hsa = this.#hsa;
    this.#hsa = undefined;
    hsa?.hsa_shut_down();
  }

  /** To be called for each error that the runtime's thread reports. */
  noteError(): void {
    this.#errors++;
  }

  /**
   * Settles once errors have stopped coming. The runtime's thread waits for the event loop to take each one, so a call
   * that waits for that thread meanwhile would never return.
   */
  async quiesce(): Promise<void> {
    for (let seen = 0; seen < this.#errors; ) {
      seen = this.#errors;
      // A timer may be due before the loop has looked for a report, so one is not enough.
      for (let turn = 0; turn < 2; turn++) await new Promise((resume) => setTimeout(resume, QUIESCENT_MILLISECONDS));
    }
  }

  /** The runtime aborts the process at an event that no handler takes. */
  #onEvent(hsa: HsaRuntime, event: SystemEvent): Status {
    const isMemoryFault = event.type === EVENT_TYPE.MEMORY_FAULT_EVENT;
    // A memory error comes from a call, which then fails by its status.
    if (!isMemoryFault && event.type !== EVENT_TYPE.HW_EXCEPTION_EVENT) return STATUS.SUCCESS;
    this.noteError();
    faulted.add(hsa);
    const listener = this.faultListeners.get(event.agent);
    listener?.(event);
    // Any process can cause a reset. A fault on a GPU that this runtime does not use is another library's to handle.
    return listener === undefined && isMemoryFault ? STATUS.ERROR : STATUS.SUCCESS;
  }

  check(status: Status, call: string, code?: OffloadError["code"]): void {
    if (status !== STATUS.SUCCESS) throw statusError(this.hsa, status, call, code);
  }

  /** What a call leaves in its last argument. */
  get(call: string, run: (hsa: HsaRuntime, out: Out) => Status): number {
    const out: Out = [0];
    this.check(run(this.hsa, out), call);
    return out[0];
  }

  list(call: string, iterate: (hsa: HsaRuntime, visit: Visitor) => Status): Handle[] {
    const handles: Handle[] = [];
    const visit: Visitor = (handle) => {
      handles.push(handle);
      return STATUS.SUCCESS;
    };
    this.check(iterate(this.hsa, visit), call);
    return handles;
  }

  /** A reader of one object's attributes. */
  info(call: string, ask: (hsa: HsaRuntime, attribute: number, value: Uint8Array) => Status): Info {
    return new Info((attribute, bytes, optional) => {
      const value = new Uint8Array(Math.max(bytes, INFO_BYTES));
      const status = ask(this.hsa, attribute, value);
      if (!(optional && status === STATUS.INVALID_ARGUMENT))
        this.check(status, `${call} of attribute 0x${attribute.toString(16)}`);
      return value;
    });
  }
}

type Ask = (attribute: number, bytes: number, optional: boolean) => Uint8Array<ArrayBuffer>;

export class Info {
  readonly #ask: Ask;

  constructor(ask: Ask) {
    this.#ask = ask;
  }

  /** An unsigned integer of any width, or a `bool`. An `optional` attribute is 0 in a runtime too old to know it. */
  number(attribute: number, optional = false): number {
    return Number(new BigUint64Array(this.#ask(attribute, 8, optional).buffer)[0]);
  }

  /** A `uint16_t[3]`. */
  triple(attribute: number): [number, number, number] {
    const [x, y, z] = new Uint16Array(this.#ask(attribute, 6, false).buffer);
    return [x!, y!, z!];
  }

  bytes(attribute: number, count: number): Uint8Array {
    return this.#ask(attribute, count, false);
  }

  text(attribute: number, bytes = INFO_BYTES): string {
    return new TextDecoder().decode(this.#ask(attribute, bytes, false)).replace(/\0.*/s, "");
  }
}
