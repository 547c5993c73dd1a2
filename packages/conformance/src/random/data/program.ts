import { describeDeclaration } from "@offload-ts/core/tools";
import { type Arguments, declarationsOf } from "../../harness/nested.ts";

/** A loop kernel on shaped arrays or structs, and one launch of it. */
export interface DataProgram {
  readonly params: object;
  /** No run changes these: each gets a copy. */
  readonly args: Arguments;
  readonly range: readonly [number] | readonly [number, number];
  readonly statements: readonly string[];
}

export function bodyOf({ params, statements }: DataProgram): string {
  return `({ ${Object.keys(params).join(", ")} }, { i, j }) => {\n  ${statements.join("\n  ")}\n}`;
}

/** The program and its launch, for a person to read. */
export function describeData(program: DataProgram): string {
  const lines = declarationsOf(program.params).map((declaration) => {
    const { shape, stride, offset } = program.args[declaration.name] as Record<string, unknown>;
    const layout = declaration.kind === "shaped" ? ` = ${JSON.stringify({ shape, stride, offset })}` : "";
    return `// ${declaration.name}: ${describeDeclaration(declaration)}${layout}`;
  });
  return [bodyOf(program), `// range: [${program.range}]`, ...lines].join("\n");
}
