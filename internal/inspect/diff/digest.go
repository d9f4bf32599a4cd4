package diff

import (
	"math"
	"slices"

	"github.com/dgryski/go-metro"

	"github.com/dynpb/dynpb/internal/wire"
)

// hashOf is the same in every run. Hashes choose the traits by which elements are paired, so a random seed would
// make the same two messages give other changes each time.
func hashOf(b []byte) uint64 { return metro.Hash64(b, 0) }

func mix(a, b uint64) uint64 {
	x := (a*0x9e3779b97f4a7c15 ^ b) * 0xff51afd7ed558ccd
	return x ^ x>>32 + 1
}

// elementDigest returns a hash of what an element means, without what the rules ignore.
// It only guides alignment, so it may miss that two elements are the same.
func (l *lists) elementDigest(e element) uint64 {
	return l.digest(e.list.field, e.side(), l.depth, nil, 0)
}

// leaves gathers the hashes of the scalars in an element, each mixed with a hash of
// the way to it, less any indexes. A message below the level counts as one scalar.
type leaves struct {
	hashes []uint64
	level  int16
}

// digest returns the hash of a value at the place. sample may be nil.
func (d *differ) digest(f *wire.Field, s side, depth wire.Depth, sample *leaves, place uint64) (hash uint64) {
	const (
		maxLeaves = 1 << 12
		// A digest is kept if it took in so many values, apart from those of kept ones.
		costly = 64
	)
	d.hashed++
	switch {
	case f.IsUntyped():
		v := s.typed(f, depth)
		return d.digest(v.Field, side{bits: v.Bits, data: v.Data, marks: s.marks}, v.Depth, sample, place)
	case f.Class != wire.Message:
		hash = d.digestScalar(f, s)
	case sample != nil && depth.Level <= sample.level:
		return d.digestMessage(f.Message, s, depth, sample, place)
	default:
		id, before := s.identity(f.Message), d.hashed
		if id.size >= costly {
			hash = d.digests[id]
		}
		if hash == 0 {
			hash = d.digestMessage(f.Message, s, depth, nil, 0)
		}
		if d.hashed-before >= costly {
			d.digests[id], d.hashed = hash, before
		}
	}
	if sample != nil && len(sample.hashes) < maxLeaves {
		sample.hashes = append(sample.hashes, mix(place, hash))
	}
	return hash
}

func (d *differ) digestScalar(f *wire.Field, s side) uint64 {
	if as := s.marks.here().as; as != nil && as.Class == wire.Float && d.tolerance > 0 {
		return uint64(len(s.data))
	}
	return hashOf(s.data) ^ d.rounded(f, s.bits)
}

func (d *differ) digestMessage(t *wire.Table, s side, depth wire.Depth, sample *leaves, place uint64) (hash uint64) {
	if d.isUntyped(t) {
		return d.digestUntyped(s, depth, sample, place)
	}
	b := s.bytes()
	if inner, payload, _ := t.Unpack(b, depth); inner != nil {
		hash = d.digest(t.Fields[0], side{data: []byte(inner.Name())}, depth, sample, place)
		return mix(hash, d.digest(inner.Self, side{data: payload, marks: s.marks.in(inner)}, depth.Below(), sample, mix(place, hash)))
	}
	var scratch [8]wire.Run
	layout := t.Scan(b, scratch[:])
	for _, run := range layout.Runs {
		f, whole := run.Field, s.marks.at(run.Field)
		if whole.isIgnored() {
			continue
		}
		for item := range run.Items(b) {
			value, step := side{bits: item.Bits, data: item.Data, marks: whole}, uint64(f.Number)
			if f.Repeated {
				value.marks = whole.item(item.Key)
			}
			if f.IsMap() {
				step = mix(step, metro.Hash64Str(item.Key.Text, 0)^item.Key.Bits)
			}
			switch {
			case value.marks.isIgnored():
			case whole.here().unordered:
				hash += mix(step, d.digest(f.Element(), value, depth.In(f), sample, mix(place, step)))
			default:
				hash = mix(hash, mix(step, d.digest(f.Element(), value, depth.In(f), sample, mix(place, step))))
			}
		}
	}
	if layout.Unknown {
		hash = mix(hash, hashOf(regular(unignored(t.AppendUnknown(nil, b), s.marks))))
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

// traits returns a sorted sample of the scalars in an element. Taking the lowest
// hashes makes like elements give like samples.
func (l *lists) traits(e element) []uint64 {
	const levels, maxTraits = 8, 32
	sample := leaves{make([]uint64, 0, 8), l.depth.Level + levels}
	l.digest(e.list.field, e.side(), l.depth, &sample, 0)
	slices.Sort(sample.hashes)
	hashes := slices.Compact(sample.hashes)
	if len(hashes) > maxTraits {
		return slices.Clone(hashes[:maxTraits])
	}
	return hashes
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
