package differ

import "regexp"

// ownModule matches a module of the runtime itself: Node's and the engine's node: ones, and Deno's ext: ones.
const ownModule = `(?:node|ext):[\w./-]+`

var (
	// ownFrame leaves what follows the frame, such as the " {" of an inspected error, for the line above.
	ownFrame = regexp.MustCompile(`\n +at (?:(?:async )?` + ownModule + `:\d+:\d+|[^\n()]* \(` + ownModule + `(?::\d+:\d+)?\))`)
	// ownHeader is the runtime's own frame as the four lines above a failure show it.
	ownHeader = regexp.MustCompile(`(?m)^` + ownModule + `:\d+\n[^\n]*\n[ \t]*\^+\n\n?`)
	// versionLine ends the report of an uncaught error.
	versionLine = regexp.MustCompile(`\n(?:Node\.js v\d\S*|gcprof engine)\n$`)
)

// maskStdout removes the runtime's own stack frames.
func maskStdout(text string) string {
	return ownFrame.ReplaceAllString(text, "")
}

// maskStderr removes the runtime's own stack frames and its version line.
func maskStderr(text string) string {
	text = ownHeader.ReplaceAllString(maskStdout(text), "")
	return versionLine.ReplaceAllString(text, "\n")
}
