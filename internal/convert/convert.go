package convert

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Options say what may be lost on purpose.
type Options struct{ DiscardUnknown, AllowRounding, AllowUnresolved bool }

// Convert returns the checked message b as one of the target type. The result may be b itself.
func (c *Converter) Convert(b []byte, depth wire.Depth, options Options) ([]byte, error) {
	if c.root.identical && !options.DiscardUnknown {
		return b, nil
	}
	w := writer{Converter: c, Options: options, out: wire.NewBuffer()}
	defer w.out.Release()
	if err := w.message(c.root, b, depth); err != nil {
		return nil, err
	}
	if err := wire.CheckSize(w.out.Len()); err != nil {
		return nil, err
	}
	return w.out.Copy(), nil
}

// writer is one conversion. A depth is that in the result, and is secret if either side is.
type writer struct {
	*Converter
	Options
	out *wire.Buffer
}

// errDropped stands for a value that is left out on purpose.
var errDropped = errors.New("dropped")

// lost returns the error for something that the target has no place for.
func (w *writer) lost(format string, args ...any) error {
	if w.DiscardUnknown {
		return errDropped
	}
	return errs.New(errs.ErrUnknownField, format, args...).Lifted("DiscardUnknown")
}

func (w *writer) message(p *plan, b []byte, depth wire.Depth) error {
	switch {
	case p.err != nil:
		return new(*p.err)
	case p.identical && !w.DiscardUnknown:
		w.out.Add(b)
		return nil
	case p.from.WellKnown == wire.Any:
		b, err := w.repacked(p, b, depth)
		w.out.Add(b)
		return err
	}
	var (
		scratch [8]wire.Run
		oneofs  []*wire.Field
	)
	layout := p.from.Scan(b, scratch[:])
	runs := layout.Runs
	for _, f := range p.zeros {
		if layout.Run(f).Field == nil {
			runs = append(runs, wire.Run{Field: f})
		}
	}
	// The fields are written in the order of their new numbers, which are sorted with the index of each run.
	order := make([]uint64, 0, len(scratch))
	for i := range runs {
		order = append(order, p.moves[runs[i].Field.Index].number<<32|uint64(i))
	}
	slices.Sort(order)
	for _, item := range order {
		run := &runs[uint32(item)]
		m, before := &p.moves[run.Field.Index], w.out.Len()
		if m.to == nil {
			if !m.dropped && !w.DiscardUnknown {
				return errs.PrependPath(w.lost("the new %s has no field %s", p.to.Name(), run.Field.Name), run.Field.Step())
			}
			continue
		}
		if err := w.field(m, run, b, depth); err != nil {
			return err
		}
		if m.to.Oneof == nil || len(m.to.Oneof.Fields) == 1 || w.out.Len() == before {
			continue
		}
		if i := slices.IndexFunc(oneofs, m.to.Oneof.Has); i >= 0 {
			err := errs.New(errs.ErrValue, "%s is set too, and the oneof %s of the new %s holds only one of them", oneofs[i].Name, m.to.Oneof.Name, p.to.Name())
			return errs.PrependPath(err, run.Field.Step())
		}
		oneofs = append(oneofs, m.to)
	}
	if !layout.Unknown || w.DiscardUnknown {
		return nil
	}
	unknown := p.from.AppendUnknown(nil, b)
	for r := range wire.Records(unknown) {
		if !p.keepsUnknown || p.to.Field(r.Number()) != nil {
			return w.lost("the unknown field %d of %s has no name to convert it by", r.Number(), p.from.Name())
		}
	}
	w.out.Add(unknown)
	return nil
}

// field writes a field of the message b, which lies at the depth. An empty run stands for a zero.
func (w *writer) field(m *move, run *wire.Run, b []byte, depth wire.Depth) error {
	f, g := run.Field, m.to
	if m.copies && w.copy(g, run, b) {
		return nil
	}
	inside := depth.In(g)
	inside.Secret = inside.Secret || f.IsSecret()
	if err := inside.Err(); err != nil {
		return errs.PrependPath(err, f.Step())
	}
	if !f.Repeated && m.value.method == asMessage {
		_, data := run.Value(b)
		return within(f, w.nested(&m.value, data, inside))
	}
	elements := run.Elements(b)
	switch {
	case m.missesRename:
		return errs.PrependPath(errs.New(errs.ErrValue, "it becomes a %s as a whole, so no rename can apply inside it", g.WholeTypeName()), f.Step())
	case m.value.method == throughJSON:
		depth.Secret = inside.Secret
		return errs.PrependPath(w.throughJSON(f, g, b, depth), f.Step())
	case f.IsMap():
		return w.entries(m, f, elements, inside)
	case f.Repeated && !g.Repeated && elements.Count() > 1:
		return errs.PrependPath(errs.New(errs.ErrValue, "the new %s is no list, and cannot hold %d values", g.Name, elements.Count()), f.Step())
	}
	list := wire.NewListWriter(w.out, g)
	if !f.Repeated {
		var (
			bits uint64
			data []byte
		)
		if run.End > 0 {
			bits, data = run.Value(b)
		}
		if err := w.value(&list, m, bits, data, inside); err != nil {
			return errs.PrependPath(err, f.Step())
		}
	}
	for i := 0; f.Repeated && elements.Next(); i++ {
		if err := w.value(&list, m, elements.Bits, elements.Data, inside); err != nil {
			return errs.PrependPath(err, f.Step(), errs.Index(i))
		}
	}
	list.Close()
	return nil
}

// within puts the field in the path of err, which is seldom anything but nil.
func within(f *wire.Field, err error) error {
	if err == nil {
		return nil
	}
	return errs.PrependPath(err, f.Step())
}

// copy is the fast path for values that need only the tag of g. It declines numbers that are
// packed otherwise than g says, or that lie in several records.
func (w *writer) copy(g *wire.Field, run *wire.Run, b []byte) bool {
	if g.Class.IsText() && run.Several {
		elements := run.Elements(b)
		for elements.Next() {
			w.out.Field(g, 0, elements.Data)
		}
		return true
	}
	wireType := protowire.Type(b[run.Start] & 7)
	if run.Several || g.Packed != (wireType != g.Wire) {
		return false
	}
	w.out.Tag(g, wireType)
	if wireType == protowire.BytesType {
		w.out.Inline = binary.AppendUvarint(w.out.Inline, uint64(run.Stop-run.Body))
	}
	w.out.Add(b[run.Body:run.Stop])
	return true
}

// value writes an element of a list, or the value of a singular field.
func (w *writer) value(list *wire.ListWriter, m *move, bits uint64, data []byte, depth wire.Depth) error {
	if m.value.method == asMessage {
		return w.nested(&m.value, data, depth)
	}
	bits, data, err := w.scalar(&m.value, bits, data, depth)
	if err == nil && !m.to.Omits(bits, data) {
		list.Add(bits, data)
	}
	if err == nil || errors.Is(err, errDropped) {
		return nil
	}
	return err
}

func (w *writer) nested(r *rule, data []byte, depth wire.Depth) error {
	mark := w.out.Begin(r.to)
	err := w.message(r.inner, data, depth)
	w.out.End(r.to, mark)
	return err
}

func (w *writer) entries(m *move, f *wire.Field, elements wire.Cursor, depth wire.Depth) error {
	if !w.DiscardUnknown && elements.Stray() != nil {
		return errs.PrependPath(w.lost("an entry of the map has an unknown field"), f.Step())
	}
	var scratch [8]wire.Entry
	for _, e := range elements.Entries(scratch[:]) {
		switch err := w.entry(m, &e, depth); {
		case err == nil || errors.Is(err, errDropped):
		case depth.Secret:
			return errs.PrependPath(err, f.Step(), errs.Every())
		default:
			return errs.PrependPath(err, f.Step(), f.KeyStep(e.Key))
		}
	}
	return nil
}

func (w *writer) entry(m *move, e *wire.Entry, depth wire.Depth) error {
	bits, data, err := w.scalar(&m.key, e.Key.Bits, strs.UnsafeBytes(e.Key.Text), depth)
	if err != nil {
		return err
	}
	key := wire.Key{Bits: bits, Text: strs.UnsafeString(data)}
	if m.value.method == asMessage {
		mark := w.out.BeginEntry(m.to, key)
		err = w.nested(&m.value, e.Data, depth)
		w.out.End(m.to, mark)
		return err
	}
	if bits, data, err = w.scalar(&m.value, e.Bits, e.Data, depth); err == nil {
		w.out.MapEntry(m.to, key, bits, data)
	}
	return err
}

// scalar converts a value that is no message, or is a wrapper.
func (w *writer) scalar(r *rule, bits uint64, data []byte, depth wire.Depth) (uint64, []byte, error) {
	f, g := r.from, r.to
	if r.unwraps {
		if !w.DiscardUnknown && f.Parent.AppendUnknown(nil, data) != nil {
			return 0, nil, w.lost("the %s has an unknown field", f.Parent.Name())
		}
		bits, data, _ = f.Read(data)
	}
	old, fits := tree.Value{Field: f, Bits: bits, Data: data, Depth: depth}, true
	switch r.method {
	case asInteger:
		fits = g.Fits(bits, isNegative(f, bits))
	case asUTF8:
		fits = wire.IsUTF8(data)
	case asFloat:
		var exact bool
		if bits, exact, fits = toFloat(f, g, bits); fits && !exact && !w.AllowRounding {
			return 0, nil, errs.New(errs.ErrValue, "%s would be rounded in the new %s", describe(old), g.TypeName()).Lifted("AllowRounding")
		}
	case asEnum:
		switch value, named := r.values[bits]; {
		case value.dropped:
			return 0, nil, errDropped
		case value.missing || !named && !g.Enum.Allows(bits):
			return 0, nil, w.lost("the new %s does not have %s", g.TypeName(), describe(old))
		case named:
			bits = value.bits
		}
	case asKey:
		text := string(data)
		if f.Class != wire.String {
			text = decimal(f, bits)
		}
		if bits, data = 0, []byte(text); g.Class != wire.String {
			data = nil
			bits, fits = parseKey(g, text)
		}
	}
	if !fits {
		return 0, nil, errs.New(errs.ErrValue, "%s does not fit the new %s", describe(old), g.TypeName())
	}
	if !r.wraps {
		return bits, data, nil
	}
	wrapper := wire.Buffer{Flat: true}
	if !g.Omits(bits, data) {
		wrapper.Field(g, bits, data)
	}
	return 0, wrapper.Inline, nil
}

// describe quotes a single value for an error, unless it is or may hold a secret.
func describe(v tree.Value) string {
	const longest = 60
	if !v.Depth.Secret && v.Shape == tree.Single && v.Field.Message == nil && v.Field.Class != wire.Bytes {
		if text, err := json.Write(nil, &v, encoding.WriteOptions{WholeDigits: true}); err == nil {
			return strs.Shorten(string(text), longest)
		}
	}
	return "this value of " + v.TypeName()
}

const onlyOneHas = "the Any holds a %s, which the %s schema does not define. Load the file that does"

// repacked returns the Any b with its payload converted to the type of the same name in the target's
// schema. If both schemas lack that type, the payload stays as it is. If only one does, there is no
// telling what the bytes will mean.
func (w *writer) repacked(p *plan, b []byte, depth wire.Depth) ([]byte, error) {
	url, payload := p.from.ReadAny(b)
	from, fromErr := p.from.Schema.ByURL(url)
	to, toErr := p.to.Schema.ByURL(url)
	switch {
	case from != nil && to != nil:
	case len(payload) == 0, errs.LacksType(fromErr) && errs.LacksType(toErr):
		return b, nil
	case fromErr != nil && !fromErr.LacksType:
		return nil, fromErr
	case toErr != nil && !toErr.LacksType:
		return nil, toErr
	case from != nil && len(w.renames) > 0: // they may be meant to drop a part of it
		return nil, errs.New(errs.ErrUnresolved, onlyOneHas, from.Name(), "new")
	case w.AllowUnresolved:
		return b, nil
	case from == nil:
		return nil, errs.New(errs.ErrUnresolved, onlyOneHas, to.Name(), "old").Lifted("AllowUnresolved")
	default:
		return nil, errs.New(errs.ErrUnresolved, onlyOneHas, from.Name(), "new").Lifted("AllowUnresolved")
	}
	if err := from.CheckPayload(payload, depth); err != nil {
		return nil, err
	}
	inner := writer{Converter: w.Converter, Options: w.Options, out: new(wire.Buffer)}
	if err := inner.message(w.planFor(from, to), payload, depth.Below()); err != nil {
		return nil, errs.PrependPath(err, from.Self.Step())
	}
	out := wire.Buffer{Flat: true}
	out.Field(p.to.Fields[0], 0, strs.UnsafeBytes(url))
	if inner.out.Len() > 0 {
		out.Field(p.to.Fields[1], 0, inner.out.Bytes())
	}
	if w.DiscardUnknown {
		return out.Inline, nil
	}
	return p.from.AppendUnknown(out.Inline, b), nil
}

// throughJSON writes the field f of the message b as the JSON that g then reads.
func (w *writer) throughJSON(f, g *wire.Field, b []byte, depth wire.Depth) error {
	holder := tree.Value{Field: f.Parent.Self, Data: b, Depth: depth}
	old, _ := holder.Get(f)
	var alone wire.Buffer
	old.EncodeField(&alone)
	text, err := json.WriteValue(holder.Field, 0, alone.Bytes(), depth, encoding.WriteOptions{DiscardUnknown: w.DiscardUnknown, WholeDigits: true})
	var records []byte
	if err == nil {
		options := encoding.ReadOptions{DiscardUnknown: w.DiscardUnknown, AllowRounding: w.AllowRounding, ExactFloats: !w.AllowRounding}
		text = append([]byte("{"+g.JSONName), bytes.TrimPrefix(text, []byte("{"+f.JSONName))...)
		records, _, err = json.Read(g.Parent, text, depth, options)
	}
	if cause, ok := errors.AsType[*errs.Error](err); ok {
		// The cause has a place in JSON that nobody has seen, and may quote a secret.
		err := errs.New(errs.ErrValue, "%s does not fit the new %s", describe(old), g.WholeTypeName())
		switch {
		case cause.Is(errs.ErrUnknownField):
			err.Kind, err.Option = cause.Kind, "DiscardUnknown"
		case cause.Option == "AllowRounding":
			return errs.New(errs.ErrValue, "%s would be rounded in the new %s", describe(old), g.WholeTypeName()).Lifted(cause.Option)
		}
		return err
	}
	w.out.Add(records)
	return err
}
