/** Asynchronous copies. Each is done at once, which is one of the orders that the instructions allow. */
import type { Operand } from "../ptx/syntax.ts";
import { U32 } from "../ptx/types.ts";
import { loadWords, storeWords } from "../translate/values.ts";
import type { Rules, Writer } from "../translate/writer.ts";
import { accessMemory, addressWords, takeSpace } from "./addressing.ts";
import { updateMbarrier } from "./mbarrier.ts";
import { emitFence, takeHints } from "./memory.ts";
import { addPairs } from "./wide.ts";

/** A bulk copy's addresses and size are multiples of this. */
const PIECE = { bytes: 16, elementBytes: 16, unusedElements: 0, atomic: false };

function copyPiece(w: Writer): void {
  if (takeSpace(w) !== "shared" || takeSpace(w) !== "global") throw w.lacks(`the simulator does not support ${w.name}`);
  const hints = takeHints(w);
  const [to, from, size, ...rest] = w.operands(3, 1 + hints);
  const bytes = size.kind === "integer" ? Number(size.value) : 0;
  if (![4, 8, 16].includes(bytes)) throw w.error(`${w.name} copies 4, 8 or 16 bytes`);
  const limit = rest.length > hints ? rest[0] : undefined;
  let count = `${bytes}`;
  if (limit?.kind === "register" && limit.type.kind === "predicate") count = `${w.predicate(limit)} ? 0 : ${bytes}`;
  else if (limit !== undefined) count = w.whole(limit, U32);
  count = w.temp(count);
  const data = w.temp(`new Uint8Array(${bytes})`);
  const access = { bytes, elementBytes: bytes, unusedElements: 0, atomic: false };
  w.emit(`if (${count} > 0) {`);
  accessMemory(w, from, "global", { ...access, reads: true, writes: false }, ({ view, offset }) => {
    w.emit(`for (let at = 0; at < ${count} && at < ${bytes}; at++) ${data}[at] = ${view}.getUint8(${offset} + at);`);
  });
  w.emit("}");
  accessMemory(w, to, "shared", { ...access, reads: false, writes: true }, ({ view, offset }) => {
    w.emit(`for (let at = 0; at < ${bytes}; at++) ${view}.setUint8(${offset} + at, ${data}[at]);`);
  });
}

function copyBulk(w: Writer): void {
  const completion = w.option("mbarrier::complete_tx::bytes", "bulk_group");
  const [toSpace, fromSpace] = [takeSpace(w), takeSpace(w)];
  const hints = takeHints(w);
  if (completion === undefined || w.flag("tensor")) throw w.lacks(`the simulator does not support ${w.name}`);
  const [to, from, size, barrier] = w.operands(3, hints + (completion === "bulk_group" ? 0 : 1));
  const [target, source] = [addressWords(w, to, toSpace), addressWords(w, from, fromSpace)];
  const bytes = w.whole(size, U32);
  w.emit(`for (let at = 0; at < ${bytes}; at += ${PIECE.bytes}) {`);
  const halves: (readonly string[])[] = [];
  const reading = { ...PIECE, reads: true, writes: false };
  accessMemory(w, addPairs(w, source, ["at", "0"]), fromSpace, reading, ({ view, offset }) => {
    for (const half of [0, 8]) halves.push(loadWords(view, `${offset} + ${half}`, 64).map((word) => w.temp(word)));
  });
  const writing = { ...PIECE, reads: false, writes: true };
  accessMemory(w, addPairs(w, target, ["at", "0"]), toSpace, writing, ({ view, offset }) => {
    for (const [half, words] of halves.entries()) w.emit(storeWords(view, `${offset} + ${8 * half}`, 64, words));
  });
  w.emit("}");
  if (completion === "bulk_group") return;
  if (barrier === undefined) throw w.error(`${w.name} needs a barrier`);
  emitFence(w);
  updateMbarrier(w, barrier, "shared", { bytes: `-${bytes}` });
}

/** Without `.noinc` it adds an arrival to wait for, which the copies then make. */
function arriveAfterCopies(w: Writer, address: Operand): void {
  w.choice("arrive");
  w.type(["b64"]);
  emitFence(w);
  updateMbarrier(w, address, takeSpace(w), { arrivals: w.flag("noinc") ? "1" : "0" });
}

export const ASYNC_COPY_RULES: Rules = {
  cp(w) {
    w.choice("async");
    const isBulk = w.flag("bulk");
    const step = w.option("commit_group", "wait_group", "wait_all");
    if (step !== undefined) {
      if (isBulk) w.flag("read");
      w.operands(step === "wait_group" ? 1 : 0);
    } else if (w.flag("mbarrier")) arriveAfterCopies(w, w.operands(1)[0]);
    else (isBulk ? copyBulk : copyPiece)(w);
  },
};
