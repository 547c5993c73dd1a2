/** `ldmatrix`, and `mma` on halves. Unlike `wmma`'s, their fragments have layouts that the PTX ISA gives. */
import { B32 } from "../ptx/types.ts";
import { MMA_SHAPES } from "../runtime/fragments.ts";
import type { Rules } from "../translate/writer.ts";
import { accessMemory, elementsOf, takeSpace } from "./addressing.ts";
import { meet } from "./sync.ts";
import { emitProduct, fragmentOf } from "./wmma.ts";

export const MATRIX_RULES: Rules = {
  ldmatrix(w) {
    w.choice("sync");
    w.choice("aligned");
    if (!w.flag("m8n8")) throw w.lacks(`the simulator does not support ${w.name}`);
    w.type(["b16"]);
    const count = Number(w.choice("x1", "x2", "x4")[1]);
    const [transposed, space] = [w.flag("trans"), takeSpace(w)];
    if (space !== undefined && space !== "shared") throw w.error(`${w.name} is in the wrong space`);
    const [to, address] = w.operands(2);
    const access = { bytes: 16, elementBytes: 2, unusedElements: 0, atomic: false, reads: true, writes: false };
    // Each of the first lanes reads the row whose address it has.
    w.emit(`if (t.lane < ${8 * count}) {`);
    accessMemory(w, address, space, access, ({ view, offset }) => {
      w.emit(`for (let at = 0; at < 16; at += 4) t.fragments.setInt32(at, ${view}.getInt32(${offset} + at));`);
    });
    w.emit("}");
    meet(w, "ldmatrix", "-1", [`${count}`, `${Number(transposed)}`]);
    for (const [at, register] of elementsOf(w, to, count).entries())
      w.setInt(register, B32, `t.fragments.getInt32(${4 * at}, true)`);
  },

  mma(w) {
    const [isDense, shape] = [!w.flag("sp") && !w.flag("sp::ordered_metadata"), w.option(...MMA_SHAPES)];
    const [d, a, b, c] = [0, 1, 2, 3].map(() => w.option("f16", "bf16", "f32"));
    if (!isDense || shape === undefined || d !== "f32" || a === undefined || b !== a || c !== "f32")
      throw w.lacks(`the simulator does not support ${w.name}`);
    for (const required of ["sync", "aligned", "row", "col"]) w.choice(required);
    const sums = fragmentOf(w, "c", shape, c);
    emitProduct(w, "mma", [fragmentOf(w, "a", shape, a), fragmentOf(w, "b", shape, b), sums], sums, 0);
  },
};
