package json

import (
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// wellKnown writes a type that has a JSON form of its own.
func (p *writer) wellKnown(t *wire.Table, b []byte, depth wire.Depth) error {
	digits, b := encoding.KeptDigits(t, b)
	names := encoding.NamesOf(t)
	parts, _, err := p.Parts(names, b)
	if err != nil {
		return err
	}
	// Most of the types stand for their one field, which may be unset.
	var part encoding.Part
	if len(parts) > 0 {
		part = parts[0]
	}
	m := &names.Members[part.Member]
	p.Release(parts)
	switch t.WellKnown {
	case wire.Any:
		return p.any(t, b, depth)
	case wire.Timestamp, wire.Duration:
		return p.time(t, b)
	case wire.FieldMask:
		return p.fieldMask(t, b)
	case wire.JSONValue:
		switch bits, _ := part.Value(m, b); {
		case part.End == 0:
			return errs.New(errs.ErrValue, "a google.protobuf.Value with no kind set has no JSON form")
		case digits != nil:
			p.Out = append(p.Out, digits...)
			return nil
		case m.Class == wire.Float && (math.IsNaN(m.Float(bits)) || math.IsInf(m.Float(bits), 0)):
			return errs.New(errs.ErrValue, "a google.protobuf.Value of %v has no JSON form", m.Float(bits))
		case m.Enum != nil && bits != 0:
			return errs.New(errs.ErrValue, "a google.protobuf.Value whose null_value is %d has no JSON form", int64(bits))
		}
	}
	return p.field(m, &part, b, depth)
}

func (p *writer) any(t *wire.Table, b []byte, depth wire.Depth) error {
	inner, payload, err := t.Unpack(b, depth)
	if inner == nil && err == nil {
		p.Out = append(p.Out, "{}"...)
		return nil
	}
	// An empty payload is all that DiscardUnknown and KeepLayout leave of an unknown type.
	unread := errs.LacksType(err) && (p.AllowUnresolved || len(payload) == 0 && (p.DiscardUnknown || p.EmitKept))
	if err != nil && !unread {
		return err
	}
	if !unread && p.EmitKept {
		if err := encoding.KeptError(t, b); err != nil {
			return err
		}
	}
	url, _ := t.ReadAny(b)
	p.open('{')
	p.member(`"`+typeName+`"`, true)
	if err := p.string(url); err != nil {
		return err
	}
	if unread {
		return p.unread(t, b, payload)
	}
	if inner.WellKnown == wire.Ordinary {
		err = p.members(encoding.NamesOf(inner), payload, depth.Below(), true)
	} else {
		p.member(`"`+valueName+`"`, false)
		err = p.message(inner, payload, depth.Below())
		p.close('}', false)
	}
	return errs.PrependPath(err, inner.Self.Step())
}

// unread finishes the object of b, an Any whose type the schema lacks.
func (p *writer) unread(t *wire.Table, b, payload []byte) (err error) {
	if err := encoding.CheckPayload(t.Fields[1], payload); err != nil {
		return err
	}
	// What was kept is the payload, as its document had it.
	p.kept(t, b, false)
	if p.AllowUnresolved && (len(payload) > 0 || !p.EmitKept) {
		p.member(`"`+bytesName+`"`, false)
		err = p.bytes(payload, false)
	}
	p.close('}', false)
	return err
}

func (p *writer) time(t *wire.Table, b []byte) error {
	seconds, nanos, err := t.ReadTime(b)
	if err != nil {
		return err
	}
	if t.WellKnown == wire.Duration {
		p.Out = appendDuration(p.Out, seconds, nanos)
		return nil
	}
	out := time.Unix(seconds, 0).UTC().AppendFormat(append(p.Out, '"'), time.RFC3339) // which has a quick way
	p.Out = append(appendNanos(out[:len(out)-len("Z")], nanos), `Z"`...)
	return nil
}

func appendDuration(out []byte, seconds int64, nanos int32) []byte {
	out = append(out, '"')
	if seconds < 0 || nanos < 0 {
		out, seconds, nanos = append(out, '-'), -seconds, -nanos
	}
	return append(appendNanos(encoding.AppendUnsigned(out, uint64(seconds)), nanos), `s"`...)
}

// appendNanos writes a fraction of no digits, or of three, six or nine.
func appendNanos(out []byte, nanos int32) []byte {
	if nanos == 0 {
		return out
	}
	point := len(out)
	out = encoding.AppendUnsigned(out, 1e9+uint64(nanos))
	out[point] = '.'
	for ; nanos%1000 == 0; nanos /= 1000 {
		out = out[:len(out)-3]
	}
	return out
}

func (p *writer) fieldMask(t *wire.Table, b []byte) error {
	var paths []string
	c := t.Fields[0].Elements(b)
	for c.Next() {
		path := string(c.Data)
		words := strings.Split(path, "_")
		reversible := isMaskPath(path) && !strings.ContainsFunc(path, unicode.IsUpper)
		for i := 1; i < len(words) && reversible; i++ {
			reversible = words[i] != "" && unicode.IsLower(rune(words[i][0]))
			if reversible {
				words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
			}
		}
		if !reversible {
			return errs.New(errs.ErrValue, "the FieldMask path %s would not read back from JSON's camel case", strs.Brief(path))
		}
		paths = append(paths, strings.Join(words, ""))
	}
	return p.string(strings.Join(paths, ","))
}
