import { OffloadError } from "@offload-ts/core/plugin";
import type { Machine } from "@offload-ts/sim";
import { type Agent, QUEUES } from "./agents.ts";
import type { Copy, CopyRequest } from "./copy.ts";

/**
 * The runtime's own queues, as it has them with `HSA_ENABLE_SDMA=0`, which is the strictest case. Each GPU has one for
 * uploads, and a utility queue for all other copies and for loading code. A copy that waits holds up those behind it.
 */
export class CopyEngines {
  /** Oldest first. */
  readonly pending = new Set<Copy>();
  private readonly scheduler: Machine["scheduler"];
  private readonly isEvicted: (agent: Agent) => boolean;

  constructor(scheduler: Machine["scheduler"], isEvicted: (agent: Agent) => boolean) {
    this.scheduler = scheduler;
    this.isEvicted = isEvicted;
  }

  submit(copy: Copy): void {
    const { gpus, engine } = copy.request;
    const used = (): number => this.queueOf(gpus[0]!, engine).reduce((sum, { packets }) => sum + packets, 0);
    this.blockUntil("hsa_amd_memory_async_copy", () => used() === 0 || used() + copy.packets <= QUEUES.fewestPackets);
    this.pending.add(copy);
    if (!this.isEvicted(gpus[0]!)) this.scheduler.submit(copy.stream, copy);
  }

  drainUtilityQueue(agent: Agent): void {
    this.blockUntil("hsa_executable_freeze", () => this.queueOf(agent, "utility").length === 0);
  }

  mayStart(copy: Copy): boolean {
    const { gpus, engine } = copy.request;
    const queue = this.queueOf(gpus[0]!, engine);
    return !this.isEvicted(gpus[0]!) && queue.slice(0, queue.indexOf(copy) + 1).every(({ isReady }) => isReady);
  }

  cancel(chosen: (copy: Copy) => boolean): void {
    for (const copy of [...this.pending].filter(chosen)) {
      this.scheduler.cancel(copy.stream);
      this.pending.delete(copy);
    }
  }

  private queueOf(agent: Agent, engine: CopyRequest["engine"]): Copy[] {
    return [...this.pending].filter(({ request }) => request.gpus[0] === agent && request.engine === engine);
  }

  /** A call may block behind copies, which end. A kernel, or a packet that the host has yet to send, may not. */
  private blockUntil(call: string, isDone: () => boolean): void {
    while (!isDone()) {
      const next = [...this.pending].find((copy) => this.mayStart(copy));
      if (next === undefined) {
        const problem = "behind a copy that waits for other work, perhaps for ever";
        throw new OffloadError("DRIVER", `The HSA runtime was misused: ${call} would block its thread ${problem}.`);
      }
      if (next.run() === "done") this.scheduler.cancel(next.stream);
    }
  }
}
