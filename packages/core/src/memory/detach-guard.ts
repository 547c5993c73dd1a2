/**
 * A GPU's driver has only the address of host memory. A transfer, or a byte stream, gives that memory to a new buffer, whose
 * end frees it under the GPU. So a GPU uses a buffer in place only once nothing can detach it.
 *
 * From Node 24, `markAsUntransferable` sees to that. Before, it stops only messages, and the one other way to make V8 hold
 * on to a buffer is to link it as the heap of an asm.js module.
 */
import { importBuiltin, nodeProcess } from "../platform.ts";

interface NodeModules {
  readonly threads: typeof import("node:worker_threads");
  readonly v8: typeof import("node:v8");
  readonly vm: typeof import("node:vm");
}

const NODE_MAJOR = Number.parseInt(nodeProcess?.versions.node ?? "0", 10);
const MARK_SUFFICES = NODE_MAJOR >= 24;
/** The V8 of Node 20 marks a heap before it refuses its size, so any size will do there. */
const NEEDS_HEAP_SIZE = NODE_MAJOR > 20 && !MARK_SUFFICES;

/** An asm.js heap is a power of two from the least size up to the step, or else a multiple of the step. */
const HEAP = { least: 2 ** 12, step: 2 ** 24, most: 2 ** 32 };
const ASM_MODULE = `return function (stdlib, foreign, heap) {
  "use asm";
  var bytes = new stdlib.Int8Array(heap);
  function nothing() {}
  return nothing;
};`;
const WASM_PAGE_BYTES = 2 ** 16;

let node: NodeModules | undefined;
const verdicts = new WeakMap<ArrayBufferLike, boolean>();

export async function loadDetachGuard(): Promise<void> {
  if (nodeProcess === undefined) return;
  node ??= {
    threads: await importBuiltin("node:worker_threads"),
    v8: await importBuiltin("node:v8"),
    vm: await importBuiltin("node:vm"),
  };
}

/** The least size from `bytes` on of a buffer that can be guarded. */
export function guardableBytes(bytes: number): number {
  if (!NEEDS_HEAP_SIZE || bytes > HEAP.most) return bytes;
  if (bytes > HEAP.step) return Math.ceil(bytes / HEAP.step) * HEAP.step;
  return Math.max(HEAP.least, 2 ** Math.ceil(Math.log2(bytes)));
}

/** Makes a buffer undetachable, for good, and says whether it could. A plugin's own is known to be no `WebAssembly.Memory`. */
export function guardBuffer(buffer: ArrayBufferLike, owner: "program" | "plugin"): boolean {
  if (node === undefined || Object.prototype.toString.call(buffer) !== "[object ArrayBuffer]") return true;
  let verdict = verdicts.get(buffer);
  if (verdict === undefined) {
    verdict = (owner === "plugin" || !mayBeWasmMemory(buffer as ArrayBuffer)) && guard(buffer as ArrayBuffer, node);
    verdicts.set(buffer, verdict);
  }
  return verdict;
}

function guard(buffer: ArrayBuffer, { threads, v8, vm }: NodeModules): boolean {
  const bytes = buffer.byteLength;
  if (NEEDS_HEAP_SIZE && (bytes > HEAP.most || bytes !== guardableBytes(bytes))) return false;
  threads.markAsUntransferable(buffer);
  if (MARK_SUFFICES) return true;
  // A module whose heap was refused is asm.js no longer, and V8 would warn of it.
  v8.setFlagsFromString("--suppress-asm-messages");
  vm.compileFunction(ASM_MODULE)()({ Int8Array }, {}, buffer);
  v8.setFlagsFromString("--no-suppress-asm-messages");
  return true;
}

/**
 * Growing a memory detaches its buffer, and Node 24 aborts if that is guarded. Such a buffer shows by refusing transfers
 * already: a list that names it twice fails, or not, for another reason than the repeat.
 */
function mayBeWasmMemory(buffer: ArrayBuffer): boolean {
  if (buffer.byteLength % WASM_PAGE_BYTES !== 0) return false;
  try {
    structuredClone(undefined, { transfer: [buffer, buffer] });
    return true;
  } catch (error) {
    return !String(error).includes("duplicate");
  }
}
