import { type EntryParam, typeNamed } from "@offload-ts/core/internal";
import { type ArrayArgument, type Dim3, OffloadError } from "@offload-ts/core/plugin";
import type { Device } from "../device.ts";
import type { Address } from "../driver/api.ts";
import type { ArgumentMetadata, KernelMetadata } from "../image/metadata.ts";
import { setWide } from "../memory/blocks.ts";
import { addressOf } from "../memory/transfer.ts";
import type { Stream } from "../stream.ts";
import { isSupplied, suppliersOf } from "./hidden.ts";

/** For each thread of a kernel whose calls recurse or are indirect, so that its compiler could not size its stack. */
const DYNAMIC_STACK_BYTES = 16384;

/** A real number, or the bits of an integer or a pointer. */
export type ArgumentValue = { readonly real: number } | number | bigint;

function write(fields: DataView, { ".offset": offset, ".size": size }: ArgumentMetadata, value: ArgumentValue): void {
  if (typeof value === "object") fields[size === 4 ? "setFloat32" : "setFloat64"](offset, value.real, true);
  else if (size === 8) setWide(fields, offset, value);
  else fields[size === 4 ? "setUint32" : size === 2 ? "setUint16" : "setUint8"](offset, Number(value), true);
}

/** The parameters that the user gives. Only OpenCL C records the names of their types. */
export function paramsOf({ ".args": args }: KernelMetadata): EntryParam[] {
  return args
    .filter((arg) => !isSupplied(arg))
    .map(({ ".offset": offset, ".size": bytes, ".value_kind": kind, ".type_name": type = "", ...rest }) => {
      const named = typeNamed(type);
      if (kind === "by_value") return { offset, bytes, ...named };
      if (kind !== "global_buffer") return { offset, bytes, kind: "handle" };
      const written = rest[".actual_access"] === "write_only";
      return { offset, bytes, kind: "pointer", element: named.element, written };
    });
}

/** One entry of a loaded code object. */
export class Kernel {
  readonly metadata: KernelMetadata;
  readonly params: readonly EntryParam[];
  readonly #device: Device;
  readonly #object: Address;
  readonly #own: readonly ArgumentMetadata[];
  readonly #supplied: ReturnType<typeof suppliersOf>;
  readonly #dynamicStart: number;

  constructor(device: Device, metadata: KernelMetadata, object: Address) {
    const args = metadata[".args"];
    const alignment = args.find((arg) => arg[".value_kind"] === "dynamic_shared_pointer")?.[".pointee_align"] || 1;
    this.metadata = metadata;
    this.params = paramsOf(metadata);
    this.#device = device;
    this.#object = object;
    this.#own = args.filter((arg) => !isSupplied(arg));
    this.#supplied = suppliersOf(metadata);
    this.#dynamicStart = Math.ceil(metadata[".group_segment_fixed_size"] / alignment) * alignment;
  }

  /** `name` is for messages. */
  dispatch(
    stream: Stream,
    name: string,
    teams: Dim3,
    threads: Dim3,
    dynamicBytes: number,
    values: readonly ArgumentValue[],
  ): void {
    const { metadata } = this;
    const { kernargs, runtime } = this.#device;
    const teamBytes = this.#dynamicStart + dynamicBytes;
    this.#checkFit(name, teams, threads, teamBytes);
    const block = stream.borrow(kernargs, metadata[".kernarg_segment_size"]);
    block.bytes.fill(0);
    for (const [at, arg] of this.#own.entries()) write(block.fields, arg, values[at]!);
    const geometry = { teams, threads, dynamicStart: this.#dynamicStart, dynamicBytes, queue: stream.queue };
    for (const [arg, supply] of this.#supplied) write(block.fields, arg, supply(geometry));
    const privateBytes =
      metadata[".private_segment_fixed_size"] + (metadata[".uses_dynamic_stack"] ? DYNAMIC_STACK_BYTES : 0);
    runtime.debug?.(
      `hsa: dispatch ${name}: teams ${teams.join("x")}, threads ${threads.join("x")}, ${teamBytes} bytes a team, ${privateBytes} a thread`,
    );
    stream.dispatch({ kernelObject: this.#object, arguments: block.address, teams, threads, privateBytes, teamBytes });
  }

  #checkFit(name: string, teams: Dim3, threads: Dim3, teamBytes: number): void {
    const { grid, gridThreads, teamMemoryBytes } = this.#device.found;
    const { ".max_flat_workgroup_size": most, ".reqd_workgroup_size": required } = this.metadata;
    const size = threads[0] * threads[1] * threads[2];
    if (size > most || required?.some((extent, axis) => extent !== threads[axis])) {
      const allowed = required ? `just ${required.join(" by ")}` : `at most ${most}`;
      throw new OffloadError(
        "ARGUMENT",
        `"${name}" was launched with teams of ${threads.join(" by ")} threads, but was built for ${allowed}. Use such teams.`,
      );
    }
    if (teamBytes > teamMemoryBytes) {
      throw new OffloadError(
        "ARGUMENT",
        `"${name}" needs ${teamBytes} bytes of team memory with its sharedBytes, and the GPU has ${teamMemoryBytes}. Ask for fewer.`,
      );
    }
    const total = size * teams[0] * teams[1] * teams[2];
    if (total > gridThreads || grid.some((extent, axis) => teams[axis]! * threads[axis]! > extent)) {
      throw new OffloadError(
        "UNSUPPORTED",
        `"${name}" needs ${total} threads, and one dispatch on this GPU has at most ${gridThreads}. Split the launch.`,
      );
    }
  }
}

/** Where a kernel finds an array. One that is used in place must be aligned as the kernel assumes. */
export function arrayAddress(
  device: Device,
  { span, host, length }: ArrayArgument<Address>,
  alignment: number,
  writes: boolean,
): Address {
  if (span !== undefined) return addressOf(span);
  if (host === undefined || length === 0) return 0;
  const address = device.system.hsa.addressOf(host);
  device.mayWriteHost ||= writes;
  if (address % alignment === 0) return address;
  const advice = 'Copy it into a new typed array, or set memory: "copy".';
  throw new OffloadError(
    "UNSUPPORTED",
    `An array's buffer does not start at a multiple of ${alignment} bytes, so the GPU cannot use it in place. ${advice}`,
  );
}
