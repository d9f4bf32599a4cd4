package json

import (
	"cmp"
	"io"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A Guesser returns the likeliest value of the record at an offset of b, which is a message at the depth.
type Guesser func(b []byte, offset int, depth wire.Depth) tree.Value

// WriteByNumber writes checked records that no schema explains as an object, with field numbers for names.
// A number that occurs more than once is an array. Every integer is a bare number.
func WriteByNumber(w io.Writer, records []byte, depth wire.Depth, guess Guesser, options encoding.WriteOptions) error {
	options.Int64Numbers = true
	var p writer
	_, err := p.Run(w, options, func() error { return p.byNumber(records, depth, guess) })
	return err
}

func (p *writer) byNumber(records []byte, depth wire.Depth, guess Guesser) error {
	type entry struct{ number, start int32 }
	all := make([]entry, 0, 16)
	for r := range wire.Records(records) {
		all = append(all, entry{int32(r.Number()), int32(r.Start)})
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(a.number, b.number) })
	p.open('{')
	for i, e := range all {
		isFirst := i == 0 || all[i-1].number != e.number
		isLast := i == len(all)-1 || all[i+1].number != e.number
		p.item(i == 0)
		if isFirst {
			p.Out = append(encoding.AppendUnsigned(append(p.Out, '"'), uint64(e.number)), '"')
			p.colon()
		}
		if isFirst && !isLast {
			p.open('[')
			p.item(true)
		}
		var err error
		if v := guess(records, int(e.start), depth); v.IsMessage() {
			err = p.byNumber(v.Data, v.Depth, guess)
		} else {
			err = p.value(v.Field, v.Bits, v.Data, v.Depth)
		}
		if err = cmp.Or(err, p.Spill()); err != nil {
			return err
		}
		if isLast && !isFirst {
			p.close(']', false)
		}
	}
	p.close('}', len(all) == 0)
	return nil
}
