/** What `ldmatrix` does once a warp has arrived. */
import type { Thread } from "./thread.ts";

/** A matrix has this many rows, and as many halves in each. */
const SIDE = 8;

/**
 * Lane `8 * matrix + row` comes with that row, and lane `4 * row + pair` leaves with two neighbours of its row of each
 * matrix. The threads' input `a` is the count of matrices, and `b` says to transpose them.
 */
export function dealMatrices(members: readonly Thread[]): void {
  const { a: count, b: transposed } = members[0]!;
  const halves = new Uint16Array(count * SIDE * SIDE);
  for (let at = 0; at < halves.length; at++) halves[at] = members[at >> 3]!.fragments.getUint16(2 * (at % SIDE), true);
  for (const { lane, fragments } of members) {
    for (let position = 0; position < 2 * count; position++) {
      const [matrix, row, column] = [position >> 1, lane >> 2, 2 * (lane & 3) + (position & 1)];
      const place = transposed ? column * SIDE + row : row * SIDE + column;
      fragments.setUint16(2 * position, halves[matrix * SIDE * SIDE + place]!, true);
    }
  }
}
