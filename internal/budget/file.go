package budget

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"encoding/json/jsontext"
	"encoding/json/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileName is the file in which a project keeps its budgets.
const FileName = "gcprof.json"

// A File is a project's budgets. Their paths are relative to its folder.
type File struct {
	Budgets []Budget `json:"budgets"`

	Path string `json:"-"`
	crlf bool
}

// A Budget is a target, how to run it, and its limits.
type Budget struct {
	Target  string   `json:"target"`
	Args    []string `json:"args,omitempty"`
	Turn    string   `json:"turn,omitempty"`
	Runtime string   `json:"runtime,omitempty"`
	Warmup  *int     `json:"warmup,omitzero"`
	Turns   *int     `json:"turns,omitzero"`

	// The limits are means a turn, but for LargestTurn. Bytes are heap plus off-heap.
	Bytes       *Size           `json:"bytes,omitzero"`
	Allocations *float64        `json:"allocations,omitzero"`
	HeapNumbers *float64        `json:"heap_numbers,omitzero"`
	LargestTurn *Size           `json:"largest_turn,omitzero"`
	Functions   map[string]Size `json:"functions,omitempty"`

	LongestPause *Milliseconds `json:"longest_pause,omitzero"`
}

func (b *Budget) hasLimit() bool {
	return b.Bytes != nil || b.Allocations != nil || b.HeapNumbers != nil || b.LargestTurn != nil || len(b.Functions) > 0 || b.LongestPause != nil
}

func (b *Budget) validate() error {
	switch {
	case b.Target == "":
		return errors.New(`it has no "target"`)
	case b.Turns != nil && *b.Turns < 1:
		return errors.New(`"turns" must be at least 1`)
	case b.Warmup != nil && *b.Warmup < 0, b.Allocations != nil && *b.Allocations < 0, b.HeapNumbers != nil && *b.HeapNumbers < 0:
		return errors.New("it has a negative number")
	}
	return nil
}

// Find returns the path of the nearest gcprof.json in dir or above it, or "".
func Find(dir string) string {
	for {
		name := filepath.Join(dir, FileName)
		if _, err := os.Lstat(name); err == nil {
			return name
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// Load reads a file of budgets. Whatever it does not understand is an error, lest a misspelt limit pass.
func Load(name string) (*File, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f.Path = name
	return f, nil
}

func parse(data []byte) (*File, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	f := &File{crlf: bytes.Contains(data, []byte("\r\n"))}
	if err := json.Unmarshal(data, f, json.RejectUnknownMembers(true)); err != nil {
		return nil, explain(data, err)
	}
	if err := refuseNulls(data); err != nil {
		return nil, err
	}
	for i, b := range f.Budgets {
		if err := b.validate(); err != nil {
			return nil, fmt.Errorf("budget %d: %w", i+1, err)
		}
	}
	return f, nil
}

// refuseNulls finds a null, which would read as no limit.
func refuseNulls(data []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewReader(data))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() == 'n' {
			return fmt.Errorf("line %d: %q is null; give it a value, or leave it out", lineAt(data, decoder.InputOffset()), decoder.StackPointer().LastToken())
		}
	}
	return nil
}

var lastCommaOrComment = regexp.MustCompile(`^(,\s*[]}]|/[/*])`)

// explain puts a decoder's error in the user's terms.
func explain(data []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("line %d: %q stands twice; keep one", lineAt(data, syntax.ByteOffset), syntax.JSONPointer.LastToken())
		}
		if rest := data[min(syntax.ByteOffset, int64(len(data))):]; lastCommaOrComment.Match(rest) {
			return fmt.Errorf("line %d: JSON allows no comments, and no comma after a last item; remove it", lineAt(data, syntax.ByteOffset))
		}
		return fmt.Errorf("line %d: not valid JSON: %w", lineAt(data, syntax.ByteOffset), syntax.Err)
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	line, key := lineAt(data, wrong.ByteOffset), wrong.JSONPointer.LastToken()
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("line %d: unknown key %q; the keys here are %s", line, key, keysOf(wrong.GoType))
	case wrong.GoType == reflect.TypeFor[Size](), wrong.GoType == reflect.TypeFor[Milliseconds]():
		return fmt.Errorf("line %d: %w", line, wrong.Err)
	case key == "":
		return fmt.Errorf(`line %d: the file must hold {"budgets": [...]}`, line)
	}
	wanted := map[reflect.Kind]string{
		reflect.String: "a string", reflect.Int: "a whole number", reflect.Float64: "a number",
		reflect.Slice: "a list", reflect.Map: "an object", reflect.Struct: "an object",
	}
	return fmt.Errorf("line %d: %q must be %s", line, key, wanted[wrong.GoType.Kind()])
}

func keysOf(object reflect.Type) string {
	var keys []string
	for field := range object.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, ", ")
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
}

// Write writes the file's text, with the line ends that it had.
func (f *File) Write(w io.Writer) error {
	data, err := json.Marshal(f, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if f.crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	_, err = w.Write(data)
	return err
}
