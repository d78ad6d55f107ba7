package host_test

import (
	"strings"
	"testing"

	"gcprof/engine"
)

func TestEachFeatureFlagRemovesOnlyItsFeature(t *testing.T) {
	const probe = `() => {
		{ function inBlock() {} }
		let acceptsIfFunction = true;
		try { eval('if (true) function f() {}') } catch { acceptsIfFunction = false }
		return [[globalThis.escape, ''.substr, '$1' in RegExp, typeof inBlock === 'function', acceptsIfFunction],
			[globalThis.SharedArrayBuffer, globalThis.Atomics], [globalThis.WeakRef, globalThis.FinalizationRegistry],
		].map((group) => group.filter(Boolean).length).join('');
	}`
	source := "const call = `(${" + probe + "})()`;" + `
		const { Worker } = require('worker_threads');
		console.log(eval(call), require('vm').runInNewContext(call));
		new Worker('console.log(' + call + ')', { eval: true });`
	for counts, options := range map[string]engine.Options{
		"522": {}, "022": {DisableAnnexB: true}, "502": {DisableSharedMemory: true}, "520": {DisableWeakRefs: true},
	} {
		if output, _, _ := run(t, options, "main.js", source); output != counts+" "+counts+"\n"+counts+"\n" {
			t.Errorf("expected %s in the main realm, a context and a worker, got %q", counts, output)
		}
	}
}

func TestRestrictedMode(t *testing.T) {
	const denied, noEval, allowed = "ERR_ACCESS_DENIED", "EvalError", "allowed"
	for expression, expected := range map[string]string{
		`eval('1')`:        noEval,
		`(0, eval)('1')`:   noEval,
		`new Function('')`: noEval,
		`(async function* () {}).constructor('')`:     noEval,
		`require('vm').runInNewContext('1')`:          noEval,
		`require('vm').compileFunction('')`:           noEval,
		`module._compile('1', __filename)`:            noEval,
		`import('data:text/javascript,1')`:            noEval,
		`startWorker('1', { eval: true })`:            noEval,
		`require('fs').readFileSync(__filename)`:      denied,
		`require('fs').readdirSync(__dirname)`:        denied,
		`require('fs/promises').stat(__filename)`:     denied,
		`require('fs').writeFileSync(__filename, '')`: denied,
		`process.chdir('.')`:                          denied,
		`require('../outside.json')`:                  denied,
		`import('../outside.mjs')`:                    denied,
		`require('./notes.txt')`:                      denied,
		`startWorker(__dirname + '/../outside.mjs')`:  denied,
		`require('./level.json')`:                     allowed,
		`import('library')`:                           allowed,
		`require('fs').writeSync(1, '')`:              allowed,
		`startWorker(require.resolve('library'))`:     allowed,
	} {
		files := []string{"app/main.js", `
			const startWorker = (...args) => new Promise((resolve, reject) => new (require('worker_threads').Worker)(...args).on('error', reject).on('exit', resolve));
			(async () => ` + expression + `)().then(() => 'allowed', (error) => error.code ?? error.name).then(console.log)`,
			"app/package.json", "{}", "app/level.json", "1", "app/notes.txt", "1", "outside.json", "1", "outside.mjs", "", "node_modules/library/index.js", ""}
		if output, _, _ := run(t, engine.Options{Restricted: true}, files...); output != expected+"\n" {
			t.Errorf("%s: got %q, expected %s", expression, output, expected)
		}
		if output, _, _ := run(t, engine.Options{}, files...); output != allowed+"\n" {
			t.Errorf("%s without the restriction: got %q", expression, output)
		}
	}
}

func TestAnInvalidTSConfigIsNamed(t *testing.T) {
	output, status, _ := run(t, engine.Options{}, "main.ts", "console.log(1)", "tsconfig.json", "{\n  \"compilerOptions\" {}\n}")
	if status != 1 || !strings.Contains(output, "tsconfig.json:2:21") {
		t.Errorf("status %d\n%s", status, output)
	}
}

func TestWebAssemblyMemoryIsCountedOffTheHeap(t *testing.T) {
	output, _, _ := run(t, engine.Options{HeapLimit: 16 << 20}, "main.js", `
		const { getHeapStatistics } = require('v8');
		const before = getHeapStatistics();
		const memory = new WebAssembly.Memory({ initial: 2 });
		memory.buffer, memory.grow(3), memory.buffer;
		const after = getHeapStatistics();
		console.log((after.gcprof_offheap - before.gcprof_offheap) / 65536, (after.external_memory - before.external_memory) / 65536);
		try { memory.grow(300) } catch (error) { console.log(error.name) }`)
	if expected := "5 5\nRangeError\n"; output != expected {
		t.Errorf("got %q, expected %q", output, expected)
	}
}
