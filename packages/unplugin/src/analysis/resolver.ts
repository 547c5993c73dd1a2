/** Which files an import may mean. Tools differ in their conditions and main fields, so it gives every usual choice. */
import { dirname } from "node:path";
import { type NapiResolveOptions, ResolverFactory } from "oxc-resolver";

export interface Resolution {
  /** The build tool's aliases: each first part of a specifier, with what may replace it. */
  readonly aliases?: Readonly<Record<string, string[]>>;
  /** The build tool's own export conditions. */
  readonly conditions?: readonly string[];
}

export interface Resolved {
  readonly file: string;
  readonly manifest: string | undefined;
}

const CHOICES: readonly NapiResolveOptions[] = [
  { conditionNames: ["node", "import"], mainFields: ["main"] },
  { conditionNames: ["node", "require"], mainFields: ["main"] },
  { conditionNames: ["node", "import", "module", "production"], mainFields: ["module", "main"] },
  { conditionNames: ["browser", "import", "module", "development"], mainFields: ["browser", "module", "main"] },
  { conditionNames: ["browser", "import", "production"], mainFields: ["browser", "main"], aliasFields: ["browser"] },
  { conditionNames: ["browser", "require"], mainFields: ["browser", "main"], aliasFields: ["browser"] },
];

const COMMON: NapiResolveOptions = {
  extensions: [".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs", ".cts", ".vue"],
  extensionAlias: { ".js": [".js", ".ts", ".tsx"], ".mjs": [".mjs", ".mts"], ".cjs": [".cjs", ".cts"] },
  builtinModules: true,
};

export class Resolver {
  readonly #base = new ResolverFactory(COMMON);
  /** For each choice, one that follows the `paths` of tsconfig.json, and one for where that file cannot be read. */
  readonly #choices: readonly (readonly [ResolverFactory, ResolverFactory])[];
  readonly #known = new Map<string, Resolved[]>();

  constructor({ aliases = {}, conditions = [] }: Resolution) {
    this.#choices = CHOICES.map((choice) => {
      const options = {
        ...COMMON,
        ...choice,
        alias: aliases,
        conditionNames: [...choice.conditionNames!, ...conditions],
      };
      return [this.#base.cloneWithOptions({ ...options, tsconfig: "auto" }), this.#base.cloneWithOptions(options)];
    });
  }

  resolve(importer: string, specifier: string): readonly Resolved[] {
    const key = `${dirname(importer)}\0${specifier}`;
    if (!this.#known.has(key)) {
      const found = new Map<string, Resolved>();
      // Only the `browser` field can redirect a relative import.
      const choices = specifier.startsWith(".") ? [this.#choices[0]!, this.#choices.at(-1)!] : this.#choices;
      for (const [configured, plain] of choices) {
        let result = configured.resolveFileSync(importer, specifier);
        if (!result.path) result = plain.sync(dirname(importer), specifier);
        if (result.path) found.set(result.path, { file: result.path, manifest: result.packageJsonPath });
      }
      this.#known.set(key, [...found.values()]);
    }
    return this.#known.get(key)!;
  }

  forget(): void {
    this.#base.clearCache();
    this.#known.clear();
  }
}
