// bundle-package.mjs puts these in place of the globals, which Jest's jsdom environment hides.
const codec = (name) => globalThis[name] ?? globalThis.process.getBuiltinModule("node:util")[name];

export const TextEncoder = /* @__PURE__ */ codec("TextEncoder");
export const TextDecoder = /* @__PURE__ */ codec("TextDecoder");
