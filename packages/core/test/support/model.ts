/** The mapping rules, one operation after another, on plain lists. NaN stands for contents that are unspecified. */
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
        const copy = this.inPlace ? this.host[item.buffer] : this.host[item.buffer].map(() => Number.NaN);
        item.mapping = { buffer: item.buffer, start: item.start, end: item.end, copy, data: 0, enter: 0 };
        this.mappings.push(item.mapping);
      }
      if (isNew || options.always) this.move(item, "to");
    }
    for (const mapping of new Set(items.map((item) => item.mapping))) mapping[holder]++;
    return items;
  }

  leave(all, options, holder, copies = true) {
    const items = all.filter(({ mapping }) => mapping);
    for (const mapping of new Set(items.map((item) => item.mapping)))
      mapping[holder] = Math.max(mapping[holder] - 1, 0);
    for (const { mapping, clauses } of items) if (clauses.includes("delete")) mapping.enter = 0;
    this.mappings = this.mappings.filter(({ data, enter }) => data + enter > 0);
    for (const item of items) {
      if (copies && (options.always || !this.mappings.includes(item.mapping))) this.move(item, "from");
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
