/** This process as one rank: it starts MPI once, and at its end either finishes MPI or stops the whole job. */
import { writeSync } from "node:fs";
import { inspect } from "node:util";
import { isMainThread } from "node:worker_threads";
import { OffloadError } from "@offload-ts/core/plugin";
import { launchedRanks } from "./launcher.ts";
import { type Call, type Library, openLibrary } from "./library.ts";

/** At an abort, MPICH's launcher drops the output that it has not passed on yet. */
const FORWARDING_MILLISECONDS = 300;

export class Rank {
  readonly mpi: Library;
  readonly rank: number;
  readonly size: number;
  readonly localRank: number;
  /** Two communicators, so that no message of the user's can meet one of a collective's. */
  readonly messages: number;
  readonly collectives: number;
  /** Operations that were called and have not ended. */
  unfinished = 0;
  /** An operation has failed since the last collective, so another rank may be waiting for it in vain. */
  outOfStep = false;

  constructor() {
    if (!isMainThread)
      throw new OffloadError("UNSUPPORTED", "MPI can be used only from the main thread. Pass a worker's data to it.");
    const mpi = openLibrary();
    const world = mpi.handle("MPI_COMM_WORLD");
    const ask = (name: Call, ...args: unknown[]): number => {
      const out = new BigUint64Array(1);
      mpi.call("Starting MPI", name, ...args, out);
      return Number(out[0]);
    };
    ask("MPI_Init_thread", null, null, mpi.number("MPI_THREAD_FUNNELED"));
    mpi.call("Starting MPI", "MPI_Comm_set_errhandler", world, mpi.handle("MPI_ERRORS_RETURN"));
    this.mpi = mpi;
    this.rank = ask("MPI_Comm_rank", world);
    this.size = ask("MPI_Comm_size", world);
    this.messages = ask("MPI_Comm_dup", world);
    this.collectives = ask("MPI_Comm_dup", world);
    const node = ask(
      "MPI_Comm_split_type",
      world,
      mpi.number("MPI_COMM_TYPE_SHARED"),
      this.rank,
      mpi.handle("MPI_INFO_NULL"),
    );
    this.localRank = ask("MPI_Comm_rank", node);
    this.#watchForEnd();

    const launched = launchedRanks(process.env) ?? this.size;
    if (launched === this.size) return;
    throw new OffloadError(
      "DRIVER",
      `The launcher started ${launched} ranks, but ${mpi.path} sees ${this.size}. ` +
        "Name the launcher's own library in OFFLOAD_MPI_LIB; or give srun the --mpi type that this library was built for.",
    );
  }

  #watchForEnd(): void {
    let uncaught: { readonly error: unknown } | undefined;
    process.on("uncaughtExceptionMonitor", (error) => {
      uncaught = { error };
    });
    process.on("exit", (code) => {
      if (code === 0 && this.unfinished === 0 && !this.outOfStep) {
        this.mpi.call("Ending MPI", "MPI_Finalize");
        return;
      }
      if (this.size === 1) {
        if (this.unfinished === 0) this.mpi.call("Ending MPI", "MPI_Finalize");
        return;
      }
      // Finishing would wait for ranks that wait for this one. Node would print the error only after this listener.
      const why = code === 0 ? "ended with an MPI operation failed or unfinished" : `ended with code ${code}`;
      writeSync(
        2,
        `offload-ts: rank ${this.rank} ${why}, so the job stops.\n${uncaught && code ? `${inspect(uncaught.error)}\n` : ""}`,
      );
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FORWARDING_MILLISECONDS);
      this.mpi.call("Stopping the job", "MPI_Abort", this.mpi.handle("MPI_COMM_WORLD"), code || 1);
    });
  }
}

let own: Rank | undefined;

export function thisRank(): Rank {
  own ??= new Rank();
  return own;
}
