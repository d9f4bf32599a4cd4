package print

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// wellKnown writes a type that has a JSON form of its own.
func (p *jsonPrinter) wellKnown(t *wire.Table, b []byte, runs []wire.Run, depth wire.Depth) error {
	switch t.WellKnown {
	case wire.Any:
		return p.any(t, b, depth)
	case wire.Timestamp, wire.Duration:
		return p.time(t, b)
	case wire.FieldMask:
		return p.fieldMask(t, b)
	case wire.JSONValue:
		if len(runs) == 0 {
			return errs.New(errs.ErrValue, "a google.protobuf.Value with no kind set has no JSON form")
		}
		switch f := runs[0].Field; {
		case f.Class == wire.Float:
			if bits, _ := runs[0].Value(b); math.IsNaN(f.Float(bits)) || math.IsInf(f.Float(bits), 0) {
				return errs.New(errs.ErrValue, "a google.protobuf.Value of %v has no JSON form", f.Float(bits))
			}
		case f.Enum != nil:
			if bits, _ := runs[0].Value(b); bits != 0 {
				return errs.New(errs.ErrValue, "a google.protobuf.Value whose null_value is %d has no JSON form", int64(bits))
			}
		}
	}
	// The rest stand for their one field.
	if len(runs) == 0 {
		return p.field(&wire.Run{Field: t.Fields[0]}, b, depth)
	}
	return p.field(&runs[0], b, depth)
}

func (p *jsonPrinter) any(t *wire.Table, b []byte, depth wire.Depth) error {
	url, payload := t.ReadAny(b)
	if url == "" && len(payload) == 0 {
		p.out = append(p.out, "{}"...)
		return nil
	}
	inner, err := t.OpenAny(url, payload, depth)
	// This is all that DiscardUnknown leaves of an Any of an unknown type.
	urlOnly := p.DiscardUnknown && len(payload) == 0 && errors.Is(err, errs.ErrUnresolved)
	if err != nil && !urlOnly {
		return err
	}
	p.open('{')
	p.member(`"@type"`, true)
	if err := p.string(url); err != nil || urlOnly {
		p.close('}', false)
		return err
	}
	if depth = depth.Below(); inner.WellKnown != wire.Ordinary {
		p.member(`"value"`, false)
		err = p.message(inner, payload, depth)
	} else if layout, unknown := p.scan(inner, payload, depth, false); unknown != nil {
		err = unknown
	} else {
		_, err = p.members(inner, payload, layout.Runs, depth, false)
	}
	p.close('}', false)
	return errs.PrependPath(err, inner.Self.Name)
}

func (p *jsonPrinter) time(t *wire.Table, b []byte) error {
	seconds, nanos, err := t.ReadTime(b)
	if err != nil {
		return err
	}
	p.out = append(p.out, '"')
	end := `Z"`
	if t.WellKnown == wire.Timestamp {
		p.out = time.Unix(seconds, 0).UTC().AppendFormat(p.out, "2006-01-02T15:04:05")
	} else {
		if seconds < 0 || nanos < 0 {
			p.out, seconds, nanos = append(p.out, '-'), -seconds, -nanos
		}
		p.integer(t.Fields[0], uint64(seconds))
		end = `s"`
	}
	// The fraction has no digits, or three, six or nine.
	digits := 9
	for ; digits > 0 && nanos%1000 == 0; digits -= 3 {
		nanos /= 1000
	}
	if digits > 0 {
		p.out = fmt.Appendf(p.out, ".%0*d", digits, nanos)
	}
	p.out = append(p.out, end...)
	return nil
}

func (p *jsonPrinter) fieldMask(t *wire.Table, b []byte) error {
	var paths []string
	c := t.Fields[0].Elements(b)
	for c.Next() {
		path := string(c.Data)
		words := strings.Split(path, "_")
		reversible := protoreflect.FullName(path).IsValid() && !strings.ContainsFunc(path, unicode.IsUpper)
		for i := 1; i < len(words) && reversible; i++ {
			if reversible = words[i] != "" && unicode.IsLower(rune(words[i][0])); reversible {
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
