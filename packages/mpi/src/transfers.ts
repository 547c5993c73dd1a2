/** MPI's operations on host arrays of any size. */
import { elementTypeOf, fromHalfBits, type HalfType, toHalfBits } from "@offload-ts/core/internal";
import { OffloadError, type TypedArray } from "@offload-ts/core/plugin";
import { DATATYPES, OPERATORS, type Operator } from "./flavours.ts";
import type { Rank } from "./process.ts";
import { request } from "./progress.ts";

/** Arrays go in pieces, which fit MPI's 32-bit counts and bound how long one of its calls holds the event loop. */
export const PIECE_BYTES = 32 * 2 ** 20;

/** The last piece is never full, so two arrays of different sizes always differ in some piece that both have. */
function* piecesOf(array: TypedArray): Generator<Uint8Array> {
  for (let at = 0; at <= array.byteLength; at += PIECE_BYTES) {
    yield new Uint8Array(array.buffer, array.byteOffset + at, Math.min(PIECE_BYTES, array.byteLength - at));
  }
}

export async function send({ mpi }: Rank, comm: number, array: TypedArray, to: number, tag: number): Promise<void> {
  for (const piece of piecesOf(array)) {
    await request(
      mpi,
      `Sending to rank ${to}`,
      "MPI_Isend",
      piece,
      piece.length,
      mpi.handle("MPI_UINT8_T"),
      to,
      tag,
      comm,
    );
  }
}

export async function receive(
  { mpi }: Rank,
  comm: number,
  array: TypedArray,
  from: number,
  tag: number,
): Promise<void> {
  const [purpose, bytes, count] = [
    `Receiving ${array.byteLength} bytes from rank ${from}`,
    mpi.handle("MPI_UINT8_T"),
    new Int32Array(1),
  ];
  for (const piece of piecesOf(array)) {
    const status = await request(mpi, purpose, "MPI_Irecv", piece, piece.length, bytes, from, tag, comm);
    mpi.call(purpose, "MPI_Get_count", status, bytes, count);
    if (count[0] === piece.length) continue;
    const sent = piece.byteOffset - array.byteOffset + count[0]!;
    throw new OffloadError("ARGUMENT", `${purpose} failed: it sent ${sent}. Give both ranks arrays of one size.`);
  }
}

export async function barrier({ mpi, collectives }: Rank): Promise<void> {
  await request(mpi, "A barrier", "MPI_Ibarrier", collectives);
}

export async function broadcast({ mpi, collectives }: Rank, array: TypedArray, root: number): Promise<void> {
  for (const piece of piecesOf(array)) {
    await request(
      mpi,
      `A broadcast from rank ${root}`,
      "MPI_Ibcast",
      piece,
      piece.length,
      mpi.handle("MPI_UINT8_T"),
      root,
      collectives,
    );
  }
}

/** Reals of 16 bits are combined as doubles, and rounded once. */
export async function allReduceHalves(own: Rank, type: HalfType, bits: Uint16Array, operator: Operator): Promise<void> {
  const numbers = Float64Array.from(bits, (each) => fromHalfBits(type, each));
  await allReduce(own, numbers, operator);
  for (let at = 0; at < bits.length; at++) bits[at] = toHalfBits(type, numbers[at]!);
}

export async function allReduce({ mpi, collectives }: Rank, array: TypedArray, operator: Operator): Promise<void> {
  const element = elementTypeOf(array) as keyof typeof DATATYPES;
  // MPICH 4.0 compares unsigned numbers as signed ones. With the top bit flipped, signed order is right in any MPI.
  const flips = element.startsWith("u") && (operator === "min" || operator === "max");
  const flip = (): void => {
    const [bytes, size] = [new Uint8Array(array.buffer, array.byteOffset, array.byteLength), array.BYTES_PER_ELEMENT];
    if (flips) for (let at = size - 1; at < bytes.length; at += size) bytes[at]! ^= 0x80;
  };
  const type = mpi.handle(DATATYPES[flips ? (`i${8 * array.BYTES_PER_ELEMENT}` as typeof element) : element]);
  const op = mpi.handle(OPERATORS[operator]);
  flip();
  for (const piece of piecesOf(array)) {
    const count = piece.length / array.BYTES_PER_ELEMENT;
    if (count > 0)
      await request(
        mpi,
        "An all-reduce",
        "MPI_Iallreduce",
        mpi.number("MPI_IN_PLACE"),
        piece,
        count,
        type,
        op,
        collectives,
      );
  }
  flip();
}

/** Made of messages, because `MPI_Gather` cannot place pieces of each rank's part. */
export async function gather(own: Rank, all: TypedArray | undefined, part: TypedArray, root: number): Promise<void> {
  if (all === undefined) return send(own, own.collectives, part, root, 0);
  const placeOf = (rank: number): TypedArray => all.subarray(rank * part.length, (rank + 1) * part.length);
  placeOf(root).set(part as never);
  const others = Array.from({ length: own.size }, (_, rank) => rank).filter((rank) => rank !== root);
  // Every receive must have ended before the array is the program's again.
  const outcomes = await Promise.allSettled(
    others.map((rank) => receive(own, own.collectives, placeOf(rank), rank, 0)),
  );
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
