/** The bytes from `start` up to, but not including, `end`. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

interface Node<T> {
  readonly range: T;
  readonly priority: number;
  left: Node<T> | undefined;
  right: Node<T> | undefined;
}

/** Ranges that do not overlap and are not empty, in a treap: each operation takes logarithmic time. */
export class RangeSet<T extends ByteRange> {
  size = 0;
  #root: Node<T> | undefined;
  #seed = 1;

  /** One of the ranges that share a byte with this one. */
  overlapping(start: number, end: number): T | undefined {
    let node = this.#root;
    while (node !== undefined) {
      if (end <= node.range.start) node = node.left;
      else if (start >= node.range.end) node = node.right;
      else return node.range;
    }
    return undefined;
  }

  /** All of the ranges that share a byte with this one, in order. */
  allOverlapping(start: number, end: number): T[] {
    const found: T[] = [];
    const visit = (node: Node<T> | undefined): void => {
      if (node === undefined) return;
      if (start < node.range.start) visit(node.left);
      if (start < node.range.end && node.range.start < end) found.push(node.range);
      if (node.range.end < end) visit(node.right);
    };
    visit(this.#root);
    return found;
  }

  add(range: T): void {
    // Marsaglia's xorshift: the priorities only have to be unrelated to the order of the ranges.
    this.#seed ^= this.#seed << 13;
    this.#seed ^= this.#seed >>> 17;
    this.#seed ^= this.#seed << 5;
    this.#root = insert(this.#root, { range, priority: this.#seed >>> 2, left: undefined, right: undefined });
    this.size++;
  }

  /** The range must be in the set. */
  delete(range: T): void {
    this.#root = remove(this.#root!, range);
    this.size--;
  }
}

function insert<T extends ByteRange>(tree: Node<T> | undefined, node: Node<T>): Node<T> {
  if (tree === undefined) return node;
  if (node.range.start < tree.range.start) {
    const child = insert(tree.left, node);
    const rises = child.priority > tree.priority;
    tree.left = rises ? child.right : child;
    if (rises) child.right = tree;
    return rises ? child : tree;
  }
  const child = insert(tree.right, node);
  const rises = child.priority > tree.priority;
  tree.right = rises ? child.left : child;
  if (rises) child.left = tree;
  return rises ? child : tree;
}

function remove<T extends ByteRange>(tree: Node<T>, range: T): Node<T> | undefined {
  if (tree.range === range) return join(tree.left, tree.right);
  if (range.start < tree.range.start) tree.left = remove(tree.left!, range);
  else tree.right = remove(tree.right!, range);
  return tree;
}

function join<T>(left: Node<T> | undefined, right: Node<T> | undefined): Node<T> | undefined {
  if (left === undefined || right === undefined) return left ?? right;
  if (left.priority > right.priority) {
    left.right = join(left.right, right);
    return left;
  }
  right.left = join(left, right.left);
  return right;
}

export function describeRange({ start, end }: ByteRange): string {
  return `bytes [${start}, ${end})`;
}

export function contains(outer: ByteRange, inner: ByteRange): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export const EVERYTHING: ByteRange = { start: 0, end: Number.POSITIVE_INFINITY };

const FIRST_SWEEP = 64;

export interface RangeEntry<T> extends ByteRange {
  value: T;
}

/** An interval map: for each byte, the value that was last set over it. */
export class RangeMap<T> {
  readonly #entries = new RangeSet<RangeEntry<T>>();
  #sweepAt = FIRST_SWEEP;

  overlapping({ start, end }: ByteRange): RangeEntry<T>[] {
    return this.#entries.allOverlapping(start, end);
  }

  exactly({ start, end }: ByteRange): RangeEntry<T> | undefined {
    const entry = this.#entries.overlapping(start, end);
    return entry?.start === start && entry.end === end ? entry : undefined;
  }

  /** Stale entries stay until they have piled up, which makes setting the same range again cheap. */
  set(range: ByteRange, value: T, isStale?: (value: T) => boolean): void {
    const same = this.exactly(range);
    if (same === undefined) this.#replace(range, value, isStale);
    else same.value = value;
  }

  #replace(range: ByteRange, value: T, isStale?: (value: T) => boolean): void {
    const entries = this.#entries;
    if (isStale !== undefined && entries.size >= this.#sweepAt) {
      for (const entry of this.overlapping(EVERYTHING)) if (isStale(entry.value)) entries.delete(entry);
      this.#sweepAt = FIRST_SWEEP + 2 * entries.size;
    }
    const { start, end } = range;
    for (const old of this.overlapping(range)) {
      entries.delete(old);
      if (old.start < start) entries.add({ start: old.start, end: start, value: old.value });
      if (end < old.end) entries.add({ start: end, end: old.end, value: old.value });
    }
    entries.add({ start, end, value });
  }
}
