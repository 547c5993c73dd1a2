import type { FoundDevice } from "./discovery.ts";
import type { Address, Handle, Status } from "./driver/api.ts";
import { QUEUE_TYPE } from "./driver/constants.ts";
import { AMD_QUEUE, PACKET_BYTES, QUEUE } from "./driver/layouts.ts";
import type { Packet } from "./packets.ts";
import type { System } from "./system.ts";

const UNKNOWN_SEGMENT_SIZE = 0xffffffff;
const PACKET_WORDS = PACKET_BYTES / 4;

/** A ring of AQL packets that the GPU reads. Streams share these, and this thread is each one's only producer. */
export class HardwareQueue {
  readonly address: Address;
  /** How many streams use it. */
  streams = 0;
  readonly #system: System;
  readonly #fields: DataView;
  readonly #ring: Uint32Array;
  readonly #doorbell: Handle;
  readonly #size: number;
  /** The packets that wait for room in the ring, from `#sent` on. */
  #backlog: Packet[] = [];
  #sent = 0;
  #written = 0;
  #read = 0;

  constructor(
    { host: { system }, agent, queuePackets: [least, most] }: FoundDevice,
    packets: number,
    onError: (status: Status) => void,
  ) {
    const size = Math.min(Math.max(packets, least), most);
    this.#system = system;
    this.address = system.get("hsa_queue_create", (hsa, out) =>
      hsa.hsa_queue_create(agent, size, QUEUE_TYPE.MULTI, onError, UNKNOWN_SEGMENT_SIZE, UNKNOWN_SEGMENT_SIZE, out),
    );
    // The packet processor reads this setting once, at the first packet.
    const status = system.hsa.hsa_amd_profiling_set_profiler_enabled(this.address, 1);
    system.check(status, "hsa_amd_profiling_set_profiler_enabled");
    this.#fields = new DataView(system.hsa.view(this.address, AMD_QUEUE.private_segment_aperture_base_hi + 4));
    const wide = (offset: number): number => Number(this.#fields.getBigUint64(offset, true));
    this.#size = this.#fields.getUint32(QUEUE.size, true);
    this.#doorbell = wide(QUEUE.doorbell_signal);
    this.#ring = new Uint32Array(
      system.hsa.view(wide(QUEUE.base_address), this.#size * PACKET_BYTES),
      0,
      this.#size * PACKET_WORDS,
    );
  }

  /** The upper half of the flat addresses of team or private memory. */
  aperture(field: keyof typeof AMD_QUEUE): number {
    return this.#fields.getUint32(AMD_QUEUE[field], true);
  }

  /** The packets must not change until they are complete. */
  submit(packets: readonly Packet[]): void {
    for (const packet of packets) this.#backlog.push(packet);
    this.flush();
  }

  /** Moves waiting packets into the ring, as far as it has room, and rings the doorbell once for them all. */
  flush(): void {
    const { hsa } = this.#system;
    const waiting = this.#backlog.length - this.#sent;
    if (waiting === 0) return;
    if (this.#written - this.#read + waiting > this.#size) {
      this.#read = hsa.hsa_queue_load_read_index_scacquire(this.address);
    }
    const count = Math.min(waiting, this.#size - (this.#written - this.#read));
    if (count === 0) return;
    const first = hsa.hsa_queue_add_write_index_relaxed(this.address, count);
    this.#written = first + count;
    for (let index = first; index < this.#written; index++) {
      const packet = this.#backlog[this.#sent++]!;
      const slot = (index % this.#size) * PACKET_WORDS;
      // The GPU may take the packet as soon as it has a header, so that goes last, and the slot is not touched again.
      for (let word = 1; word < PACKET_WORDS; word++) this.#ring[slot + word] = packet[word]!;
      Atomics.store(this.#ring, slot, packet[0]!);
    }
    hsa.hsa_signal_store_screlease(this.#doorbell, this.#written - 1);
    if (2 * this.#sent < this.#backlog.length) return;
    this.#backlog = this.#backlog.slice(this.#sent);
    this.#sent = 0;
  }

  /** No packet runs after this. */
  halt(): void {
    this.#backlog = [];
    this.#sent = 0;
    this.#system.hsa.hsa_queue_inactivate(this.address);
  }

  destroy(): void {
    this.#system.hsa.hsa_queue_destroy(this.address);
  }
}
