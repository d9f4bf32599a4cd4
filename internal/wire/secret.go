package wire

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Redacted stands for the value of a secret field.
const Redacted = "[REDACTED]"

// IsSecret reports whether a field is marked debug_redact, or has a custom option set to
// an enum's value that is. The value of a map's entry is secret if the map is.
func (f *Field) IsSecret() (secret bool) {
	if f.valueOf != nil {
		f = f.valueOf
	}
	if f.Desc == nil {
		return false
	}
	options, _ := f.Desc.Options().(*descriptorpb.FieldOptions)
	return options != nil && (options.GetDebugRedact() || marksSecret(options.ProtoReflect()))
}

// marksSecret reports whether options hold an enum's value that is marked debug_redact.
func marksSecret(options protoreflect.Message) bool {
	marks := func(desc protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		if desc.Message() != nil {
			return marksSecret(v.Message())
		}
		value := desc.Enum().Values().ByNumber(v.Enum())
		if value == nil {
			return false
		}
		own, _ := value.Options().(*descriptorpb.EnumValueOptions)
		return own.GetDebugRedact()
	}
	for desc, v := range options.Range {
		switch {
		case desc.IsMap() || desc.Enum() == nil && desc.Message() == nil:
		case desc.IsList():
			for i := range v.List().Len() {
				if marks(desc, v.List().Get(i)) {
					return true
				}
			}
		case marks(desc, v):
			return true
		}
	}
	return false
}

// Redact returns the message b in regular form, with no byte of its secret fields. One
// that holds strings or bytes has Redacted for its only value, and any other is unset.
// With discardUnknown, it also leaves out each payload whose type is unknown.
func (t *Table) Redact(b []byte, depth Depth, discardUnknown bool) []byte {
	// In regular form, to remove a record brings no shadowed one back.
	var regular Canonical
	regular.Message(t, b, depth)
	var out Buffer
	t.redact(&out, regular.Out.Bytes(), depth, discardUnknown)
	return out.Bytes()
}

func (t *Table) redact(out *Buffer, b []byte, depth Depth, discardUnknown bool) {
	var (
		last   *Field
		secret bool
	)
	for r := range Records(b) {
		f := t.Field(r.Number())
		first := f != last
		if first {
			last, secret = f, f != nil && f.IsSecret()
		}
		switch known := f != nil && f.Accepts(b, r); {
		case secret && first && known && f.Class.IsText():
			out.Field(f, 0, []byte(Redacted))
		case secret:
		case known && f.Class == Message:
			mark := out.Begin(f)
			f.Message.redact(out, b[r.Body:r.Stop], depth.Below(), discardUnknown)
			out.End(f, mark)
		case known && t.WellKnown == Any && f.Class == Bytes:
			// A damaged payload of a known type may have secrets anywhere, and is left out.
			switch inner, payload, err := t.Unpack(b, depth); {
			case inner != nil:
				out.Field(f, 0, inner.Redact(payload, depth.Below(), discardUnknown))
			case errors.Is(err, errs.ErrUnresolved) && !discardUnknown:
				out.Add(b[r.Start:r.End])
			}
		default:
			out.Add(b[r.Start:r.End])
		}
	}
}

// pathStep matches one step of a path to a place: as(type), (extension), a name or
// a number, or else what stands in brackets.
var pathStep = regexp.MustCompile(`^\.*(?:as\(([\w.]+)\)|\(([\w.]+)\)|(\w+)|\[(?:"(?:\\.|[^"\\])*"|[^\]"])*\]+)`)

// Conceal takes out of err whatever it quotes from a secret field, and returns err. It
// follows err's path from a message of the type t, so every reader and writer is covered.
// t may be nil.
func (t *Table) Conceal(err error) error {
	if err == nil {
		return nil
	}
	e, ok := errors.AsType[*errs.Error](err)
	if !ok || t == nil || e.Line == 0 && e.Column > 0 { // that is an error in the text of a path
		return err
	}
	var secret, innermost *Field
	schema, shown := t.Schema, 0
	for at := 0; at < len(e.Path); {
		step := pathStep.FindStringSubmatch(e.Path[at:])
		if step == nil {
			break
		}
		at += len(step[0])
		var f *Field
		switch number, notNumber := strconv.ParseInt(step[3], 10, 32); {
		case step[1] != "":
			t, _ = schema.Lookup(step[1])
		case t == nil:
		case step[2] != "":
			f, _ = t.Extension(step[2])
		case notNumber == nil:
			f = t.Field(protowire.Number(number))
		case step[3] != "":
			f = t.Named(step[3])
		}
		if f != nil {
			t, innermost = f.Element().Message, f
		}
		if f != nil && secret == nil && f.IsSecret() {
			secret, shown = f, at
		}
	}
	if secret != nil {
		// Keys are values too.
		if i := strings.IndexByte(e.Path[shown:], '['); i >= 0 {
			e.Path = e.Path[:shown+i]
		}
		conceal(e, secret, innermost)
	}
	return err
}

// Conceal is Table.Conceal for an error about a value of f itself.
func (f *Field) Conceal(err error) error {
	if e, ok := errors.AsType[*errs.Error](err); ok && f.IsSecret() {
		e.Path = ""
		conceal(e, f, f)
	}
	return err
}

// conceal rewords an error about a value of the field f, which is secret or lies in it.
func conceal(e *errs.Error, secret, f *Field) {
	inner := f.Element().Message
	var cause string
	switch {
	case e.Offset >= 0 && e.Line == 0: // it is about the framing of binary input
		return
	case (e.Is(errs.ErrName) || e.Is(errs.ErrUnknownField)) && inner != nil && inner.WellKnown == Ordinary: // it is about a field's name
		return
	case e.Is(errs.ErrNotFound):
		cause = "there is no such element or key"
	case e.Is(errs.ErrValue), e.Is(errs.ErrMalformed), e.Is(errs.ErrName), e.Is(errs.ErrUnknownField):
		cause = "invalid value of type " + f.WholeTypeName()
	default:
		return
	}
	e.Text = cause + ". No more is said, since " + strs.Quote(secret.Name) + " is marked debug_redact"
}
