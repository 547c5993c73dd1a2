/** Barriers in team memory, at which threads arrive without waiting, and which they then poll. */
import type { Operand, Space } from "../ptx/syntax.ts";
import { B64, U32 } from "../ptx/types.ts";
import { MBARRIER_COUNT_MASK } from "../runtime/mbarrier.ts";
import { lib, loadWords } from "../translate/values.ts";
import type { Rules, Writer } from "../translate/writer.ts";
import { accessMemory, takeSpace } from "./addressing.ts";
import { emitFence, takeScope } from "./memory.ts";

const WORD = { bytes: 8, elementBytes: 8, unusedElements: 0 };

export interface Update {
  readonly arrivals?: string;
  readonly dropped?: string;
  readonly bytes?: string;
  /** Gets the state before the update. */
  readonly token?: Operand;
}

export function updateMbarrier(w: Writer, address: Operand, space: Space | undefined, update: Update): void {
  const { arrivals = "0", dropped = "0", bytes = "0", token } = update;
  accessMemory(w, address, space, { ...WORD, atomic: true, reads: true, writes: true }, ({ view, offset }) => {
    const old = loadWords(view, offset, 64).map((word) => w.temp(word));
    w.emit(`${lib("updateMbarrier", view, offset, arrivals, dropped, bytes)};`);
    if (token !== undefined) w.setWords(token, B64, old);
  });
}

function arrive(w: Writer, space: Space | undefined, drops: boolean): void {
  const expects = w.flag("expect_tx");
  w.flag("noComplete");
  const [token, address, given] = expects ? w.operands(3) : w.operands(2, 1);
  const amount = given === undefined ? "1" : w.int(given, U32);
  const arrivals = expects ? "1" : amount;
  if (w.option("release", "relaxed") !== "relaxed") emitFence(w);
  updateMbarrier(w, address, space, {
    arrivals,
    dropped: drops ? arrivals : "0",
    bytes: expects ? amount : "0",
    token,
  });
}

/** A phase is complete once the barrier has the other parity. `try_wait` may give up at any time, and does so at once. */
function test(w: Writer, space: Space | undefined, hints: number): void {
  const byParity = w.flag("parity");
  w.option("acquire", "relaxed");
  const [to, address, phase] = w.operands(3, hints);
  const parity = byParity ? `(${w.int(phase, U32)} & 1)` : `${w.pair(phase, B64)[1]} >>> 31`;
  accessMemory(w, address, space, { ...WORD, atomic: true, reads: true, writes: false }, ({ view, offset }) => {
    w.setPredicate(to, `${loadWords(view, offset, 64)[1]} >>> 31 !== ${parity}`);
  });
}

const ARRIVALS = ["arrive", "arrive_drop"] as const;
const OTHERS = ["init", "inval", "expect_tx", "complete_tx", "test_wait", "try_wait", "pending_count"] as const;

export const MBARRIER_RULES: Rules = {
  mbarrier(w) {
    const action = w.choice(...ARRIVALS, ...OTHERS);
    const space = takeSpace(w);
    if (space !== undefined && space !== "shared") throw w.error(`${w.name} is in the wrong space`);
    w.type(["b64"]);
    takeScope(w);
    switch (action) {
      case "arrive":
      case "arrive_drop":
        return arrive(w, space, action === "arrive_drop");
      case "test_wait":
      case "try_wait":
        return test(w, space, action === "try_wait" ? 1 : 0);
      case "init": {
        const [address, count] = w.operands(2);
        return accessMemory(w, address, space, { ...WORD, atomic: false, reads: false, writes: true }, (at) => {
          w.emit(`${lib("initMbarrier", at.view, at.offset, w.int(count, U32))};`);
        });
      }
      case "inval":
        return updateMbarrier(w, w.operands(1)[0], space, {});
      case "pending_count": {
        const [to, token] = w.operands(2);
        return w.setInt(to, U32, `${w.pair(token, B64)[0]} & ${MBARRIER_COUNT_MASK}`);
      }
      default: {
        w.flag("relaxed");
        const [address, bytes] = w.operands(2);
        return updateMbarrier(w, address, space, {
          bytes: `${action === "complete_tx" ? "-" : ""}${w.int(bytes, U32)}`,
        });
      }
    }
  },
};
