package rewrite

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/grafana/sobek/ast"

	"gcprof/internal/jsparse"
)

//go:embed turn.js
var turnSource string

// A Turn finds the function that --turn names, and makes each of its calls a turn.
type Turn struct {
	pattern pattern
	fail    func(error)
	isScope bool

	mu             sync.Mutex
	users, library []candidate
	wrapped        bool
	scripts        []*Script // the user's own, which have the names to suggest
	giveUp         *time.Timer
}

// turnSearchTimeout is how long after the last script loaded a function that no script has is given up for.
const turnSearchTimeout = 5 * time.Second

// NewTurn looks for a name such as step, World.step, file.js:step or file.js:12.
// It calls fail as soon as it is clear that the run can have no turns.
func NewTurn(name string, fail func(error)) *Turn {
	return &Turn{pattern: parsePattern(name), fail: fail}
}

// NewScope is NewTurn for a function whose calls are no turns, and have their bytes added up.
func NewScope(name string, fail func(error)) *Turn {
	return &Turn{pattern: parsePattern(name), fail: fail, isScope: true}
}

// Edit is the Turn's Editor.
func (t *Turn) Edit(script *Script) {
	t.mu.Lock()
	defer t.mu.Unlock()
	inLibrary := InLibrary(script.Location)
	if !inLibrary {
		t.scripts = append(t.scripts, script)
	}
	defer t.watch()
	found := t.pattern.find(script)
	// The user's own function wins over those in libraries, in bundles too.
	users := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return InLibrary(c.file) })
	if len(users) > 0 {
		found = users
		t.users = addCandidates(t.users, found)
	} else {
		t.library = addCandidates(t.library, found)
	}
	switch {
	case len(t.users) > 1:
		t.fail(t.ambiguous(t.users))
	case len(found) == 1 && (len(users) == 1 || len(t.users) == 0 && len(t.library) == 1):
		role := "turn"
		if t.isScope {
			role = "scope"
		} else if len(users) == 0 {
			role = "library"
		}
		if err := wrap(script, found[0].Function, role); err != nil {
			t.fail(fmt.Errorf("--turn %s: %w", t.pattern.text, err))
		}
		t.wrapped = true
	}
}

// addCandidates adds those that are new, as those of a script that is built twice are not.
func addCandidates(known, found []candidate) []candidate {
	earlier := known
	for _, c := range found {
		if !slices.ContainsFunc(earlier, func(k candidate) bool { return k.file == c.file && k.line == c.line && k.name == c.name }) {
			known = append(known, c)
		}
	}
	return known
}

// watch sees to it that a program which never ends is not waited on in vain.
func (t *Turn) watch() {
	if t.giveUp != nil {
		t.giveUp.Stop()
	}
	if !t.wrapped && len(t.scripts) > 0 {
		t.giveUp = time.AfterFunc(turnSearchTimeout, func() {
			if err := t.Err(); err != nil {
				t.fail(err)
			}
		})
	}
}

// Err says why the name picks out no single function in the scripts so far, or is nil.
func (t *Turn) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case len(t.users) > 1:
		return t.ambiguous(t.users)
	case len(t.users) == 0 && len(t.library) > 1:
		return t.ambiguous(t.library)
	case len(t.users)+len(t.library) == 1:
		return nil
	}
	var all []candidate
	for _, script := range t.scripts {
		// A script of its own, since the session may be at work on this one.
		all = append(all, candidates(NewScript(script.Location, script.Source, nil))...)
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.name == "" || c.Constructor || c.Generator })
	if len(all) == 0 {
		return fmt.Errorf("--turn %s matches no function in the scripts that the program loaded", t.pattern.text)
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Compare(likeness(b.name, t.pattern.name), likeness(a.name, t.pattern.name))
	})
	return fmt.Errorf("--turn %s matches no function that the program loaded; it has %s", t.pattern.text, list(all))
}

func (t *Turn) ambiguous(among []candidate) error {
	return fmt.Errorf("--turn %s matches %d functions; name one of %s", t.pattern.text, len(among), list(among))
}

// likeness counts the pairs of letters that two names share.
func likeness(a, b string) (shared int) {
	a, b = " "+strings.ToLower(a)+" ", " "+strings.ToLower(b)+" "
	for i := range len(a) - 1 {
		if strings.Contains(b, a[i:i+2]) {
			shared++
		}
	}
	return shared
}

// list names functions in a form that --turn takes and that tells them apart.
func list(all []candidate) string {
	const most = 12
	var names []string
	for _, c := range all[:min(most, len(all))] {
		file := filepath.Base(c.file)
		if slices.ContainsFunc(all, func(o candidate) bool { return o.file != c.file && filepath.Base(o.file) == file }) {
			file = filepath.Base(filepath.Dir(c.file)) + "/" + file
		}
		name := file + ":" + c.fullName()
		if slices.ContainsFunc(all, func(o candidate) bool { return o.file == c.file && o.line != c.line && o.fullName() == c.fullName() }) {
			name = file + ":" + strconv.Itoa(c.line)
		}
		names = append(names, name)
	}
	if len(all) > most {
		names = append(names, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(names, ", ")
}

// wrap puts a wrapper where the program would get the function.
func wrap(script *Script, f *jsparse.Function, role string) error {
	tree, _ := script.Parse()
	key, flag := strconv.QuoteToASCII(f.Name), strconv.Quote(role)
	method, _ := f.Definition.Member.(*ast.MethodDefinition)
	property, _ := f.Definition.Member.(*ast.PropertyKeyed)
	literal, _ := f.Node.(*ast.FunctionLiteral)
	switch {
	case f.Generator:
		return errors.New("it is a generator, whose calls do no work; name the function that calls its next")
	case f.Constructor || method != nil && method.Kind != ast.PropertyKindMethod || property != nil && property.Kind != ast.PropertyKindMethod:
		return errors.New("a constructor, getter or setter cannot be a turn; name a function that calls it")
	case f.Definition.Member != nil && f.Name == "":
		return errors.New("a method with a computed name cannot be a turn; name a function that calls it")
	case method != nil && strings.HasPrefix(f.Name, "#"):
		wrapPrivate(script, tree, method, flag)
	case method != nil:
		// All methods exist before the first static block runs.
		holder := map[bool]string{true: "this", false: "this.prototype"}[method.Static]
		first := f.Definition.Holder.(*ast.ClassLiteral).Body[0]
		script.insertHidden(tree.Offset(first.Idx0()), fmt.Sprintf("static{gcprof$turnIn(%s,%s,%s)}", holder, key, flag))
	case property != nil:
		span := tree.Span(f.Definition.Holder)
		script.insertHidden(span.Start, " gcprof$turnIn(")
		script.insertHidden(span.End, ","+key+","+flag+")")
	case f.Definition.Scope != nil:
		if literal.Name == nil || literal.Name.Name == "default" {
			return errors.New("an anonymous default export cannot be a turn; give it a name")
		}
		name := ascii(literal.Name.Name.String())
		script.insertHidden(tree.PrologueEnd(f.Definition.Scope, 0), fmt.Sprintf(";%s=gcprof$turnOf(%s,%s);", name, name, flag))
	case literal != nil && literal.Name != nil:
		// Inside, its name must mean the wrapper too: loops often schedule themselves by it.
		name, at := ascii(literal.Name.Name.String()), tree.Span(literal.Name)
		script.insertHidden(f.Span.Start, fmt.Sprintf(" Object((()=>{const %s=gcprof$turnOf({%s:", name, name))
		script.replaceHidden(at.Start, at.End, "")
		script.insertHidden(f.Span.End, fmt.Sprintf("}.%s,%s);return %s})())", name, flag, name))
	default:
		// Without a label, V8 would name the function in a profile after the code around it, which is gcprof's.
		label := strconv.QuoteToASCII(cmp.Or(f.Definition.InferredName, f.FullName(), "(anonymous)"))
		script.insertHidden(f.Span.Start, " gcprof$turnOf({"+label+":")
		script.insertHidden(f.Span.End, "}["+label+"],"+flag+","+strconv.QuoteToASCII(f.Definition.InferredName)+")")
		// What cannot continue an arrow function starts a new statement, but could continue a call.
		if _, next := tree.NextToken(f.Span.End); literal == nil && strings.IndexByte("([`+-_*", next) >= 0 {
			script.insertHidden(f.Span.End, ";")
		}
	}
	script.Append(turnSource)
	return nil
}

// insertHidden is Insert for text that the meter's Function.prototype.toString leaves out; see turn-function.cjs.
func (s *Script) insertHidden(offset int, text string) { s.replaceHidden(offset, offset, text) }

// replaceHidden also removes the source up to end, which toString puts back.
func (s *Script) replaceHidden(offset, end int, text string) {
	marked := "/*gcprof$" + url.QueryEscape(s.Source[offset:end]) + "*/" + text + "/*$*/"
	s.edits = append(s.edits, edit{offset: offset, removed: end - offset, text: marked})
}

// wrapPrivate renames a private method, which cannot be replaced, and adds a field in its place.
func wrapPrivate(script *Script, tree *jsparse.Tree, method *ast.MethodDefinition, flag string) {
	name := ascii(jsparse.KeyName(method.Key, false))
	static := map[bool]string{true: "static "}[method.Static]
	script.insertHidden(tree.Offset(method.Idx0()), fmt.Sprintf(";%s%s=gcprof$turnOf(this.%s$,%s,'%s');", static, name, name, flag, name))
	end, _ := tree.PreviousToken(tree.Offset(method.Body.ParameterList.Opening))
	script.insertHidden(end+1, "$")
}

// ascii spells an identifier with escapes.
func ascii(identifier string) string {
	var spelt strings.Builder
	for _, r := range identifier {
		if r < 0x80 {
			spelt.WriteRune(r)
		} else {
			fmt.Fprintf(&spelt, `\u{%x}`, r)
		}
	}
	return spelt.String()
}
