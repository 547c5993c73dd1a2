/** Instructions at which threads meet. Each leaves its inputs on the thread, waits, and finds its results there. */
import type { Operand } from "../ptx/syntax.ts";
import { B32, PRED, U32 } from "../ptx/types.ts";
import type { CollectiveName } from "../runtime/collectives.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";

export function meet(w: Writer, name: CollectiveName, mask: string, inputs: readonly string[]): void {
  const [a = "0", b = "0", c = "0"] = inputs;
  w.emit(`t.meet(lib.COLLECTIVES["${name}"], ${mask}, ${a}, ${b}, ${c}, ${w.site()});`);
  w.suspend();
}

/** To `d`, or to `d|p`. */
function setResults(w: Writer, to: Operand): void {
  const [value, flag] = to.kind === "both" ? to.items : [to];
  w.setInt(value!, B32, "t.result");
  if (flag !== undefined) w.setPredicate(flag, "t.flag");
}

function asBit(w: Writer, predicate: Operand): string {
  return `${w.predicate(predicate)} ? 1 : 0`;
}

function barrier(alwaysAligned: boolean): Rule {
  return (w) => {
    if (alwaysAligned && w.flag("warp")) {
      w.choice("sync");
      return meet(w, "syncWarp", w.int(w.operands(1)[0], B32), []);
    }
    if (w.flag("cluster")) throw w.lacks(`${w.name}: the simulator runs no cluster instructions`);
    w.flag("cta");
    const aligned = w.flag("aligned") || alwaysAligned;
    const action = w.choice("sync", "arrive", "red");
    const number = (operand: Operand | undefined): string => (operand === undefined ? "0" : w.int(operand, U32));
    if (action !== "red") {
      const [id, count] = action === "sync" ? w.operands(1, 1) : w.operands(2);
      const name = action === "arrive" ? "arrive" : aligned ? "alignedBarrier" : "barrier";
      return meet(w, name, "-1", ["0", `${number(id)} & 15`, number(count)]);
    }
    const operation = w.choice("popc", "and", "or");
    const type = w.type(operation === "popc" ? ["u32"] : ["pred"]);
    const [to, id, third, fourth] = w.operands(3, 1);
    const inputs = [asBit(w, fourth ?? third), `${number(id)} & 15`, number(fourth && third)];
    meet(w, aligned ? "alignedBarrier" : "barrier", "-1", inputs);
    if (type === PRED) w.setPredicate(to, operation === "and" ? "t.flag" : "t.result !== 0");
    else w.setInt(to, U32, "t.result");
  };
}

export const SYNC_RULES: Rules = {
  bar: barrier(true),
  barrier: barrier(false),

  shfl(w) {
    w.choice("sync");
    w.type(["b32"]);
    const [to, value, lane, bounds, mask] = w.operands(5);
    const inputs = [value, lane, bounds].map((operand) => w.int(operand, B32));
    meet(w, `shuffle.${w.choice("up", "down", "bfly", "idx")}`, w.int(mask, B32), inputs);
    setResults(w, to);
  },

  vote(w) {
    w.choice("sync");
    const mode = w.choice("all", "any", "uni", "ballot");
    w.type([mode === "ballot" ? "b32" : "pred"]);
    const [to, predicate, mask] = w.operands(3);
    meet(w, "vote", w.int(mask, B32), [asBit(w, predicate)]);
    if (mode === "ballot") w.setInt(to, B32, "t.result");
    else w.setPredicate(to, { all: "t.flag", any: "t.result !== 0", uni: "t.flag || t.result === 0" }[mode]);
  },

  match(w) {
    w.choice("sync");
    const [to, value, mask] = w.operands(3);
    meet(w, `match.${w.choice("any", "all")}`, w.int(mask, B32), w.words(value, w.type(["b32", "b64"])));
    setResults(w, to);
  },

  redux(w) {
    w.choice("sync");
    const operation = w.choice("add", "min", "max", "and", "or", "xor");
    const onBits = operation === "and" || operation === "or" || operation === "xor";
    const type = w.type(onBits ? ["b32"] : ["u32", "s32"]);
    const [to, value, mask] = w.operands(3);
    // With its top bit flipped, an unsigned number orders as a signed one.
    const flip = type === U32 && operation !== "add" ? " ^ (1 << 31)" : "";
    meet(w, `reduce.${operation}`, w.int(mask, B32), [w.int(value, type) + flip]);
    w.setInt(to, type, `t.result${flip}`);
  },

  elect(w) {
    w.choice("sync");
    const [to, mask] = w.operands(2);
    meet(w, "elect", w.int(mask, B32), []);
    setResults(w, to);
  },

  activemask(w) {
    w.type(["b32"]);
    const [to] = w.operands(1);
    w.emit(`t.converge(${w.site()});`);
    w.suspend();
    w.setInt(to, B32, "t.result");
  },

  // The kernel before has always ended.
  griddepcontrol(w) {
    w.option("wait", "launch_dependents");
    w.operands(0);
  },

  nanosleep(w) {
    w.type(["u32"]);
    w.int(w.operands(1)[0], U32);
    w.suspend();
  },
};
