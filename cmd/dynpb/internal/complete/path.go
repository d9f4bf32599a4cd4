package complete

import (
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// A Context is the finished steps of a path. The path compiler says where they lead,
// so this package only has to tell where a half-typed step starts.
type Context struct {
	schema *load.Schema
	root   *dynamic.Type
	path   string
	oneofs bool // the path is to end in a oneof
}

// Root returns the place where the paths of a type start.
func Root(schema *load.Schema, typ *dynamic.Type) Context {
	return Context{schema: schema, root: typ, path: "."}
}

// Follow returns the place at the end of a finished path.
func (p Context) Follow(steps string) Context {
	p.path = errs.JoinPath(p.path, steps)
	return p
}

// Path returns the ways to finish the last step of typed. If that step is
// finished already, it returns the steps that may follow as well.
func (p Context) Path(typed string) []Choice {
	size, closed := firstStep(typed)
	step := typed[:size]
	switch {
	case size < len(typed):
		return prefixed(step, p.step(step).Path(typed[size:]))
	case strings.HasPrefix(step, "[") && !closed:
		return prefixed("[", p.step("[*]").Filter(step[1:]))
	}
	choices := p.finish(step)
	// Any name after .. may be a map's key, so it is finished only if it is a field's.
	if strings.HasPrefix(step, "..") && !strings.HasSuffix(step, ")") {
		closed = closed && slices.ContainsFunc(choices, func(c Choice) bool { return c.Text == step })
	}
	if next := p.step(step).following(); closed && strings.Trim(step, ".") != "" && len(next) > 0 {
		choices = slices.DeleteFunc(choices, func(c Choice) bool { return c.Text == step })
		choices = append(choices, prefixed(step, next)...)
	}
	return choices
}

// Filter returns the ways to finish the path that a filter ends with.
func (p Context) Filter(typed string) []Choice {
	start := 0
	for i := 0; i < len(typed); {
		size := 1
		switch {
		case strings.HasPrefix(typed[i:], ".("), strings.HasPrefix(typed[i:], ".as("), typed[i] == '[':
			size, _ = firstStep(typed[i:])
		case typed[i] == '"':
			size, _ = enclosed(typed[i:])
			start = i + size
		case strings.IndexByte(" ()!&|=<>~@", typed[i]) >= 0:
			start = i + 1
		}
		i += size
	}
	before := strings.TrimRight(typed[:start], " ")
	if before != "" && strings.IndexByte(`"=<>~)`, before[len(before)-1]) >= 0 {
		return nil // a value or an operator comes next
	}
	p.oneofs = strings.HasSuffix(before, "which(")
	choices := prefixed(typed[:start], p.Path(typed[start:]))
	for i := range choices {
		choices[i].Final = false
	}
	return choices
}

// following returns every step that may come next, with its punctuation.
func (p Context) following() []Choice {
	if slices.ContainsFunc(p.values(), dynamic.Value.IsWhole) {
		return prefixed("[*]", p.step("[*]").following())
	}
	return p.finish(".")
}

// finish returns the steps that start as typed does.
func (p Context) finish(typed string) []Choice {
	name := strings.TrimLeft(typed, ".")
	dots := typed[:len(typed)-len(name)]
	opens := slices.ContainsFunc(p.values(), isOpenable)
	if inner, ok := strings.CutPrefix(name, "as("); ok && opens {
		choices := append(p.scalarReadings(inner), Names(Messages(p.schema), inner)...)
		for i, c := range choices {
			choices[i] = Choice{Text: dots + "as(" + c.Text + ")", Hint: c.Hint}
		}
		return choices
	}
	var choices []Choice
	add := func(c Choice) {
		if strings.HasPrefix(c.Text, typed) && !slices.ContainsFunc(choices, func(other Choice) bool { return other.Text == c.Text }) {
			choices = append(choices, c)
		}
	}
	for _, f := range p.fields(dots == "..") {
		if oneof := f.ContainingOneof(); p.oneofs && oneof != nil && !oneof.IsSynthetic() {
			add(Choice{dots + string(oneof.Name()), "oneof", true})
		}
		if p.oneofs && f.Message() == nil {
			continue
		}
		text := dots + string(f.Name())
		if f.IsExtension() && dots != ".." {
			text = dots + "(" + string(f.FullName()) + ")"
		}
		add(Choice{text, p.typeName(f), isLeaf(f)})
	}
	if opener := ".as("; opens && typed != "" && strings.HasPrefix(opener, typed) {
		choices = append(choices, Choice{Text: opener, Hint: "open the payload"})
	}
	return choices
}

// scalarReadings returns what as( ) takes here besides messages, if it starts as typed does.
func (p Context) scalarReadings(typed string) (choices []Choice) {
	for name := range strings.FieldsSeq("string base64 float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64") {
		if strings.HasPrefix(name, typed) && len(p.step(".as("+name+")").values()) > 0 {
			choices = append(choices, Choice{Text: name})
		}
	}
	return choices
}

// step takes one finished step. All brackets lead to the same type.
func (p Context) step(text string) Context {
	if strings.HasPrefix(text, "[") {
		text = "[*]"
	}
	p.path = errs.JoinPath(p.path, text)
	return p
}

// firstStep measures the first step of a path, with the dots before it, and
// reports whether its brackets, if any, are closed.
func firstStep(text string) (size int, closed bool) {
	if strings.HasPrefix(text, "[") {
		return enclosed(text)
	}
	size = len(text) - len(strings.TrimLeft(text, "."))
	end := strings.IndexAny(text[size:], ".[(")
	switch {
	case end < 0:
		return len(text), true
	case text[size+end] != '(':
		return size + end, true
	}
	inner, closed := enclosed(text[size+end:])
	return size + end + inner, closed
}

// enclosed measures the brackets or the string that text opens with.
func enclosed(text string) (size int, closed bool) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '[' || c == '('):
			depth++
		case !quoted && (c == ']' || c == ')'):
			depth--
		}
		if depth == 0 && !quoted {
			return i + 1, true
		}
	}
	return len(text), false
}
