package tree

import (
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Packed is a frozen Value in four words, which is the most that Go keeps in registers. It is the form in which
// values are handed to users. Their loops pass each value on several times, and to copy a larger struct that has just
// been written stalls the processor for longer than a read takes.
type Packed struct {
	_       [0]func() // == would compare addresses, so it must not compile
	Field   *wire.Field
	content strs.Union[Node]
	// place has the Depth, the Shape and the mark of If.
	place uint64
}

// These are the positions of the bits in Packed.place, after those of the level. If the limit followed the level, the
// compiler would load both at once, and so stall.
const secretShift, absentShift, shapeShift, limitShift = 16, 17, 24, 32

// Pack returns v, which must be frozen.
func (v *Value) Pack() Packed {
	place := uint64(uint16(v.Depth.Level)) | uint64(uint16(v.Depth.Limit))<<limitShift | uint64(v.Shape)<<shapeShift
	if v.Depth.Secret {
		place |= 1 << secretShift
	}
	return Packed{Field: v.Field, content: strs.UnionOf(v.Node, v.Data, v.Bits), place: place}
}

// With returns another value of p's field and depth.
func (p Packed) With(bits uint64, data []byte) Packed {
	p.content = strs.UnionOf[Node](nil, data, bits)
	return p
}

// From returns p at its depth in a message at d. p must have its depth in a message at the zero Depth.
func (p Packed) From(d wire.Depth) Packed {
	p.place += uint64(uint16(d.Level)) | uint64(uint16(d.Limit))<<limitShift
	if d.Secret {
		p.place |= 1 << secretShift
	}
	return p
}

// If returns p, marked as the default of a place that does not exist unless exists is set.
func (p Packed) If(exists bool) Packed {
	if !exists {
		p.place |= 1 << absentShift
	}
	return p
}

// Exists is false if p has the mark of If.
func (p Packed) Exists() bool { return p.place&(1<<absentShift) == 0 }

// Shape returns that of the Value.
func (p Packed) Shape() Shape { return Shape(p.place >> shapeShift) }

// Into makes v the Value.
func (p Packed) Into(v *Value) {
	v.Field, v.Shape = p.Field, p.Shape()
	v.Node, v.Data, v.Bits = p.content.Open()
	v.Depth.Level, v.Depth.Limit, v.Depth.Secret = int16(p.place), int16(p.place>>limitShift), p.place&(1<<secretShift) != 0
}

// Value returns the Value. Where speed matters, Into spares a copy.
func (p Packed) Value() (v Value) {
	p.Into(&v)
	return v
}
