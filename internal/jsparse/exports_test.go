package jsparse

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

var dependencies = map[string]string{
	"esm.mjs":                       "export function turn() {}; export default {hidden() {}}",
	"common.cjs":                    "exports.turn = () => {}",
	"typed.ts":                      "export const turn = (n: number) => n",
	"cycle.mjs":                     "export * from './main.mjs'; export const setup = 1",
	"class.mjs":                     "export class Base { turn() {} }",
	"broken.mjs":                    "export function turn() {\n  let = = 1\n}",
	"node_modules/sim/package.json": `{"exports": {"import": "./a.mjs", "require": "./b.cjs"}}`,
	"node_modules/sim/a.mjs":        "export function turn() {}",
	"node_modules/sim/b.cjs":        "exports.setup = 1",
}

func writeProject(t *testing.T, name, source string) string {
	t.Helper()
	directory := t.TempDir()
	write := func(name, content string) {
		path := filepath.Join(directory, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range dependencies {
		write(name, content)
	}
	write(name, source)
	return filepath.Join(directory, name)
}

// formatExports lists the names, then * if the exports are dynamic.
func formatExports(exports Exports) string {
	return strings.TrimSpace(strings.Join(exports.Names, " ") + map[bool]string{true: " *"}[exports.Dynamic])
}

func TestReadExports(t *testing.T) {
	for _, c := range []struct{ extension, source, expected string }{
		{"mjs", "export async function turn() {}; export class A {}; export let b, c = 1; export var d", "A b c d turn"},
		{"mjs", "export const {turn, a: setup, b: [c = 1, ...d], ...e} = make()", "c d e setup turn"},
		{"mjs", "export {a as turn, b as 'setup'}; function a() {}; const b = 1", "setup turn"},
		{"mjs", "function turn() {}; export {turn as step}", "step"},
		{"mjs", "export * from './esm.mjs'", "turn"},
		{"mjs", "export * from './common.cjs'", "turn"},
		{"mjs", "export * from './cycle.mjs'; export const turn = 1", "setup turn"},
		{"mjs", "export * from 'sim'", "turn"},
		{"mjs", "export * from 'missing'", "*"},
		{"mjs", "export * as all from './esm.mjs'", "all"},
		{"mjs", "export {turn as setup, default} from './esm.mjs'", "hidden setup"},
		{"mjs", "import * as all from './esm.mjs'; export default all", "hidden turn"},
		{"mjs", "import './broken.mjs'; import {turn} from './broken.mjs'; turn()", ""},
		{"mjs", "export default {turn, setup() {}, 'output': 1, nested: {no: 1}, [Symbol.iterator]() {}}", "nested output setup turn"},
		{"mjs", "const w = {turn() {}}; w.setup = 1; export default Object.freeze(w)", "setup turn"},
		{"mjs", "export {w as default}; const w = {...{turn() {}}}", "turn"},
		{"mjs", "export default class { static turn() {} static setup = 1; static #no() {} step() {} }", "setup turn"},
		{"mjs", "export default class W { static { this.turn = 1 } }", "turn"},
		{"mjs", "class W { constructor() { this.setup = 1 } turn() {} static no() {} }; export default new W()", "setup turn"},
		{"mjs", "import {Base} from './class.mjs'; class W extends Base {}; export default new W", "turn"},
		{"mjs", "export default function () {}", ""},
		{"mjs", "export default await make()", "*"},
		{"mjs", "import data from './a.json' with {type: 'json'}; using a = b; await 1; export const turn = 1", "turn"},
		{"mjs", "// export function turn() {}\nconst a = 'exports.turn = 1', b = `export {turn}`; /* exports.turn = 1 */", ""},
		{"mjs", "\ufeff#!/usr/bin/env node\r\nexport function turn() {}\r\n", "turn"},
		{"cjs", "exports.turn = exports['setup'] = module.exports.output = f; return", "output setup turn"},
		{"cjs", "exports.no = 1; module.exports = {turn}", "turn"},
		{"cjs", "exports = {turn}", ""},
		{"cjs", "const w = module.exports = {turn}; w.setup = 1; module.exports.output = 1", "output setup turn"},
		{"cjs", "exports = module.exports = function () {}; exports.turn = 1", "turn"},
		{"cjs", "Object.assign(exports, {turn}); Object.defineProperty(exports, 'setup', {value: 1})", "setup turn"},
		{"cjs", "if (require.main === module) main(); else module.exports = {turn}", "turn"},
		{"cjs", "if (a) module.exports = {turn}; else module.exports = {setup}", "setup turn"},
		{"cjs", "module.exports = require('./common.cjs')", "turn"},
		{"cjs", "module.exports = require('./common.cjs'); module.exports.setup = 1", "setup turn"},
		{"cjs", "module.exports = {...require('sim'), turn}", "setup turn"},
		{"cjs", "module.exports = makeIt()", "*"},
		{"cjs", "module.exports = require('./class.mjs').make()", "*"},
		{"cjs", "function make() { return {turn} }; module.exports = make()", "turn"},
		{"cjs", "exports[name] = 1", "*"},
		{"cjs", "require('./common.cjs').install(exports)", "*"},
		{"cjs", "function W() {}; W.prototype.turn = f; module.exports = new W()", "turn"},
		{"cjs", "const modules = {1(module, exports) { exports.turn = 1 }}; const m = {exports: {}}; modules[1](m, m.exports)", ""},
		{"cjs", "(function (exports) { exports.turn = 1 })({})", ""},
		{"cjs", "function f() { f(); g() }; function g() { f() }; f(); for (const a in b) for (const c of d) g()", ""},
		{"cjs", `Object.defineProperty(exports, "__esModule", {value: true}); exports.default = void 0; var _default = exports.default = {turn}`, "turn"},
		{"cjs", `var _a = require("./common.cjs"); Object.keys(_a).forEach(function (key) { if (key === "default") return;
			Object.defineProperty(exports, key, {enumerable: true, get: function () { return _a[key] }}) })`, "turn"},
		{"cjs", `var bind = (this && this.bind) || (Object.create ? function (o, m, k, k2) { if (k2 === undefined) k2 = k; Object.defineProperty(o, k2, {}) } : function (o, m, k) { o[k] = m[k] });
			var star = (this && this.star) || function (m, exports) { for (var p in m) if (!Object.prototype.hasOwnProperty.call(exports, p)) bind(exports, m, p) };
			star(require("./common.cjs"), exports)`, "turn"},
		{"js", `(function (g, f) { typeof exports === 'object' ? f(exports) : typeof define === 'function' ? define(['exports'], f) : f(g.W = {}) })(globalThis, function (e) { e.turn = 1 })`, "turn"},
		{"js", `!function (r, f) { if (typeof module === 'object') module.exports = f(); else r.W = f() }(self, () => ({turn}))`, "turn"},
		{"ts", "export type setup = 1; export interface output {}; export function turn<T>(a: T) {}; export enum E {}", "E turn"},
		{"ts", "export * from './typed.js'", "turn"},
		{"ts", "@sealed class W { static turn(): void {} }; export default W satisfies X", "turn *"},
		{"cts", "export = {turn(a: number) {}}", "turn"},
		{"tsx", "export const turn = (a: number) => <b>{a}</b>", "turn"},
	} {
		exports, err := ReadExports(writeProject(t, "main."+c.extension, c.source))
		if actual := formatExports(exports); err != nil || actual != c.expected {
			t.Errorf("%s\ngot %q, %v; expected %q", c.source, actual, err, c.expected)
		}
	}
}

func TestReadExportsOfBundles(t *testing.T) {
	for source, expected := range map[string]string{
		"export {turn} from './esm.mjs'; export const setup = 1": "setup turn",
		"export default {turn() {}}":                             "turn",
		"import a from './common.cjs'; a.turn()":                 "",
	} {
		for _, format := range []api.Format{api.FormatCommonJS, api.FormatESModule} {
			for _, minify := range []bool{false, true} {
				built := api.Build(api.BuildOptions{
					EntryPoints: []string{writeProject(t, "main.mjs", source)}, Bundle: true, Format: format, MinifyIdentifiers: minify, MinifySyntax: minify,
				})
				bundle := string(built.OutputFiles[0].Contents)
				exports, err := ReadExports(writeProject(t, "bundle.js", bundle))
				if actual := formatExports(exports); err != nil || actual != expected {
					t.Errorf("%s\ngot %q, %v; expected %q", bundle, actual, err, expected)
				}
			}
		}
	}
}

func TestReadExportsReportsSyntaxErrors(t *testing.T) {
	for _, c := range []struct{ name, source, file string }{
		{"main.mjs", dependencies["broken.mjs"], "main.mjs"},
		{"main.cjs", "function f() {\n  let = = 1\nexports.turn = f", "main.cjs"},
		{"main.ts", "export function turn(a: number) {\n  let = = 1\n}", "main.ts"},
		{"main.mjs", "export * from './broken.mjs'", "broken.mjs"},
	} {
		exports, err := ReadExports(writeProject(t, c.name, c.source))
		syntaxError, found := errors.AsType[*SyntaxError](err)
		if !found || filepath.Base(syntaxError.File) != c.file || syntaxError.Line != 2 || syntaxError.Column != 9 || !exports.Has("turn") {
			t.Errorf("%s\ngot %v, %v; expected turn, and an error at %s:2:9", c.source, exports, err, c.file)
		}
	}
}

func TestReadExportsOfTruncatedFiles(t *testing.T) {
	const source = "export default class W extends B { static turn(a = 1, ...b) { for (const c of [d]) try { (e, f) } catch {} } }\n" +
		"export function f({a}) { return `${a}` }\nexport {f as g} from './esm.mjs'\nmodule.exports = new (function () { this.a = (() => ({b}))() })"
	path := writeProject(t, "main.js", "")
	for length := range len(source) {
		if err := os.WriteFile(path, []byte(source[:length]), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := ReadExports(path)
		if _, isSyntaxError := errors.AsType[*SyntaxError](err); err != nil && !isSyntaxError {
			t.Errorf("%s\ngot %v", source[:length], err)
		}
	}
}

func TestReadExportsLimitsNesting(t *testing.T) {
	for _, name := range []string{"main.js", "main.ts"} {
		for _, level := range []string{"(", "[", "!", "a=", "a=>", "if(a);else "} {
			if _, err := ReadExports(writeProject(t, name, strings.Repeat(level, 500_000)+"1")); !errors.Is(err, ErrNestingLimit) {
				t.Errorf("%s with %q repeated: got %v", name, level, err)
			}
		}
	}
}

func TestReadExportsSkipsLargeFilesWithoutTheNames(t *testing.T) {
	padding := strings.Repeat("exports.f = function () { return require('fs') };\n", 10_000)
	for ending, expected := range map[string]string{
		"a syntax error, which is not parsed":      "",
		"exports.turn = 1":                         "turn",
		"module.exports = require('./common.cjs')": "turn",
	} {
		exports, err := ReadExports(writeProject(t, "main.cjs", padding+ending), "turn")
		if actual := formatExports(exports); err != nil || actual != expected {
			t.Errorf("%s: got %q, %v; expected %q", ending, actual, err, expected)
		}
	}
}

func TestIsTypeScript(t *testing.T) {
	for name, expected := range map[string]bool{"a.ts": true, "a.mts": true, "a.cts": true, "a.tsx": true, "a.jsx": false, "ts": false, "a.ts.js": false} {
		if IsTypeScript(name) != expected {
			t.Errorf("IsTypeScript(%q) is not %v", name, expected)
		}
	}
}
