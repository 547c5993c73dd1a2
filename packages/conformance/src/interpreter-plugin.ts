import { interpret, type KernelIR, verify } from "@offload-ts/compiler/ir";
import {
  ABI_VERSION,
  ARRAY_CLASSES,
  type ElementType,
  type Launch,
  OffloadError,
  type Plugin,
  type Program,
  type Span,
  type TypedArray,
} from "@offload-ts/core/plugin";

interface Handles {
  found: null;
  device: null;
  memory: ArrayBuffer;
  module: KernelIR;
  stream: undefined;
  event: undefined;
}

const MEMORY_BYTES = 2 ** 30;

function bytesOf({ memory, offset, bytes }: Span<ArrayBuffer>): Uint8Array {
  return new Uint8Array(memory, offset, bytes);
}

function argumentsOf({ entry, args }: Launch<ArrayBuffer>): (number | bigint | TypedArray)[] {
  return args.map((argument, position) => {
    if (typeof argument !== "object") return argument;
    const { span, length } = argument;
    const arrayClass = ARRAY_CLASSES[entry.params[position].type as ElementType];
    return span ? new arrayClass(span.memory, span.offset, length) : new arrayClass(length);
  });
}

/** The reference interpreter as a discrete device. A case that fails here is the fault of no backend. */
export const interpreterPlugin: Plugin<Handles> = {
  abiVersion: ABI_VERSION,
  manifest: {
    name: "interpreter",
    kind: "gpu",
    architecture: "ir",
    description: "The reference interpreter",
    simulated: true,
    imageFormats: ["ir"],
    numberTypes: ["f32", "f64"],
    subgroupWidth: 1,
    limits: {
      threadsPerTeam: 1024,
      teamSize: [1024, 1024, 64],
      teams: [65535, 65535, 65535],
      teamMemoryBytes: 65536,
      arrayBytes: MEMORY_BYTES,
    },
    memory: { integrated: false, pageableAccess: false, managed: false, pinned: false },
  },
  scan: () => [null],
  start: () => null,
  stop: () => undefined,
  load(_, image) {
    const ir = (image.data as Program).ir as KernelIR;
    verify(ir);
    return ir;
  },
  unload: () => undefined,
  alloc(_, bytes) {
    if (bytes <= MEMORY_BYTES) return new Uint8Array(bytes).fill(0xa5).buffer;
    throw new OffloadError("OUT_OF_MEMORY", `The interpreter allocates at most ${MEMORY_BYTES} bytes, not ${bytes}.`);
  },
  free: () => undefined,
  copyIn: (_, to, from) => bytesOf(to).set(from),
  copyOut: (_, to, from) => to.set(bytesOf(from)),
  launch: (_, ir, launch) => interpret(ir, { range: launch.range, args: argumentsOf(launch), report: launch.report }),
};
