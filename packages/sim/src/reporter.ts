import {
  type Finding,
  type FindingKind,
  type FindingParts,
  KernelFault,
  makeFinding,
  type Witness,
} from "./findings.ts";
import { type ArrayNote, coordinates, type LaunchNotes, type LaunchShape, volume } from "./launch.ts";
import type { Region } from "./memory/region.ts";
import type { Site } from "./site.ts";

const MAX_FINDINGS = 8;

export interface Element {
  readonly array: string;
  readonly index: number;
  /** `array[index]`. */
  readonly text: string;
  readonly length: number;
}

type Parts = Omit<FindingParts, "kernel">;

/** Puts one launch's findings into the user's terms. */
export class Reporter {
  readonly kernel: string;
  private readonly reported = new Set<string>();
  private readonly shape: LaunchShape;
  private readonly notes: LaunchNotes | undefined;
  private readonly sink: (finding: Finding) => void;

  constructor(shape: LaunchShape, notes: LaunchNotes | undefined, fallback: (finding: Finding) => void) {
    this.kernel = notes?.kernel ?? shape.kernel;
    this.shape = shape;
    this.notes = notes;
    this.sink = notes?.report ?? fallback;
  }

  /** The array arguments that lie in a region. */
  arraysIn(region: Region): ArrayNote[] {
    if (region.address === 0) return [];
    const inside = ({ address }: ArrayNote): boolean =>
      address >= region.address && address < region.address + region.bytes;
    return this.notes?.arrays.filter(inside) ?? [];
  }

  /** Whether it is where a generated kernel polls for a stop. An access there is no wait, no result and no race. */
  isBookkeeping({ kind, address, bytes }: Region, writes: boolean): boolean {
    if (!this.notes?.generated || !(kind === "device" || (kind === "pinned" && !writes))) return false;
    return !this.notes.arrays.some((note) => note.address >= address && note.address < address + bytes);
  }

  element(region: Region, offset: number, site: Site): Element {
    const address = region.address + offset;
    const distance = (note: ArrayNote): number =>
      Math.max(note.address - address, address - note.address - note.bytes + 1, 0);
    const [note] = this.arraysIn(region).sort((a, b) => distance(a) - distance(b));
    const array = note?.name ?? this.notes?.nameOf(region.name) ?? region.name;
    const elementBytes = note?.elementBytes ?? region.elementBytes ?? site.elementBytes;
    const index = Math.floor((note === undefined ? offset : address - note.address) / elementBytes);
    return { array, index, text: `${array}[${index}]`, length: Math.floor((note ?? region).bytes / elementBytes) };
  }

  witness(threadId: number, action: string, site: Site): Witness {
    const { teams, threads } = this.shape;
    return {
      action,
      team: coordinates(Math.floor(threadId / volume(threads)), teams),
      thread: coordinates(threadId % volume(threads), threads),
      source: this.notes?.sourceOf(site) ?? { file: site.file, line: site.line },
    };
  }

  /** True once for each kind and set of source lines, and for a few findings in all. */
  isNew(kind: FindingKind, ...sites: Site[]): boolean {
    if (this.reported.size >= MAX_FINDINGS) return false;
    const key = `${kind} ${sites.map(({ line, file }) => `${line} ${file}`).sort()}`;
    return !this.reported.has(key) && Boolean(this.reported.add(key));
  }

  describe(parts: Parts): Finding {
    return makeFinding({ ...parts, kernel: this.kernel });
  }

  /** The kernel goes on. */
  report(parts: Parts): void {
    this.sink(this.describe(parts));
  }

  /** Reports, and gives the exception that ends the kernel. */
  fault(parts: Parts): KernelFault {
    const finding = this.describe(parts);
    this.sink(finding);
    return new KernelFault(finding);
  }
}
