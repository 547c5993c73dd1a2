/** Adds up a trace's events. */
import type { TraceEvent } from "./traces.ts";

/** One kernel, or one direction of copies, on one device. */
export interface Row {
  readonly device: string;
  readonly name: string;
  count: number;
  milliseconds: number;
  bytes: number;
  clock: "host" | "device";
}

/** The copies of one kernel's parameter that a `data` region would spare. */
export interface Saving {
  readonly device: string;
  readonly kernel: string;
  readonly param: string;
  readonly direction: string;
  count: number;
  bytes: number;
}

export interface Profile {
  readonly kernels: readonly Row[];
  readonly copies: readonly Row[];
  readonly compiles: readonly Row[];
  readonly needless: readonly Saving[];
}

type Staging = TraceEvent["args"];

export class Tally {
  readonly #rows = { launch: new Map<string, Row>(), copy: new Map<string, Row>(), compile: new Map<string, Row>() };
  readonly #savings = new Map<string, Saving>();
  /** For each array: what was last copied, and its download if that is still the only one of its result. */
  readonly #arrays = new Map<string, { readonly digest: number; readonly download: Staging | undefined }>();

  add({ cat, pid, dur = 0, args }: TraceEvent): void {
    if (cat === "staging") this.#stage(`${pid} ${args.array} ${args.bytes}`, args);
    if (cat !== "launch" && cat !== "copy" && cat !== "compile") return;
    const { device, clock } = args;
    const name = cat === "copy" ? args.direction : args.kernel;
    const key = `${device} ${name}`;
    const row = this.#rows[cat].get(key) ?? { device, name, count: 0, milliseconds: 0, bytes: 0, clock };
    this.#rows[cat].set(key, row);
    row.count++;
    row.milliseconds += dur / 1000;
    row.bytes += args.bytes ?? 0;
    if (clock === "host") row.clock = clock;
  }

  get profile(): Profile {
    const sorted = (rows: Map<string, Row>): Row[] =>
      [...rows.values()].sort((a, b) => b.milliseconds - a.milliseconds);
    return {
      kernels: sorted(this.#rows.launch),
      copies: sorted(this.#rows.copy),
      compiles: sorted(this.#rows.compile),
      needless: [...this.#savings.values()].sort((a, b) => b.bytes - a.bytes),
    };
  }

  /**
   * An upload is needless if the device had those contents at the array's last copy. So is a download that goes back
   * up unchanged and is then replaced by another, unless the host read it, which no trace shows.
   */
  #stage(array: string, copy: Staging): void {
    const last = this.#arrays.get(array);
    const { digest } = copy;
    if (copy.direction === "from") {
      if (last?.download !== undefined) this.#save(last.download);
      this.#arrays.set(array, { digest, download: copy });
    } else if (last?.digest === digest) this.#save(copy);
    else this.#arrays.set(array, { digest, download: undefined });
  }

  #save({ device, kernel, params, direction, bytes }: Staging): void {
    const param = params.join(", ");
    const key = JSON.stringify([device, kernel, param, direction]);
    const saving = this.#savings.get(key) ?? { device, kernel, param, direction, count: 0, bytes: 0 };
    this.#savings.set(key, saving);
    saving.count++;
    saving.bytes += bytes;
  }
}
