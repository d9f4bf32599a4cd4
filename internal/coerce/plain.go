package coerce

import (
	"bytes"
	"math"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Plain is Converter.Single for the commonest values: those of Go's own types that fit the
// field as they are. It puts the content in v. If it returns false, Single has the last word.
func Plain(f *wire.Field, value any, v *tree.Value) bool {
	var n int64
	switch x := value.(type) {
	case string:
		v.Data = strs.UnsafeBytes(x)
		return f.Class == wire.String && len(x) <= wire.MaxSize && (!f.UTF8 || wire.IsUTF8(v.Data))
	case int:
		n = int64(x)
	case int64:
		n = x
	case int32:
		n = int64(x)
	case uint32:
		n = int64(x)
	case uint64:
		if n = int64(x); n < 0 {
			return false
		}
	case bool:
		if x {
			v.Bits = 1
		}
		return f.Class == wire.Bool
	case float64:
		v.Bits = math.Float64bits(x)
		return f.Class == wire.Float && !f.Is32()
	case float32:
		v.Bits = uint64(math.Float32bits(x))
		return f.Class == wire.Float && f.Is32()
	case []byte:
		if f.Class != wire.Bytes || len(x) > wire.MaxSize {
			return false
		}
		v.Data = bytes.Clone(x)
		return true
	default:
		return false
	}
	v.Bits = uint64(n)
	return f.Class.IsInteger() && f.Fits(v.Bits, n < 0) && (f.Enum == nil || f.Enum.Allows(v.Bits))
}
