package date

import (
	"math"
	"time"
)

// A time value counts milliseconds from the start of 1970 in UTC. NaN is an invalid date.

const (
	msPerMinute = 60_000
	msPerHour   = 60 * msPerMinute
	msPerDay    = 24 * msPerHour
	maxTime     = 8.64e15
)

// A field is one of the numbers that make up a date.
type field int

const (
	year field = iota
	month
	day
	hours
	minutes
	seconds
	milliseconds
)

// fields is a date on a calendar and a clock. Months count from 0, and any field may be out of its range.
type fields [milliseconds + 1]float64

// civil returns a finite time value as a Go time on the UTC clock.
func civil(t float64) time.Time { return time.UnixMilli(int64(t)).UTC() }

func split(t float64) fields {
	at := civil(t)
	y, m, d := at.Date()
	h, min, s := at.Clock()
	return fields{float64(y), float64(m - 1), float64(d), float64(h), float64(min), float64(s), float64(at.Nanosecond() / 1e6)}
}

// join is MakeDate of MakeDay and MakeTime. Its sums are in doubles and in the specification's
// order, and the conversions keep the compiler from fusing them.
func (f fields) join() float64 {
	const maxYear, maxMonth = 1e6, 1e7 // as in V8
	for i := range f {
		f[i] = math.Trunc(f[i])
	}
	if !(math.Abs(f[year]) <= maxYear && math.Abs(f[month]) <= maxMonth) {
		return math.NaN()
	}
	first := time.Date(int(f[year]), time.January+time.Month(f[month]), 1, 0, 0, 0, 0, time.UTC)
	days := float64(first.Unix()/(msPerDay/1000)) + f[day] - 1
	clock := float64(f[hours]*msPerHour) + float64(f[minutes]*msPerMinute) + float64(f[seconds]*1000) + f[milliseconds]
	return float64(days*msPerDay) + clock
}

// clip returns t if a Date can hold it, and otherwise NaN.
func clip(t float64) float64 {
	if !(math.Abs(t) <= maxTime) {
		return math.NaN()
	}
	return float64(int64(t))
}

// fullYear takes the years 0 to 99 for 1900 to 1999.
func fullYear(y float64) float64 {
	if y > -1 && y < 100 {
		return 1900 + math.Trunc(y)
	}
	return y
}

// A zone converts between UTC and the time on a local clock.
type zone struct{ *time.Location }

var utc = zone{time.UTC}

// offset returns how many milliseconds the local clock is ahead at a time.
func (z zone) offset(t float64) float64 {
	_, ahead := civil(t).In(z.Location).Zone()
	return float64(ahead * 1000)
}

func (z zone) toLocal(t float64) float64 { return t + z.offset(t) }

// fromLocal returns the clipped time at which the local clock shows a time. Where the clock
// shows it twice or skips it, the offset from before the change applies.
func (z zone) fromLocal(local float64) float64 {
	if !(math.Abs(local) <= maxTime+msPerDay) {
		return math.NaN()
	}
	before, after := z.offset(local-msPerDay), z.offset(local+msPerDay)
	if z.offset(local-before) != before && z.offset(local-after) == after {
		return clip(local - after)
	}
	return clip(local - before)
}
