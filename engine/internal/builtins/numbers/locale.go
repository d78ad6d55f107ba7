package numbers

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gcprof/engine/internal/value"
)

// toLocaleString for numbers and BigInts. There is no Intl: the locale is always en-US, and an option that
// readLayout does not name is ignored.

// A decimal is 0.digits × 10^point. Its digits have no zero at either end, so zero has none.
type decimal struct {
	digits string
	point  int
}

func newDecimal(digits string, point int) decimal {
	if digits = strings.TrimRight(digits, "0"); digits == "" {
		return decimal{}
	}
	return decimal{digits, point}
}

func (d decimal) shifted(places int) decimal { return newDecimal(d.digits, d.point+places) }

// rounded keeps count digits, and rounds a half up.
func (d decimal) rounded(count int) decimal {
	switch {
	case count >= len(d.digits):
		return d
	case count < 0:
		return decimal{}
	case d.digits[count] < '5':
		return newDecimal(d.digits[:count], d.point)
	}
	digits := roundUp(d.digits[:count])
	return newDecimal(digits, d.point+len(digits)-count)
}

// split returns the digits before and after the point.
func (d decimal) split() (whole, fraction string) {
	padded, point := zeros(-d.point)+d.digits+zeros(d.point-len(d.digits)), max(d.point, 0)
	return padded[:point], padded[point:]
}

func zeros(count int) string { return strings.Repeat("0", max(count, 0)) }

// A digitRange is the fewest and the most digits to write.
type digitRange struct{ least, most int }

// A layout is how the options say to write a number.
type layout struct {
	symbol, signDisplay       string
	percent, compact, grouped bool
	wholeDigits               int
	// significant rules if it is not zero. If decimals is unset too, the precision is compact notation's own.
	significant, decimals digitRange
}

const (
	unset          = -1
	maxWholeDigits = 21
)

var (
	// currencies are those with a symbol that are commonest. Any other is written by its code, with two decimals.
	currencies = map[string]struct {
		symbol   string
		decimals int
	}{"USD": {"$", 2}, "EUR": {"€", 2}, "GBP": {"£", 2}, "INR": {"₹", 2}, "CAD": {"CA$", 2}, "AUD": {"A$", 2}, "JPY": {"¥", 0}}
	compactSuffixes = []string{"", "K", "M", "B", "T"}
)

// An optionReader reads options until one is wrong, and keeps that error.
type optionReader struct {
	a            *agent
	options, err Value
}

func (r *optionReader) get(name string) (option Value, isGiven bool) {
	if r.options.IsUndefined() || r.err.Thrown() {
		return value.Undefined, false
	}
	if option = r.a.Get(r.options, r.a.Key(name)); option.Thrown() {
		r.err = option
	}
	return option, !option.Thrown() && !option.IsUndefined()
}

// word returns "" for an option that is not given. With no choices, any word will do.
func (r *optionReader) word(name string, choices ...string) string {
	option, isGiven := r.get(name)
	if !isGiven {
		return ""
	}
	text, err := r.a.ToText(option)
	if r.err = err; !err.Thrown() && choices != nil && !slices.Contains(choices, text.String()) {
		r.err = r.a.RangeError("Value %s out of range for Number.prototype.toLocaleString options property %s", text, name)
	}
	return text.String()
}

func (r *optionReader) count(name string, least, most int) int {
	option, isGiven := r.get(name)
	if !isGiven {
		return unset
	}
	count, err := r.a.ToNumber(option)
	if r.err = err; !err.Thrown() && !(count >= float64(least) && count <= float64(most)) {
		r.err = r.a.RangeError("%s value is out of range.", name)
	}
	return int(count)
}

// digits reads a pair of options. One that is given alone moves the other's default out of its way.
func (r *optionReader) digits(name string, allowed, usual digitRange) (chosen digitRange, isGiven bool) {
	least, most := r.count("minimum"+name, allowed.least, allowed.most), r.count("maximum"+name, allowed.least, allowed.most)
	switch {
	case least == unset && most == unset:
		return usual, false
	case least == unset:
		least = min(usual.least, most)
	case most == unset:
		most = max(usual.most, least)
	case most < least && !r.err.Thrown():
		r.err = r.a.RangeError("maximum%s value is out of range.", name)
	}
	return digitRange{least, most}, true
}

func readLayout(a *agent, options Value) (layout, Value) {
	r := optionReader{a, options, value.Undefined}
	style, code := r.word("style", "decimal", "percent", "currency", "unit"), strings.ToUpper(r.word("currency"))
	l := layout{percent: style == "percent", compact: r.word("notation", "standard", "scientific", "engineering", "compact") == "compact"}
	usual := digitRange{0, 3}
	switch known, isKnown := currencies[code]; {
	case l.percent:
		usual.most = 0
	case style != "currency":
	case isKnown:
		l.symbol, usual = known.symbol, digitRange{known.decimals, known.decimals}
	case code != "":
		l.symbol, usual = code+"\u00a0", digitRange{2, 2}
	case !r.err.Thrown():
		r.err = a.TypeError("Currency code is required with currency style.")
	}
	if l.compact && l.symbol != "" {
		usual = digitRange{}
	}
	l.wholeDigits = max(r.count("minimumIntegerDigits", 1, maxWholeDigits), 1)
	var hasDecimals bool
	if l.decimals, hasDecimals = r.digits("FractionDigits", digitRange{0, maxDigits}, usual); l.compact && !hasDecimals {
		l.decimals = digitRange{unset, unset}
	}
	if significant, isGiven := r.digits("SignificantDigits", digitRange{1, maxWholeDigits}, digitRange{1, maxWholeDigits}); isGiven {
		l.significant = significant
	}
	grouping, isGiven := r.get("useGrouping")
	l.grouped = !isGiven || a.ToBoolean(grouping)
	l.signDisplay = r.word("signDisplay", "auto", "never", "always", "exceptZero", "negative")
	return l, r.err
}

func (l layout) round(d decimal) decimal {
	switch {
	case l.significant.most > 0:
		return d.rounded(l.significant.most)
	case l.decimals.most == unset:
		return d.rounded(max(d.point, 2))
	}
	return d.rounded(d.point + l.decimals.most)
}

// scale rounds a number, and returns how many times it divided it by a thousand.
func (l layout) scale(d decimal) (scaled decimal, thousands int) {
	if !l.compact {
		return l.round(d), 0
	}
	last := len(compactSuffixes) - 1
	thousands = min(max(d.point-1, 0)/3, last)
	if scaled = l.round(d.shifted(-3 * thousands)); scaled.point > 3 && thousands < last {
		return scaled.shifted(-3), thousands + 1
	}
	return scaled, thousands
}

func (l layout) write(d decimal, negative bool) string {
	if l.percent {
		d = d.shifted(2)
	}
	d, thousands := l.scale(d)
	whole, fraction := d.split()
	if l.significant.most > 0 {
		fraction += zeros(l.significant.least - max(len(d.digits), d.point, 1))
	} else {
		fraction += zeros(l.decimals.least - len(fraction))
	}
	// Compact notation leaves four digits together.
	if whole = zeros(l.wholeDigits-len(whole)) + whole; l.grouped && (!l.compact || len(whole) > 4) {
		whole = groupThousands(whole)
	}
	return l.decorate(strings.TrimSuffix(whole+"."+fraction, ".")+compactSuffixes[thousands], negative, d.digits == "")
}

// decorate adds the sign, and the currency or the percent sign.
func (l layout) decorate(text string, negative, isZero bool) string {
	if text = l.symbol + text; l.percent {
		text += "%"
	}
	switch display := cmp.Or(l.signDisplay, "auto"); {
	case display == "never", isZero && display != "auto" && display != "always":
	case negative:
		return "-" + text
	case display == "always", display == "exceptZero":
		return "+" + text
	}
	return text
}

func groupThousands(digits string) string {
	var grouped []byte
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%3 == 0 {
			grouped = append(grouped, ',')
		}
		grouped = append(grouped, digits[i])
	}
	return string(grouped)
}

func numberToLocaleString(a *agent, c call) Value {
	n := thisNumber(a, c, "toLocaleString")
	if n.Thrown() {
		return n
	}
	l, err := readLayout(a, c.Arg(1))
	switch x := a.Float(n); {
	case err.Thrown():
		return err
	case x != x:
		return a.String(l.decorate("NaN", false, true))
	case !isFinite(x):
		return a.String(l.decorate("∞", x < 0, false))
	default:
		digits, exponent := significantDigits(math.Abs(x), 0)
		return a.String(l.write(newDecimal(digits, exponent+1), math.Signbit(x)))
	}
}

func bigIntToLocaleString(a *agent, c call) Value {
	n := thisBigInt(a, c, "toLocaleString")
	if n.Thrown() {
		return n
	}
	l, err := readLayout(a, c.Arg(1))
	if err.Thrown() {
		return err
	}
	digits, negative := strings.CutPrefix(a.BigIntText(n, 10), "-")
	return a.String(l.write(newDecimal(digits, len(digits)), negative))
}
