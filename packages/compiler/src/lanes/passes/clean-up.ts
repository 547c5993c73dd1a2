/** Removes what the lowering made in case it was needed: unused values and variables, and blocks with no exit. */
import type { LaneBody, LaneStatement, LaneValue } from "../ir/types.ts";

type Visit = (statement: LaneStatement, parent: LaneStatement | undefined) => void;

/** Visits every statement in the order of the text, each before those inside it. */
export function walkLanes(body: LaneBody, visit: Visit, parent?: LaneStatement): void {
  for (let at = 0; at < body.length; at++) {
    const statement = body[at]!;
    visit(statement, parent);
    const { kind } = statement;
    if (kind === "if") {
      walkLanes(statement.yes, visit, statement);
      walkLanes(statement.no, visit, statement);
    } else if (kind === "block" || kind === "loop" || kind === "each") {
      walkLanes(statement.body, visit, statement);
    }
  }
}

const EFFECTS = new Set<LaneStatement["kind"]>([
  "store",
  "storeInterleaved",
  "atomic",
  "loop",
  "exit",
  "claim",
  "poll",
  "fault",
  "log",
]);

/** The statements that have an effect, those that they depend on, and those that enclose any of these. */
function findNeeded(body: LaneBody): { needed: Set<LaneStatement>; used: Set<number> } {
  const parents = new Map<LaneStatement, LaneStatement>();
  /** What each temp or variable takes its value from. */
  const sources = new Map<number, LaneStatement[]>();
  const pending: LaneStatement[] = [];
  walkLanes(body, (statement, parent) => {
    if (parent) parents.set(statement, parent);
    for (const { id } of statement.kind === "set" ? [statement.variable] : statement.results) {
      if (!sources.has(id)) sources.set(id, []);
      sources.get(id)!.push(statement);
    }
    if (EFFECTS.has(statement.kind)) pending.push(statement);
  });
  const [needed, used] = [new Set<LaneStatement>(), new Set<number>()];
  const use = (id: number): void => {
    if (!used.has(id)) pending.push(...(sources.get(id) ?? []));
    used.add(id);
  };
  for (let statement = pending.pop(); statement; statement = pending.pop()) {
    if (needed.has(statement)) continue;
    needed.add(statement);
    const operands: readonly LaneValue[] =
      statement.kind === "each" ? [...statement.args, ...statement.yields] : statement.args;
    for (const operand of operands) if (operand.kind === "temp") use(operand.id);
    if (statement.kind === "get") use(statement.variable.id);
    if (statement.kind === "exit") used.add(statement.label);
    if (parents.has(statement)) pending.push(parents.get(statement)!);
  }
  return { needed, used };
}

export function prune(body: LaneBody): LaneBody {
  const { needed, used } = findNeeded(body);
  const kept = (statement: LaneStatement): LaneBody => {
    if (!needed.has(statement)) return [];
    switch (statement.kind) {
      case "if": {
        const [condition] = statement.args;
        if (condition.kind === "constant") return list(condition.value ? statement.yes : statement.no);
        return [{ ...statement, yes: list(statement.yes), no: list(statement.no) }];
      }
      case "each": {
        const isRead = statement.results.some(({ id }) => used.has(id));
        return [{ ...statement, body: list(statement.body), ...(isRead ? {} : { results: [], yields: [] }) }];
      }
      case "block":
        return used.has(statement.label) ? [{ ...statement, body: list(statement.body) }] : list(statement.body);
      case "loop":
        return [{ ...statement, body: list(statement.body) }];
      default:
        return [statement];
    }
  };
  const list = (statements: LaneBody): LaneBody => {
    const all = statements.flatMap(kept);
    const end = all.findIndex(({ kind }) => kind === "exit" || kind === "fault");
    return end < 0 ? all : all.slice(0, end + 1);
  };
  return list(body);
}
