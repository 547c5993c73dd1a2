/** What managed memory has cost so far. */
export interface MigrationCounts {
  /** Pages that a kernel touched while the host had them. */
  deviceFaults: number;
  /** Pages that the host changed while a device had them. Its reads cannot be seen from JavaScript. */
  hostFaults: number;
  bytesToDevice: number;
  bytesToHost: number;
}

export interface Paging {
  readonly pageBytes: number;
  readonly counts: MigrationCounts;
}

/** Any one changed word changes the result. */
export function checksum(bytes: Uint8Array, seed = 0): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let sum = seed;
  let at = 0;
  for (; at + 4 <= bytes.length; at += 4)
    sum = Math.imul(((sum << 5) | (sum >>> 27)) ^ view.getInt32(at, true), 0x27220a95);
  for (; at < bytes.length; at++) sum = Math.imul(sum ^ bytes[at]!, 0x27220a95);
  return sum;
}

/**
 * Where the pages of a managed allocation are. A page goes to the device that touches it. No trap tells of the host's
 * touch, so a page counts as having gone back when its bytes are not as the device left them.
 */
export class Residency {
  private readonly pages = new Map<number, { device: object; checksum: number }>();
  /** Touched since the last `settle`. */
  private readonly active = new Set<number>();
  private readonly paging: Paging;

  constructor(paging: Paging) {
    this.paging = paging;
  }

  /** Brings in the page at `offset`, and returns its byte range. */
  touch(buffer: ArrayBufferLike, offset: number, device: object): [start: number, end: number] {
    const { pageBytes, counts } = this.paging;
    const page = Math.floor(offset / pageBytes);
    const bytes = this.bytesOf(buffer, page);
    if (!this.active.has(page)) {
      const known = this.pages.get(page);
      const changedByHost = known !== undefined && known.checksum !== checksum(bytes);
      if (changedByHost) {
        counts.hostFaults++;
        counts.bytesToHost += bytes.length;
      }
      if (changedByHost || known?.device !== device) {
        counts.deviceFaults++;
        counts.bytesToDevice += bytes.length;
        this.pages.set(page, { device, checksum: 0 });
      }
      this.active.add(page);
    }
    return [bytes.byteOffset, bytes.byteOffset + bytes.length];
  }

  /** Notes how the device leaves the pages that it has touched, before the host runs again. */
  settle(buffer: ArrayBufferLike): void {
    for (const page of this.active) this.pages.get(page)!.checksum = checksum(this.bytesOf(buffer, page));
    this.active.clear();
  }

  private bytesOf(buffer: ArrayBufferLike, page: number): Uint8Array {
    const start = page * this.paging.pageBytes;
    return new Uint8Array(buffer, start, Math.min(this.paging.pageBytes, buffer.byteLength - start));
  }
}
