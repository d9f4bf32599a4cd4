package feed

import (
	"errors"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// faults returns all that is wrong with a record, of which decoding has found at most
// the first. Only JSON and text can have more, and text even if it has decoded: a
// reserved name is passed over. first may be nil, and rec if first is not.
func (f *Feed) faults(rec *input.Record, first *input.Error) (faults []*input.Error) {
	if rec != nil && (f.Format == dynamic.Text || f.Format == dynamic.JSON && first != nil) {
		_, err := f.Type.Decode(f.Format, rec.Data, append(slices.Clip(f.options), dynamic.AllErrors())...)
		if joined, ok := errors.AsType[interface {
			error
			Unwrap() []error
		}](err); ok {
			for _, err := range joined.Unwrap() {
				faults = append(faults, rec.Fail(err))
			}
		}
	}
	if first == nil {
		return faults
	}
	// The first has advice that the others lack, and may come from outside the decoder.
	if i := slices.IndexFunc(faults, func(e *input.Error) bool { return e.Position == first.Position }); i >= 0 {
		faults[i] = first
		return faults
	}
	return []*input.Error{first}
}
