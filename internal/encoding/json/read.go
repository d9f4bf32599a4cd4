// Package json reads and writes protobuf's JSON mapping, straight to and from
// the wire format.
package json

import (
	"strconv"
	"sync"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

type reader struct {
	encoding.Reader
	// text holds the latest string that had an escape.
	text []byte
	// standIns is as in valueWriter, if the document was made from a Go value.
	standIns map[int]any
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// Read turns a message of type t that lies at the depth into checked bytes. complete
// is as in wire.Table.Check.
func Read(t *wire.Table, src []byte, depth wire.Depth, options encoding.ReadOptions) (data []byte, complete bool, err error) {
	return ReadDocument(t, src, depth, options).Strict()
}

// ReadDocument is Read with all that AllErrors and KeepLayout add.
func ReadDocument(t *wire.Table, src []byte, depth wire.Depth, options encoding.ReadOptions) encoding.Result {
	return read(t, src, nil, depth, options)
}

func read(t *wire.Table, src []byte, standIns map[int]any, depth wire.Depth, options encoding.ReadOptions) encoding.Result {
	if err := t.Schema.CheckHex(options.Hex); err != nil {
		return encoding.Result{Errors: []error{err}}
	}
	r := readers.Get().(*reader)
	r.Start(src, true, depth, options)
	r.standIns = standIns
	r.message(t, false)
	r.standIns = nil
	r.peek()
	if r.Pos < len(src) {
		r.expected("the end of the document")
	}
	result := r.Finish(t)
	if cap(r.text) > 1<<16 {
		r.text = nil
	}
	readers.Put(r)
	return result
}

// mismatch moves past a value that is not what was expected.
func (r *reader) mismatch(what string) {
	r.peek()
	at, original := r.Pos, r.standIn()
	r.skip()
	if _, isBytes := original.([]byte); isBytes {
		r.Fail(at, errs.New(errs.ErrMalformed, "expected %s, not a []byte", what))
	} else {
		r.Mismatch(at, what)
	}
}

// message appends the contents of a message. hex says that a BytesValue is in hex.
func (r *reader) message(t *wire.Table, hex bool) {
	switch {
	case t.WellKnown != wire.Ordinary:
		r.wellKnown(encoding.NamesOf(t), hex)
	case r.peek() == '{':
		r.members(encoding.NamesOf(t), false)
	default:
		r.mismatch("an object of type " + t.Name())
	}
}

// members reads the object at hand. That of a payload also has the "@type" of its Any.
func (r *reader) members(names *encoding.Names, payload bool) {
	frame := r.Open(names)
	typed := false
	for more := r.first('}'); more; more = r.more('}') {
		name, at := r.name()
		if payload && string(name) == typeName {
			r.skipType(at, &typed)
			continue
		}
		m, known := names.JSON.Get(name)
		switch {
		case !known:
			r.unknown(&frame, string(name), at)
		case !r.Field(&frame, m, at):
			r.skip()
		default:
			if r.KeepLayout && m.JSONName(false) != m.JSONName(true) {
				r.Style.ProtoNames.Add(r.Pos, string(name) == m.TextName)
			}
			from := len(r.Faults)
			r.field(&frame, m, at)
			if len(r.Faults) > from {
				r.PrependPath(from, m.Step())
			}
		}
	}
	r.Close(&frame)
}

func (r *reader) unknown(frame *encoding.Frame, name string, at int) {
	r.skip()
	r.Unknown(frame, nil, at, at, func() *errs.Error { return r.NoField(frame.Names.Table, name) })
}

// field reads the value of a whole field, whose name is at the offset.
func (r *reader) field(frame *encoding.Frame, m *encoding.Member, at int) {
	switch c := r.peek(); {
	case c == 'n' && !m.HoldsNull() && r.word("null"):
		if r.KeepsZeros() {
			r.Fail(at, errs.New(errs.ErrValue, "in a merge, null could mean to clear the field or to leave it. Leave the field out, or clear it in a write of its own"))
		}
	case m.IsMap():
		r.entries(frame.Names, m, true)
	case m.Repeated:
		r.list(m, true)
	case m.Enum != nil && c == '"':
		valueAt := r.Pos
		if name, ok := r.enumName(m); !ok {
			r.Unknown(frame, m, at, valueAt, func() *errs.Error { return encoding.NoEnumValue(m, name) })
		}
	default:
		r.value(m)
	}
}

// list reads an array. steps says whether the path of a fault goes into it.
func (r *reader) list(m *encoding.Member, steps bool) {
	if r.peek() != '[' {
		r.mismatch("an array of " + m.TypeName())
		return
	}
	body := 0
	if m.Packed {
		body = r.Begin(m)
	}
	for i, more := 0, r.first(']'); more; i, more = i+1, r.more(']') {
		from := len(r.Faults)
		r.value(m)
		if len(r.Faults) > from && steps {
			r.PrependPath(from, errs.Index(i))
		}
	}
	if m.Packed {
		r.End(m, body)
	}
}

// entries is list for a map, which is a field of owner.
func (r *reader) entries(owner *encoding.Names, m *encoding.Member, steps bool) {
	if r.peek() != '{' {
		r.mismatch("an object for a " + m.WholeTypeName())
		return
	}
	if !r.first('}') || !r.Enter() {
		return
	}
	entry := encoding.NamesOf(m.Message).Members
	frame := r.Open(owner)
	for more := true; more; more = r.more('}') {
		name, at := r.name()
		r.Entry(&frame, m, at)
		start, from := len(r.Out), len(r.Faults)
		body := r.Begin(m)
		if !r.key(&entry[0], name, at) {
			r.Out = r.Out[:start]
			r.skip()
			continue
		}
		keyEnd := len(r.Out)
		written := r.value(&entry[1])
		if len(r.Faults) > from && steps {
			r.PrependPath(from, encoding.KeyStep(m.Field, r.Out[body:keyEnd]))
		}
		if written {
			r.End(m, body)
		} else {
			r.Out = r.Out[:start]
		}
	}
	r.Close(&frame)
	r.Leave()
}

// key appends the name at the offset as the key of an entry.
func (r *reader) key(m *encoding.Member, name []byte, at int) bool {
	var (
		bits uint64
		ok   bool
	)
	switch text := strs.UnsafeString(name); m.Class {
	case wire.String:
		r.Bytes(m, name)
		return true
	case wire.Bool:
		ok = text == "true" || text == "false"
		if text == "true" {
			bits = 1
		}
	case wire.Signed:
		n, err := strconv.ParseInt(text, 10, 64)
		bits, ok = uint64(n), err == nil && m.Fits(uint64(n), n < 0)
	default:
		n, err := strconv.ParseUint(text, 10, 64)
		bits, ok = n, err == nil && m.Fits(n, false)
	}
	if ok {
		r.Number(m, bits)
	} else {
		r.Fail(at, errs.New(errs.ErrMalformed, "expected a key of type %s, not %s", m.TypeName(), strs.Brief(string(name))))
	}
	return ok
}

// value appends one value of the member. It reports false if it has dropped it.
func (r *reader) value(m *encoding.Member) bool {
	c := r.peek()
	switch m.Class {
	case wire.Message:
		if !r.Enter() {
			return false
		}
		body := r.Begin(m)
		r.message(m.Message, len(r.Hex) > 0 && m.WrapsHex(r.Hex))
		r.End(m, body)
		r.Leave()
		return true
	case wire.String:
		if c == '"' && r.standIn() == nil {
			r.Bytes(m, r.string())
			return true
		}
	case wire.Bytes:
		return r.bytes(m, len(r.Hex) > 0 && m.IsHex(r.Hex))
	case wire.Bool:
		if r.bool(m) {
			return true
		}
	default:
		if m.Enum != nil {
			return r.enum(m)
		}
		if bits, ok := r.number(m, c); ok {
			r.Number(m, bits)
			return true
		}
	}
	r.mismatch(encoding.ValueOf(m.Field))
	return false
}
