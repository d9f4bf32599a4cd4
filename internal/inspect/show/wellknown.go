package show

import (
	"fmt"
	"math"
	"time"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// wellKnown writes a message as the one value that it stands for, if it does.
func (p *printer) wellKnown(name string, t *wire.Table, b []byte, o *outline, depth wire.Depth) bool {
	switch {
	case o.inner != nil:
		p.value(errs.JoinPath(name, o.inner.Self.Name), o.inner.Self, 0, o.payload, depth.Below())
	case t.IsTime():
		seconds, nanos, err := t.ReadTime(b)
		if err != nil {
			return false
		}
		text := time.Unix(seconds, int64(nanos)).UTC().Format(time.RFC3339Nano)
		if t.WellKnown == wire.Duration {
			text = duration(seconds, nanos)
		}
		p.word(name, Keyword, text)
	case t.WellKnown == wire.Wrapper:
		bits, data, _ := t.Fields[0].Read(b)
		p.value(name, t.Fields[0], bits, data, depth)
	case t.WellKnown == wire.JSONValue && len(o.fields) == 1:
		f := o.fields[0].Field
		bits, data := o.fields[0].Value(b)
		if f.Class == wire.Message {
			name = errs.JoinPath(name, f.Name)
		}
		p.value(name, f, bits, data, depth.In(f))
	default:
		return false
	}
	return true
}

func duration(seconds int64, nanos int32) string {
	if limit := int64(math.MaxInt64 / time.Second); -limit < seconds && seconds < limit {
		return (time.Duration(seconds)*time.Second + time.Duration(nanos)).String()
	}
	if nanos == 0 {
		return fmt.Sprintf("%ds", seconds)
	}
	return fmt.Sprintf("%d.%09ds", seconds, max(nanos, -nanos))
}
