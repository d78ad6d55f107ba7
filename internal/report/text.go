package report

import (
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"gcprof/internal/model"

	"github.com/dustin/go-humanize"
)

// Text makes a user's text safe for a terminal: characters that would control it,
// or reorder the line, are spelt out.
func Text(text string) string {
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !strings.ContainsFunc(text, unsafe) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var safe strings.Builder
	for _, r := range text {
		if unsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

var markdownEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "&#64;", "://", "&#58;//",
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
)

// MarkdownText makes a user's text safe for Markdown, in a table's cell too.
func MarkdownText(text string) string { return markdownEscapes.Replace(Text(text)) }

var plainWord = regexp.MustCompile(`^[\pL\pN_./:=+,@%-]+$`)

// ShellWord quotes a word for a command that the user may paste.
func ShellWord(word string) string {
	if strings.HasPrefix(word, "-") {
		word = "./" + word
	}
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(Text(word), "'", `'\''`) + "'"
}

// significant writes three digits, or all that are before the point.
func significant(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	if math.Abs(rounded) >= 1000 {
		return humanize.Commaf(math.Round(x))
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Bytes writes a size to three digits, in powers of 1000.
func Bytes(bytes float64) string {
	for _, unit := range []string{"B", "kB", "MB", "GB"} {
		if math.Abs(bytes) < 999.5 {
			return significant(bytes) + " " + unit
		}
		bytes /= 1000
	}
	return significant(bytes) + " TB"
}

// Count writes a number of things, which may be a mean.
func Count(count float64) string { return significant(count) }

// Time writes milliseconds to three digits, in the unit that suits them.
func Time(ms float64) string {
	switch size := math.Abs(ms); {
	case size == 0:
		return "0 ms"
	case size < 0.0009995:
		return significant(ms*1e6) + " ns"
	case size < 0.9995:
		return significant(ms*1e3) + " µs"
	case size < 999.5:
		return significant(ms) + " ms"
	}
	return significant(ms/1000) + " s"
}

// Percent writes a share of 1.
func Percent(share float64) string {
	if share != 0 && math.Abs(share) < 0.0995 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Plural writes a count and its noun.
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(count)) + " " + noun
}

var workingDirectory = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		return real + string(filepath.Separator)
	}
	return "\x00"
})

// File writes a path from the working directory if it is under it, and otherwise in full.
func File(file string) string { return strings.TrimPrefix(file, workingDirectory()) }

// Place writes where a frame is, briefly: the file's name, after its package's if
// it is in one, and the line. It is empty for a built-in.
func Place(frame model.Frame) string {
	file := filepath.ToSlash(frame.File)
	if file == "" {
		return ""
	}
	name := file
	if !strings.HasPrefix(file, "node:") {
		name, _, _ = strings.Cut(path.Base(file), "?")
	}
	if at := strings.LastIndex(file, "node_modules/"); at >= 0 {
		parts := strings.Split(file[at+len("node_modules/"):], "/")
		if strings.HasPrefix(parts[0], "@") && len(parts) > 2 {
			parts = parts[1:]
		}
		if len(parts) > 1 && !strings.HasPrefix(name, parts[0]) {
			name = parts[0] + "/" + name
		}
	}
	if frame.Line == 0 {
		return name
	}
	return name + ":" + strconv.Itoa(frame.Line)
}
