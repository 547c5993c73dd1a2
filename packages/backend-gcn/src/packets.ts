/** AQL packets, as 32-bit words. */
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Address, Handle } from "./driver/api.ts";
import { FENCE_SCOPE, PACKET_HEADER, PACKET_TYPE } from "./driver/constants.ts";
import { BARRIER_PACKET, DISPATCH_PACKET, PACKET_BYTES } from "./driver/layouts.ts";

export type Packet = Uint32Array;

/** A packet counts its grid in 32 bits. */
export const MAX_DISPATCH_THREADS = 2 ** 32 - 1;

const { TYPE, BARRIER, SCACQUIRE_FENCE_SCOPE, SCRELEASE_FENCE_SCOPE } = PACKET_HEADER;

/** Each packet waits for those before it, and sees and publishes the writes of the host and of copies. */
const ORDERED =
  (1 << BARRIER) | (FENCE_SCOPE.SYSTEM << SCACQUIRE_FENCE_SCOPE) | (FENCE_SCOPE.SYSTEM << SCRELEASE_FENCE_SCOPE);

/** Sets a field that is still zero, of any width up to 64 bits. */
function put(packet: Packet, offset: number, value: number): void {
  packet[offset >> 2]! |= value << (8 * (offset % 4));
  if (value >= 2 ** 32) packet[(offset >> 2) + 1] = value / 2 ** 32;
}

function newPacket(type: number): Packet {
  const packet = new Uint32Array(PACKET_BYTES / 4);
  put(packet, DISPATCH_PACKET.header, (type << TYPE) | ORDERED);
  return packet;
}

export function dimensionsOf(teams: Dim3, threads: Dim3): number {
  return teams[2] * threads[2] > 1 ? 3 : teams[1] * threads[1] > 1 ? 2 : 1;
}

export function dispatchPacket(
  kernelObject: Address,
  kernarg: Address,
  teams: Dim3,
  threads: Dim3,
  privateBytes: number,
  teamBytes: number,
): Packet {
  const packet = newPacket(PACKET_TYPE.KERNEL_DISPATCH);
  put(packet, DISPATCH_PACKET.setup, dimensionsOf(teams, threads));
  for (let axis = 0; axis < 3; axis++) {
    put(packet, DISPATCH_PACKET.workgroup_size_x + 2 * axis, threads[axis]!);
    put(packet, DISPATCH_PACKET.grid_size_x + 4 * axis, teams[axis]! * threads[axis]!);
  }
  put(packet, DISPATCH_PACKET.private_segment_size, privateBytes);
  put(packet, DISPATCH_PACKET.group_segment_size, teamBytes);
  put(packet, DISPATCH_PACKET.kernel_object, kernelObject);
  put(packet, DISPATCH_PACKET.kernarg_address, kernarg);
  return packet;
}

/** Completes `completion`, if it is not 0, once all of at most five signals are 0. */
export function barrierPacket(dependencies: readonly Handle[], completion: Handle): Packet {
  const packet = newPacket(PACKET_TYPE.BARRIER_AND);
  for (const [at, signal] of dependencies.entries()) put(packet, BARRIER_PACKET.dep_signal + 8 * at, signal);
  put(packet, BARRIER_PACKET.completion_signal, completion);
  return packet;
}
