/** What build tools put into a function's text. */
import type { AnyNode, CallExpression, Expression, Function as FunctionNode } from "acorn";

/** A coverage counter, as istanbul writes it: `cov_1a2b().s[0]++` or `cov_1a2b().b[0][1]++`. */
export function isCoverageCounter(node: AnyNode, isDeclared: (name: string) => boolean): boolean {
  if (node.type !== "UpdateExpression") return false;
  let member: AnyNode = node.argument;
  while (member.type === "MemberExpression" && member.computed) member = member.object;
  if (member.type !== "MemberExpression" || member.property.type !== "Identifier") return false;
  const { object } = member;
  const isLookup = object.type === "CallExpression" && object.arguments.length === 0;
  return (
    isLookup &&
    /^[sfb]$/.test(member.property.name) &&
    object.callee.type === "Identifier" &&
    !isDeclared(object.callee.name)
  );
}

/** The function in `anyName(fn, "name")`, by which esbuild keeps names. The caller checks that it is a function. */
export function keptName(node: CallExpression, isDeclared: (name: string) => boolean): Expression | undefined {
  const [fn, name] = node.arguments;
  const isWrapper = node.callee.type === "Identifier" && !isDeclared(node.callee.name) && node.arguments.length === 2;
  return isWrapper && stringIn(name!) !== undefined && fn!.type !== "SpreadElement" ? fn : undefined;
}

/** `__publicField(this, "x", 0)`, by which esbuild, Babel and SWC define a class's field, under any name a minifier gives it. */
export function definesField({ callee, arguments: args }: CallExpression): boolean {
  if (callee.type !== "Identifier" || args.length < 2 || args.length > 3 || stringIn(args[1]!) === undefined)
    return false;
  if (/^_+(publicField|defineProperty|define_property)[$\d]*$/.test(callee.name)) return true;
  return callee.name.length <= 2 && (args.length === 3 || args[0]!.type === "ThisExpression");
}

/** The text of a string literal, which minifiers may spell as a template. */
function stringIn(node: AnyNode): string | undefined {
  if (node.type === "TemplateLiteral" && node.expressions.length === 0)
    return node.quasis[0]!.value.cooked ?? undefined;
  return node.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

/** Looks through `(0, lib.f)` and `(counter++, value)`. */
export function last(node: AnyNode): AnyNode {
  return node.type === "SequenceExpression" ? last(node.expressions.at(-1)!) : node;
}

/** `["lib", "f"]` for `lib.f`; undefined for anything that is not a chain of names. */
export function pathOf(wrapped: AnyNode): string[] | undefined {
  const node = last(wrapped);
  if (node.type === "Identifier") return [node.name];
  if (node.type === "ThisExpression") return ["this"];
  if (node.type !== "MemberExpression") return undefined;
  const { property, computed } = node;
  const literal = property.type === "Literal" ? String(property.value) : stringIn(property);
  const [start, name] = [pathOf(node.object), !computed && property.type === "Identifier" ? property.name : literal];
  return start && name !== undefined ? [...start, name] : undefined;
}

/** The elements of the array that a `uses` function returns. */
export function listedIn({ body }: FunctionNode): readonly (AnyNode | null)[] | undefined {
  const returned =
    body.type === "BlockStatement" ? body.body.find((each) => each.type === "ReturnStatement")?.argument : body;
  const list = returned && last(returned);
  return list?.type === "ArrayExpression" && !list.elements.some((each) => each?.type === "SpreadElement")
    ? list.elements
    : undefined;
}
