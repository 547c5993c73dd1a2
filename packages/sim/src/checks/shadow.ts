/** The race checker's memory of who last touched each part of a region. */
import type { Knowledge } from "./order.ts";

/** A cell is three records of three words: thread, time and site. A time of 0 is an empty record. */
export const RECORD_WORDS = 3;
export const WRITER = 0;
export const FIRST_READER = RECORD_WORDS;
export const LAST_READER = 2 * RECORD_WORDS;
export const CELL_WORDS = 3 * RECORD_WORDS;

const PAGE_SHIFT = 12;
export const PAGE_MASK = (1 << PAGE_SHIFT) - 1;

/** Its cells are as wide as the narrowest access that it has seen: `1 << shift` bytes. */
export interface ShadowPage {
  readonly shift: number;
  readonly cells: Int32Array;
}

/** Used pages by shift, until the collector wants them. Fresh memory costs several times as much as clearing. */
let spare: WeakRef<Int32Array[][]> | undefined;

function sparePages(shift: number): Int32Array[] {
  let lists = spare?.deref();
  if (lists === undefined) {
    lists = [[], [], [], [], [], []];
    spare = new WeakRef(lists);
  }
  return lists[shift]!;
}

function takeCells(shift: number): Int32Array {
  return sparePages(shift).pop()?.fill(0) ?? new Int32Array((CELL_WORDS << PAGE_SHIFT) >> shift);
}

function giveBack({ shift, cells }: ShadowPage): void {
  sparePages(shift).push(cells);
}

export class Shadow {
  private readonly pages: (ShadowPage | undefined)[];
  /** What atomic writes have released, by offset. */
  released: Map<number, Knowledge | undefined> | undefined = undefined;

  constructor(bytes: number) {
    this.pages = new Array((bytes >>> PAGE_SHIFT) + 1);
  }

  /** The page at `offset`, with cells of at most `1 << shift` bytes. */
  page(offset: number, shift: number): ShadowPage {
    const page = this.pages[offset >>> PAGE_SHIFT];
    return page !== undefined && page.shift <= shift ? page : this.refine(offset >>> PAGE_SHIFT, shift);
  }

  discard(): void {
    this.pages.forEach((page) => {
      giveBack(page!);
    });
    this.pages.length = 0;
  }

  private refine(index: number, shift: number): ShadowPage {
    const coarse = this.pages[index];
    const page = { shift, cells: takeCells(shift) };
    if (coarse !== undefined) {
      for (let cell = 0; cell * CELL_WORDS < page.cells.length; cell++) {
        const from = (cell >> (coarse.shift - shift)) * CELL_WORDS;
        for (let word = 0; word < CELL_WORDS; word++) page.cells[cell * CELL_WORDS + word] = coarse.cells[from + word]!;
      }
      giveBack(coarse);
    }
    this.pages[index] = page;
    return page;
  }
}
