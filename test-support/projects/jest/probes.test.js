const { writeFileSync } = require("node:fs");
const { probe } = require("./shared/probes.js");

test("the probes run", async () => writeFileSync("report.json", await probe()), 120_000);
