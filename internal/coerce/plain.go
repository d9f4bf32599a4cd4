package coerce

import (
	"math"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Plain is the fast path of Converter.Single, for a value of a built-in Go type that fits the field as it is. It
// returns the bits of a number, or the text of a string or bytes. If it returns false, the caller must use Single,
// which converts the value or reports the error.
func Plain(f *wire.Field, value any) (bits uint64, text string, ok bool) {
	var n int64
	switch x := value.(type) {
	case string:
		return 0, x, f.Class == wire.String && len(x) <= wire.MaxSize && (!f.UTF8 || wire.IsUTF8(strs.UnsafeBytes(x)))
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
			return 0, "", false
		}
	case bool:
		if x {
			bits = 1
		}
		return bits, "", f.Class == wire.Bool
	case float64:
		return math.Float64bits(x), "", f.Class == wire.Float && !f.Is32()
	case float32:
		return uint64(math.Float32bits(x)), "", f.Class == wire.Float && f.Is32()
	case []byte:
		if f.Class != wire.Bytes || len(x) > wire.MaxSize {
			return 0, "", false
		}
		return 0, string(x), true
	default:
		return 0, "", false
	}
	return uint64(n), "", f.Class.IsInteger() && f.Fits(uint64(n), n < 0) && (f.Enum == nil || f.Enum.Allows(uint64(n)))
}
