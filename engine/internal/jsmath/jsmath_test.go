package jsmath

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"gcprof/internal/testenv"
)

var samples = flag.Int("samples", 30_000, "random arguments for each function")

type function struct {
	arity int
	apply func(args []float64) float64
}

func unary(f func(float64) float64) function {
	return function{1, func(args []float64) float64 { return f(args[0]) }}
}

func binaryOf(f func(x, y float64) float64) function {
	return function{2, func(args []float64) float64 { return f(args[0], args[1]) }}
}

var functions = map[string]function{
	"sin": unary(Sin), "cos": unary(Cos), "tan": unary(Tan),
	"asin": unary(Asin), "acos": unary(Acos), "atan": unary(Atan), "atan2": binaryOf(Atan2),
	"sinh": unary(Sinh), "cosh": unary(Cosh), "tanh": unary(Tanh),
	"asinh": unary(Asinh), "acosh": unary(Acosh), "atanh": unary(Atanh),
	"exp": unary(Exp), "expm1": unary(Expm1), "pow": binaryOf(Pow), "cbrt": unary(Cbrt),
	"log": unary(Log), "log1p": unary(Log1p), "log2": unary(Log2), "log10": unary(Log10),
	"round": unary(Round), "sign": unary(Sign), "fround": unary(Fround), "f16round": unary(F16round),
	"min": binaryOf(Min), "max": binaryOf(Max),
	"hypot": {3, func(args []float64) float64 { return Hypot(args...) }},
}

// edges are the numbers at which some function changes its method.
var edges = []float64{
	0, 5e-324, 0x1p-1022, 0x1p-54, 0x1p-29, 0x1p-28, 0x1p-27, 0x1p-26, 0x1p-24, 0.25, 1 - math.Sqrt2/2, 0.3, math.Ln2 / 2,
	math.Sqrt2 - 1, 0.4375, 0.5, 0.6744, 0.6875, 0.78125, math.Pi / 4, 0.975, 1, 1.5 * math.Ln2, 1.1875, math.Sqrt2,
	2, 3 * math.Pi / 4, 2.4375, 3, 10, 22, 56 * math.Ln2, 709.7822265625, expOverflow, 710.4758600739439, -expUnderflow,
	1000, 1074, 65520, 0x1p19 * math.Pi, 0x1p28, 1e15, 0x1p52, 0x1p53, 0x1p66, math.MaxFloat64, math.Inf(1), math.NaN(),
}

func randomArgument(r *rand.Rand) float64 {
	sign := float64(1 - 2*r.IntN(2))
	nearby := func(x float64) float64 { return x * (1 + math.Ldexp(r.Float64()-0.5, -r.IntN(56))) }
	switch r.IntN(8) {
	case 0:
		return math.Float64frombits(r.Uint64())
	case 1:
		return sign * edges[r.IntN(len(edges))]
	case 2:
		return sign * nearby(edges[r.IntN(len(edges))])
	case 3:
		return sign * nearby(float64(r.IntN(1<<r.IntN(24)))*math.Pi/2)
	case 4:
		return sign * float64(r.IntN(700)) / 2
	case 5:
		return sign * math.Ldexp(r.Float64(), r.IntN(80)-40)
	}
	return sign * math.Ldexp(r.Float64(), r.IntN(5))
}

func TestSameBitsAsNode(t *testing.T) {
	node := testenv.Node(t, 26)
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("Node's own results differ between platforms; the reference is Linux on x86-64")
	}
	for name, f := range functions {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			args := make([]float64, *samples*f.arity)
			for i := range args {
				args[i] = randomArgument(r)
			}
			wrong := 0
			for i, want := range applyOnNode(t, node, name, f.arity, args) {
				these := args[i*f.arity:][:f.arity]
				got := f.apply(these)
				if math.Float64bits(got) != math.Float64bits(want) && (got == got || want == want) {
					if wrong++; wrong <= 4 {
						t.Errorf("%s%v = %v, on Node %v", name, these, got, want)
					}
				}
			}
			if wrong > 0 {
				t.Errorf("%d of %d differ", wrong, *samples)
			}
		})
	}
}

func applyOnNode(t *testing.T, node, name string, arity int, args []float64) []float64 {
	t.Helper()
	input, _ := binary.Append(nil, binary.NativeEndian, args)
	cmd := exec.CommandContext(t.Context(), node, "testdata/apply.cjs", name, strconv.Itoa(arity))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	results := make([]float64, len(args)/arity)
	if _, err := binary.Decode(out, binary.NativeEndian, results); err != nil {
		t.Fatal(err)
	}
	return results
}

func TestArm64FusesOnlyWhereAsked(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".")
	cmd.Env = append(os.Environ(), "GOARCH=arm64")
	assembly, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, assembly)
	}
	fused := regexp.MustCompile(`(\w+\.go):(\d+)\)\s+FN?M(?:ADD|SUB)D`).FindAllSubmatch(assembly, -1)
	if len(fused) == 0 {
		t.Fatal("found no fused instruction, not even those that Pow asks for")
	}
	for _, at := range fused {
		source, err := os.ReadFile(string(at[1]))
		if err != nil {
			t.Fatal(err)
		}
		number, _ := strconv.Atoi(string(at[2]))
		if line := strings.Split(string(source), "\n")[number-1]; !strings.Contains(line, "math.FMA") {
			t.Errorf("%s:%d is fused on arm64: %s", at[1], number, line)
		}
	}
}

func BenchmarkMath(b *testing.B) {
	for _, name := range []string{"sin", "exp", "log", "pow", "atan2", "hypot"} {
		b.Run(name, func(b *testing.B) {
			f, args := functions[name], []float64{12.34, 5.6, 7.8}
			for b.Loop() {
				f.apply(args)
			}
		})
	}
}
