package text

import "gcprof/engine/internal/value"

// found is one occurrence to replace.
type found struct {
	start, end int
	captures   []Value // the whole match, and then each group's string or undefined
	groups     Value   // the object of named groups, or undefined
}

// A replacer builds the result of replace or replaceAll, one occurrence at a time.
type replacer struct {
	subject  Value
	text     value.Text
	function Value      // undefined when there is a template
	template value.Text // what to put in, with $ patterns
	literal  bool       // the template has no $, so no occurrence needs its captures

	out      output
	copied   int // how much of the subject has been dealt with
	replaced bool
}

var dollar = value.Latin1("$")

func newReplacer(a *agent, subject, replacement Value) (r replacer, err Value) {
	r = replacer{subject: subject, text: a.Text(subject), out: output{agent: a}}
	if a.IsCallable(replacement) {
		r.function = replacement
		return r, value.Undefined
	}
	r.template, err = a.ToText(replacement)
	r.literal = r.template.Index(dollar, 0) < 0
	return r, err
}

func (r *replacer) replace(a *agent, f found) Value {
	a.Poll()
	out := &r.out
	if f.start < r.copied { // only a script's own exec can go backwards; the side effects still happen
		out = &output{agent: a}
	} else {
		if !r.replaced {
			out.built.Grow(len(r.text.Bytes()) + len(r.template.Bytes()))
		}
		out.write(r.text.Slice(r.copied, f.start))
		r.copied, r.replaced = f.end, true
	}
	if r.function.IsUndefined() {
		return r.substitute(a, out, f)
	}
	args := append(append(make([]Value, 0, len(f.captures)+3), f.captures...), value.Int(f.start), r.subject)
	if !f.groups.IsUndefined() {
		args = append(args, f.groups)
	}
	text, err := a.ToText(a.Call(r.function, value.Undefined, args...))
	out.write(text)
	return err
}

func (r *replacer) finish() Value {
	if !r.replaced {
		return r.subject
	}
	r.out.write(r.text.Slice(min(r.copied, r.text.Len()), r.text.Len()))
	return r.out.finish()
}

// substitute is GetSubstitution.
func (r *replacer) substitute(a *agent, out *output, f found) Value {
	if !f.groups.IsUndefined() {
		if f.groups = a.ToObject(f.groups); f.groups.Thrown() {
			return f.groups
		}
	}
	start := 0
	for !r.literal {
		at := r.template.Index(dollar, start)
		if at < 0 || at == r.template.Len()-1 {
			break
		}
		out.write(r.template.Slice(start, at))
		text, length, err := r.reference(a, at+1, f)
		if err.Thrown() {
			return err
		}
		out.write(text)
		start = at + 1 + length
	}
	out.write(r.template.Slice(start, r.template.Len()))
	return value.Undefined
}

// reference reads what follows a $ in the template, and returns what it stands for and how long it is.
func (r *replacer) reference(a *agent, at int, f found) (text value.Text, length int, err Value) {
	capture := value.Undefined
	switch r.template.At(at) {
	case '$':
		return dollar, 1, value.Undefined
	case '`':
		return r.text.Slice(0, f.start), 1, value.Undefined
	case '\'':
		return r.text.Slice(min(f.end, r.text.Len()), r.text.Len()), 1, value.Undefined
	case '&':
		capture, length = f.captures[0], 1
	case '<':
		if end := r.template.Index(value.Latin1(">"), at); end >= 0 && !f.groups.IsUndefined() {
			capture, length = a.Get(f.groups, a.TextKey(r.template.Slice(at+1, end))), end+1-at
		}
	default:
		// Two digits count if there is such a group, and otherwise one.
		for digits, number := 1, 0; digits <= 2 && at+digits <= r.template.Len(); digits++ {
			digit := int(r.template.At(at+digits-1) - '0')
			if number = 10*number + digit; digit > 9 || number >= len(f.captures) {
				break
			} else if number > 0 {
				capture, length = f.captures[number], digits
			}
		}
	}
	if length == 0 {
		return dollar, 0, value.Undefined
	} else if !capture.IsUndefined() {
		text, err = a.ToText(capture)
	}
	return text, length, err
}
