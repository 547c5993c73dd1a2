import type { Body, Statement, Variable } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { type BitTrie, hasBit, heightFor, union, withBit } from "./bit-trie.ts";

/** A set of variables. */
export type Live = BitTrie;

/** Live-variable analysis, backwards over structured control flow: which variables may still be read. */
export class Liveness {
  private readonly bits = new Map<number, number>();
  private readonly height: number;
  private readonly starts = new Map<Body | Statement, Live>();
  private readonly ends = new Map<Statement, Live>();
  private readonly labels = new Map<number, Live>();

  constructor(body: Body) {
    walk(body, (each) => "variable" in each && this.bits.set(each.variable.id, this.bit(each.variable)));
    this.height = heightFor(this.bits.size);
    this.list(body, 0, true);
  }

  has(live: Live, variable: Variable): boolean {
    return hasBit(live, this.bit(variable), this.height);
  }

  /** Just after an `if`, a block, a loop or a barrier. */
  after(statement: Statement): Live {
    return this.ends.get(statement)!;
  }

  /** At the start of a list, or just before a statement. */
  before(code: Body | Statement): Live {
    return this.starts.get(code)!;
  }

  private bit({ id }: Variable): number {
    return this.bits.get(id) ?? this.bits.size;
  }

  private list(body: Body, atEnd: Live, record: boolean): Live {
    const start = (code: Body | Statement, live: Live): Live => {
      // An empty list may be one object in several places.
      if (record) this.starts.set(code, union(live, this.starts.get(code) ?? 0));
      return live;
    };
    return start(
      body,
      body.reduceRight((later, statement) => start(statement, this.statement(statement, later, record)), atEnd),
    );
  }

  private statement(statement: Statement, later: Live, record: boolean): Live {
    if (record) this.ends.set(statement, union(later, this.ends.get(statement) ?? 0));
    switch (statement.kind) {
      case "get":
      case "set":
        return withBit(later, this.bit(statement.variable), statement.kind === "get", this.height);
      case "exit":
        return this.labels.get(statement.label)!;
      case "fault":
        return 0;
      case "if":
        return union(this.list(statement.yes, later, record), this.list(statement.no, later, record));
      case "block":
        this.labels.set(statement.label, later);
        return this.list(statement.body, later, record);
      case "loop": {
        this.labels.set(statement.label, later);
        // Going round again can make nothing live at the head that the first trip did not.
        const atHead = this.list(statement.body, 0, false);
        return record ? this.list(statement.body, atHead, true) : atHead;
      }
      case "for": {
        this.labels.set(statement.label, later);
        const atHead = union(later, this.list(statement.body, later, false));
        if (record) this.list(statement.body, atHead, true);
        return atHead;
      }
      default:
        return later;
    }
  }
}
