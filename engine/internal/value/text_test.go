package value

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// units draws from few enough letters that searches succeed, with pairs whose bytes straddle each other.
var units = rapid.SliceOfN(rapid.SampledFrom([]uint16{0, 1, 'a', 0xE9, 0x100, 0x101, 0xD83D, 0xDE00}), 0, 9)

func TestTextAgreesWithASliceOfUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := units.Draw(t, "x"), units.Draw(t, "y")
		y = y[:min(len(y), 2)]
		from := rapid.IntRange(0, len(x)).Draw(t, "from")
		first, last := -1, -1
		for i := 0; i+len(y) <= len(x); i++ {
			if slices.Equal(x[i:i+len(y)], y) {
				if first < 0 && i >= from {
					first = i
				}
				if i <= from {
					last = i
				}
			}
		}
		tx, ty := UTF16(x), UTF16(y)
		switch {
		case !slices.Equal(tx.Units(), x):
			t.Fatalf("Units = %v", tx.Units())
		case tx.Slice(from, len(x)) != UTF16(x[from:]):
			t.Fatal("a slice is not in canonical form")
		case tx.Concat(ty) != UTF16(slices.Concat(x, y)):
			t.Fatal("Concat differs")
		case tx.Compare(ty) != slices.Compare(x, y):
			t.Fatal("Compare differs")
		case tx.Index(ty, from) != first, tx.LastIndex(ty, from) != last:
			t.Fatalf("found at %d and %d, want %d and %d", tx.Index(ty, from), tx.LastIndex(ty, from), first, last)
		}
	})
}

func TestTextKeepsUTF8(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if s := rapid.String().Draw(t, "s"); TextOf(s).String() != s {
			t.Fatalf("came back as %q", TextOf(s))
		}
	})
}

func TestInlineValues(t *testing.T) {
	for _, n := range []int{0, -1, 1 << 31, MaxSafeInteger, -MaxSafeInteger} {
		if v := Int(n); !v.IsNumber() || v.Int() != n || Throw(v).IsNumber() || Throw(v).Caught() != v {
			t.Errorf("Int(%d) = %#x", n, v)
		}
	}
	if v := Small("abcdef\xff"); !v.IsString() || v.SmallLength() != 7 || v.SmallAt(6) != 0xFF {
		t.Errorf("Small = %#x", v)
	}
}
