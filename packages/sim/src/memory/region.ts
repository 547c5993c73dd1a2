import type { Residency } from "./residency.ts";

/** "heap" is what kernels allocate, "variable" a module's variable, and "host" an ordinary buffer of the program. */
export type RegionKind =
  | "device"
  | "pinned"
  | "managed"
  | "host"
  | "heap"
  | "variable"
  | "constant"
  | "parameter"
  | "team"
  | "private"
  | "unmapped";

/** What `Region.states` knows of a byte. */
export const UNSET = 0;
export const SAME_AS_HOST = 1;
export const SET_BY_DEVICE = 2;

const NO_BYTES = new DataView(new ArrayBuffer(0));

/**
 * One allocation. Translated code reads `view` between `readStart` and `readEnd`, and writes it between `writeStart`
 * and `writeEnd`. For anything else it first calls `Execution.admit`, which moves those windows or faults. So that one
 * test covers bounds, freed memory, read-only memory and pages that have yet to migrate.
 */
export class Region {
  view: DataView = NO_BYTES;
  readStart = 0;
  readEnd = 0;
  writeStart = 0;
  writeEnd = 0;
  /** The bits of an address's low word that are the offset. */
  offsetMask = -1;
  /** One entry for each byte, where a checker wants it. */
  states: Uint8Array | undefined = undefined;
  /** Whatever the running launch's checkers keep for this region. */
  tracking: unknown = undefined;
  residency: Residency | undefined = undefined;
  /** The device that it belongs to; undefined for memory that all reach. */
  owner: object | undefined = undefined;
  /** For a finding's index: the size of an element, where the declaration gives it. */
  elementBytes: number | undefined = undefined;
  /** It is a toolkit's own, whose code knows more of the hardware than the checkers do. Its atomics still order others' accesses. */
  mayRace = false;
  address = 0;
  freed = false;
  readonly kind: RegionKind;
  name: string;
  bytes: number;
  private held: ArrayBufferLike | undefined = undefined;
  private lent: WeakRef<ArrayBufferLike> | undefined = undefined;

  constructor(kind: RegionKind, name: string, buffer: ArrayBufferLike) {
    this.kind = kind;
    this.name = name;
    this.bytes = buffer.byteLength;
    this.hold(buffer);
  }

  /** Undefined once it is freed, or the program has dropped the buffer that it was lent. */
  get buffer(): ArrayBufferLike | undefined {
    return this.held ?? this.lent?.deref();
  }

  /** The program can change it while a kernel runs. */
  get hostVisible(): boolean {
    return this.kind === "pinned" || this.kind === "managed" || this.kind === "host";
  }

  hold(buffer: ArrayBufferLike): void {
    this.held = buffer;
    this.view = new DataView(buffer);
  }

  /** From now on the program's references decide how long the bytes live, so that it can finalize the buffer. */
  lend(): ArrayBufferLike | undefined {
    const buffer = this.buffer;
    if (buffer !== undefined) this.lent = new WeakRef(buffer);
    this.held = undefined;
    this.close();
    return buffer;
  }

  slice(offset: number, bytes: number): Uint8Array {
    return new Uint8Array(this.buffer!, offset, bytes);
  }

  /** Opens both windows from the start, for memory that only one launch uses. */
  openTo(end: number): void {
    this.bytes = end;
    this.readEnd = end;
    this.writeEnd = end;
  }

  close(): void {
    this.readStart = this.readEnd = this.writeStart = this.writeEnd = 0;
    this.tracking = undefined;
    if (this.held === undefined) this.view = NO_BYTES;
  }

  release(): void {
    this.freed = true;
    this.held = this.lent = this.states = this.residency = undefined;
    this.close();
  }
}

/** Stands for every address that no allocation has. */
export const UNMAPPED = new Region("unmapped", "unmapped memory", new ArrayBuffer(0));
