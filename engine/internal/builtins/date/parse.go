package date

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

// parse reads a date in the format of clause 21.4.1.32, or else in the looser ones that V8 accepts.
func parse(text string, local zone) float64 {
	// What toISOString writes, with or without the fraction, is read the same and much faster by Go.
	if n := len(text); (n == 20 || n == 24 && text[19] == '.') && text[13] == ':' && text[n-1] == 'Z' {
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			return float64(at.UnixMilli())
		}
	}
	if parts := isoFormat().FindStringSubmatch(text); parts != nil {
		if t := parseISO(parts, local); t == t || parts[4] != "" || len(parts[1]) > 4 {
			return t
		}
	}
	p := looseParser{rest: strings.ToLower(text)}
	for p.rest != "" {
		if !p.token() {
			return math.NaN()
		}
	}
	return p.result(local)
}

var isoFormat = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^([+-]\d{6}|\d{4})(?:-(\d\d)(?:-(\d\d))?)?` +
		`(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(Z|([+-])(\d\d):?(\d\d))?)?$`)
})

func number(digits string) float64 {
	n, _ := strconv.ParseFloat(digits, 64)
	return n
}

func fractionInMilliseconds(digits string) float64 { return number((digits + "000")[:3]) }

func parseISO(parts []string, local zone) float64 {
	f := fields{
		number(parts[1]), number(cmp.Or(parts[2], "1")) - 1, number(cmp.Or(parts[3], "1")),
		number(parts[4]), number(parts[5]), number(parts[6]), fractionInMilliseconds(parts[7]),
	}
	aheadHours, aheadMinutes := number(parts[10]), number(parts[11])
	switch {
	case parts[1] == "-000000" || !f.inRange() || aheadHours > 23 || aheadMinutes > 59:
		return math.NaN()
	case parts[4] != "" && parts[8] == "":
		return local.fromLocal(f.join())
	}
	return clip(f.join() - number(parts[9]+"1")*(aheadHours*msPerHour+aheadMinutes*msPerMinute))
}

// inRange reports whether fields that are not negative make a date. Any month may have 31 days.
func (f fields) inRange() bool {
	midnight := f[hours] == 24 && f[minutes]+f[seconds]+f[milliseconds] == 0
	return f[month] >= 0 && f[month] < 12 && isDay(f[day]) &&
		(midnight || f[hours] < 24 && f[minutes] < 60 && f[seconds] < 60 && f[milliseconds] < 1000)
}

func isDay(n float64) bool { return n >= 1 && n <= 31 }

// A looseParser sorts the numbers and words of a text such as "Jan 5 2020 3:04 pm GMT+1" into a
// calendar date, a clock time and an offset.
type looseParser struct {
	rest      string
	sawNumber bool

	calendar  []float64
	monthName int // from 1, or 0 if the month has no name

	clock    []float64
	meridiem string

	hasOffset      bool
	offsetSign     float64
	offset         float64 // in minutes, without its sign
	offsetUnclosed bool    // the hours and a colon have been read
}

var (
	monthNames  = []string{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}
	hoursBehind = map[string]float64{
		"ut": 0, "utc": 0, "gmt": 0, "z": 0, "edt": 4, "est": 5, "cdt": 5, "cst": 6, "mdt": 6, "mst": 7, "pdt": 7, "pst": 8,
	}
)

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isLetter(r rune) bool { return r >= 'A' && !unicode.IsSpace(r) }

func (p *looseParser) eat(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *looseParser) take(belongs func(rune) bool) string {
	whole := p.rest
	p.rest = strings.TrimLeftFunc(whole, belongs)
	return whole[:len(whole)-len(p.rest)]
}

// token reads one number, word or mark, and reports whether it can stand there.
func (p *looseParser) token() bool {
	if digits := p.take(isDigit); digits != "" {
		p.sawNumber = true
		return p.number(number(digits))
	}
	if word := p.take(isLetter); word != "" {
		return p.word(word)
	}
	mark := p.rest[0]
	p.rest = p.rest[1:]
	switch {
	case mark == '(':
		p.skipComment()
	case (mark == '+' || mark == '-') && (len(p.clock) > 0 || p.hasOffset && p.offset == 0):
		return p.numericOffset(number(string(mark) + "1"))
	case mark == '+' || mark == '-' || mark == ')':
		return !p.sawNumber
	}
	return true
}

func (p *looseParser) skipComment() {
	depth := 1
	p.take(func(r rune) bool {
		inside := depth > 0
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return inside
	})
}

func (p *looseParser) number(n float64) bool {
	clockGoesOn := (len(p.clock) == 1 || len(p.clock) == 2) && n < 60 || len(p.clock) == 3 && n < 1000
	switch {
	case p.eat(":"):
		p.clock = append(p.clock, n)
		p.eat(".")
		return len(p.clock) <= 4
	case p.eat(".") && clockGoesOn:
		fraction := p.take(isDigit)
		p.clock = append(p.clock, n, fractionInMilliseconds(fraction), 0, 0)[:4]
		return fraction != ""
	case p.offsetUnclosed && n < 60:
		p.offset, p.offsetUnclosed = p.offset+n, false
		return true
	case clockGoesOn:
		p.clock = append(p.clock, n, 0, 0)[:4]
		return p.rest == "" || strings.ContainsRune("z+- \t\n\r", rune(p.rest[0]))
	}
	p.calendar = append(p.calendar, n)
	p.eat("-")
	return len(p.calendar) <= 3
}

func (p *looseParser) word(word string) bool {
	behind, isZone := hoursBehind[word]
	switch named := slices.Index(monthNames, word[:min(len(word), 3)]); {
	case (word == "am" || word == "pm") && len(p.clock) > 0:
		p.meridiem = word
	case named >= 0:
		p.monthName = named + 1
		p.eat("-")
	case isZone && p.sawNumber:
		p.hasOffset, p.offsetSign, p.offset = true, -1, 60*behind
	default:
		// Other words, such as a weekday, may only come first.
		return !p.sawNumber && p.take(isDigit) == ""
	}
	return true
}

// numericOffset reads what follows a sign: hours, hours and minutes, or hours and a colon.
func (p *looseParser) numericOffset(sign float64) bool {
	digits := p.take(isDigit)
	n := number(digits)
	p.sawNumber, p.hasOffset, p.offsetSign = true, true, sign
	if p.offsetUnclosed = strings.HasPrefix(p.rest, ":"); p.offsetUnclosed || len(digits) <= 2 {
		p.offset = 60 * n
	} else {
		p.offset = 60*math.Floor(n/100) + math.Mod(n, 100)
	}
	return p.offsetUnclosed || digits != "" && len(digits) <= 4
}

func (p *looseParser) result(local zone) float64 {
	if len(p.calendar) == 0 {
		return math.NaN()
	}
	var f fields
	switch n, named := append(p.calendar, 1, 1), float64(p.monthName); {
	case named > 0 && isDay(n[0]):
		f = fields{n[1], named - 1, n[0]}
	case named > 0:
		f = fields{n[0], named - 1, n[1]}
	case isDay(n[0]):
		f = fields{n[2], n[0] - 1, n[1]}
	default:
		f = fields{n[0], n[1] - 1, n[2]}
	}
	if f[year] < 50 {
		f[year] += 2000
	}
	f[year] = fullYear(f[year])

	copy(f[hours:], p.clock)
	if p.meridiem != "" {
		if f[hours] > 12 {
			return math.NaN()
		}
		if f[hours] = math.Mod(f[hours], 12); p.meridiem == "pm" {
			f[hours] += 12
		}
	}
	switch {
	case !f.inRange():
		return math.NaN()
	case p.hasOffset:
		return clip(f.join() - p.offsetSign*p.offset*msPerMinute)
	}
	return local.fromLocal(f.join())
}
