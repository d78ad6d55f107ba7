package inspect_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"

	"gcprof/engine/internal/builtins"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/inspect"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

func newTarget(options heap.Options) *inspect.Target {
	agent := ecmascript.NewAgent(options, builtins.Install)
	machine := vm.New(agent)
	return &inspect.Target{Agent: agent, Evaluate: func(source string) value.Value {
		return machine.RunScript(vm.Source{Name: "test.js", Text: source})
	}}
}

// client talks to a target on the test's own goroutine.
type client struct {
	target   *inspect.Target
	session  *inspect.Session
	received []string
}

func connect(options heap.Options) *client {
	c := &client{target: newTarget(options)}
	c.session = c.target.Connect(func(message []byte) { c.received = append(c.received, string(message)) })
	return c
}

// send returns everything that a message makes the target say.
func (c *client) send(message string) string {
	c.received = nil
	c.session.Dispatch([]byte(message))
	c.target.Agent.RunJobs()
	return strings.Join(c.received, "\n")
}

func (c *client) call(method, params string) string {
	return c.send(fmt.Sprintf(`{"id":1,"method":%q,"params":%s}`, method, params))
}

var conversation = []struct{ method, params, want string }{
	{"Runtime.enable", `{}`, `Runtime.executionContextCreated`},
	{"Runtime.evaluate", `{"expression":"({n: 2, add(m) { return this.n + m }})"}`, `"objectId":"1"`},
	{"Runtime.callFunctionOn", `{"objectId":"1","functionDeclaration":"function (m) { return this.add(m[0]) }","arguments":[{"value":[0.5]}]}`, `"value":2.5`},
	{"Runtime.evaluate", `{"expression":"new Promise((resolve) => { globalThis.go = resolve })"}`, `"subtype":"promise"`},
	{"Runtime.awaitPromise", `{"promiseObjectId":"2","returnByValue":true}`, ``},
	{"Runtime.evaluate", `{"expression":"go({a: [1, NaN, 'é'], b: undefined})"}`, `"value":{"a":[1,null,"é"]}`},
	{"Runtime.awaitPromise", `{"promiseObjectId":"1"}`, `no promise`},
	{"Runtime.releaseObject", `{"objectId":"1"}`, `"result":{}`},
	{"Runtime.callFunctionOn", `{"objectId":"1","functionDeclaration":"() => 0"}`, `no object`},
	{"Runtime.evaluate", `{"expression":"-0"}`, `"unserializableValue":"-0"`},
	{"Runtime.evaluate", `{"expression":"Promise.reject(new RangeError('far'))","awaitPromise":true}`, `"exceptionDetails":{"columnNumber":0,"exception":{"className":"RangeError","description":"RangeError: far`},
	{"Runtime.evaluate", `{"expression":"const o = {}; o.o = o","returnByValue":true}`, `too deep`},
	{"Runtime.evaluate", `{"expression":7}`, `-32602`},
	{"Runtime.addBinding", `{"name":"tell"}`, `"result":{}`},
	{"Runtime.evaluate", `{"expression":"tell('hello')"}`, `"name":"tell","payload":"hello"`},
	{"Debugger.enable", `{}`, `-32601`},
	{"HeapProfiler.stopSampling", `{}`, `not started`},
	{"HeapProfiler.startSampling", `{"samplingInterval":0}`, `above 0`},
	{"HeapProfiler.startSampling", `{"gcprofCountAll":true}`, `"result":{}`},
	{"Runtime.evaluate", `{"expression":"\n  globalThis.kept = [go]; 0"}`, `"value":0`},
	{"HeapProfiler.collectGarbage", `{}`, `"result":{}`},
	{"HeapProfiler.getSamplingProfile", `{}`, `"line":2,"column":21,"kind":"array","fate":"retained"`},
}

func TestConversation(t *testing.T) {
	c := connect(heap.Options{Stress: true})
	for _, step := range conversation {
		if got := c.call(step.method, step.params); !strings.Contains(got, step.want) || step.want == "" && got != "" {
			t.Errorf("%s %s\n got %s\nwant %s", step.method, step.params, got, step.want)
		}
	}
}

type profileNode struct {
	CallFrame struct{ FunctionName string }
	SelfSize  float64
	Children  []profileNode
}

func (n profileNode) addTo(bytes map[string]float64) map[string]float64 {
	bytes[n.CallFrame.FunctionName] += n.SelfSize
	for _, child := range n.Children {
		child.addTo(bytes)
	}
	return bytes
}

func TestSamplerHonoursTheIntervalAndBothFlags(t *testing.T) {
	// Each function allocates 20,000 objects of 32 bytes.
	const script = `const list = () => new Array(20000).fill(null), kept = list(), recent = list(), last = [null];
		function young() { for (let i = 0; i < 20000; i++) last[0] = { i } }
		function promoted() { for (let i = 0; i < 20000; i++) recent[i] = { i } }
		function retained() { for (let i = 0; i < 20000; i++) kept[i] = { i } }`
	for _, test := range []struct {
		interval     int
		minor, major bool
	}{{1, true, true}, {512, true, true}, {512, false, true}, {512, true, false}, {512, false, false}} {
		c := connect(heap.Options{})
		c.target.Evaluate(script)
		c.call("HeapProfiler.startSampling", fmt.Sprintf(`{"samplingInterval":%d,"includeObjectsCollectedByMinorGC":%v,"includeObjectsCollectedByMajorGC":%v}`, test.interval, test.minor, test.major))
		c.target.Evaluate("young(); promoted(); retained()")
		c.target.Agent.Collect(false)
		c.target.Evaluate("recent.fill(null)")
		var reply struct {
			Result struct {
				Profile struct {
					Head    profileNode
					Samples []struct{}
				}
			}
		}
		if err := json.Unmarshal([]byte(c.call("HeapProfiler.stopSampling", "{}")), &reply); err != nil {
			t.Fatal(err)
		}
		bytes, total := reply.Result.Profile.Head.addTo(map[string]float64{}), 0.0
		for function, included := range map[string]bool{"young": test.minor, "promoted": test.major, "retained": true} {
			want := 0.0
			if included {
				want = 640_000
			}
			if total += want; math.Abs(bytes[function]-want) > 64_000 {
				t.Errorf("%+v: %s has %v bytes, want about %v", test, function, bytes[function], want)
			}
		}
		want := total / 32 * -math.Expm1(-32/float64(test.interval))
		if samples := float64(len(reply.Result.Profile.Samples)); math.Abs(samples-want) > want/10 {
			t.Errorf("%+v: %v samples, want about %v", test, samples, want)
		}
	}
}

func TestDiscovery(t *testing.T) {
	for _, test := range []struct {
		listed     bool
		host, path string
		status     int
	}{
		{true, "", "/json/list", http.StatusOK},
		{true, "localhost:9229", "/json", http.StatusOK},
		{true, "", "/not-the-secret", http.StatusNotFound},
		{true, "rebound.example", "/json/list", http.StatusBadRequest},
		{true, "localhost.example:9229", "SECRET", http.StatusBadRequest},
		{false, "", "/json/list", http.StatusNotFound},
	} {
		server, err := inspect.Listen("0", newTarget(heap.Options{}), test.listed)
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		request, _ := http.NewRequest(http.MethodGet, "http"+strings.TrimPrefix(server.URL(), "ws"), nil)
		if request.Host = test.host; test.path != "SECRET" {
			request.URL.Path = test.path
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		var targets []struct{ WebSocketDebuggerURL string }
		_ = json.NewDecoder(response.Body).Decode(&targets) // a refusal is not JSON
		response.Body.Close()
		if response.StatusCode != test.status || (len(targets) == 1) != (test.status == http.StatusOK) {
			t.Errorf("%+v: status %d, targets %v", test, response.StatusCode, targets)
		}
	}
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	if server, err := inspect.Listen("0.0.0.0:0", newTarget(heap.Options{}), true); err == nil {
		server.Close()
		t.Error("it listened on every interface")
	}
}

// FuzzSession sends a line at a time. The target has no host, so no script can reach a file or a socket.
func FuzzSession(f *testing.F) {
	var all []string
	for _, step := range conversation {
		all = append(all, fmt.Sprintf(`{"id":1,"method":%q,"params":%s}`, step.method, step.params))
	}
	for i := range all {
		f.Add(strings.Join(all[max(i-3, 0):i+1], "\n"))
	}
	f.Add(`{"id":1,"method":"HeapProfiler.startSampling","params":{"samplingInterval":1e-300,"includeObjectsCollectedByMinorGC":true}}
		{"id":2,"method":"Runtime.evaluate","params":{"expression":"[new Proxy([], {}), Symbol(), 1n, { get a() { throw 1 } }]","objectGroup":"g"}}
		{"id":3,"method":"Runtime.callFunctionOn","params":{"objectId":"1","functionDeclaration":"function (i) { return this[i] }","arguments":[{"unserializableValue":"-0"}],"returnByValue":true}}
		{"id":4,"method":"Runtime.releaseObjectGroup","params":{"objectGroup":"g"}}
		{"id":5,"method":"HeapProfiler.stopSampling"}`)
	f.Add(`{"id":"x"}` + "\n[\nnull")
	f.Fuzz(func(t *testing.T, messages string) {
		c := connect(heap.Options{Limit: 32 << 20})
		agent := c.target.Agent
		defer time.AfterFunc(time.Second, func() { agent.Interrupt(heap.ErrLimit) }).Stop()
		err := agent.Protect(func() {
			for message := range strings.Lines(messages) {
				answer := c.send(message)
				if answer == "" && !strings.Contains(strings.ToLower(message), "await") {
					t.Errorf("no answer to %s", message)
				}
			}
		})
		if internal, ok := err.(*ecmascript.InternalError); ok { //nolint:errorlint // Protect does not wrap it
			t.Fatalf("%v\n%s", internal, internal.GoStack)
		}
	})
}

// FuzzServer hands the server raw requests, with no socket between.
func FuzzServer(f *testing.F) {
	server, err := inspect.Listen("0", newTarget(heap.Options{}), true)
	if err != nil {
		f.Fatal(err)
	}
	defer server.Close()
	secret := path.Base(server.URL())
	const upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
	for _, host := range []string{"localhost", "[::1]:9229", "rebound.example"} {
		for _, target := range []string{"json/list", "json/version", "json/protocol", "SECRET"} {
			f.Add("GET /" + target + " HTTP/1.1\r\nHost: " + host + "\r\n" + upgrade + "\r\n")
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(strings.ReplaceAll(text, "SECRET", secret))))
		if err != nil {
			return
		}
		response := httptest.NewRecorder()
		server.ServeHTTP(response, request)
		if strings.Contains(request.Host, "example") && !strings.Contains(request.Host, ":") && response.Code != http.StatusBadRequest {
			t.Errorf("the host %q got status %d", request.Host, response.Code)
		}
	})
}
