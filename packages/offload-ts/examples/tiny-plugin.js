// A complete plugin with only the required symbols. Its "card" has memory of its own, and runs kernels on the
// compiler's interpreter. Try it with OFFLOAD_PLUGINS=./tiny-plugin.js OFFLOAD_DEVICE=tiny node app.js
import { interpret } from "@offload-ts/compiler/ir";
import { ARRAY_CLASSES, OffloadError } from "@offload-ts/core/plugin";

const CARD_BYTES = 512 * 2 ** 20;

export const abiVersion = 1;

// Facts only. From these, core decides that arrays are copied, and which launches to refuse.
export const manifest = {
  name: "tiny",
  kind: "gpu",
  architecture: "tiny1",
  simulated: true,
  imageFormats: ["ir"],
  numberTypes: ["f32", "f64"],
  subgroupWidth: 1,
  memory: { integrated: false, pageableAccess: false, managed: false, pinned: false },
  limits: {
    arrayBytes: CARD_BYTES,
    teamMemoryBytes: 48 * 1024,
    teams: [2 ** 31 - 1, 65535, 65535],
    teamSize: [1024, 1024, 64],
    threadsPerTeam: 1024,
  },
};

// One entry for each device. With no driver, throw: the message becomes the reason in runtime.skipped.
export function scan() {
  return [{ bytes: CARD_BYTES }];
}

// Called on first use. Every later call gets back what this returns.
export function start(found) {
  return { freeBytes: found.bytes, modules: new Set() };
}

// Core has given back all memory and modules by now.
export function stop(card) {
  card.freeBytes = 0;
}

// For the format "ir", the image's data is the compiled program. A real plugin would generate code from its IR.
export function load(card, image) {
  const module = { ir: image.data.ir };
  card.modules.add(module);
  return module;
}

export function unload(card, module) {
  card.modules.delete(module);
}

export function alloc(card, bytes) {
  if (bytes > card.freeBytes) {
    throw new OffloadError("OUT_OF_MEMORY", `tiny has ${card.freeBytes} bytes free, not ${bytes}. Free an array.`);
  }
  card.freeBytes -= bytes;
  return new ArrayBuffer(bytes);
}

export function free(card, memory) {
  card.freeBytes += memory.byteLength;
}

export function copyIn(_card, span, bytes) {
  new Uint8Array(span.memory).set(bytes, span.offset);
}

export function copyOut(_card, bytes, span) {
  bytes.set(new Uint8Array(span.memory, span.offset, span.bytes));
}

// The launch is complete when this returns, or when the promise that it returns settles.
export function launch(_card, module, { entry, range, args, report }) {
  const values = entry.params.map((param, position) => {
    if (!param.array) return args[position];
    const { span, length } = args[position];
    const TypedArray = ARRAY_CLASSES[param.type];
    // An array that is empty, or that the kernel never touches, has a length but no span.
    return span === undefined ? new TypedArray(length) : new TypedArray(span.memory, span.offset, length);
  });
  // Faults, the parts of a reduction and console.log lines all go to `report`.
  interpret(module.ir, { range, args: values, report });
}
