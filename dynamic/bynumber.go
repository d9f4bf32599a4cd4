package dynamic

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"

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
	err = s.Only(option.OfEncode&^option.Redact, "fields by number")
	if err == nil {
		err = writeByNumber(out, v.Unknown(), v.Depth, &s)
	}
	return failed("EncodeByNumber", cmp.Or(err, out.Flush()))
}

// writeByNumber writes the checked records of a message at the depth. A failure of out shows when it is flushed.
func writeByNumber(out *bufio.Writer, records []byte, depth wire.Depth, s *option.Settings) error {
	type entry struct{ number, start int32 }
	all := make([]entry, 0, 16)
	for r := range wire.Records(records) {
		all = append(all, entry{int32(r.Number()), int32(r.Start)})
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(a.number, b.number) })
	text := append(out.AvailableBuffer(), '{')
	for i, e := range all {
		isFirst, isLast := i == 0 || all[i-1].number != e.number, i == len(all)-1 || all[i+1].number != e.number
		if i > 0 {
			text = append(text, ',')
		}
		if isFirst {
			text = append(strconv.AppendInt(append(text, '"'), int64(e.number), 10), `":`...)
		}
		if isFirst && !isLast {
			text = append(text, '[')
		}
		_, err := out.Write(text)
		switch v := path.Guessed(records, int(e.start), depth); {
		case err != nil:
		case v.IsMessage():
			err = writeByNumber(out, v.Data, v.Depth, s)
		default:
			_, err = encode(out, &v, JSON, s)
		}
		if err != nil {
			return err
		}
		if text = out.AvailableBuffer(); isLast && !isFirst {
			text = append(text, ']')
		}
	}
	_, err := out.Write(append(text, '}'))
	return err
}
