/** The workspace's tests take packages from their source, which is not published. */
function withoutSource(target) {
  if (typeof target !== "object" || target === null) return target;
  const kept = Object.entries(target).filter(([condition]) => condition !== "@offload-ts/source");
  return Object.fromEntries(kept.map(([condition, inner]) => [condition, withoutSource(inner)]));
}

module.exports = {
  hooks: {
    beforePacking({ scripts: _scripts, devDependencies: _devDependencies, ...manifest }) {
      return { ...manifest, exports: withoutSource(manifest.exports), imports: withoutSource(manifest.imports) };
    },
  },
};
