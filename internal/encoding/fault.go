package encoding

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Fault is an error that has yet to get its line and column.
type Fault struct {
	err *errs.Error
	at  int
}

// Stop notes a fault at the offset, and ends the reading.
func (r *Reader) Stop(at int, err *errs.Error) {
	if !r.stopped {
		r.concealStray(at, err)
		r.Faults = append(r.Faults, Fault{err, at})
	}
	r.stopped, r.Pos = true, len(r.Src)
}

// Fail notes a fault that leaves the syntax whole. Under AllErrors the reading goes
// on, so the caller must still move past the value.
func (r *Reader) Fail(at int, err *errs.Error) {
	if !r.AllErrors {
		r.Stop(at, err)
	} else if !r.stopped {
		r.concealStray(at, err)
		r.Faults, r.dropped = append(r.Faults, Fault{err, at}), true
	}
}

// Stopped reports whether the reading has ended in a fault.
func (r *Reader) Stopped() bool { return r.stopped }

// PrependPath puts a step before the paths of Faults[from:].
func (r *Reader) PrependPath(from int, step errs.Step) {
	for _, fault := range r.Faults[from:] {
		if !fault.err.Cut {
			fault.err.Prepend(step)
		}
	}
}

// KeyStep returns the step to an entry of the map f, from the record of its key. That
// is empty if the key has not been read.
func KeyStep(f *wire.Field, key []byte) errs.Step {
	if len(key) == 0 {
		return errs.Every()
	}
	return errs.Key(strs.Shorten(f.KeyText(f.ReadKey(key)), 100))
}

// TooDeep ends the reading at the limit on nesting.
func (r *Reader) TooDeep() { r.Stop(r.Pos, r.depth.Exceeded()) }

// Expected ends the reading at a fault of syntax at Pos. hint may be "".
func (r *Reader) Expected(what, hint string) {
	if r.Pos >= len(r.Src) {
		r.Stop(len(r.Src), errs.Truncated("the document ends too soon"))
		return
	}
	err := errs.New(errs.ErrMalformed, "expected %s, not %s", what, describe(r.Src[r.Pos:]))
	if hint != "" {
		err.Advice = hint + "."
	}
	r.Stop(r.Pos, err)
}

// BadUTF8 ends the reading at a byte in a string that is not UTF-8.
func (r *Reader) BadUTF8(at int) {
	r.Pos = at
	if !utf8.FullRune(r.Src[at:]) {
		r.Pos = len(r.Src)
	}
	r.Expected("text", "Save the document as UTF-8")
}

// BadEscape ends the reading at a backslash that starts no escape, in a string
// that ends at the quote.
func (r *Reader) BadEscape(at int, quote byte, why string) {
	rest := r.Src[at:]
	const longest = len(`\ud83d\ude00`)
	if len(rest) < longest && bytes.IndexByte(rest, quote) < 0 {
		r.Pos = len(r.Src)
		r.Expected("", "")
		return
	}
	_, size := utf8.DecodeRune(rest[1:])
	for size++; size < min(len(rest), len(`\U0001f600`)) && strings.IndexByte("0123456789abcdefABCDEF", rest[size]) >= 0 && strings.IndexByte("uUx4567", rest[1]) >= 0; {
		size++
	}
	r.Stop(at, errs.New(errs.ErrMalformed, "%s is not a valid escape. %s", bytes.ToValidUTF8(bytes.TrimSpace(rest[:size]), nil), why))
}

// Mismatch notes that the value from the offset to Pos is not what was expected.
func (r *Reader) Mismatch(at int, what string) {
	if r.stopped {
		return
	}
	found := r.Src[at:r.Pos]
	shown := strs.Shorten(strings.ToValidUTF8(string(strs.Prefix(found, 256)), "?"), 200)
	// What brackets hold is not quoted, since some field of it may be secret.
	switch {
	case found[0] == '{' && r.json:
		shown = "an object"
	case found[0] == '[' && r.json:
		shown = "an array"
	case found[0] == '{' || found[0] == '<':
		shown = "a message"
	case found[0] == '[':
		shown = "a list"
	case strings.Contains(shown, "\n"):
		shown = strings.TrimSpace(shown[:strings.IndexByte(shown, '\n')]) + "…"
	}
	r.Fail(at, errs.New(errs.ErrMalformed, "expected %s, not %s%s", what, shown, invisibleIn(shown)))
}

// ValueOf names what a field takes, for Mismatch.
func ValueOf(f *wire.Field) string { return "a value of type " + f.TypeName() }

// Unknown deals with the member from the offset to Pos, which the schema has no
// place for. It is kept, discarded or a fault. why says what is unknown, at whyAt. m is
// the field that it names, or nil.
func (r *Reader) Unknown(f *Frame, m *Member, at, whyAt int, why func() *errs.Error) {
	r.Keep(f, m, at)
	if !r.stopped && !r.DiscardUnknown && (r.AllErrors || !r.KeepLayout) {
		r.PassOver(whyAt, why())
	}
}

// PassOver notes that something unknown is not read. That is a fault, unless it is
// to be kept or discarded.
func (r *Reader) PassOver(at int, why *errs.Error) {
	switch {
	case r.KeepLayout:
		r.remark(at, why)
	case !r.DiscardUnknown:
		r.Fail(at, why)
	}
}

// remark notes, for AllErrors alone, something that was passed over.
func (r *Reader) remark(at int, why *errs.Error) {
	if r.AllErrors && !r.stopped {
		r.Faults = append(r.Faults, Fault{why.Lifted(""), at})
	}
}

type unknownName struct {
	table *wire.Table
	name  string
}

// NoField returns the error for a name that t lacks. It advises DiscardUnknown only
// if the name is not a likely typo.
func (r *Reader) NoField(t *wire.Table, name string) *errs.Error {
	// A large document may have one unknown name in every element.
	key := unknownName{t, name}
	if r.unknown[key] == nil {
		if r.unknown == nil {
			r.unknown = map[unknownName]*errs.Error{}
		}
		r.unknown[key] = noField(t, name, r.json).About(t.Name() + "." + name)
	}
	return new(*r.unknown[key])
}

func noField(t *wire.Table, name string, json bool) *errs.Error {
	if desc := t.Desc.Fields().ByName(protoreflect.Name(name)); desc != nil && t.Field(desc.Number()) == nil {
		return errs.New(errs.ErrMalformed, "the type of the field %s is unresolved", name)
	}
	if t.Desc.ReservedNames().Has(protoreflect.Name(name)) {
		return errs.New(errs.ErrUnknownField, "%s has no field %s any more: the name is reserved", t.Name(), strs.Brief(name)).Lifted("DiscardUnknown")
	}
	var names []string
	for _, f := range t.Fields {
		if f.Desc.IsExtension() && string(f.Desc.Name()) == name {
			return errs.New(errs.ErrUnknownField, "%s is an extension of %s. Write %s", name, t.Name(), f.TextName)
		}
		if !json && strconv.Itoa(int(f.Number)) == name {
			return errs.New(errs.ErrUnknownField, "text format takes no field by its number. Write %s", f.TextName)
		}
		names = append(names, f.TextName)
	}
	near := strs.DidYouMean(name, names)
	return unlessTypo(errs.New(errs.ErrUnknownField, "%s has no field %s%s%s", t.Name(), strs.Brief(name), invisibleIn(name), near), near)
}

// NoEnumValue is NoField for the name of an enum's value.
func NoEnumValue(m *Member, name string) *errs.Error {
	e := m.Enum
	if bits, ok := m.LooseEnumValue(name); ok {
		return errs.New(errs.ErrUnknownField, "enum %s spells %s as %s", e.Desc.FullName(), strs.Brief(name), e.Name(bits)).Lifted("LooseEnums").About(name)
	}
	names := make([]string, e.Desc.Values().Len())
	for i := range names {
		names[i] = string(e.Desc.Values().Get(i).Name())
	}
	near := strs.DidYouMean(name, names)
	return unlessTypo(errs.New(errs.ErrUnknownField, "enum %s has no value %s%s%s", e.Desc.FullName(), strs.Brief(name), invisibleIn(name), near), near).About(name)
}

func unlessTypo(err *errs.Error, near string) *errs.Error {
	if near == "" {
		err.Option = "DiscardUnknown"
	}
	return err
}

// Enum appends a number of an enum, which was read at the offset. It reports false
// if a closed enum lacks the number.
func (r *Reader) Enum(m *Member, bits uint64, at int) bool {
	ok := m.Enum.Allows(bits)
	if ok {
		r.Number(m, bits)
	} else if !r.DiscardUnknown {
		r.Fail(at, m.Enum.Undeclared(bits))
	}
	return ok
}

// errors returns the faults in the document's order, and whether there is a message
// all the same. A layout cannot be kept around a value that was dropped.
func (r *Reader) errors() (list []error, ok bool) {
	slices.SortStableFunc(r.Faults, func(a, b Fault) int { return cmp.Compare(a.at, b.at) })
	line, column, from := 1, 1, r.begin
	for _, fault := range r.Faults {
		between := r.Src[from:fault.at]
		if last := bytes.LastIndexByte(between, '\n'); last >= 0 {
			line, column, between = line+bytes.Count(between, []byte{'\n'}), 1, between[last+1:]
		}
		column, from = column+utf8.RuneCount(between), fault.at
		fault.err.Line, fault.err.Column = line, column
		list = append(list, fault.err)
	}
	return list, !r.stopped && (!r.dropped || !r.KeepLayout)
}

// describe names the word or the character that starts text.
func describe(text []byte) string {
	first, size := utf8.DecodeRune(text)
	switch {
	case first == utf8.RuneError && size == 1:
		return fmt.Sprintf("the byte 0x%02x, which is not UTF-8", text[0])
	case first == '\n' || first == '\r':
		return "the end of the line"
	case isInvisible(first):
		return nameOf(first)
	case first == '"':
		return "a string"
	}
	inWord := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("_.+-", c) }
	text = strs.Prefix(text, 80)
	if word := len(text) - len(bytes.TrimLeftFunc(text, inWord)); word > 0 {
		size = word
	}
	return strs.Brief(string(text[:size]))
}

func isInvisible(c rune) bool { return !unicode.IsPrint(c) }

// invisibleIn returns a clause that names the first invisible character of text, or "".
func invisibleIn(text string) string {
	for _, c := range text {
		if isInvisible(c) && c != '\t' {
			return ", which has " + nameOf(c)
		}
	}
	return ""
}

var characterNames = map[rune]string{
	0: "NUL", '\t': "tab", '\v': "vertical tab", '\f': "form feed", 0x1a: "Ctrl-Z", 0x1b: "escape",
	0xa0: "no-break space", 0xad: "soft hyphen", 0x200b: "zero width space", 0x200c: "zero width non-joiner",
	0x200d: "zero width joiner", 0x200e: "left-to-right mark", 0x200f: "right-to-left mark", 0x2028: "line separator",
	0x2029: "paragraph separator", 0x202f: "narrow no-break space", 0x2060: "word joiner", 0x3000: "ideographic space",
	0xfeff: "byte order mark",
}

func nameOf(c rune) string {
	text := fmt.Sprintf("the invisible character %U", c)
	if name := characterNames[c]; name != "" {
		text += " (" + name + ")"
	}
	return text
}
