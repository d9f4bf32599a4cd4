// Package text reads and writes text format, straight to and from the wire format.
package text

import (
	"strconv"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

type reader struct {
	encoding.Reader
	// lists counts the elements so far of each list in the messages that are open.
	lists []listLength
	// hasRawPayload is set once an Any has had its payload as bytes, which may hold unknown fields.
	hasRawPayload bool
}

type listLength struct {
	number protoreflect.FieldNumber
	length int
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// Read turns a message of type t that lies at the depth into checked bytes. complete
// is as in wire.Table.Check.
func Read(t *wire.Table, src []byte, depth wire.Depth, options encoding.ReadOptions) (data []byte, complete bool, err error) {
	return ReadDocument(t, src, depth, options).Strict()
}

// ReadDocument is Read with all that AllErrors and KeepLayout add.
func ReadDocument(t *wire.Table, src []byte, depth wire.Depth, options encoding.ReadOptions) encoding.Result {
	r := readers.Get().(*reader)
	r.Start(src, false, depth, options)
	r.fields(encoding.NamesOf(t), 0, nil)
	result := r.Finish(t)
	if r.hasRawPayload && options.DiscardUnknown && result.OK {
		var err error
		if result.Data, err = tree.StripUnknown(t, result.Data, depth); err != nil {
			result = encoding.Result{Errors: append(result.Errors, err)}
		}
	}
	r.hasRawPayload = false
	readers.Put(r)
	return result
}

// mismatch moves past a value that is not what was expected.
func (r *reader) mismatch(what string) {
	at := r.Pos
	r.skip()
	r.Mismatch(at, what)
}

// message is a message being read.
type message struct {
	encoding.Frame
	// packed is the list whose record is open for more numbers, from body on.
	packed *encoding.Member
	body   int
	// lists is where the message starts in reader.lists.
	lists int
}

func (r *reader) endPacked(in *message) {
	if in.packed != nil {
		r.End(in.packed, in.body)
		in.packed = nil
	}
}

// fields reads a message up to its closer. If that is an entry of the map entryOf, it
// reports false if the key or the value was dropped.
func (r *reader) fields(names *encoding.Names, closer byte, entryOf *wire.Field) (whole bool) {
	in, faults := message{Frame: r.Open(names), lists: len(r.lists)}, len(r.Faults)
	var key []byte
	whole = true
	for !r.ended(closer) {
		at := r.Pos
		name := r.name()
		colon := r.colon()
		m, known := names.Text.Get(name)
		if m != in.packed {
			r.endPacked(&in)
		}
		switch {
		case !known:
			r.unknown(&in.Frame, string(name), at)
		case !colon && m.Class != wire.Message:
			r.expected(`":"`)
		case !m.IsMap() && !r.Field(&in.Frame, m, at):
			r.skip()
		default:
			from, start := len(r.Faults), len(r.Out)
			whole = r.field(&in, m, at) && whole
			switch {
			case entryOf == nil && len(r.Faults) > from:
				r.PrependPath(from, m.Step())
			case entryOf != nil && m.Field == entryOf.Key && len(r.Faults) == from:
				key = r.Out[start:]
			}
		}
		r.separator()
	}
	r.endPacked(&in)
	if entryOf != nil {
		if len(r.Faults) > faults {
			r.PrependPath(faults, encoding.KeyStep(entryOf, key))
		}
		r.addDefaults(&in.Frame)
	}
	r.lists = r.lists[:in.lists]
	r.Close(&in.Frame)
	return whole
}

// addDefaults gives an entry the key or the value that it lacks.
func (r *reader) addDefaults(frame *encoding.Frame) {
	for i := range frame.Names.Members {
		m := &frame.Names.Members[i]
		if frame.Has(m) {
			continue
		}
		r.Field(frame, m, r.Pos)
		switch m.Class {
		case wire.String, wire.Bytes, wire.Message:
			r.End(m, r.Begin(m))
		default:
			r.Number(m, m.DefaultBits)
		}
	}
}

// field reads what follows the name at the offset. It reports false if it has
// dropped a single value.
func (r *reader) field(in *message, m *encoding.Member, at int) bool {
	if !m.Repeated {
		if r.KeepLayout && m.Enum != nil && r.keepEnumName(&in.Frame, m, at) {
			return true
		}
		return r.value(m)
	}
	if m.Packed && in.packed == nil {
		in.packed, in.body = m, r.Begin(m)
	}
	list := len(r.lists) - 1
	for list >= in.lists && r.lists[list].number != m.Number {
		list--
	}
	if list < in.lists {
		list, r.lists = len(r.lists), append(r.lists, listLength{number: m.Number})
	}
	if r.peek() != '[' {
		r.element(&in.Frame, m, list)
		return true
	}
	for more := r.first(); more; more = r.more() {
		r.peek()
		r.element(&in.Frame, m, list)
	}
	return true
}

// element reads one entry of a map, or one value of the list that r.lists has at the index.
func (r *reader) element(frame *encoding.Frame, m *encoding.Member, list int) {
	from := len(r.Faults)
	if m.IsMap() {
		r.Entry(frame, m, r.Pos)
	}
	r.value(m)
	if len(r.Faults) > from && m.IsList() {
		r.PrependPath(from, errs.Index(r.lists[list].length))
	}
	r.lists[list].length++
}

// value appends the value at hand. It reports false if it has dropped it.
func (r *reader) value(m *encoding.Member) bool {
	if m.Class != wire.Message {
		r.hasRawPayload = r.hasRawPayload || m.IsPayload()
		return r.scalar(m)
	}
	closer := closerOf(r.peek())
	if closer == 0 {
		r.mismatch("a message of type " + m.TypeName() + " in braces" + examples[m.Message.WellKnown])
		return false
	}
	if !r.Enter() {
		return false
	}
	r.Pos++
	start, body := len(r.Out), r.Begin(m)
	var entryOf *wire.Field
	if m.IsMap() {
		entryOf = m.Field
	}
	whole := r.fields(encoding.NamesOf(m.Message), closer, entryOf)
	r.End(m, body)
	r.Leave()
	if m.IsMap() && !whole {
		r.Out = r.Out[:start]
	}
	return true
}

// examples shows the types that people may write as they do in JSON.
var examples = map[wire.WellKnown]string{
	wire.Timestamp: ", such as { seconds: 1136214245 }",
	wire.Duration:  ", such as { seconds: 1 nanos: 500000000 }",
	wire.FieldMask: `, such as { paths: "user.display_name" }`,
	wire.Wrapper:   ", with a field named value",
	wire.Any:       ", such as { [type.googleapis.com/google.protobuf.Duration] { seconds: 1 } }",
}

// unknown reads the value of a name at the offset that is no field's.
func (r *reader) unknown(frame *encoding.Frame, name string, at int) {
	t := frame.Names.Table
	switch {
	case r.Stopped():
	case t.WellKnown == wire.Any && name[0] == '[':
		r.expandedAny(frame, name[1:len(name)-1], at)
	case r.SkipReserved && !r.KeepLayout && t.Desc.ReservedNames().Has(protoreflect.Name(name)):
		r.skip()
	default:
		number, _ := strconv.Atoi(name)
		known := t.Field(protoreflect.FieldNumber(number)) != nil
		// The name is the likelier cause of any fault in what follows it.
		if known || !r.KeepLayout && !r.DiscardUnknown {
			r.Fail(at, r.NoField(t, name))
			r.skip()
			return
		}
		r.skip()
		r.Unknown(frame, nil, at, at, func() *errs.Error { return r.NoField(t, name) })
	}
}

// expandedAny reads the payload that follows a URL in brackets.
func (r *reader) expandedAny(frame *encoding.Frame, url string, at int) {
	urlField, payload := &frame.Names.Members[0], &frame.Names.Members[1]
	closer := closerOf(r.peek())
	switch {
	case frame.Has(urlField) || frame.Has(payload):
		r.Fail(at, errs.New(errs.ErrMalformed, "an Any holds one message, and this one has its type or its value already"))
		r.skip()
		return
	case closer == 0:
		r.mismatch("a message in braces")
		return
	}
	r.Field(frame, urlField, at)
	r.Bytes(urlField, strs.UnsafeBytes(url))
	r.Field(frame, payload, at)
	inner, unresolved := frame.Names.Table.Schema.ByURL(url)
	switch {
	case errs.LacksType(unresolved) && r.KeepLayout:
		r.skip()
		r.Keep(frame, nil, at)
		r.PassOver(at, unresolved)
	case inner == nil:
		r.Fail(at, unresolved)
		r.skip()
	case r.EnterPayload():
		r.Pos++
		from, body := len(r.Faults), r.Begin(payload)
		r.fields(encoding.NamesOf(inner), closer, nil)
		r.End(payload, body)
		r.LeavePayload()
		r.PrependPath(from, inner.Self.Step())
	}
}

// keepEnumName keeps the field that is named at the offset, if its value is a name
// that its enum lacks.
func (r *reader) keepEnumName(frame *encoding.Frame, m *encoding.Member, at int) bool {
	valueAt := r.Pos
	name, negative := r.word()
	if _, known := r.enumValue(m, name); known || negative || !isIdentifier(name) || m.Parent.Desc.IsMapEntry() {
		r.Pos = valueAt
		return false
	}
	r.Unknown(frame, m, at, valueAt, func() *errs.Error { return encoding.NoEnumValue(m, string(name)) })
	return true
}
