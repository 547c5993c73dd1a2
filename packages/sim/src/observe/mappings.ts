/** Learns from a plugin's calls which host array each allocation is a copy of. */
import { elementBytes, type Launch, type Span, type TypedArray } from "@offload-ts/core/plugin";
import { type Finding, makeFinding } from "../findings.ts";
import type { ArrayNote } from "../launch.ts";
import type { Machine } from "../machine.ts";
import type { Place } from "../memory/address-space.ts";
import { type Region, SAME_AS_HOST, UNSET } from "../memory/region.ts";

/** A host buffer, and where the region's first byte lies in it. */
interface Origin {
  readonly buffer: WeakRef<ArrayBufferLike>;
  readonly offset: number;
}

function matches(origin: Origin, host: ArrayBufferView, place: Place): boolean {
  return origin.buffer.deref() === host.buffer && origin.offset + place.offset === host.byteOffset;
}

export class Mappings<Memory> {
  /** Null once uploads have come from two places, such as a snapshot. */
  private readonly origins = new WeakMap<Region, Origin | null>();
  private readonly machine: Machine;
  private readonly addressOf: (span: Span<Memory>) => number;

  constructor(machine: Machine, addressOf: (span: Span<Memory>) => number) {
    this.machine = machine;
    this.addressOf = addressOf;
  }

  placeOf(span: Span<Memory>): Place {
    return this.machine.space.locate(this.addressOf(span));
  }

  uploading(to: Span<Memory>, from: Uint8Array): void {
    const place = this.placeOf(to);
    const origin = this.origins.get(place.region);
    if (origin === undefined) {
      this.origins.set(place.region, { buffer: new WeakRef(from.buffer), offset: from.byteOffset - place.offset });
    } else if (origin !== null && !matches(origin, from, place)) this.origins.set(place.region, null);
  }

  /** From now on, a change on the host to bytes that the two sides agree on makes the device's stale. */
  downloaded(to: Uint8Array, from: Span<Memory>): void {
    const place = this.placeOf(from);
    const { region, offset } = place;
    const [{ states }, origin] = [region, this.origins.get(region)];
    // A copy to some other array leaves this one's own host array as it was.
    if (states === undefined || (origin && !matches(origin, to, place))) return;
    const device = region.slice(offset, from.bytes);
    for (let at = 0; at < to.length; at++) {
      if (device[at] === to[at] && states[offset + at] !== UNSET) states[offset + at] = SAME_AS_HOST;
    }
  }

  arraysOf({ entry, args }: Launch<Memory>): ArrayNote[] {
    return entry.params.flatMap((param, position) => {
      const arg = args[position];
      if (!param.array || typeof arg !== "object" || arg.length === 0) return [];
      const { span, host } = arg;
      const size = elementBytes(param.type);
      const note = {
        name: param.name,
        bytes: arg.length * size,
        elementBytes: size,
        mapped: false,
        mirrorOf: undefined,
      };
      if (span === undefined) {
        if (host === undefined || entry.access[position] === "none") return [];
        return { ...note, address: this.machine.space.regionOf(host.buffer).address + host.byteOffset };
      }
      const address = this.addressOf(span);
      const place = this.machine.space.locate(address);
      if (host === undefined || place.region.kind !== "device") return { ...note, address };
      if (this.machine.checkers.has("leak") && !this.machine.leaks.has(place.region)) {
        this.machine.leaks.set(place.region, openMapping(entry.name, param.name));
      }
      return { ...note, address, mapped: true, mirrorOf: this.mirror(place, host) };
    });
  }

  private mirror(place: Place, host: TypedArray): TypedArray | undefined {
    const origin = this.origins.get(place.region);
    return origin === undefined || (origin !== null && matches(origin, host, place)) ? host : undefined;
  }
}

function openMapping(kernel: string, array: string): Finding {
  return makeFinding({
    kind: "leak",
    kernel,
    array,
    threads: [],
    problem: `${array} is an array that was still mapped when the program ended`,
    advice: "Match each enter with an exit, or use data.",
  });
}
