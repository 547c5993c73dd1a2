import { OffloadError } from "@offload-ts/core/plugin";
import type { Handle, HsaRuntime, MemoryFault, Out, Status, Visitor } from "./driver/api.ts";
import { STATUS } from "./driver/constants.ts";
import { nameOfStatus, statusError } from "./driver/status.ts";

/** Room for any attribute: the longest is a name of 64 characters. */
const INFO_BYTES = 64;

/** Long enough for the runtime's thread to go from one report of an error to the next. */
const QUIESCENT_MILLISECONDS = 20;

/** One initialised HSA runtime. It ends when the last device and the last pinned array let go of it. */
export class System {
  /** By agent: who hears of its memory faults. */
  readonly faultListeners = new Map<Handle, (fault: MemoryFault) => void>();
  /** Pinned memory is opened to all of its GPUs. */
  readonly pinnedBuffers = new WeakSet<ArrayBufferLike>();
  #hsa: HsaRuntime | undefined;
  #holds = 0;
  #listens = false;
  #errors = 0;

  private constructor(hsa: HsaRuntime) {
    this.#hsa = hsa;
  }

  /** Throws `NO_DEVICE`; no other call follows a failed start. */
  static async start(hsa: HsaRuntime): Promise<System> {
    const status = await (hsa.background ?? hsa).hsa_init();
    if (status !== STATUS.SUCCESS) {
      const advice = "There is no AMD GPU, or this user cannot open /dev/kfd (join the group that owns it).";
      throw new OffloadError("NO_DEVICE", `hsa_init failed with ${nameOfStatus(status)}. ${advice}`);
    }
    return new System(hsa);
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

  /** Without a handler, the runtime aborts the process at a kernel's bad access. */
  listenForFaults(): void {
    if (this.#listens) return;
    const handler = (fault: MemoryFault): Status => {
      this.noteError();
      const listener = this.faultListeners.get(fault.agent);
      listener?.(fault);
      return listener ? STATUS.SUCCESS : STATUS.ERROR;
    };
    this.check(this.hsa.hsa_amd_register_system_event_handler(handler), "hsa_amd_register_system_event_handler");
    this.#listens = true;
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

  triple(attribute: number, bits: 16 | 32): [number, number, number] {
    const [x, y, z] = new (bits === 16 ? Uint16Array : Uint32Array)(this.#ask(attribute, 12, false).buffer);
    return [x!, y!, z!];
  }

  text(attribute: number, bytes = INFO_BYTES): string {
    return new TextDecoder().decode(this.#ask(attribute, bytes, false)).replace(/\0.*/s, "");
  }
}
