/** Messages for a text that a build tool has rewritten. They name the transform and the fix, and never a generated name. */
import type { Source } from "../ir/types.ts";

const PLUGIN = "the build plugin, @offload-ts/unplugin, which keeps kernels as they were written";

interface Transform {
  /** What it leaves in a text, minified or not. */
  readonly traces: readonly RegExp[];
  readonly effect: string;
  readonly fix: string;
}

const TRANSFORMS: readonly Transform[] = [
  {
    traces: [
      /\b_(?:createForOfIteratorHelper|toConsumableArray|toArray|objectWithoutProperties|typeof|callSuper|inherits)/,
      /\b_(?:classCallCheck|createClass|create_for_of_iterator|to_consumable_array|to_array|object_without_properties)/,
      /\b_(?:type_of|call_super|class_call_check|create_class|instanceof)\b|\b__(?:values|spreadArray|extends)\b/,
      /\[Symbol\.iterator\]\(\)(?!\s*\{)|\.s\(\);\s*!\(|\.apply\((?:void 0|Math),|(?:""|\[\])\.concat\(/,
    ],
    effect: "Babel's preset-env, SWC or TypeScript has compiled it to ES5",
    fix: "Give that tool a target of ES2018 or later, as Babel's `targets` or a browserslist does",
  },
  {
    traces: [/\b__(?:objRest|rest|privateAdd|privateGet|privateSet|classPrivateField[GS]et)\b/, /\b_class_?private/i],
    effect: "A build tool has compiled it for an older JavaScript",
    fix: "Give that tool a target of ES2022 or later",
  },
];

const REACT_COMPILER: Transform = {
  traces: [/^`_temp\d*` is not defined/],
  effect: "React's compiler has moved one of its inner functions out of it",
  fix: 'Define the kernel outside the component, or start the component with "use no memo"',
};

/** The message for a problem in a source. Where that has the traces of a transform, they are the likely cause. */
export function blameTransform(message: string, { name, text, origin }: Source): string {
  const shows = ({ traces }: Transform, within: string): boolean => traces.some((trace) => trace.test(within));
  const found = shows(REACT_COMPILER, message) ? REACT_COMPILER : TRANSFORMS.find((each) => shows(each, text));
  // Only a text that the plugin has kept has an origin.
  if (!found || origin) return message;
  return `The text of ${name} cannot be read. ${found.effect}. ${found.fix}. Or add ${PLUGIN}.`;
}

/** What vitest, webpack, Turbopack and esbuild call an imported module. */
const MODULE_OBJECT = /^(?:__vi(?:te_ssr)?_import_\d+__|\w*__WEBPACK_IMPORTED_\w+|__TURBOPACK__.*|import_\w+|exports)$/;
/** What Babel, SWC and TypeScript call one. A user's own variable may be called so too. */
const LIKELY_MODULE_OBJECT = /^(?:_\w+|\w+_\d+)$/;

/** The name in the user's source, for a path of names in compiled text. Undefined if the text does not tell. */
export function sourceNameOf(path: string, text: string): string | undefined {
  const [root, ...members] = path.split(".") as [string, ...string[]];
  const isCalledAsImport = text.includes(`(0, ${root}.`) || text.includes(`(0,${root}.`);
  if (MODULE_OBJECT.test(root) || (LIKELY_MODULE_OBJECT.test(root) && members.length > 0 && isCalledAsImport))
    return members.length > 0 && members[0] !== "default" ? members.join(".") : undefined;
  if (LIKELY_MODULE_OBJECT.test(root) && members.length > 0) return undefined;
  // Rollup numbers the names that clash.
  return [root.replace(/\$\d+$/, ""), ...members].join(".");
}

/** A name with the member that is read of it at `offset`, if it may be a module's. */
export function withImportedMember(name: string, text: string, offset: number): string {
  if (!MODULE_OBJECT.test(name) && !LIKELY_MODULE_OBJECT.test(name)) return name;
  const member = /^(?:\.([\w$]+)|\["([\w$]+)"\])/.exec(text.slice(offset + name.length, offset + name.length + 100));
  return member ? `${name}.${member[1] ?? member[2]}` : name;
}

/** Whether a minifier may have chosen `name`. tsx also removes white space, but it renames no parameter of the body. */
export function isMinified(name: string, text: string, body: string): boolean {
  const keepsParameters = /^[^(]*\(\{[^:}]*\}(?:,\{[^:}]*\})?\)/.test(body);
  return name.replace(/\..*/, "").length <= 3 && !/\n|[,;=>{] /.test(text) && !keepsParameters;
}

export function unlistedWhenMinified(owner: string): string {
  return (
    `A name in ${owner} is not defined there, nor listed as one of its outer names, and a minifier has renamed it. ` +
    "List it, in `uses` or with `helper`; of a namespace import, list each member, as in `() => [m.f]`. If all are " +
    "listed, another transform has added it: React's compiler, or a target before ES2018 in Babel's preset-env, SWC " +
    `or esbuild. To mend any of these, add ${PLUGIN}.`
  );
}

export function unlistedImport(owner: string): string {
  return (
    `An import that ${owner} uses is not listed as one of its outer names. List it, in \`uses\` or with \`helper\`, ` +
    `under the name that your source gives it. Or add ${PLUGIN}.`
  );
}
