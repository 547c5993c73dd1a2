/** Reads AQL packets from their bytes, and refuses malformed ones with the statuses that AMD's runtime reports. */
import {
  BARRIER_DEPENDENCIES,
  BARRIER_PACKET,
  DISPATCH_PACKET,
  FENCE_SCOPE,
  type Handle,
  PACKET_HEADER,
  PACKET_TYPE,
  STATUS,
} from "@offload-ts/backend-gcn/driver";
import type { Dim3 } from "@offload-ts/core/plugin";
import { volume } from "@offload-ts/sim";
import { MAX_THREADS } from "./agents.ts";
import { fail, hex } from "./statuses.ts";

export interface DispatchPacket {
  readonly type: "dispatch";
  readonly threads: Dim3;
  readonly size: Dim3;
  readonly privateBytes: number;
  readonly teamBytes: number;
  readonly kernelObject: number;
  readonly argumentAddress: number;
  readonly completion: Handle;
}

export interface BarrierPacket {
  readonly type: "and" | "or";
  readonly dependencies: readonly Handle[];
  readonly completion: Handle;
}

/** The most that a lane can have when the register that sizes a wavefront's private memory is full. */
const MAX_PRIVATE_BYTES = 131056;
const HEADER_BITS = 13;

function malformed(problem: string): never {
  return fail(STATUS.INVALID_PACKET_FORMAT, problem);
}

function wide(packet: DataView, offset: number): number {
  return Number(packet.getBigUint64(offset, true));
}

export function typeOf(packet: DataView): number {
  return packet.getUint8(0);
}

/** Whether it starts only once all packets before it are complete. */
export function hasBarrierBit(packet: DataView): boolean {
  return ((packet.getUint16(0, true) >> PACKET_HEADER.BARRIER) & 1) === 1;
}

function readDispatch(packet: DataView, teamMemoryBytes: number): DispatchPacket {
  const at = DISPATCH_PACKET;
  if (packet.getUint16(at.reserved0) !== 0 || wide(packet, at.reserved2) !== 0) malformed("a reserved field is not 0");
  const axes = (read: (axis: number) => number): Dim3 => [read(0), read(1), read(2)];
  const threads = axes((axis) => packet.getUint16(at.workgroup_size_x + 2 * axis, true));
  const size = axes((axis) => packet.getUint32(at.grid_size_x + 4 * axis, true));
  const dimensions = packet.getUint16(at.setup, true);
  const shape = `a grid of ${size.join(" x ")} in work-groups of ${threads.join(" x ")}`;
  if (dimensions < 1 || dimensions > 3) fail(STATUS.INCOMPATIBLE_ARGUMENTS, `the packet has ${dimensions} dimensions`);
  if (size.some((extent, axis) => axis >= dimensions && extent !== 1)) {
    fail(STATUS.INCOMPATIBLE_ARGUMENTS, `${shape} has more than the packet's ${dimensions} dimensions`);
  }
  if (volume(threads) < 1 || volume(threads) > MAX_THREADS || size.some((extent, axis) => extent < threads[axis]!)) {
    fail(STATUS.INVALID_ARGUMENT, `${shape}: a work-group has 1 to ${MAX_THREADS} work items, and must fit the grid`);
  }
  const teamBytes = packet.getUint32(at.group_segment_size, true);
  const privateBytes = Math.ceil(packet.getUint32(at.private_segment_size, true) / 4) * 4;
  if (teamBytes > teamMemoryBytes) {
    fail(STATUS.INVALID_ALLOCATION, `the packet asks for ${teamBytes} bytes of team memory, of ${teamMemoryBytes}`);
  }
  if (privateBytes > MAX_PRIVATE_BYTES) {
    fail(
      STATUS.OUT_OF_RESOURCES,
      `the packet asks for ${privateBytes} bytes of private memory, of ${MAX_PRIVATE_BYTES}`,
    );
  }
  return {
    type: "dispatch",
    threads,
    size,
    privateBytes,
    teamBytes,
    kernelObject: wide(packet, at.kernel_object),
    argumentAddress: wide(packet, at.kernarg_address),
    completion: wide(packet, at.completion_signal),
  };
}

function readBarrier(packet: DataView, type: BarrierPacket["type"]): BarrierPacket {
  const at = BARRIER_PACKET;
  const reserved = [packet.getUint16(at.reserved0), packet.getUint32(at.reserved1), wide(packet, at.reserved2)];
  if (reserved.some((value) => value !== 0)) malformed("a reserved field is not 0");
  const signals = Array.from({ length: BARRIER_DEPENDENCIES }, (_, index) => wide(packet, at.dep_signal + 8 * index));
  return {
    type,
    dependencies: signals.filter((handle) => handle !== 0),
    completion: wide(packet, at.completion_signal),
  };
}

export function readPacket(packet: DataView, teamMemoryBytes: number): DispatchPacket | BarrierPacket {
  const header = packet.getUint16(0, true);
  const scopes = [PACKET_HEADER.SCACQUIRE_FENCE_SCOPE, PACKET_HEADER.SCRELEASE_FENCE_SCOPE].map(
    (bit) => (header >> bit) & 3,
  );
  if (header >> HEADER_BITS !== 0 || scopes.some((scope) => scope > FENCE_SCOPE.SYSTEM)) {
    malformed(`the header ${hex(header)} has reserved bits or fence scopes`);
  }
  switch (typeOf(packet)) {
    case PACKET_TYPE.KERNEL_DISPATCH:
      return readDispatch(packet, teamMemoryBytes);
    case PACKET_TYPE.BARRIER_AND:
      return readBarrier(packet, "and");
    case PACKET_TYPE.BARRIER_OR:
      return readBarrier(packet, "or");
    default:
      return malformed(`a GPU takes no packet of type ${typeOf(packet)}`);
  }
}
