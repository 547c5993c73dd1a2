/**
 * The operands of a product on matrix units, on their way through team memory. They lie there as they do in global memory,
 * two halves to a word, in a ring of stages. Past the last trip or item they are zeros.
 */
import { Affine, atomsOf, constantOf } from "../analysis/affine.ts";
import type { Factor, Product } from "../analysis/products.ts";
import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { constant } from "../ir/fold.ts";
import type { GlobalArray, KernelIR, LocalArray, Value } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";
import { inductionAt } from "../passes/unroll.ts";
import type { FragmentShape, Fragments } from "../schedule/types.ts";
import type { Side } from "./blocks.ts";
import type { Point, Tiles } from "./tiles.ts";

/** The halves in 16 bytes: what one copy moves, and a row of a matrix that `loadMatrices` takes. */
export const CHUNK = 8;
/** The chunks that span all banks. */
const CHUNKS_IN_BANKS = 8;

export interface Layout {
  /** The way in which its elements are neighbours in memory. */
  readonly along: "trips" | "items";
  /** Its chunks are aligned, and in range or out of it as a whole, so they can be copied asynchronously. */
  readonly isWide: boolean;
}

export function layoutsOf(ir: KernelIR, product: Product, schedule: Fragments): Layout[] {
  const { prologue, loop, factors } = product;
  const affine = new Affine(ir);
  const induction = loop.results[0].id;
  const isChecked = contains([...prologue, loop], ({ kind }) => kind === "fault");
  const inputOf = (atom: number) => {
    const definition = affine.definitionOf(atom);
    return definition?.kind === "input" ? definition.input : undefined;
  };
  const isMultiple = (value: Value, chunked?: number): boolean => {
    const assumed = (atom: number): number => {
      const input = inputOf(atom);
      return atom === chunked || (input?.what === "scalar" && schedule.multiples.includes(input.param)) ? CHUNK : 1;
    };
    const form = affine.of(value);
    return form.offset % CHUNK === 0 && affine.alignmentOf(form, assumed) >= CHUNK;
  };

  return factors.map(({ args: [index] }, side) => {
    const [form, axis] = [affine.of(index), schedule.axes[side]!];
    const isByTrips = affine.strideAlong(form, induction) <= affine.strideAlongAxis(form, axis);
    const ofAxis = atomsOf(form).find((atom) => {
      const input = inputOf(atom);
      return input?.what === "index" && input.axis === axis;
    });
    const atom = isByTrips ? induction : ofAxis;
    const isNext = atom !== undefined && constantOf(affine.along(form, atom)?.coefficient) === 1;
    const isWhole = isByTrips
      ? schedule.hasWholeTrips && constantOf(affine.of(loop.args[2])) === 1 && isMultiple(loop.args[0])
      : schedule.hasWholeSides[side]!;
    const isWide = ir.aligned && !isChecked && isNext && isWhole && isMultiple(index, atom);
    return { along: isByTrips ? "trips" : "items", isWide };
  });
}

/** What the operands of one tile share. */
export interface Tile {
  readonly product: Product;
  readonly axes: Fragments["axes"];
  readonly shape: FragmentShape;
  readonly tiles: Tiles;
  readonly origin: Point;
  readonly trips: Value;
  readonly thread: Value;
  readonly threads: number;
  readonly memory: LocalArray;
}

/** Emits the start of a thread's share of a stage's fetching, and gives what emits its end. */
export type Share = (stage: Value, buffer: Value) => () => void;

export function sideOf({ subgroups, items }: FragmentShape, side: Side): number {
  return subgroups[side] * items[side];
}

/** A stage of both operands. */
export function stageWords(shape: FragmentShape): number {
  return ((sideOf(shape, 0) + sideOf(shape, 1)) * shape.depth) / 2;
}

/** A stage of it is a list of lines: the trips of each item, or the items of each trip. */
export class Operand {
  readonly #b: Builder;
  readonly #tile: Tile;
  readonly #side: Side;
  readonly #layout: Layout;
  readonly #lineLength: number;
  readonly #lines: number;

  constructor(b: Builder, tile: Tile, side: Side, layout: Layout) {
    [this.#b, this.#tile, this.#side, this.#layout] = [b, tile, side, layout];
    const [width, { depth }] = [sideOf(tile.shape, side), tile.shape];
    [this.#lines, this.#lineLength] = layout.along === "trips" ? [width, depth] : [depth, width];
  }

  /** Neighbouring threads take neighbouring chunks, or else neighbouring pairs of halves. */
  shares(): Share[] {
    const [b, { thread, threads }] = [this.#b, this.#tile];
    const run = this.#layout.isWide ? CHUNK : 2;
    const runsInLine = this.#lineLength / run;
    const linesInTurn = threads / runsInLine;
    return Array.from(
      { length: this.#lines / linesInTurn },
      (_, turn): Share =>
        (stage, buffer) => {
          const [line, along] = [b.op("div", thread, runsInLine), b.op("mul", b.op("rem", thread, runsInLine), run)];
          const slot = (): Value => this.#slot(buffer, line, turn * linesInTurn, along);
          const own = b.op("add", line, turn * linesInTurn);
          if (this.#layout.isWide) {
            const { index, isInside } = this.#locate(stage, own, along);
            const [array, to] = [this.#bits(), this.#tile.memory];
            b.emit({ kind: "copyAsync", array, to, args: [index, slot(), isInside], results: [], at: b.at });
            return () => {};
          }
          const halves = [0, 1].map((step) => {
            const { index, isInside } = this.#locate(stage, own, b.op("add", along, step));
            return { bits: b.load(this.#bits(), index), isInside };
          });
          return () => {
            const [low, high] = halves.map(({ bits, isInside }) => b.select(isInside, b.convert(bits, "u32"), 0));
            b.store(this.#tile.memory, slot(), b.op("or", low!, b.op("shl", high!, 16)));
          };
        },
    );
  }

  /**
   * Loads 16 items by 16 trips, from the item `first + item` on, as four matrices. Those of the tile's rows go by items and
   * then by trips, and those of its columns the other way, as `multiplyMatrices` takes them.
   */
  load(buffer: Value, first: Value, item: number, trip: number): readonly Value[] {
    const [b, { thread, memory }] = [this.#b, this.#tile];
    const half = (bit: number): Value => b.op("mul", b.op("and", b.op("shr", thread, bit), 1), CHUNK);
    const [ofItems, ofTrips] = this.#side === 1 ? [half(3), half(4)] : [half(4), half(3)];
    const [items, inMatrix] = [b.op("add", first, ofItems), b.op("rem", thread, CHUNK)];
    const transposed = this.#layout.along === "items";
    const slot = transposed
      ? this.#slot(buffer, b.op("add", ofTrips, inMatrix), trip, b.op("add", items, item))
      : this.#slot(buffer, b.op("add", items, inMatrix), item, b.op("add", ofTrips, trip));
    const results = Array.from({ length: 4 }, () => b.temp("u32"));
    b.emit({ kind: "loadMatrices", array: memory, transposed, args: [slot], results, at: b.at });
    return results;
  }

  get #factor(): Factor {
    return this.#tile.product.factors[this.#side];
  }

  #bits(): GlobalArray {
    return { ...this.#factor.array, element: "u16" };
  }

  /**
   * The word of an element of the line `line + lines`. Swizzling: a line's chunks are permuted by its number, so that one
   * chunk of eight lines in a row lies in all banks.
   */
  #slot(buffer: Value, line: Value, lines: number, along: Value): Value {
    const b = this.#b;
    const chunks = Math.min(CHUNKS_IN_BANKS, this.#lineLength / CHUNK);
    const [near, far] = [b.op("add", line, lines % CHUNK), lines - (lines % CHUNK)];
    const phase = b.op("rem", b.op("div", near, CHUNKS_IN_BANKS / chunks), chunks);
    const half = b.op("add", b.op("mul", near, this.#lineLength), b.op("xor", along, b.op("mul", phase, CHUNK)));
    const start = this.#side === 0 ? 0 : sideOf(this.#tile.shape, 0) * this.#tile.shape.depth;
    // The constant comes last, where it can be part of the instruction.
    return b.op("add", b.op("add", b.op("shr", half, 1), buffer), (start + far * this.#lineLength) / 2);
  }

  /**
   * Finds an element by running a copy of the work item up to the end of that trip, with all its checks, for the tile's first
   * item along the other side. What the index does not need is then dead code. A load goes ahead outside the range, so it
   * takes the last item and trip.
   */
  #locate(stage: Value, line: Value, along: Value): { index: Value; isInside: Value } {
    const [b, { product, axes, shape, tiles, origin, trips }] = [this.#b, this.#tile];
    const [place, inStage] = this.#layout.along === "trips" ? [line, along] : [along, line];
    const axis = axes[this.#side];
    const [item, extent] = [b.op("add", origin[axis]!, place), tiles.extents[axis]!];
    const trip = b.op("add", b.op("mul", stage, shape.depth), inStage);
    const below = (value: Value, limit: Value): Value =>
      this.#layout.isWide ? value : b.op("min", value, b.op("sub", limit, constant("u32", 1)));

    const cloner = new Cloner(b, {
      input: tiles.inputsAt(origin.with(axis, below(item, extent))),
      renames: () => true,
    });
    cloner.body(product.prologue);
    const { loop } = product;
    const args = loop.args.map((arg) => cloner.value(arg)) as [Value, Value, Value];
    cloner.bind(loop.results[0], inductionAt(b, { ...loop, args }, below(trip, trips))).body(loop.body);
    b.at = this.#factor.at;
    const isInside = b.op("and", b.op("lt", item, extent), b.op("lt", trip, trips));
    return { index: cloner.value(this.#factor.args[0]), isInside };
  }
}
