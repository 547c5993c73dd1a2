import type { Manifest } from "../abi/manifest.ts";
import type { Driver } from "../driver/driver.ts";
import { OffloadError } from "../errors.ts";
import type { Events } from "../events.ts";
import { Scheduler } from "../scheduler/scheduler.ts";
import type { MemoryDecision } from "./decision.ts";
import type { HostRange } from "./host-buffer.ts";
import { Modules } from "./modules.ts";
import { Pool } from "./pool.ts";
import type { Home, Storage } from "./storage.ts";
import { MappingTable } from "./table.ts";

export const POLICIES = ["default", "mandatory", "disabled"] as const;
export type Policy = (typeof POLICIES)[number];

/** What the devices of one runtime share. */
export interface Session {
  readonly policy: Policy;
  /** The program requires unified shared memory, so it may never call `update`. */
  readonly unified: boolean;
  readonly events: Events;
  readonly devices: DeviceState[];
  /** The queues that have unsettled work. */
  readonly busy: Set<Scheduler>;
  closed: boolean;
}

export function closedError(what: string): OffloadError {
  return new OffloadError("CLOSED", `${what} cannot be done: the runtime is closed. Await all work before close().`);
}

/** What the scan learnt of a device. */
export interface Identity {
  readonly id: string;
  /** Its position in its plugin's scan, whichever devices are left out. */
  readonly ordinal: number;
  readonly manifest: Manifest;
  readonly memory: MemoryDecision;
}

/** Everything that core keeps for one device. The program sees only the `Device` in front of it. */
export class DeviceState implements Identity, Home {
  readonly session: Session;
  readonly id: string;
  readonly ordinal: number;
  readonly manifest: Manifest;
  readonly memory: MemoryDecision;
  readonly driver: Driver;
  readonly pool: Pool;
  readonly table: MappingTable;
  readonly modules: Modules;
  readonly defaultQueue: Scheduler;
  /** While a graph is being recorded, it is told of each new `DeviceArray`, and of its contents unless they are zeros. */
  onAllocation: ((allocation: { readonly storage: Storage }, bytes: number, source?: HostRange) => void) | undefined;
  #queues = 0;
  #internalQueue: Scheduler | undefined;

  constructor(session: Session, { id, ordinal, manifest, memory }: Identity, driver: Driver) {
    this.session = session;
    this.id = id;
    this.ordinal = ordinal;
    this.manifest = manifest;
    this.memory = memory;
    this.driver = driver;
    this.pool = new Pool(driver, this.manifest);
    this.table = new MappingTable(driver);
    this.modules = new Modules(manifest, driver);
    this.defaultQueue = this.newQueue();
  }

  /** Whether its driver is given addresses of host memory, which it goes on using while the program runs. */
  get usesAddresses(): boolean {
    return this.manifest.kind === "gpu" && this.driver.hasStreams;
  }

  get internalQueue(): Scheduler {
    this.#internalQueue ??= new Scheduler(this.driver, this.session.busy, ++this.#queues, true);
    return this.#internalQueue;
  }

  newQueue(): Scheduler {
    return new Scheduler(this.driver, this.session.busy, ++this.#queues, false);
  }

  /** A queue for one piece of core's own work, apart from the program's queues and their failures. */
  sideQueue(): Scheduler {
    return new Scheduler(this.driver, this.session.busy, this.internalQueue.number, true);
  }

  /** Gives everything back, whatever fails on the way, and then throws the first error. No work is in flight. */
  async stop(): Promise<void> {
    const errors: unknown[] = [];
    this.driver.destroyAllGraphs();
    const blocks = this.pool.surrender();
    this.table.clear();
    await this.modules.unloadAll();
    for (const { memory } of blocks) {
      try {
        this.driver.free(memory);
      } catch (error) {
        errors.push(error);
      }
    }
    await this.driver.stop();
    if (errors.length > 0) throw errors[0];
  }
}
