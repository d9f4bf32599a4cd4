package tree

import "github.com/dynpb/dynpb/internal/wire"

// The methods here are reads that turn a value into the one that they find, which spares
// the copies that a chain of Get and Lookup would make.

// Enter is Get in place.
func (v *Value) Enter(f *wire.Field) (set bool) {
	n := v.Node
	if n.slot(f) != nil {
		*v, set = v.Get(f)
		return set
	}
	if f.Repeated {
		v.Field, v.Shape = f, Whole
		return true
	}
	v.Field, v.Depth, v.owned = f, v.Depth.In(f), false
	x := n.index()
	if x == nil {
		v.Bits, v.Data, set = f.Read(v.source())
		v.Node = nil
		return set
	}
	switch i := x.find(f); {
	case i < 0:
		v.Bits, v.Data, v.Node = f.DefaultBits, f.DefaultBytes, nil
		return false
	case f.Class == wire.Message && x.layout.Runs[i].End-x.layout.Runs[i].Start >= minIndexedSize:
		v.Data, v.Node = nil, x.field(f, n.src).child
	default:
		v.Bits, v.Data = x.layout.Runs[i].Value(n.src)
		v.Node = nil
	}
	return true
}

// EnterEntry is Lookup in place. If there is no such entry, v is left in no useful state.
func (v *Value) EnterEntry(key wire.Key) (ok bool) {
	f, x := v.Field, v.Node.index()
	if x == nil || v.Node.slot(f) != nil {
		*v, ok = v.Lookup(key)
		return ok
	}
	e := x.field(f, v.Node.src).entry(f, key)
	if e == nil {
		return false
	}
	v.Field, v.Bits, v.Data, v.Node = f.Value, e.Bits, e.Data, nil
	v.Depth, v.Shape, v.owned = v.Depth.In(f), Single, false
	if f.Value.Class == wire.Message {
		x.keep(v, e.Offset)
	}
	return true
}
