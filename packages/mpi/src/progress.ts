/** Waits for MPI's requests. MPI moves data only inside its calls, so this keeps calling, between turns of the loop. */
import { STATUS_BYTES } from "./flavours.ts";
import type { Call, Library } from "./library.ts";

/** How long one turn may go on testing. */
const TURN_MILLISECONDS = 0.5;
/** When nothing has completed for this long, a peer is probably far behind, and each turn is followed by a sleep. */
const PATIENCE_MILLISECONDS = 1000;

interface Request {
  readonly mpi: Library;
  readonly purpose: string;
  readonly handle: BigUint64Array;
  readonly status: Uint8Array;
  /** MPI reads and writes these until the request completes. */
  readonly args: readonly unknown[];
  resolve(status: Uint8Array): void;
  reject(error: unknown): void;
}

const pending = new Set<Request>();
const flag = new Int32Array(1);
let lastNews = 0;
let scheduled = false;

/** Whether the request has ended, well or badly. */
function test(request: Request): boolean {
  try {
    request.mpi.call(request.purpose, "MPI_Test", request.handle, flag, request.status);
    if (flag[0] === 0) return false;
    request.resolve(request.status);
  } catch (error) {
    request.reject(error);
  }
  return pending.delete(request);
}

function turn(): void {
  const start = performance.now();
  let ended = false;
  do for (const request of pending) ended = test(request) || ended;
  while (!ended && performance.now() - start < TURN_MILLISECONDS);
  if (ended) lastNews = start;
  scheduled = pending.size > 0;
  if (scheduled) (start - lastNews < PATIENCE_MILLISECONDS ? setImmediate : setTimeout)(turn);
}

/** Starts a non-blocking call, whose last parameter is its request, and resolves to its `MPI_Status`. */
export function request(mpi: Library, purpose: string, name: Call, ...args: unknown[]): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    // Backed by a buffer of their own from the start, so that the collector never moves them.
    const [handle, status] = [new BigUint64Array(new ArrayBuffer(8)), new Uint8Array(new ArrayBuffer(STATUS_BYTES))];
    mpi.call(purpose, name, ...args, handle);
    pending.add({ mpi, purpose, handle, status, args, resolve, reject });
    lastNews = performance.now();
    if (!scheduled) setImmediate(turn);
    scheduled = true;
  });
}
