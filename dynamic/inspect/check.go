package inspect

import (
	"iter"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/check"
)

// Check yields all that the schema finds wrong in a message that has decoded, at
// any depth and inside each Any. Each problem has its Path, and one of these kinds:
//
//   - [dynamic.ErrRequired] for a required field that is not set, outside any Any;
//   - [dynamic.ErrUnknownField] for each record that the type does not explain;
//   - [dynamic.ErrValue] for a number that is too wide for its field, and for a value that
//     is dropped because a later record sets the same field or the same oneof;
//   - [dynamic.ErrUnresolved] for an Any whose type the schema lacks;
//   - [dynamic.ErrMalformed] or [dynamic.ErrLimit] for one with a bad payload.
//
// The damage that [dynamic.Salvage] has gone past is in Decode's error, and not here.
// A path has [*] for a key in a secret field.
func Check(m *dynamic.Message) iter.Seq[*dynamic.Error] {
	return func(yield func(*dynamic.Error) bool) {
		if v := open(m); v == nil {
			yield(failed("Check", errs.New(dynamic.ErrValue, "the Message is nil or a zero value")))
		} else {
			check.Message(v, func(err error) bool { return yield(failed("Check", err)) })
		}
	}
}
