package dynamic

import (
	"cmp"
	"io"

	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/path"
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
	s := option.Sum(options)
	err = s.Only(option.OfJSON|option.Canonical, "fields by number")
	if err == nil {
		err = json.WriteByNumber(w, v.Unknown(), v.Depth, path.Guessed, s.Printing())
	}
	return failed("EncodeByNumber", err)
}
