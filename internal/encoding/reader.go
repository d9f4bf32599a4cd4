package encoding

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Reader is the half of a document's reader that does not depend on its syntax.
// The other half moves Pos through Src once, and appends each value to Out as it
// meets it. Close then puts a message's records in order, if they are not.
//
// Nothing returns an error. A fault is noted, and one that ends the reading moves
// Pos to the end, where every loop stops.
type Reader struct {
	ReadOptions
	Src []byte
	Pos int
	Out []byte
	// Faults holds what is wrong so far, with paths from the message being read.
	Faults []Fault
	// Style is noted only under KeepLayout.
	Style Style

	// dropped is set once AllErrors has gone on past a fault.
	json, stopped, dropped bool
	// begin is the offset after any byte order mark.
	begin  int
	depth  wire.Depth
	secret lastSecret
	// payloads counts the Any messages around the place being read.
	payloads       int
	spans          []span
	scratch        []byte
	kept, shadowed []int
	unknown        map[unknownName]*errs.Error
}

// Result is what a document came to.
type Result struct {
	// Data is checked bytes, if OK. Complete is as in wire.Table.Check.
	Data         []byte
	OK, Complete bool
	// Errors has one error if the reading failed, and under AllErrors any number,
	// whether it failed or not.
	Errors []error
	// Document is set under KeepLayout.
	Document *Document
}

// Strict returns the result of a reading without AllErrors.
func (r Result) Strict() (data []byte, complete bool, err error) {
	if !r.OK {
		return nil, false, r.Errors[0]
	}
	return r.Data, r.Complete, nil
}

// ByteOrderMark is what some editors put before UTF-8.
const ByteOrderMark = "\ufeff"

// Start makes r ready for a document that holds a message at the depth. It reuses
// the memory that the last Finish left.
func (r *Reader) Start(src []byte, json bool, depth wire.Depth, options ReadOptions) {
	r.ReadOptions, r.Src, r.json, r.depth = options, src, json, depth
	if len(src) >= len(ByteOrderMark) && string(src[:len(ByteOrderMark)]) == ByteOrderMark {
		r.begin, r.Pos = len(ByteOrderMark), len(ByteOrderMark)
	}
	if depth.Level > depth.Limit {
		r.TooDeep()
	}
}

// maxReused is the size of the largest buffer that is kept for the next document. A
// longer result is written where it will stay.
const maxReused = 64 << 10

// maxScratch is maxReused for the memory that puts records in order.
const maxScratch = 4 << 20

// Finish returns the result, which is of type t.
func (r *Reader) Finish(t *wire.Table) (result Result) {
	r.checkSize(0)
	result.OK = true
	if len(r.Faults) > 0 {
		result.Errors, result.OK = r.errors()
	}
	reused := r.Out[:0]
	if cap(reused) > maxReused {
		reused = nil
	}
	if result.OK {
		result.Data, result.Complete = r.Out, true
		if reused != nil || len(r.Out) < cap(r.Out)/2 {
			result.Data = bytes.Clone(r.Out)
		}
		if t.HasRequired {
			result.Complete, _ = t.Check(result.Data, r.depth) // what was written here is well formed
		}
		if r.KeepLayout {
			slices.Sort(r.shadowed)
			result.Document = &Document{
				JSON: r.json, Source: r.Src, Data: result.Data, Kept: r.kept, Shadowed: r.shadowed,
				Style: r.Style, Options: r.ReadOptions,
			}
		}
	}
	spans, scratch := r.spans[:0], r.scratch
	if cap(spans) > maxScratch/32 || cap(scratch) > maxScratch {
		spans, scratch = nil, nil
	}
	*r = Reader{Out: reused, spans: spans, scratch: scratch}
	return result
}

// Enter goes one level down, unless that is past the limit. Leave goes back up.
func (r *Reader) Enter() bool {
	if r.depth.Level >= r.depth.Limit {
		r.TooDeep()
		return false
	}
	r.depth.Level++
	return true
}

// Leave undoes an Enter that succeeded.
func (r *Reader) Leave() { r.depth.Level-- }

// EnterPayload is Enter for the payload of an Any.
func (r *Reader) EnterPayload() bool {
	r.payloads++
	return r.Enter()
}

// LeavePayload undoes an EnterPayload that succeeded.
func (r *Reader) LeavePayload() {
	r.payloads--
	r.Leave()
}

// Depth returns the depth of the message being read.
func (r *Reader) Depth() wire.Depth { return r.depth }

// MaxNesting is how many brackets may be open in a value that is skipped. A level
// of messages takes two at most.
func (r *Reader) MaxNesting() int { return MaxNesting(r.depth) }

// MaxNesting is Reader.MaxNesting under the limit of the depth.
func MaxNesting(depth wire.Depth) int { return 2*int(depth.Limit) + 4 }

// slack is room for any one tag and number.
const slack = 32

// Reserve makes room for n more bytes in Out.
func (r *Reader) Reserve(n int) {
	if cap(r.Out)-len(r.Out) < n+slack {
		r.grow(n)
	}
}

// grow takes the rest of a large document to be like its start, so that the result
// is seldom copied and has little room to spare.
func (r *Reader) grow(n int) {
	if !r.checkSize(n) {
		return
	}
	need := float64(len(r.Out)) + float64(n) + slack
	size := 2 * need
	if size > maxReused {
		// No character of a document makes more than six bytes.
		ratio := min(need/float64(r.Pos+1), 6)
		size = 1.1 * (need + ratio*float64(len(r.Src)-r.Pos))
	}
	r.Out = append(make([]byte, 0, int(min(size, math.MaxInt32))), r.Out...)
}

func (r *Reader) checkSize(more int) bool {
	size := int64(len(r.Out)) + int64(more)
	if size > wire.MaxSize {
		r.Stop(r.Pos, errs.New(errs.ErrLimit, "%v", wire.CheckSize(size)))
	}
	return size <= wire.MaxSize
}

func appendVarint(out []byte, x uint64) []byte {
	for ; x >= 0x80; x >>= 7 {
		out = append(out, byte(x)|0x80)
	}
	return append(out, byte(x))
}

// KeepsZeros reports whether KeepZeros applies at the place being read.
func (r *Reader) KeepsZeros() bool { return r.KeepZeros && r.payloads == 0 }

// Number appends a number of the member: as a record, or bare if the member is
// packed. A zero that has no presence is left out.
func (r *Reader) Number(m *Member, bits uint64) {
	r.Reserve(0)
	out := r.Out
	switch {
	case m.Packed:
	case m.Omits(bits, nil) && !r.KeepsZeros():
		return
	default:
		out = appendVarint(out, uint64(m.tag))
	}
	switch {
	case m.Wire == protowire.Fixed32Type:
		out = binary.LittleEndian.AppendUint32(out, uint32(bits))
	case m.Wire == protowire.Fixed64Type:
		out = binary.LittleEndian.AppendUint64(out, bits)
	case m.Kind == protoreflect.Sint32Kind || m.Kind == protoreflect.Sint64Kind:
		out = appendVarint(out, protowire.EncodeZigZag(int64(bits)))
	default:
		out = appendVarint(out, bits)
	}
	r.Out = out
}

// Bytes appends a record of a string or bytes, unless it is empty and has no presence.
func (r *Reader) Bytes(m *Member, data []byte) {
	if !m.Omits(0, data) || r.KeepsZeros() {
		r.Reserve(len(data))
		r.Out = append(appendVarint(appendVarint(r.Out, uint64(m.tag)), uint64(len(data))), data...)
	}
}

// Begin starts a record whose contents follow, and returns where they start.
func (r *Reader) Begin(m *Member) int {
	r.Reserve(0)
	if m.Wire == protowire.StartGroupType {
		r.Out = appendVarint(r.Out, uint64(m.tag))
	} else {
		r.Out = append(appendVarint(r.Out, uint64(m.packedTag)), 0)
	}
	return len(r.Out)
}

// End finishes the record whose contents start at body. An empty one is taken
// back if it says nothing: packed numbers, or a string or bytes without presence.
func (r *Reader) End(m *Member, body int) {
	switch size := len(r.Out) - body; {
	case m.Wire == protowire.StartGroupType:
		r.Out = appendVarint(r.Out, uint64(m.tag)+1)
	case size >= 0x80:
		more := protowire.SizeVarint(uint64(size)) - 1
		r.Reserve(more)
		r.Out = append(r.Out, make([]byte, more)...)
		copy(r.Out[body+more:], r.Out[body:body+size])
		binary.PutUvarint(r.Out[body-1:], uint64(size))
	case size == 0 && (m.Packed || m.Omits(0, nil) && !r.KeepsZeros()):
		r.Out = r.Out[:body-1-protowire.SizeVarint(uint64(m.packedTag))]
	default:
		r.Out[body-1] = byte(size)
	}
}
