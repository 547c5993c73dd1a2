import { type ALONE, type Seeds, Uniformity } from "../../analysis/uniformity.ts";
import type { Body } from "../../ir/types.ts";
import { walk } from "../../ir/walk.ts";
import { UpperBounds } from "./upper-bounds.ts";

/** What is known of the values of a step's lanes. */
export class Analysis extends Uniformity {
  readonly upperBounds: UpperBounds = new UpperBounds();

  constructor(body: Body, seeds: Seeds | typeof ALONE) {
    super(body, seeds);
    walk(body, (statement) => this.upperBounds.note(statement));
  }
}
