package chromium

import (
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/net/html"

	"gcprof/internal/rewrite"
)

// These mark where a script starts and ends while it is rewritten. The first is no longer than the tag that it replaces.
const (
	scriptOpens  = "/*<$*/"
	scriptCloses = "\n/*$>*/"
)

var runsAsJavaScript = regexp.MustCompile(`(?i)^\s*(|module|(text|application)/(java|ecma)script)\s*$`)

// An inlineScript is the text of a script element, with its offsets in the page.
type inlineScript struct {
	start, end int
	code       string
}

// rewriteInline rewrites the scripts inside a page. V8 gives their positions
// within the page, so each is rewritten with blanks in place of all before it.
func rewriteInline(page string, rewriteScript func(string) string) string {
	scripts := inlineScripts(page)
	for _, script := range scripts {
		placed := strings.TrimSuffix(blank(page[:script.start]), blank(scriptOpens)) + scriptOpens + script.code + scriptCloses
		if rewritten := rewriteScript(placed); rewritten != placed {
			prologue, rest, _ := strings.Cut(rewritten, scriptOpens)
			code, helpers, _ := strings.Cut(rest, scriptCloses)
			script.code = strings.TrimSpace(prologue) + code + oneLine(helpers, code)
		}
	}
	var rewritten strings.Builder
	copied := 0
	for _, script := range scripts {
		rewritten.WriteString(page[copied:script.start] + script.code)
		copied = script.end
	}
	return rewritten.String() + page[copied:]
}

func inlineScripts(page string) (scripts []*inlineScript) {
	tokens := html.NewTokenizer(strings.NewReader(page))
	at, inScript := 0, false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		start := at
		at += len(tokens.Raw())
		if inScript && kind == html.TextToken {
			scripts = append(scripts, &inlineScript{start, at, page[start:at]})
		}
		token := tokens.Token()
		inScript = kind == html.StartTagToken && token.Data == "script"
		for _, attribute := range token.Attr {
			if attribute.Key == "src" || attribute.Key == "type" && !runsAsJavaScript.MatchString(attribute.Val) {
				inScript = false
			}
		}
	}
	return scripts
}

// blank returns spaces that take up the lines and columns of a text.
func blank(text string) string {
	lines := strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n")
	for i, line := range lines {
		lines[i] = strings.Repeat(" ", rewrite.Width(line))
	}
	return strings.Join(lines, "\n")
}

// oneLine returns statements in a form that can follow the code without moving the page's later lines.
func oneLine(statements, code string) string {
	line := ";" + strings.TrimSpace(string(api.Transform(statements, api.TransformOptions{MinifyWhitespace: true}).Code))
	if strings.Contains(code[strings.LastIndexByte(code, '\n')+1:], "//") { // it may end in a comment
		return "\n" + line
	}
	return line
}
