/** The mapping rules, one operation after another, on plain lists. */
export class Model {
  mappings = [];

  constructor(sizes, inPlace) {
    this.host = sizes.map((size) => Array(size).fill(0));
    this.inPlace = inPlace;
  }

  /** Throws where a range lies partly in a mapping, or is absent and must not be. */
  find({ buffer, start, end }, mustExist = false) {
    const mapping = this.mappings.find((other) => other.buffer === buffer && other.start < end && start < other.end);
    if (mapping ? start < mapping.start || mapping.end < end : mustExist) throw new Error("MAPPING");
    return mapping;
  }

  isPresent({ buffer, start, end }) {
    return start === end || this.mappings.some((m) => m.buffer === buffer && m.start <= start && end <= m.end);
  }

  /** The ranges of one call with their clauses, joined where they overlap, each with its mapping if it has one. */
  lookUp(clauses, { present }) {
    let items = [];
    for (const [clause, ranges] of Object.entries(clauses)) {
      for (const range of ranges.filter(({ start, end }) => start < end)) {
        const touching = items.filter(
          (it) => it.buffer === range.buffer && it.start < range.end && range.start < it.end,
        );
        const joined = {
          buffer: range.buffer,
          start: Math.min(range.start, ...touching.map(({ start }) => start)),
          end: Math.max(range.end, ...touching.map(({ end }) => end)),
          clauses: [...(clause === "tofrom" ? ["to", "from"] : [clause]), ...touching.flatMap((it) => it.clauses)],
        };
        items = [...items.filter((item) => !touching.includes(item)), joined];
      }
    }
    return items.map((item) => ({ ...item, mapping: this.find(item, present) }));
  }

  move({ buffer, start, end, mapping, clauses }, direction) {
    if (!clauses.includes(direction)) return;
    const [to, from] = direction === "to" ? [mapping.copy, this.host[buffer]] : [this.host[buffer], mapping.copy];
    for (let i = start; i < end; i++) to[i] = from[i];
  }

  enter(clauses, options, holder) {
    const items = this.lookUp(clauses, options);
    for (const item of items) {
      const isNew = item.mapping === undefined;
      if (isNew) {
        const host = this.host[item.buffer];
        const isScratch = item.clauses.every((clause) => clause === "alloc");
        const copy = isScratch ? host.map(() => 0) : this.inPlace ? host : [...host];
        item.mapping = { buffer: item.buffer, start: item.start, end: item.end, copy, data: 0, enter: 0, owed: [] };
        this.mappings.push(item.mapping);
      }
      if (isNew || options.always) this.move(item, "to");
    }
    for (const mapping of new Set(items.map((item) => item.mapping))) mapping[holder]++;
    return items;
  }

  /** `outcome` is "ends well", "throws" for a region's callback, or "is stopped" behind a failure. */
  leave(all, options, holder, outcome = "ends well") {
    const items = all.filter(({ mapping }) => mapping);
    const mappings = new Set(items.map((item) => item.mapping));
    for (const mapping of mappings) mapping[holder] = Math.max(mapping[holder] - 1, 0);
    for (const { mapping, clauses } of items) if (clauses.includes("delete")) mapping.enter = 0;
    this.mappings = this.mappings.filter(({ data, enter }) => data + enter > 0);
    for (const item of outcome === "throws" ? [] : items) {
      const stays = this.mappings.includes(item.mapping);
      if (stays) item.mapping.owed.push(item);
      if (outcome === "ends well" && (options.always || !stays)) this.move(item, "from");
    }
    for (const mapping of mappings) {
      if (!this.mappings.includes(mapping)) for (const item of mapping.owed) this.move(item, "from");
    }
  }

  /** What `copy` sees of a range, which may be mapped in parts. */
  read({ buffer, start, end }) {
    return this.host[buffer].map((_, i) => this.memoryOf({ buffer, start: i, end: i + 1 })[i]).slice(start, end);
  }

  /** `copy` and `fill` write both sides. */
  write({ buffer, start }, values) {
    for (const [offset, value] of values.entries()) {
      const i = start + offset;
      this.host[buffer][i] = this.memoryOf({ buffer, start: i, end: i + 1 })[i] = value;
    }
  }

  update(clauses, options) {
    const items = this.lookUp(clauses, options).filter(({ mapping }) => mapping);
    for (const direction of ["to", "from"]) for (const item of items) this.move(item, direction);
  }

  /** The list that a kernel works on, for a range. */
  memoryOf(range) {
    return (range.start < range.end && this.find(range)?.copy) || this.host[range.buffer];
  }
}
