package model

import (
	"cmp"
	"math"
	"slices"
)

// A Histogram counts values in bins a hundredth to a thousandth wide, so that it
// does not grow with the run. Its bins are in rising order.
type Histogram []Bin

// A Bin holds the values that share their first three digits.
type Bin struct {
	Max   int64 `json:"max"`
	Count int64 `json:"n"`
}

func binOf(value int64) int64 {
	scale := int64(1)
	for value/scale >= 1000 {
		scale *= 10
	}
	return value / scale * scale
}

// Add counts a value count times.
func (h *Histogram) Add(value, count int64) {
	i, found := slices.BinarySearchFunc(*h, binOf(value), func(b Bin, bin int64) int { return cmp.Compare(binOf(b.Max), bin) })
	if !found {
		*h = slices.Insert(*h, i, Bin{Max: value})
	}
	(*h)[i].Max = max((*h)[i].Max, value)
	(*h)[i].Count += count
}

// Count is the number of values added.
func (h Histogram) Count() (count int64) {
	for _, bin := range h {
		count += bin.Count
	}
	return count
}

// Quantile returns the value at rank q, to three digits; 1 gives the largest
// exactly. An empty histogram gives 0.
func (h Histogram) Quantile(q float64) int64 {
	rank := int64(math.Ceil(q * float64(h.Count())))
	for _, bin := range h {
		if rank -= bin.Count; rank <= 0 {
			return bin.Max
		}
	}
	return 0
}

// Merge adds all values of other.
func (h *Histogram) Merge(other Histogram) {
	for _, bin := range other {
		h.Add(bin.Max, bin.Count)
	}
}

// WithUpperTail returns the histogram with the values above rank q replaced by those of
// bounds, which must count as many values.
func (h Histogram) WithUpperTail(bounds Histogram, q float64) (spliced Histogram) {
	lowerCount := int64(q * float64(h.Count()))
	remaining := lowerCount
	for _, bin := range h {
		if count := min(bin.Count, remaining); count > 0 {
			spliced.Add(bin.Max, count)
			remaining -= count
		}
	}
	remaining = bounds.Count() - lowerCount
	for _, bin := range slices.Backward(bounds) {
		if count := min(bin.Count, remaining); count > 0 {
			spliced.Add(bin.Max, count)
			remaining -= count
		}
	}
	return spliced
}
