package inspect

import (
	"encoding/hex"
	"math"
	"regexp"
	"strconv"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/inspect/stats"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Datum is a value in a [Stat].
type Datum struct {
	// Value has the type of the field, except that a length is an int64 and the mean of numbers is a double.
	Value dynamic.Value
	// Size is 0, or else the size of a long string or bytes, of which Value is only the start.
	Size int

	// moment is set if the value is a number that seems to be a Unix time.
	moment time.Time
	isMean bool
}

// String writes the value for people, as [Show] does. A mean is rounded. A number is written as a time
// if its path speaks of one, and all the numbers there but zero are Unix times from 2004 to 2038.
func (d Datum) String() string {
	v := contentOf(d.Value)
	switch {
	case v.Field == nil:
		return "<nil>"
	case !d.moment.IsZero():
		return d.moment.Format("2006-01-02T15:04:05.999Z")
	case d.Size > 0:
		return show.Brief(v, show.Options{Full: true}) + "… (" + strs.Size(d.Size) + ")"
	case d.isMean && v.Field.Class == wire.Float:
		x := v.Field.Float(v.Bits)
		if size := math.Abs(x); 1000 <= size && size < 1e15 {
			return strconv.FormatFloat(x, 'f', 0, 64)
		}
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	return show.Brief(v, show.Options{Full: true})
}

// MarshalJSON writes the value as protobuf's JSON does, but with every integer as a number. Bytes
// are text if they read as text, and otherwise "0x" and hex. A value that is cut short ends in "…".
func (d Datum) MarshalJSON() ([]byte, error) {
	v := contentOf(d.Value)
	if v.Field == nil {
		return []byte("null"), nil
	}
	if !v.Field.Class.IsText() {
		return json.Write(nil, v, encoding.WriteOptions{})
	}
	text := string(v.Data)
	if !wire.IsUTF8(v.Data) || v.Field.Class == wire.Bytes && !schemaless.IsText(v.Data) {
		text = "0x" + hex.EncodeToString(v.Data)
	}
	if d.Size > 0 {
		text += "…"
	}
	return strs.AppendJSON(nil, text), nil
}

// datumOf returns an item of the field f. unit is from unixUnit.
func datumOf(f *wire.Field, item stats.Item, unit float64) (d Datum) {
	v := tree.Value{Field: f, Bits: item.Bits, Depth: wire.Top}
	switch {
	case f.Class.IsText():
		v.Bits, v.Data = 0, []byte(item.Text)
		if int(item.Size) > len(item.Text) {
			d.Size = int(item.Size)
		}
	case f.Class == wire.Message:
		var w wire.Buffer
		w.Field(f.Message.Fields[0], item.Bits, nil)
		w.Field(f.Message.Fields[1], uint64(item.Nanos), nil)
		v.Bits, v.Data = 0, w.Bytes()
	case unit == 0 || item.Bits == 0:
	case f.Class != wire.Float:
		d.moment = time.Unix(0, int64(item.Bits)*int64(1e9/unit)).UTC()
	case math.Abs(f.Float(item.Bits)) <= math.MaxFloat64:
		d.moment = time.UnixMilli(int64(math.Round(f.Float(item.Bits) / unit * 1000))).UTC()
	}
	d.Value = valueOf(&v)
	return d
}

func meanOf(r *stats.Range, unit float64) Datum {
	f, item := wire.Scalar(protoreflect.DoubleKind), stats.Item{Bits: math.Float64bits(r.Mean())}
	if r.Field.Class == wire.Message {
		// A double has no more than the microseconds of a date.
		seconds, fraction := math.Modf(r.Mean())
		if r.Field.Message.WellKnown == wire.Timestamp && fraction < 0 {
			seconds, fraction = seconds-1, fraction+1
		}
		micros := min(max(math.Round(fraction*1e6), -999_999), 999_999)
		f, item = r.Field, stats.Item{Bits: uint64(int64(seconds)), Nanos: int32(micros) * 1000}
	}
	d := datumOf(f, item, unit)
	d.isMean = true
	if unit == 1 && r.Field.Class.IsInteger() {
		d.moment = d.moment.Round(time.Second)
	}
	return d
}

var speaksOfTime = regexp.MustCompile(`(?i)time|date|stamp|_at\b`)

// unixUnit returns how many of a column's numbers make a second, if they seem to be Unix times, or else 0.
func unixUnit(path string, c *stats.Column) float64 {
	low, high := c.Range.Bounds()
	if !c.Field.Class.IsNumber() || !speaksOfTime.MatchString(path+c.Field.Name) {
		return 0
	}
	unit := schemaless.UnixUnit(high)
	if low != 0 && schemaless.UnixUnit(low) != unit {
		return 0
	}
	return unit
}
