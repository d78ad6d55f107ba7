package budget

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Size is a number of bytes.
type Size int64

// A comma only groups thousands, so that "1,5 MB" is refused and not read as 15.
var sizePattern = regexp.MustCompile(`^((?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?|\.\d+) ?(?:([kmg]i?)b?|b|bytes?)?$`)

// ParseSize reads a size such as 0, 500kB, "500 KB" or 1.5MiB. A kB is 1,000 bytes in any case of letters.
func ParseSize(text string) (Size, error) {
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(text), " "))); parts != nil {
		number, _ := strconv.ParseFloat(strings.ReplaceAll(parts[1], ",", ""), 64)
		unit, err := humanize.ParseBytes("1" + parts[2])
		if bytes := math.Round(number * float64(unit)); err == nil && bytes <= 1<<53 {
			return Size(bytes), nil
		}
	}
	return 0, fmt.Errorf("%q is not a size; write one such as 0, 500kB or 1.5MB", text)
}

// String writes the size exactly, in the largest unit that needs at most two decimals.
func (s Size) String() string {
	for _, unit := range []struct {
		name  string
		bytes Size
	}{{"GB", 1e9}, {"MB", 1e6}, {"kB", 1e3}} {
		if s >= unit.bytes && s%(unit.bytes/100) == 0 {
			return strconv.FormatFloat(float64(s)/float64(unit.bytes), 'f', -1, 64) + " " + unit.name
		}
	}
	return fmt.Sprintf("%d B", int64(s))
}

// MarshalText writes the size as String does.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalJSON reads a number of bytes, or a string that ParseSize takes.
func (s *Size) UnmarshalJSON(data []byte) (err error) {
	text := string(data)
	if unquoted, err := strconv.Unquote(text); err == nil {
		text = unquoted
	}
	*s, err = ParseSize(text)
	return err
}
