/** The functions that the driver gives every module. They are called as translated ones are. */
import { STATUS } from "@offload-ts/backend-nvptx/driver";
import { formatC } from "@offload-ts/formats/printf";
import { SLOT_BYTES } from "@offload-ts/sim";
import { alignUp } from "../ptx/syntax.ts";
import type { Translated } from "./module.ts";
import type { Thread } from "./thread.ts";

function argument(thread: Thread, at: number): number {
  return Number(thread.local.view.getBigUint64(at, true));
}

function readByte(thread: Thread, address: number): number {
  const [low, high] = [address | 0, (address / SLOT_BYTES) | 0];
  const region = thread.regionAt(low, high);
  const offset = (low & region.offsetMask) >>> 0;
  if (offset < region.readStart || offset >= region.readEnd) thread.grid.admit(thread, low, high, thread.site, false);
  return region.view.getUint8(offset);
}

function readString(thread: Thread, address: number): string {
  if (address === 0) return "(null)";
  const bytes: number[] = [];
  for (let byte = readByte(thread, address); byte !== 0; byte = readByte(thread, address + bytes.length))
    bytes.push(byte);
  return new TextDecoder().decode(Uint8Array.from(bytes));
}

function vprintf(thread: Thread, _: number, result: number, format: number, values: number): boolean {
  let address = argument(thread, values);
  let count = 0;
  const next = (bytes: number): DataView => {
    const start = alignUp(address, bytes);
    address = start + bytes;
    count++;
    return new DataView(
      Uint8Array.from({ length: 8 }, (_, at) => (at < bytes ? readByte(thread, start + at) : 0)).buffer,
    );
  };
  const template = argument(thread, format);
  if (template !== 0) {
    const text = formatC(readString(thread, template), {
      integer: (bytes) => next(bytes).getBigUint64(0, true),
      real: () => next(8).getFloat64(0, true),
      string: () => readString(thread, Number(next(8).getBigUint64(0, true))),
    });
    thread.grid.execution.hasOutput = true;
    thread.grid.processor.print(text);
  }
  thread.local.view.setInt32(result, template === 0 ? -1 : count, true);
  return false;
}

function malloc(thread: Thread, _: number, result: number, size: number): boolean {
  const { processor, reporter, sites } = thread.grid;
  const block = processor.heap.allocate(argument(thread, size));
  if (block !== undefined && processor.machine.checkers.has("leak")) {
    const threads = [reporter.witness(thread.id, "allocates it", sites[thread.site]!)];
    const problem = `a block of ${block.bytes} bytes from malloc is never freed`;
    processor.machine.leaks.set(
      block,
      reporter.describe({ kind: "leak", threads, problem, advice: "Call free on it." }),
    );
  }
  thread.local.view.setBigUint64(result, BigInt(block?.address ?? 0), true);
  return false;
}

function free(thread: Thread, _: number, pointer: number): boolean {
  const { grid } = thread;
  const address = argument(thread, pointer);
  const { region, offset } = grid.processor.machine.space.locate(address);
  if (address === 0 || (offset === 0 && grid.processor.heap.free(region))) return false;
  const problem = region.freed ? "a block is freed twice" : "free is given a pointer that malloc did not return";
  throw grid.fault(STATUS.LAUNCH_FAILED, "after-free", [thread], problem, "Free each block once.");
}

function assertFail(thread: Thread, _: number, message: number, file: number, line: number, caller: number): boolean {
  const text = (at: number): string => readString(thread, argument(thread, at));
  const place = `${text(file)}:${thread.local.view.getUint32(line, true)}`;
  const problem = `the assertion \`${text(message)}\` failed in ${text(caller)} at ${place}`;
  throw thread.grid.fault(STATUS.ASSERT, "trap", [thread], problem, "See why it does not hold.");
}

/** By name, with the sizes of their results and parameters. */
export const SYSTEM_CALLS: ReadonlyMap<string, { signature: string; run: Translated }> = new Map([
  ["vprintf", { signature: "(4) (8, 8)", run: vprintf }],
  ["malloc", { signature: "(8) (8)", run: malloc }],
  ["free", { signature: "() (8)", run: free }],
  ["__assertfail", { signature: "() (8, 8, 4, 8, 8)", run: assertFail }],
]);
