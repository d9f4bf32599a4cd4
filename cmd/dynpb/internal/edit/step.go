package edit

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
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

// step is an edit made ready for one type. It is safe for concurrent use.
type step struct {
	Edit
	path *feed.Path
	// value is what a builder's method takes.
	value   any
	updater *updater
	// list is the path before the index that an insertion's path ends in, or nil if it ends otherwise.
	list  *feed.Path
	index int
}

// compileEdit checks the edit's path against typ, and reads the file that it names.
func (s *script) compileEdit(e Edit, typ *dynamic.Type) (out *step, err error) {
	r := s.reader
	out = &step{Edit: e}
	if e.Verb == Merge {
		out.value, err = r.Message(e.Arg, typ, s.Output.Name, s.Output.InPlace)
		return out, err
	}
	expr, text, hasValue := e.Arg, "", false
	if e.Verb != Clear {
		expr, text, hasValue = strs.CutPath(e.Arg, "=")
	}
	out.path, err = r.Compile(typ, expr)
	switch {
	case err != nil || e.Verb == Clear:
	case !hasValue:
		err = &dynamic.Error{Column: utf8.RuneCountInString(expr) + 1, Err: errors.New("expected = and a value, but the path ends")}
	case e.Verb == Update:
		out.updater, err = s.compileUpdate(typ, out.path, text)
		if e, ok := errors.AsType[*dynamic.Error](err); ok && e.Column > 0 {
			e.Column += utf8.RuneCountInString(expr + "=")
		}
	case e.Verb == SetFile && feed.IsMessage(out.path.Prototype):
		out.value, err = r.Message(text, feed.TypeOf(out.path.Prototype), s.Output.Name, s.Output.InPlace)
	case e.Verb == SetFile:
		out.value, err = r.Bytes(text)
	default:
		out.value = dynamic.Literal(text, r.FormatOptions(true)...)
		if out.path.Prototype.Kind() == protoreflect.StringKind && singleQuoted.MatchString(text) {
			r.Console.WarnOncef("in %v, the single quotes are part of the text; only double quotes are taken off", e)
		}
		if name, ok := r.Base64Field(out.path.Prototype); ok {
			for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(`[],"`, c) }) {
				r.WarnIfEncoded(strings.TrimSpace(word), name)
			}
		}
	}
	if parts := endsInIndex.FindStringSubmatch(expr); err == nil && e.Verb == Insert && parts != nil {
		out.index, _ = strconv.Atoi(parts[2]) // it has few digits
		out.list, err = r.Compile(typ, parts[1])
	}
	if out.list != nil && !out.list.Prototype.IsList() {
		out.list = nil
	}
	return out, err
}

var (
	endsInIndex  = regexp.MustCompile(`(?s)^(.+)\[(\d{1,9})\]$`)
	singleQuoted = regexp.MustCompile(`^(\[\s*)?'[^']*'\s*($|[,\]])`)
)

func (s *script) compileUpdate(typ *dynamic.Type, p *feed.Path, expr string) (*updater, error) {
	program, err := jq.Compile(expr)
	if err == nil {
		err = program.CheckNames(p.Prototypes(), s.Output.JSON.ProtoNames.Value)
	}
	// To jq, a number must be one: "3" * 2 is "33".
	style := output.NewWriter(s.reader, s.Output).EncodeOptions(output.JSONStyle{Int64Numbers: true})
	return &updater{
		reader: s.reader, program: program, types: typ.Resolver(),
		writing: append(style, dynamic.DiscardUnknown()), reading: s.reader.FormatOptions(false),
	}, err
}

// applyTo makes the edit in b, and says in the report what it has met.
func (s *step) applyTo(b *dynamic.Builder, report *dynamic.Report) error {
	if s.Verb == Merge {
		report.Matches++
		noteReplaced(b, s.value.(*dynamic.Message), "", report)
		return b.MergeFrom(s.value).Err()
	}
	switch p := s.path.WithReport(report); {
	case s.Verb == Clear:
		b.ClearField(p)
	case s.Verb == Add:
		b.AddRepeatedField(p, s.value)
	case s.Verb == Update:
		return flatten(b.Update(p, s.updater.update).Err())
	case s.Verb == Insert && s.list != nil:
		b.InsertRepeatedField(s.list.WithReport(report), s.index, s.value)
	case s.Verb == Insert:
		return insertEach(b, p, s.value)
	case s.Verb == SetFile && !s.path.Prototype.IsValid():
		return setEach(b, p, s.value.([]byte))
	default:
		b.SetField(p, s.value)
	}
	return b.Err()
}

// setEach sets places of various types from a file, which to a message is binary.
func setEach(b *dynamic.Builder, p *dynamic.Path, content []byte) error {
	if !slices.ContainsFunc(p.Prototypes(), feed.IsMessage) {
		return b.SetField(p, content).Err()
	}
	return flatten(b.Update(p, func(match dynamic.Match) (any, error) {
		if typ := feed.TypeOf(match.Value); typ != nil {
			return typ.Decode(dynamic.Binary, content, dynamic.AllowPartial())
		}
		return content, nil
	}).Err())
}

// flatten makes one error of that of an Update and that of its function, with the whole path.
func flatten(err error) error {
	outer, ok := errors.AsType[*dynamic.Error](err)
	if !ok {
		return err
	}
	inner, ok := errors.AsType[*dynamic.Error](flatten(outer.Err))
	if !ok {
		return err
	}
	return &dynamic.Error{Path: errs.JoinPath(outer.Path, inner.Path), Offset: -1, Err: inner.Err}
}

// insertEach puts a value before each element that p matches.
func insertEach(b *dynamic.Builder, p *dynamic.Path, value any) error {
	for match, err := range b.Select(p) {
		if err != nil {
			return err
		}
		parts := endsInIndex.FindStringSubmatch(match.Path())
		if parts == nil {
			return &dynamic.Error{Path: match.Path(), Offset: -1, Err: errs.New(errs.ErrPath, "this is no element of a list. Name the one to insert before, as in list[0]")}
		}
		index, _ := strconv.Atoi(parts[2]) // it has few digits
		b.InsertRepeatedField(parts[1], index, value)
	}
	return b.Err()
}

// noteReplaced adds to the report the members of oneofs that merging in from, the
// message at a path of b, is going to clear.
func noteReplaced(b *dynamic.Builder, from *dynamic.Message, at string, report *dynamic.Report) {
	into, err := dynamic.Get[*dynamic.Message](b, cmp.Or(at, "."))
	if err != nil {
		return
	}
	for field, value := range from.Fields() {
		path := errs.JoinPath(at, string(field.Name()))
		if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			if old, _ := into.WhichOneof(string(oneof.Name())); old != nil && old != field {
				if report.Replaced == nil {
					report.Replaced = map[string]string{}
				}
				report.Replaced[errs.JoinPath(at, string(old.Name()))] = path
			}
		}
		if feed.IsMessage(value) && !field.IsExtension() {
			inner, _ := dynamic.As[*dynamic.Message](value) // it is one
			noteReplaced(b, inner, path, report)
		}
	}
}
