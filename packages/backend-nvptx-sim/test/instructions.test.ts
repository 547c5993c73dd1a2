import { expect, it } from "vitest";
import recorded from "./recorded/instructions.json" with { type: "json" };
import { tooFar } from "./support/closeness.ts";
import { FORMS } from "./support/forms.ts";
import { formRecord } from "./support/recording.ts";
import { GROUPS, runGroup } from "./support/run-forms.ts";
import { simulate } from "./support/simulate.ts";

/** The errors that the PTX manual allows the card. */
const BOUNDS = [
  [/^(sin|cos)/, { ulps: 0, absolute: 2 ** -20.5 }],
  [/^lg2/, { ulps: 2, absolute: 2 ** -22 }],
  [/^tanh.*f32/, { ulps: 2 ** 12 }],
  [/ftz.f64/, { ulps: 2 ** 32 }],
  [/./, { ulps: 2 }],
];

it("has a recording of every form, and of no other", () => {
  expect(Object.keys(recorded.results).sort()).toEqual(FORMS.map(({ name }) => name).sort());
});

it.each([...GROUPS])("gives the card's results on edge values of %s", async (_, forms) => {
  const { device } = await simulate();
  const { rows, results } = await runGroup(device, forms);
  const differences = forms.flatMap((form, position) => {
    const expected = recorded.results[form.name];
    if (!form.approximate) return formRecord(form, results[position], rows) === expected ? [] : form.name;
    const [, bounds] = BOUNDS.find(([pattern]) => pattern.test(form.name));
    return tooFar(form.result, results[position], expected, bounds).map((text) => `${form.name}${text}`);
  });
  expect(differences).toEqual([]);
});
