import type { Manifest } from "../abi/manifest.ts";
import { Modules } from "../launch/modules.ts";
import type { MemoryDecision } from "../memory/decision.ts";
import { Pool } from "../memory/pool.ts";
import { MappingTable } from "../memory/table.ts";
import { Scheduler } from "../queue/scheduler.ts";
import type { Driver } from "./driver.ts";
import type { Session } from "./session.ts";

/** What the scan learnt of a device. */
export interface Identity {
  readonly id: string;
  /** Its position in its plugin's scan, whichever devices are left out. */
  readonly ordinal: number;
  readonly manifest: Manifest;
  readonly memory: MemoryDecision;
}

/** Everything that core keeps for one device. The program sees only the `Device` in front of it. */
export class DeviceState implements Identity {
  readonly session: Session;
  readonly id: string;
  readonly ordinal: number;
  readonly manifest: Manifest;
  readonly memory: MemoryDecision;
  readonly driver: Driver;
  readonly pool: Pool;
  readonly table: MappingTable;
  readonly modules: Modules;
  readonly counts = { launches: 0, bytesToDevice: 0, bytesFromDevice: 0 };
  /** Changes whenever an array that the device could find may have moved or gone. */
  layout = 0;
  #queues = 0;
  #housekeeping: Scheduler | undefined;

  constructor(session: Session, { id, ordinal, manifest, memory }: Identity, driver: Driver) {
    this.session = session;
    this.id = id;
    this.ordinal = ordinal;
    this.manifest = manifest;
    this.memory = memory;
    this.driver = driver;
    this.pool = new Pool(this);
    this.table = new MappingTable(this);
    this.modules = new Modules(this);
  }

  /** The queue that zeroes new arrays, apart from the program's queues and their failures. */
  get housekeeping(): Scheduler {
    this.#housekeeping ??= new Scheduler(this, ++this.#queues, true);
    return this.#housekeeping;
  }

  newQueue(): Scheduler {
    return new Scheduler(this, ++this.#queues, false);
  }

  /** A queue for one piece of work that another device's queue needs here. It waits for nothing else. */
  sideQueue(): Scheduler {
    return new Scheduler(this, this.housekeeping.number, true);
  }

  /** Gives everything back, whatever fails on the way, and then throws the first error. No work is in flight. */
  async stop(): Promise<void> {
    const errors: unknown[] = [];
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
