package edit

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// Verb is a kind of edit, named as its flag is.
type Verb string

// The kinds of edit.
const (
	Set     Verb = "set"
	SetFile Verb = "set-file"
	Add     Verb = "add"
	Insert  Verb = "insert"
	Update  Verb = "update"
	Clear   Verb = "clear"
	Merge   Verb = "merge"
)

// Edit is one flag and its argument.
type Edit struct {
	Verb Verb
	Arg  string
}

// String gives the edit as it was typed, shortened if its value is long.
func (e Edit) String() string { return "--" + string(e.Verb) + " " + strs.Shorten(e.Arg, 100) }

// searches reports whether the edit writes through "..", and so is meant to reach everywhere.
func (e Edit) searches() bool {
	path, _, _ := strs.CutPath(e.Arg, "=")
	_, _, found := strs.CutPath(path, "..")
	return found && e.Verb != Merge
}

// step is an edit made ready for one type. It is safe for concurrent use.
type step struct {
	Edit
	// careful is path for one message among many, in which no write displaces another member of a oneof.
	path, careful *feed.Path
	// value is what a builder's method takes.
	value   any
	updater *jq.Updater
	// list is the path before the index that an insertion's path ends in, or nil if it ends otherwise.
	list  *feed.Path
	index int
	// patch is the message of a merge, and payloads say which bytes the edit opens as messages.
	patch    *dynamic.Message
	payloads []inspect.Option
}

// compileEdit checks the edit's path against typ, and reads the file that it names.
func (s *script) compileEdit(e Edit, typ *dynamic.Type) (out *step, err error) {
	if e.Verb == Merge {
		return s.compileMerge(e, typ)
	}
	r := s.reader
	out = &step{Edit: e}
	expr, text, hasValue := e.Arg, "", false
	if e.Verb != Clear {
		expr, text, hasValue = strs.CutPath(e.Arg, "=")
	}
	if trimmed := strings.TrimRight(expr, " "); hasValue && trimmed != expr {
		return nil, &dynamic.Error{Column: utf8.RuneCountInString(trimmed) + 1, Err: errors.New("write no spaces around =")}
	}
	opening := ""
	if e.Verb == Add || e.Verb == Insert {
		expr, opening = cutOpening(r, typ, expr)
	}
	out.path, err = r.Compile(typ, expr)
	if err == nil {
		out.careful, err = r.Compile(typ, expr, dynamic.KeepOneofs())
		out.payloads = payloadsOf(r, typ, expr)
	}
	switch {
	case err != nil || e.Verb == Clear:
	case !hasValue:
		err = &dynamic.Error{Column: utf8.RuneCountInString(expr+opening) + 1, Err: errors.New("expected = and a value, but the path ends")}
	case e.Verb == Update:
		out.updater, err = s.compileUpdate(typ, out.path, text)
		if e, ok := errors.AsType[*dynamic.Error](err); ok && e.Column > 0 {
			e.Column += utf8.RuneCountInString(expr + "=")
		}
	case e.Verb == SetFile && out.path.Prototype.IsMessage():
		var file feed.Item
		file, err = r.Operand(text, out.path.Prototype.Message().Type(), s.Output.Name)
		out.value = file.Message
	case e.Verb == SetFile:
		out.value, err = r.Bytes(text)
	default:
		out.value = dynamic.Literal(text, append(r.WithDiscard(r.ReadOptions()), dynamic.Quotes())...)
	}
	if opening != "" && err == nil {
		out.value, err = bytesOf(typ, opening, out.value, out.path.Prototype.IsSecret())
		out.payloads = append(out.payloads, newPayloads(r, typ, e.Verb, expr, opening)...)
	}
	if list, index, ok := cutIndex(expr); ok && err == nil && e.Verb == Insert {
		if p, _ := r.Compile(typ, list); p != nil && (p.Prototype.IsList() || !p.MayBeWhole) {
			out.list, out.index = p, index
		}
	}
	return out, err
}

// compileMerge merges the file as a document, since that has the zeros which the file spells out.
func (s *script) compileMerge(e Edit, typ *dynamic.Type) (*step, error) {
	file, err := s.reader.Operand(e.Arg, typ, s.Output.Name)
	if err != nil {
		return nil, err
	}
	data, err := file.InLibraryFormat(typ)
	document := dynamic.Document(file.Source.Format.Library(), data, s.reader.WithDiscard(s.reader.ReadOptions())...)
	return &step{Edit: e, value: document, patch: file.Message}, err
}

// cutOpening takes the as( ) off the end of a path to a list of bytes, or to its elements. That says how a new
// element is written.
func cutOpening(r *feed.Reader, typ *dynamic.Type, expr string) (rest, opening string) {
	holder, last := strs.CutLastStep(expr)
	if !strings.HasPrefix(last, "as(") {
		return expr, ""
	}
	if p, _ := r.Compile(typ, holder); p != nil && p.Prototype.Kind() == protoreflect.BytesKind && !p.Prototype.IsMap() {
		return holder, "." + last
	}
	return expr, ""
}

// bytesOf returns the bytes that hold a value when they are opened so.
func bytesOf(typ *dynamic.Type, opening string, value any, isSecret bool) ([]byte, error) {
	wrapper, err := typ.Resolver().Type("google.protobuf.BytesValue")
	if err != nil {
		return nil, err
	}
	data, err := dynamic.Get[[]byte](wrapper.NewBuilder().SetField("value"+opening, value), "value")
	switch e, ok := errors.AsType[*dynamic.Error](err); {
	case !ok:
		return data, err
	case isSecret:
		return nil, &dynamic.Error{Err: errors.New("the value is not valid. No more is said, since the field is secret")}
	default:
		return nil, &dynamic.Error{Err: e.Err}
	}
}

// newPayloads is payloadsOf for the elements of a list that an edit adds to, if they may hold secrets.
func newPayloads(r *feed.Reader, typ *dynamic.Type, verb Verb, expr, opening string) []inspect.Option {
	if verb == Insert {
		expr, _, _, _ = strs.CutLastSubscript(expr)
	}
	expr += "[*]" + opening
	if p, _ := r.Compile(typ, expr); p == nil || !p.Prototype.Message().Type().CanHoldSecret() {
		return nil
	}
	return payloadsOf(r, typ, expr)
}

// payloadsOf returns the options under which a diff opens the bytes that a path does, and so masks the secrets in them.
// Other edits may move those bytes out of the path's reach, so the same field is masked in every other element.
func payloadsOf(r *feed.Reader, typ *dynamic.Type, expr string) (options []inspect.Option) {
	for expr != "" && expr != "." {
		holder, last := strs.CutLastStep(expr)
		if strings.HasPrefix(last, "as(") {
			options = append(options, openingOptions(r, typ, holder, expr)...)
		}
		if holder == expr {
			break
		}
		expr = holder
	}
	return options
}

// openingOptions is payloadsOf for one step: that from the path holder to the path expr, which ends in as( ).
func openingOptions(r *feed.Reader, typ *dynamic.Type, holder, expr string) []inspect.Option {
	opened, _ := r.Compile(typ, expr)
	if opened == nil || !slices.ContainsFunc(opened.Defaults(), dynamic.Value.IsMessage) {
		return nil
	}
	closed, _ := r.Compile(typ, cmp.Or(holder, "."))
	if closed == nil { // a field that no schema declares needs its type
		holder = expr
	} else if closed.Prototype.Message().Type().String() == "google.protobuf.Any" { // a diff opens an Any by itself
		return nil
	}
	if !slices.ContainsFunc(opened.Defaults(), func(v dynamic.Value) bool { return v.Message().Type().CanHoldSecret() }) {
		return []inspect.Option{inspect.ReadAs(expr)}
	}
	return []inspect.Option{inspect.ReadAs(expr), inspect.MaskBytes(widened(r, typ, holder))}
}

// widened returns a path without its conditions, so that it takes every element and entry on its way.
func widened(r *feed.Reader, typ *dynamic.Type, expr string) string {
	before, subscript, after, found := strs.CutLastSubscript(expr)
	if !found {
		return expr
	}
	switch p, err := r.Compile(typ, before); {
	case err != nil:
		subscript = "[" + subscript + "]"
	case p.MayBeWhole:
		subscript = "[*]"
	default:
		subscript = ""
	}
	return widened(r, typ, before) + subscript + after
}

// cutIndex takes an index from 0 up out of the end of a path. In a field that no schema declares, as( ) may follow it.
func cutIndex(path string) (list string, index int, ok bool) {
	before, subscript, after, _ := strs.CutLastSubscript(path)
	index, err := strconv.Atoi(strings.TrimSpace(subscript))
	holder, last := strs.CutLastStep(after)
	return before + after, index, err == nil && index >= 0 && (after == "" || holder == "" && strings.HasPrefix(last, "as("))
}

func (s *script) compileUpdate(typ *dynamic.Type, p *feed.Path, expr string) (*jq.Updater, error) {
	program, err := jq.Compile(expr, s.reader.MaxDepth)
	if err != nil {
		return nil, err
	}
	style := jq.StyleOf(s.reader, &s.Output)
	return program.Updater(s.reader, typ.Resolver(), style), program.CheckNames(p.Defaults(), style.ProtoNames, false)
}
