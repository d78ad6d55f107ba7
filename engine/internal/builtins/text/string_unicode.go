package text

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"gcprof/engine/internal/value"
)

// This file has the methods of String.prototype that need Unicode's data. There is no Intl, so
// every locale is the root locale.

// nextLoneSurrogate returns the index of the first lone surrogate from an index on, or the length.
func nextLoneSurrogate(text value.Text, index int) int {
	for text.Wide() && index < text.Len() {
		r, size := text.CodePointAt(index)
		if utf16.IsSurrogate(r) {
			return index
		}
		index += size
	}
	return text.Len()
}

func isWellFormed(a *agent, s Value, _ call) Value {
	return value.Bool(nextLoneSurrogate(a.Text(s), 0) == a.StringLength(s))
}

func toWellFormed(a *agent, s Value, c call) Value {
	if isWellFormed(a, s, c) == value.True {
		return s
	}
	return a.String(a.GoString(s))
}

// transform applies a function of UTF-8 to a string. Lone surrogates, which UTF-8 cannot hold, stay as they are.
func transform(a *agent, s Value, f func(string) string) Value {
	text := a.Text(s)
	a.Demand(8 * text.Len())
	out := output{agent: a}
	for start := 0; start < text.Len(); {
		end := nextLoneSurrogate(text, start)
		out.write(value.TextOf(f(text.Slice(start, end).String())))
		start = min(end+1, text.Len())
		out.write(text.Slice(end, start))
	}
	if !out.overflow && out.built.Text() == text {
		return s
	}
	return out.finish()
}

func isASCII(text value.Text) bool {
	var all byte
	for _, unit := range []byte(text.Bytes()) {
		all |= unit
	}
	return all < utf8.RuneSelf && !text.Wide()
}

func changeCase(a *agent, s Value, ascii func(string) string, caser func(language.Tag, ...cases.Option) cases.Caser) Value {
	text := a.Text(s)
	if !isASCII(text) {
		return transform(a, s, caser(language.Und).String)
	}
	if changed := ascii(text.Bytes()); changed != text.Bytes() {
		return a.NewString(value.Latin1(changed))
	}
	return s
}

func toLowerCase(a *agent, s Value, _ call) Value {
	return changeCase(a, s, strings.ToLower, cases.Lower)
}
func toUpperCase(a *agent, s Value, _ call) Value {
	return changeCase(a, s, strings.ToUpper, cases.Upper)
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalize(a *agent, s Value, c call) Value {
	name, err := "NFC", value.Undefined
	if !c.Arg(0).IsUndefined() {
		name, err = a.ToGoString(c.Arg(0))
	}
	switch form, ok := normalForms[name]; {
	case err.Thrown():
		return err
	case !ok:
		return a.RangeError("The normalization form should be one of NFC, NFD, NFKC, NFKD.")
	case isASCII(a.Text(s)):
		return s
	default:
		return transform(a, s, form.String)
	}
}

// A collation is the options of localeCompare that are understood.
type collation struct{ numeric, ignoreCase, ignoreAccents bool }

// collators keeps a collator for each collation that has been used, since making one is slow.
type collators struct {
	made map[collation]*collate.Collator
}

func (all *collators) get(wanted collation) *collate.Collator {
	if all.made[wanted] == nil {
		var options []collate.Option
		if wanted.numeric {
			options = append(options, collate.Numeric)
		}
		if wanted.ignoreCase {
			options = append(options, collate.IgnoreCase)
		}
		if wanted.ignoreAccents {
			options = append(options, collate.IgnoreDiacritics)
		}
		if all.made == nil {
			all.made = map[collation]*collate.Collator{}
		}
		all.made[wanted] = collate.New(language.Und, options...)
	}
	return all.made[wanted]
}

func toCollation(a *agent, options Value) (wanted collation, err Value) {
	if options.IsUndefined() {
		return wanted, value.Undefined
	}
	numeric := a.Get(options, a.Key("numeric"))
	if numeric.Thrown() {
		return wanted, numeric
	}
	sensitivity, err := a.ToGoString(a.Get(options, a.Key("sensitivity")))
	return collation{
		numeric:       a.ToBoolean(numeric),
		ignoreCase:    sensitivity == "base" || sensitivity == "accent",
		ignoreAccents: sensitivity == "base" || sensitivity == "case",
	}, err
}

func (all *collators) localeCompare(a *agent, s Value, c call) Value {
	other, err := a.ToGoString(c.Arg(0))
	if err.Thrown() {
		return err
	}
	wanted, err := toCollation(a, c.Arg(2))
	if err.Thrown() {
		return err
	}
	return value.Int(all.get(wanted).CompareString(norm.NFD.String(a.GoString(s)), norm.NFD.String(other)))
}
