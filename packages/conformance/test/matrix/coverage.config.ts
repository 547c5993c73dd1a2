import shared from "../../../../vitest.shared.ts";

export default {
  ...shared,
  test: {
    ...shared.test,
    include: ["test/matrix/under-coverage.ts"],
    coverage: { enabled: true, include: ["src/cases/language/**", "src/harness/**"], reporter: ["json-summary"] },
  },
};
