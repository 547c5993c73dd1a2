/** An `mbarrier` is 64 opaque bits of team memory. Here they hold three counts, and the phase's parity on top. */
const COUNT_BITS = 21;
export const MBARRIER_COUNT_MASK = (1 << COUNT_BITS) - 1;

interface State {
  /** The arrivals that this phase still waits for. */
  readonly pending: number;
  /** The arrivals that the next will wait for. */
  readonly expected: number;
  /** The bytes that asynchronous copies have yet to bring. It is negative if they came before they were announced. */
  readonly transactions: number;
  readonly parity: number;
}

function store(view: DataView, offset: number, { pending, expected, transactions, parity }: State): void {
  const fields = [parity, transactions, expected, pending].map((field) => BigInt(field & MBARRIER_COUNT_MASK));
  view.setBigUint64(
    offset,
    fields.reduce((bits, field) => (bits << BigInt(COUNT_BITS)) | field),
    true,
  );
}

function load(view: DataView, offset: number): State {
  const bits = view.getBigUint64(offset, true);
  const field = (position: number): number => Number(BigInt.asIntN(COUNT_BITS, bits >> BigInt(position * COUNT_BITS)));
  return { pending: field(0), expected: field(1), transactions: field(2), parity: field(3) };
}

export function initMbarrier(view: DataView, offset: number, count: number): void {
  store(view, offset, { pending: count, expected: count, transactions: 0, parity: 0 });
}

/** `dropped` of the arrivals take no part in later phases. `bytes` is positive to announce a copy, and negative to end one. */
export function updateMbarrier(view: DataView, offset: number, arrivals: number, dropped: number, bytes: number): void {
  const old = load(view, offset);
  const [pending, expected, transactions] = [old.pending - arrivals, old.expected - dropped, old.transactions + bytes];
  const completes = pending === 0 && transactions === 0;
  store(view, offset, {
    pending: completes ? expected : pending,
    expected,
    transactions,
    parity: old.parity ^ Number(completes),
  });
}
