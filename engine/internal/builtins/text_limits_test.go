package builtins_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"gcprof/engine/internal/heap"
)

func TestEndlessTextWorkCanBeInterrupted(t *testing.T) {
	stop := errors.New("stop")
	for _, loop := range []string{
		`/^(a|a?)+\1b$/.test('a'.repeat(80) + 'cb')`,
		`String.raw({ raw: new Proxy({}, { get: (_, key) => key === 'length' ? 2 ** 53 : '' }) })`,
		`JSON.stringify({}, new Array(2 ** 32 - 1))`,
		`JSON.parse('[0,0]', function (key) { if (this.length === 2 && key === '0') this[1] = new Array(2 ** 32 - 1) })`,
	} {
		t.Run(loop, func(t *testing.T) {
			e := newEngine(heap.Options{})
			time.AfterFunc(5*time.Millisecond, func() { e.Interrupt(stop) })
			if _, err := e.try(t, loop); !errors.Is(err, stop) {
				t.Errorf("ended with %v", err)
			}
		})
	}
}

func TestGreedyTextWorkStopsAtTheHeapLimit(t *testing.T) {
	for _, glutton := range []string{
		`long.split('')`, `long.split(/(?:)/)`, `long.match(/./g)`, `long.replaceAll('x', long)`, "long.replace(/x/g, '$`')",
		`JSON.stringify(new Array(2 ** 32 - 1))`, `JSON.stringify(new Array(1000).fill(long))`, `JSON.parse('[' + '0,'.repeat(1 << 21) + '0]')`,
		`'x'.replace(Object.assign(/x/g, { exec: () => ['x'] }), '')`, `'x'.replace(Object.assign(/x/, { exec: () => ({ length: 2 ** 53 }) }), '')`,
	} {
		t.Run(glutton, func(t *testing.T) {
			e := newEngine(heap.Options{Limit: 8 << 20})
			if _, err := e.try(t, "const long = 'x'.repeat(1 << 21);"+glutton); !errors.Is(err, heap.ErrLimit) {
				t.Errorf("ended with %v", err)
			}
		})
	}
}

func TestDeepTextIsRefused(t *testing.T) {
	for deep, want := range map[string]string{
		`JSON.parse('['.repeat(1e6))`:                                          "RangeError: Maximum call stack size exceeded",
		`let x = []; for (let i = 0; i < 1e5; i++) x = [x]; JSON.stringify(x)`: "RangeError: Maximum call stack size exceeded",
		`JSON.stringify({ toJSON() { return { next: this } } })`:               "RangeError: Maximum call stack size exceeded",
		`RegExp('('.repeat(1e5))`:                                              "Regular expression too large",
	} {
		t.Run(deep, func(t *testing.T) {
			if got := newEngine(heap.Options{}).run(t, "try { "+deep+" } catch (error) { String(error) }"); !strings.HasSuffix(got, want) {
				t.Errorf("got %.100s", got)
			}
		})
	}
}
