import type { ArrayRef } from "../../ir/types.ts";
import type { LaneBuilder } from "../ir/builder.ts";
import type { LaneArray } from "../ir/types.ts";

/** Gives the kernel's arrays their places. */
export class Storage {
  private readonly b: LaneBuilder;
  private readonly privateCopies: number;
  private readonly arrays = new Map<number, LaneArray>();

  /** A private array holds that many work items' elements, interleaved. */
  constructor(builder: LaneBuilder, privateCopies: number) {
    this.b = builder;
    this.privateCopies = privateCopies;
  }

  of(array: ArrayRef): LaneArray {
    if (!this.arrays.has(array.id)) this.arrays.set(array.id, this.place(array));
    return this.arrays.get(array.id)!;
  }

  /** Such an array has an element for each chunk, and all threads see it. */
  keepInPartials({ id, element }: ArrayRef, list: number): void {
    this.arrays.set(id, { id: this.b.id(), space: "partials", element, list });
  }

  private place(array: ArrayRef): LaneArray {
    const { element } = array;
    switch (array.space) {
      case "global":
        return { id: this.b.id(), space: "global", element, param: array.param, group: array.group };
      case "constant":
        return { id: this.b.id(), space: "constant", element, data: array.data };
      case "team":
        return this.b.scratch(element, Math.max(array.length, 1));
      case "private":
        return this.b.scratch(element, Math.max(array.length, 1) * this.privateCopies);
    }
  }
}
