package tree

import "github.com/dynpb/dynpb/internal/wire"

// Get returns a field of the message v, or its default, and whether it is set.
// A list or a map counts as set even when it is empty.
func (v *Value) Get(f *wire.Field) (value Value, set bool) {
	value = *v
	set = value.Enter(f)
	return value, set
}

// Enter is Get that turns v into the value, which spares the copies of a chain of reads.
func (v *Value) Enter(f *wire.Field) (set bool) {
	n := v.Node
	if n != nil && n.mayHaveCell(f) {
		if c := n.findCell(f); c != nil {
			return v.enterCell(f, c)
		}
	}
	if f.Repeated {
		v.Field, v.Shape = f, Whole
		return true
	}
	v.Field, v.Depth, v.Node = f, v.Depth.In(f), nil
	if n == nil {
		v.Bits, v.Data, set = f.Read(v.Data)
		return set
	}
	x := n.found.Load()
	if x == nil {
		if x = n.newIndex(); x == nil {
			v.Bits, v.Data, set = f.Read(n.src)
			return set
		}
	}
	switch i := x.find(f); {
	case i < 0:
		v.Bits, v.Data = f.DefaultBits, f.DefaultBytes
		return false
	case x.fields[i].hasParts:
		v.Data, v.Node = nil, x.field(f, n.src).child
	default:
		v.Bits, v.Data = x.fields[i].bits, x.fields[i].data
	}
	return true
}

// enterCell is Enter for a field that has the cell c, or whose oneof has.
func (v *Value) enterCell(f *wire.Field, c *cell) (set bool) {
	v.Field = f
	v.Node, v.Data, v.Bits = c.content.Open()
	if f.Repeated {
		v.Shape = Whole
		return true
	}
	v.Depth = v.Depth.In(f)
	if !c.set || c.at != f.Index {
		v.Bits, v.Data, v.Node = f.DefaultBits, f.DefaultBytes, nil
		return false
	}
	return !f.Omits(v.Bits, v.Data) || v.Node != nil && !v.isEmpty()
}

// Default returns what the singular field f of the message v would read as if it were unset.
func (v *Value) Default(f *wire.Field) Value { return v.child(f, f.DefaultBits, f.DefaultBytes) }

// Fields yields the values of the message's set fields, by number. Each one's
// Field says which it is.
func (v *Value) Fields(yield func(Value) bool) { v.EachField(yield) }

// EachField is Fields that also reports whether the message may have unknown fields, which spares a second scan.
func (v *Value) EachField(yield func(Value) bool) (mayHaveUnknown bool) {
	var scratch [8]wire.Run
	layout := v.sourceLayout(v.Table(), scratch[:])
	n, runs := v.Node, layout.Runs
	var cells []cell
	if n != nil {
		cells = n.cells
	}
	for len(runs) > 0 || len(cells) > 0 {
		value, set := *v, true
		switch {
		case len(runs) == 0 || len(cells) > 0 && cells[0].at <= runs[0].Field.Index:
			f := n.field(&cells[0])
			set = value.enterCell(f, &cells[0]) && (!f.Repeated || !value.IsEmptyWhole())
			cells = cells[1:]
		case n.cell(runs[0].Field) != nil:
			set, runs = false, runs[1:]
		default:
			value.enterRun(&runs[0])
			runs = runs[1:]
		}
		if set && !yield(value) {
			break
		}
	}
	return layout.Unknown || n.edited()
}

// enterRun is Enter for a field whose run in the source is known.
func (v *Value) enterRun(run *wire.Run) {
	switch f := run.Field; {
	case v.Node != nil && (f.Repeated || v.Node.found.Load() != nil):
		v.Enter(f)
	case f.Repeated:
		v.Field, v.Data, v.Shape = f, v.Data[run.Start:run.End], Whole
	default:
		v.Bits, v.Data = run.Value(v.source())
		v.Field, v.Depth, v.Node = f, v.Depth.In(f), nil
	}
}

// Unwrapped returns the one field that a wrapper, a Struct, a ListValue or a Value
// stands for. It fails for any other message, and for a Value with no kind set.
func (v *Value) Unwrapped() (inner Value, ok bool) {
	switch t := v.Table(); {
	case t.WellKnown == wire.JSONValue:
		for inner := range v.Fields {
			return inner, true
		}
	case t.WellKnown.Wraps():
		inner, _ = v.Get(t.Fields[0])
		return inner, true
	}
	return Value{}, false
}

// WhichOneof returns the member that is set in the message v, or nil.
func (v *Value) WhichOneof(o *wire.Oneof) *wire.Field {
	if len(o.Fields) == 0 {
		return nil
	}
	switch c := v.Node.cell(o.Fields[0]); {
	case c == nil:
		return v.sourceMember(o)
	case c.set:
		return v.Node.field(c)
	}
	return nil
}

// Unknown returns a copy of the message's unknown fields.
func (v *Value) Unknown() []byte {
	var (
		scratch [8]wire.Run
		unknown []byte
	)
	if v.sourceLayout(v.Table(), scratch[:]).Unknown {
		unknown = v.Table().AppendUnknown(nil, v.source())
	}
	n := v.Node
	if !n.edited() {
		return unknown
	}
	unknown = without(unknown, func(r *wire.Record) bool { return n.purges(n.table.Field(r.Number())) })
	if n.more != nil {
		unknown = append(unknown, n.more.unknown...)
	}
	return unknown
}

// without returns a copy of records that lacks those to drop.
func without(records []byte, drop func(*wire.Record) bool) []byte {
	if len(records) == 0 {
		return nil
	}
	var kept []byte
	for r := range wire.Records(records) {
		if !drop(r) {
			kept = append(kept, records[r.Start:r.End]...)
		}
	}
	return kept
}
