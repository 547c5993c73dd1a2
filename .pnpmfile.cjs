module.exports = { hooks: { beforePacking: require("./scripts/published-form.cjs") } };
