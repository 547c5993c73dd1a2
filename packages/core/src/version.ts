/** As in package.json, which a program that bundles this package cannot read. */
export const VERSION = "0.0.0";
