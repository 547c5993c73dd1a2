import type { Body, Statement, Variable } from "../ir/types.ts";

/** A set of variables, one bit for each. */
export type Live = bigint;

/** Which variables may still be read, at the points where work items wait for each other. */
export class Liveness {
  private readonly bits = new Map<number, Live>();
  private readonly starts = new Map<Body | Statement, Live>();
  private readonly ends = new Map<Statement, Live>();
  private readonly labels = new Map<number, Live>();

  constructor(body: Body) {
    this.list(body, 0n, true);
  }

  has(live: Live, variable: Variable): boolean {
    return (live & this.bit(variable)) !== 0n;
  }

  /** Just after an `if`, a block, a loop or a barrier. */
  after(statement: Statement): Live {
    return this.ends.get(statement)!;
  }

  /** At the start of a list, or just before a statement. */
  before(code: Body | Statement): Live {
    return this.starts.get(code)!;
  }

  private bit({ id }: Variable): Live {
    if (!this.bits.has(id)) this.bits.set(id, 1n << BigInt(this.bits.size));
    return this.bits.get(id)!;
  }

  private list(body: Body, atEnd: Live, record: boolean): Live {
    const start = (code: Body | Statement, live: Live): Live => {
      // An empty list may be one object in several places.
      if (record) this.starts.set(code, live | (this.starts.get(code) ?? 0n));
      return live;
    };
    return start(
      body,
      body.reduceRight((later, statement) => start(statement, this.statement(statement, later, record)), atEnd),
    );
  }

  private statement(statement: Statement, later: Live, record: boolean): Live {
    if (record) this.ends.set(statement, later | (this.ends.get(statement) ?? 0n));
    switch (statement.kind) {
      case "get":
        return later | this.bit(statement.variable);
      case "set":
        return later & ~this.bit(statement.variable);
      case "exit":
        return this.labels.get(statement.label)!;
      case "fault":
        return 0n;
      case "if":
        return this.list(statement.yes, later, record) | this.list(statement.no, later, record);
      case "block":
        this.labels.set(statement.label, later);
        return this.list(statement.body, later, record);
      case "loop": {
        this.labels.set(statement.label, later);
        // Going round again can make nothing live at the head that the first trip did not.
        const atHead = this.list(statement.body, 0n, false);
        return record ? this.list(statement.body, atHead, true) : atHead;
      }
      case "for": {
        this.labels.set(statement.label, later);
        const atHead = later | this.list(statement.body, later, false);
        if (record) this.list(statement.body, atHead, true);
        return atHead;
      }
      default:
        return later;
    }
  }
}
