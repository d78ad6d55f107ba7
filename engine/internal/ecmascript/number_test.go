package ecmascript

import (
	"math"
	"testing"

	"gcprof/engine/internal/value"

	"pgregory.net/rapid"
)

func TestNumberToString(t *testing.T) {
	for f, want := range map[float64]string{
		1e21: "1e+21", 1e20: "100000000000000000000", 1e-6: "0.000001", -1.5e-7: "-1.5e-7", 5e-324: "5e-324", 1e-10: "1e-10",
		123456789012345680000: "123456789012345680000", math.Inf(-1): "-Infinity",
	} {
		if got := NumberToString(f); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStringToNumber(t *testing.T) {
	for text, want := range map[string]string{
		"": "0", "\u00a0 12\n": "12", "0x1F": "31", "0b11": "3", "0O17": "15", "+.5e1": "5", "5.": "5", "1e999": "Infinity", "010": "10",
		"-0x1": "NaN", "0x-1": "NaN", "0x": "NaN", "1_0": "NaN", "inf": "NaN", "0x1p3": "NaN", ".": "NaN", "1e": "NaN", "1 2": "NaN",
	} {
		if got := NumberToString(StringToNumber(value.TextOf(text))); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestNumbersSurviveBeingPrinted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64().Draw(t, "f")
		if back := StringToNumber(value.TextOf(NumberToString(f))); back != f {
			t.Fatalf("%s came back as %v", NumberToString(f), back)
		}
	})
}
