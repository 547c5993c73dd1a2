/**
 * Every long loop can stop when the fuel runs out, and go on in a later call. That one device does three jobs: a launch
 * can start on the calling thread and move to a worker if it proves long; a thread never stays away from its event
 * loop; and the engine, which cannot swap the code of a running function, gets to use its optimised version.
 *
 * A loop stops at its back edge, by saving its live locals in the frame. To get back there, each list on the way skips
 * to the statement that holds the loop. Locals are restored at the last moment, so that they are no longer live, and
 * take no more registers, than they would be otherwise.
 */

import type { LaneBody, LaneStatement, LaneStatementOf } from "@offload-ts/compiler/lanes";
import { bodiesOf, CPU } from "@offload-ts/compiler/lanes";
import { access, branch, branchIf, type Code, END, get, i32, op, open, select, set, when } from "./code.ts";
import { FRAME } from "./layout.ts";
import type { Liveness } from "./liveness.ts";
import { FRAME_ADDRESS, FUEL, type Locals, partsOf } from "./locals.ts";

const frame = get(FRAME_ADDRESS);

/** The trips of a loop that the code around it pays for: none, unless they are few. */
function prepaidTrips({ maxTrips = Infinity }: LaneStatementOf<"loop">): number {
  return maxTrips <= CPU.polling.briefTrips ? maxTrips : 0;
}

/** Roughly the instructions in one pass through a list, without inner loops that pay for themselves. */
function costOf(body: LaneBody): number {
  let cost = 0;
  for (const statement of body) {
    const value = statement.results[0] ?? statement.args.at(-1);
    const times = statement.kind === "loop" ? prepaidTrips(statement) : 1;
    cost +=
      statement.kind === "atomic" || statement.kind === "log" ? CPU.wasm.slowFuel : value ? partsOf(value).length : 1;
    if (times > 0) for (const inner of bodiesOf(statement)) cost += times * costOf(inner);
  }
  return cost;
}

export class Suspension {
  readonly #locals: Locals;
  readonly #liveness: Liveness;
  /** The loop that is being returned to, or 0. */
  readonly #resume: number;
  readonly #saveArea: number;
  readonly #offsets = new Map<number, number>();

  constructor(locals: Locals, liveness: Liveness, saveArea: number) {
    this.#locals = locals;
    this.#liveness = liveness;
    this.#saveArea = saveArea;
    this.#resume = locals.spare("resume", "i32");
    locals.prologue.push(set(this.#resume, access("i32.load", FRAME.resume, frame)));
    locals.prologue.push(when(op("i32.eqz", get(this.#resume)), locals.clearResidents));
  }

  get frameBytes(): number {
    return this.#saveArea + 16 * this.#offsets.size;
  }

  /** A list of statements inside `parent`, with a way to skip to each that holds a loop. */
  list(body: LaneBody, parent: LaneStatement | undefined, emit: (statement: LaneStatement) => Code): Code {
    const { loops, before } = this.#liveness;
    const holders = body.filter((statement) => loops.has(statement));
    if (holders.length === 0) return body.map(emit);
    const resume = get(this.#resume);
    const restored = parent && before.get(parent);
    const skips = holders.map((holder) => {
      const [first, last] = loops.get(holder)!;
      const missing = [...before.get(holder)!].filter((id) => !restored?.has(id));
      const arrive = set(this.#resume, select(op("i32.eq", resume, i32(first)), i32(0), resume));
      const skip = [missing.map((id) => this.#restore(id)), holder.kind === "loop" ? arrive : [], branch(holder)];
      return holder === holders.at(-1) ? skip : when(op("i32.le_u", resume, i32(last)), skip);
    });
    return [
      holders.toReversed().map((holder) => open("block", holder)),
      when(resume, skips),
      body.map((statement) => [loops.has(statement) ? END : [], emit(statement)]),
    ];
  }

  /** The condition of an `if`, which on the way back to a loop chooses the branch that holds it. */
  condition(statement: LaneStatement & { kind: "if" }): Code {
    const { loops } = this.#liveness;
    const condition = this.#locals.read(statement.args[0]);
    if (!loops.has(statement)) return condition;
    const holder = statement.yes.findLast((inner) => loops.has(inner));
    const lastInYes = holder ? loops.get(holder)![1] : 0;
    return select(get(this.#resume), op("i32.le_u", get(this.#resume), i32(lastInYes)), condition);
  }

  /** Goes back to `start` while there is fuel, and otherwise returns from the function. A bounded loop goes on in debt. */
  backEdge(statement: LaneStatementOf<"loop">, start: object): Code {
    const pay = set(FUEL, op("i32.sub", get(FUEL), i32(1 + costOf(statement.body))));
    if (!this.#liveness.loops.has(statement)) return [prepaidTrips(statement) > 0 ? [] : pay, branch(start)];
    return [
      pay,
      branchIf(start, op("i32.gt_s", get(FUEL), i32(0))),
      [...this.#liveness.before.get(statement)!].map((id) => this.#save(id)),
      access("i32.store", FRAME.resume, frame, i32(this.#liveness.loops.get(statement)![0])),
      op("return", i32(1)),
    ];
  }

  #save(id: number): Code {
    const locals = this.#locals;
    return locals
      .of(id)
      .map((local) => access(`${locals.typeOf(local)}.store`, this.#offset(local), frame, get(local)));
  }

  #restore(id: number): Code {
    const locals = this.#locals;
    return locals.of(id).map((local) => set(local, access(`${locals.typeOf(local)}.load`, this.#offset(local), frame)));
  }

  #offset(local: number): number {
    if (!this.#offsets.has(local)) this.#offsets.set(local, this.frameBytes);
    return this.#offsets.get(local)!;
  }
}
