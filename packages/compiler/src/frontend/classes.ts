/** Classes and `new`. An instance is an object with a prototype, so it dissolves as any other does. */
import type { Class as ClassNode, Function as FunctionNode, MethodDefinition, PropertyDefinition } from "acorn";
import { call } from "./calls.ts";
import type { Context } from "./context.ts";
import { evaluate, readName } from "./expressions.ts";
import { block, dispatch } from "./flow.ts";
import { hiddenName, newStruct, setField } from "./objects.ts";
import { declare, keyOf, labelOf } from "./patterns.ts";
import { getProperty, propertiesOf } from "./properties.ts";
import { Scope } from "./scope.ts";
import { runBody } from "./statements.ts";
import {
  type Accessor,
  type Class,
  type Closure,
  describe,
  isObject,
  known,
  type Struct,
  UNDEFINED,
  type Val,
} from "./values.ts";

/** Makes known a value that has a key, for as long as its class lasts. */
type Keep = <T extends Closure | Accessor>(val: T) => T;

export function nameOfMember(cx: Context, scope: Scope, node: Parameters<typeof keyOf>[2]): string {
  const key = keyOf(cx, scope, node);
  if (key.kind !== "known") cx.fail("In a kernel, fields and methods have constant names.");
  return String(key.value);
}

/** An accessor with one more half. `earlier` is what had its name before. */
export function withHalf(earlier: Val | undefined, kind: "get" | "set", half: Closure): Accessor {
  return { ...(earlier?.kind === "accessor" && earlier), kind: "accessor", key: `accessor ${half.key}`, [kind]: half };
}

/**
 * The scope of a class's body. It binds the class's own name and its private names; and under reserved words, the class
 * itself for `super(…)`.
 */
export function declareClassNames(cx: Context, made: Class): void {
  const { node, scope, key } = made;
  if (node.id) declare(cx, scope, node.id.name, made, true);
  declare(cx, scope, "class", made, true);
  for (const element of node.body.body) {
    const name = element.type !== "StaticBlock" && element.key.type === "PrivateIdentifier" && `#${element.key.name}`;
    if (name) declare(cx, scope, name, known(hiddenName(name, key)), true);
  }
}

/** The methods and accessors that a class declares, for itself or for its instances. */
export function methodsOf(cx: Context, made: Class, isStatic: boolean, keep: Keep): Map<string, Val> {
  const scope = isStatic ? staticScope(cx, made) : made.scope;
  const methods = new Map<string, Val>();
  for (const element of made.node.body.body) {
    if (element.type !== "MethodDefinition" || element.static !== isStatic || element.kind === "constructor") continue;
    // No kernel can name one such as `[Symbol.iterator]`.
    if (element.computed && labelOf(scope, element.key).startsWith("Symbol.")) continue;
    const name = cx.at(element, scope.unit, () => nameOfMember(cx, scope, element));
    const method = keep(closureOf(made, element.value, scope));
    methods.set(name, element.kind === "method" ? method : keep(withHalf(methods.get(name), element.kind, method)));
  }
  return methods;
}

function closureOf({ key }: Class, node: FunctionNode, scope: Scope): Closure {
  return { kind: "closure", key: `${key} ${node.start}`, node, scope };
}

function staticScope(cx: Context, made: Class): Scope {
  const scope = new Scope(made.scope.unit, made.scope);
  declare(cx, scope, "super", known("static"), true);
  return scope;
}

/** Runs `read` in a scope whose `this` is `self`, as a field's initialiser or a static block does. */
function withThis<T>(cx: Context, outer: Scope, self: Val, read: (scope: Scope) => T): T {
  return outer.nested((scope) => {
    declare(cx, scope, "this", self, true);
    return read(scope);
  });
}

function defineField(cx: Context, outer: Scope, field: PropertyDefinition, self: Val): void {
  cx.at(field, outer.unit, () => {
    const name = nameOfMember(cx, outer, field);
    const val = withThis(cx, outer, self, (scope) => (field.value ? evaluate(cx, scope, field.value) : UNDEFINED));
    setField(cx, propertiesOf(self)!, name, val);
  });
}

export function checkSuperclass(cx: Context, parent: Val | undefined): void {
  if (parent === undefined || parent.kind === "class" || (parent.kind === "closure" && parent.properties)) return;
  cx.fail(
    `In a kernel, a class extends only a class of your own, but this is ${describe(parent)}. Keep one in a field.`,
  );
}

function prototypeOf(cx: Context, made: Val | undefined): Struct | undefined {
  const properties = propertiesOf(made);
  const prototype = properties && getProperty(cx, properties, "prototype");
  if (prototype?.kind === "union") cx.fail("A kernel cannot choose a function's prototype at run time. Use a class.");
  return prototype?.kind === "struct" ? prototype : undefined;
}

/** A class that the kernel's own text defines. */
export function defineClass(cx: Context, outer: Scope, node: ClassNode): Class {
  const parent = node.superClass ? evaluate(cx, outer, node.superClass) : undefined;
  checkSuperclass(cx, parent);
  const scope = new Scope(outer.unit, outer);
  scope.capture();
  const prototype = newStruct(cx, false, [], undefined, prototypeOf(cx, parent));
  const properties = newStruct(cx, false, [["prototype", prototype]], undefined, propertiesOf(parent));
  const made = cx.register<Class>({ kind: "class", key: cx.key("class"), node, scope, properties, parent });
  declareClassNames(cx, made);
  setField(cx, prototype, "constructor", made);
  for (const holder of [prototype, properties]) {
    for (const [name, val] of methodsOf(cx, made, holder === properties, (each) => cx.register(each)))
      setField(cx, holder, name, val);
  }
  const statics = staticScope(cx, made);
  for (const element of node.body.body) {
    if (element.type === "PropertyDefinition" && element.static) defineField(cx, statics, element, made);
    if (element.type === "StaticBlock")
      withThis(cx, statics, made, (own) => block(cx, (end) => runBody(cx, own, element.body, end)));
  }
  return made;
}

function defineInstanceFields(cx: Context, { node, scope }: Class, self: Val): void {
  for (const element of node.body.body)
    if (element.type === "PropertyDefinition" && !element.static) defineField(cx, scope, element, self);
}

function isConstructor(element: ClassNode["body"]["body"][number]): element is MethodDefinition {
  return element.type === "MethodDefinition" && element.kind === "constructor";
}

/** Runs a constructor on an object that exists already, and gives what the constructor returns. */
function runConstructor(cx: Context, made: Val, args: readonly Val[], self: Val): Val {
  if (made.kind !== "class") return call(cx, made, "the constructor", args, self);
  const own = made.node.body.body.find(isConstructor);
  if (!made.parent) defineInstanceFields(cx, made, self);
  if (own) return call(cx, closureOf(made, own.value, made.scope), "the constructor", args, self);
  return made.parent ? constructParent(cx, made, args, self) : UNDEFINED;
}

function constructParent(cx: Context, made: Class, args: readonly Val[], self: Val): Val {
  checkSuperclass(cx, made.parent);
  dispatch(cx, runConstructor(cx, made.parent!, args, self), (result) => {
    if (result !== self && isObject(result))
      cx.fail("In a kernel, a base class's constructor returns no other object.");
    return UNDEFINED;
  });
  defineInstanceFields(cx, made, self);
  return self;
}

function enclosingClass(cx: Context, scope: Scope): Class {
  if (!scope.find("class")) cx.fail("In a kernel, only a class has `super`. Call the other function by its name.");
  return readName(cx, scope, "class") as Class;
}

/** `super(…)` */
export function callSuper(cx: Context, scope: Scope, args: readonly Val[]): Val {
  return constructParent(cx, enclosingClass(cx, scope), args, readName(cx, scope, "this"));
}

/** Where the search for `super.name` starts. */
export function superHolder(cx: Context, scope: Scope): Struct {
  const { parent } = enclosingClass(cx, scope);
  const holder = scope.isInnermost("super", "class") ? propertiesOf(parent) : prototypeOf(cx, parent);
  return holder ?? cx.fail("This class extends none, so a kernel finds nothing in its `super`.");
}

/** `new callee(…)`, where `label` is what the user called it. */
export function construct(cx: Context, callee: Val, label: string, args: readonly Val[]): Val {
  return dispatch(cx, callee, (made) => {
    if (made.kind === "builtin" && made.construct) return made.construct(cx, args);
    if (made.kind !== "class" && (made.kind !== "closure" || made.node.type === "ArrowFunctionExpression"))
      cx.fail(`\`${label}\` is ${describe(made)}, which \`new\` cannot be used on.`);
    const self = newStruct(cx, false, [], undefined, prototypeOf(cx, made));
    const result = runConstructor(cx, made, args, self);
    return dispatch(cx, result, (option) => (isObject(option) ? option : self));
  });
}

/** The properties of a `function`, which may serve as a constructor. */
export function newFunctionProperties(cx: Context, closure: Closure): Struct {
  return newStruct(cx, false, [["prototype", newStruct(cx, false, [["constructor", closure]])]]);
}
