package parse

import (
	"math/big"
	"regexp"
	"strconv"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// longInteger matches the integers that a double may not hold. None has more
// digits than this and is still finite.
var longInteger = regexp.MustCompile(`^-?\d{16,309}$`)

// checkExact refuses an integer in a google.protobuf.Value that its double would
// turn into another, as happens to ids in free-form JSON.
func (d *document) checkExact() error {
	var err *errs.Error
	o := d.outline(func(at site) bool {
		inValue := at.table == nil || at.field != nil && at.field.Message != nil && at.field.Message.WellKnown >= wire.Struct
		if at.isName || !inValue || at.end-at.start != len(at.text) || !longInteger.MatchString(at.text) {
			return true
		}
		x, _ := strconv.ParseFloat(at.text, 64)
		if printed := strconv.FormatFloat(x, 'f', -1, 64); printed != at.text && big.NewFloat(x).Text('f', 0) != at.text {
			err = errs.New(errs.ErrValue, "a google.protobuf.Value holds a double, which would turn %s into %s. Put it in quotes to keep it", brief(at.text), brief(printed))
			_ = d.place(err.Lifted("DiscardUnknown"), at.start) // it returns err
		}
		return err == nil
	})
	if err == nil {
		return nil
	}
	return errs.PrependPath(err, o.path())
}
