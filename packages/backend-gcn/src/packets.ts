/** AQL packets, as 32-bit words. */
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Address, Handle } from "./driver/api.ts";
import { FENCE_SCOPE, PACKET_HEADER, PACKET_TYPE } from "./driver/constants.ts";
import { BARRIER_PACKET, DISPATCH_PACKET, PACKET_BYTES } from "./driver/layouts.ts";
import { setWide } from "./memory/blocks.ts";

export type Packet = Uint32Array;

export interface Dispatch {
  readonly kernelObject: Address;
  readonly arguments: Address;
  readonly teams: Dim3;
  readonly threads: Dim3;
  readonly privateBytes: number;
  readonly teamBytes: number;
}

/** Each packet waits for those before it, and sees and publishes the writes of the host and of copies. */
function newPacket(type: number): DataView {
  const fields = new DataView(new ArrayBuffer(PACKET_BYTES));
  const { TYPE, BARRIER, SCACQUIRE_FENCE_SCOPE, SCRELEASE_FENCE_SCOPE } = PACKET_HEADER;
  const fences = (FENCE_SCOPE.SYSTEM << SCACQUIRE_FENCE_SCOPE) | (FENCE_SCOPE.SYSTEM << SCRELEASE_FENCE_SCOPE);
  fields.setUint16(DISPATCH_PACKET.header, (type << TYPE) | (1 << BARRIER) | fences, true);
  return fields;
}

export function dimensionsOf(teams: Dim3, threads: Dim3): number {
  return teams[2] * threads[2] > 1 ? 3 : teams[1] * threads[1] > 1 ? 2 : 1;
}

export function dispatchPacket({ teams, threads, ...dispatch }: Dispatch): Packet {
  const fields = newPacket(PACKET_TYPE.KERNEL_DISPATCH);
  fields.setUint16(DISPATCH_PACKET.setup, dimensionsOf(teams, threads), true);
  for (const axis of [0, 1, 2] as const) {
    fields.setUint16(DISPATCH_PACKET.workgroup_size_x + 2 * axis, threads[axis], true);
    fields.setUint32(DISPATCH_PACKET.grid_size_x + 4 * axis, teams[axis] * threads[axis], true);
  }
  fields.setUint32(DISPATCH_PACKET.private_segment_size, dispatch.privateBytes, true);
  fields.setUint32(DISPATCH_PACKET.group_segment_size, dispatch.teamBytes, true);
  setWide(fields, DISPATCH_PACKET.kernel_object, dispatch.kernelObject);
  setWide(fields, DISPATCH_PACKET.kernarg_address, dispatch.arguments);
  return new Uint32Array(fields.buffer);
}

/** Completes `completion`, if it is not 0, once all of at most five signals are 0. */
export function barrierPacket(dependencies: readonly Handle[], completion: Handle): Packet {
  const fields = newPacket(PACKET_TYPE.BARRIER_AND);
  for (const [at, signal] of dependencies.entries()) setWide(fields, BARRIER_PACKET.dep_signal + 8 * at, signal);
  setWide(fields, BARRIER_PACKET.completion_signal, completion);
  return new Uint32Array(fields.buffer);
}
