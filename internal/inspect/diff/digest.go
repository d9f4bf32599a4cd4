package diff

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 {
	x := (a*0x9e3779b97f4a7c15 ^ b) * 0xff51afd7ed558ccd
	return x ^ x>>32 + 1
}

// digest returns a hash of a value's meaning, without what the rules ignore.
// place is a hash of the way to it, less any indexes. The hash of each scalar
// and its place is appended to leaves, unless that is nil.
//
// It only guides alignment, so it may miss that two values are the same.
func (d *differ) digest(f *wire.Field, s side, depth wire.Depth, place uint64, leaves *[]uint64) uint64 {
	if f.Class != wire.Message {
		hash := mix(place, maphash.Bytes(seed, s.data)^d.rounded(f, s.bits))
		if leaves != nil && len(*leaves) < maxLeaves {
			*leaves = append(*leaves, hash)
		}
		return hash
	}
	t := f.Message
	if inner, payload := t.Payload(s.data, depth); inner != nil {
		place = d.digest(t.Fields[0], side{data: []byte(inner.Name())}, depth, place, leaves)
		return d.digest(inner.Self, side{data: payload, marks: s.marks.in(inner)}, depth.Below(), place, leaves)
	}
	var scratch [8]wire.Run
	hash, layout := place, t.Scan(s.data, scratch[:])
	add := func(g *wire.Field, value side, place uint64) {
		if !value.marks.isIgnored() {
			hash = mix(hash, d.digest(g.Element(), value, depth.In(g), place, leaves))
		}
	}
	for i := range layout.Runs {
		run := &layout.Runs[i]
		g := run.Field
		switch m, place := s.marks.at(g), mix(place, uint64(g.Number)); {
		case m.isIgnored():
		case g.IsMap():
			for _, e := range run.Elements(s.data).Entries(nil) {
				add(g, side{e.Bits, e.Data, m.item(e.Key)}, mix(place, maphash.String(seed, e.Key.Text)^e.Key.Bits))
			}
		case g.Repeated:
			c := run.Elements(s.data)
			for i := uint64(0); c.Next(); i++ {
				add(g, side{c.Bits, c.Data, m.item(wire.Key{Bits: i})}, place)
			}
		default:
			bits, data := run.Value(s.data)
			add(g, side{bits, data, m}, place)
		}
	}
	if layout.Unknown {
		hash = mix(hash, maphash.Bytes(seed, regular(t.AppendUnknown(nil, s.data))))
	}
	return hash
}

// rounded makes most floats that are within the tolerance the same.
func (d *differ) rounded(f *wire.Field, bits uint64) uint64 {
	switch {
	case f.Class != wire.Float:
		return bits
	case math.IsNaN(f.Float(bits)):
		return math.MaxUint64
	case d.tolerance > 0:
		return math.Float64bits(math.Round(f.Float(bits)/(16*d.tolerance)) + 0)
	}
	return bits
}

const (
	maxLeaves = 1 << 12
	maxTraits = 32
)

// traits returns a sorted sample of the scalars in an element. Taking the lowest
// hashes makes like elements give like samples.
func (l *lists) traits(e element) []uint64 {
	leaves := make([]uint64, 0, 8)
	l.digest(l.field, e.side, l.depth, 0, &leaves)
	slices.Sort(leaves)
	if leaves = slices.Compact(leaves); len(leaves) > maxTraits {
		return slices.Clone(leaves[:maxTraits])
	}
	return leaves
}

// likeness grows with the share of traits in common, and faster than it, so
// that one close pair outweighs several remote ones.
func likeness(a, b []uint64) float32 {
	common, all := 0, len(a)+len(b)
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			common, a, b = common+2, a[1:], b[1:]
		}
	}
	share := float32(common) / float32(max(all, 1))
	return 0.02 + share*share
}
