package dynamic

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/wire"
)

// EncodeByNumber writes the message's unknown fields as a JSON object, with field numbers for
// names. To see data that has no schema, decode it as google.protobuf.Empty and call this.
//
// Each value is what a path gives for that number. A number that occurs more than once is an
// array. The options are those for [JSON], except [Redact], since any of these fields may be secret.
func (m *Message) EncodeByNumber(w io.Writer, options ...Option) error {
	v, err := m.current()
	if err != nil || errs.IsNil(w) {
		return failed("EncodeByNumber", cmp.Or[error](err, errNil("Writer")))
	}
	s, out := option.Sum(options), bufio.NewWriterSize(w, 512)
	err = s.Only(option.OfJSON|option.Canonical, "fields by number")
	if err == nil {
		err = writeByNumber(out, v.Unknown(), v.Depth, &s, 0)
	}
	return failed("EncodeByNumber", cmp.Or(err, out.Flush()))
}

// writeByNumber writes the checked records of a message at the depth, inside so many brackets. A failure of out shows
// when it is flushed.
func writeByNumber(out *bufio.Writer, records []byte, depth wire.Depth, s *option.Settings, level int) error {
	type entry struct{ number, start int32 }
	all := make([]entry, 0, 16)
	for r := range wire.Records(records) {
		all = append(all, entry{int32(r.Number()), int32(r.Start)})
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(a.number, b.number) })
	colon := `":`
	if s.Has(option.Pretty) {
		colon = `": `
	}
	text := append(out.AvailableBuffer(), '{')
	for i, e := range all {
		isFirst, isLast := i == 0 || all[i-1].number != e.number, i == len(all)-1 || all[i+1].number != e.number
		if i > 0 {
			text = append(text, ',')
		}
		inner := level + 1
		if isFirst {
			text = append(strconv.AppendInt(append(newLine(text, s, inner), '"'), int64(e.number), 10), colon...)
		}
		if isFirst && !isLast {
			text = append(text, '[')
		}
		if !isFirst || !isLast {
			inner++
			text = newLine(text, s, inner)
		}
		_, err := out.Write(text)
		switch v := path.Guessed(records, int(e.start), depth); {
		case err != nil:
		case v.IsMessage():
			err = writeByNumber(out, v.Data, v.Depth, s, inner)
		default:
			_, err = encode(out, &v, JSON, s)
		}
		if err != nil {
			return err
		}
		if text = out.AvailableBuffer(); isLast && !isFirst {
			text = append(newLine(text, s, level+1), ']')
		}
	}
	if len(all) > 0 {
		text = newLine(text, s, level)
	}
	_, err := out.Write(append(text, '}'))
	return err
}

// newLine starts a line inside so many brackets, under Pretty.
func newLine(text []byte, s *option.Settings, level int) []byte {
	if !s.Has(option.Pretty) {
		return text
	}
	return append(append(text, '\n'), strings.Repeat("  ", level)...)
}
