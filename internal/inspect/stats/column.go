package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/apache/datasketches-go/frequencies"
	"github.com/axiomhq/hyperloglog"
	"github.com/dgryski/go-metro"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

const (
	// sketchSize is the size of the table of frequent values. It is exact while three quarters of it suffice.
	sketchSize  = 2048
	exactValues = sketchSize * 3 / 4
	// Text and other bytes that are longer than this are kept only in part.
	longText, longBytes = 100, 32
)

// Item is a value in a form of bounded size that can be compared.
type Item struct {
	// Bits is a number, the seconds of a time, or a hash of the whole of a string or bytes.
	Bits  uint64
	Nanos int32
	// Text is the start of a string or bytes that has the Size.
	Size int32
	Text string
}

func (item Item) hash() uint64 {
	x := item.Bits + uint64(item.Nanos)<<32 + 1
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}

type hasher struct{}

func (hasher) Hash(item Item) uint64 { return item.hash() }

// Column sums up single values of one field. The zero Column is empty.
//
// The sketches fail only on a size or a count that is never given here, so their errors are not looked at.
type Column struct {
	Field *wire.Field
	// Example is the first value that was not zero or empty, if there was one.
	Example Item
	// Range is that of numbers and times, or of the sizes of strings and bytes.
	Range Range
	// NotFinite counts what Range leaves out: NaN, the infinities, and times outside the range of their type.
	NotFinite int64

	frequent *frequencies.ItemsSketch[Item]
	// distinct is nil for as long as frequent is sure to have every value. It takes 16 KiB, and is good to about 1%.
	distinct *hyperloglog.Sketch
	// forgot is set if a column that was merged in had forgotten values. An empty sketch does not pass that on.
	forgot bool
}

func (c *Column) add(f *wire.Field, bits uint64, data []byte, times int64) {
	item := Item{Bits: bits}
	switch {
	case f.Class.IsText():
		item = textItem(data)
		c.Range.addCount(int64(len(data)), times)
	case f.Class == wire.Message:
		seconds, nanos, err := f.Message.ReadTime(data)
		if err != nil {
			c.NotFinite += times
			return
		}
		item = Item{Bits: uint64(seconds), Nanos: nanos}
		c.Range.add(f, item, float64(seconds)+float64(nanos)/1e9, times)
	case f.Enum != nil || f.Class == wire.Bool:
	case f.Class == wire.Signed:
		c.Range.add(f, item, float64(int64(bits)), times)
	case f.Class == wire.Unsigned:
		c.Range.add(f, item, float64(bits), times)
	case math.IsNaN(f.Float(bits)) || math.IsInf(f.Float(bits), 0):
		c.NotFinite += times
	default:
		c.Range.add(f, item, f.Float(bits), times)
	}
	c.offer(f, item)
	c.makeRoom(f, 1)
	_ = c.frequent.UpdateMany(item, times)
	if c.distinct != nil {
		c.distinct.InsertHash(item.hash())
	}
}

func (c *Column) offer(f *wire.Field, example Item) {
	if c.Example.Bits == 0 || f.Class.IsText() && c.Example.Size == 0 {
		c.Example = example
	}
}

func textItem(data []byte) Item {
	start := data
	if len(data) > longBytes && !schemaless.IsText(data) {
		start = data[:longBytes/2]
	} else if len(data) > longText {
		start = strs.Prefix(data, longText)
	}
	return Item{Bits: metro.Hash64(data, 0), Size: int32(len(data)), Text: string(start)}
}

// makeRoom starts to estimate the distinct values, if so many more could make the table forget some.
func (c *Column) makeRoom(f *wire.Field, more int) {
	if c.frequent == nil {
		c.Field = f
		c.frequent, _ = frequencies.NewFrequencyItemsSketchWithMaxMapSize[Item](sketchSize, hasher{}, nil)
	}
	if c.distinct == nil && c.frequent.GetNumActiveItems()+more > exactValues {
		c.distinct = hyperloglog.NewNoSparse()
		c.noteDistinct(c)
	}
}

// noteDistinct takes in the values of a column whose table has them all.
func (c *Column) noteDistinct(from *Column) {
	rows, _ := from.frequent.GetFrequentItems(frequencies.ErrorTypeEnum.NoFalseNegatives)
	for _, row := range rows {
		c.distinct.InsertHash(row.GetItem().hash())
	}
}

func (c *Column) merge(other *Column) {
	c.NotFinite += other.NotFinite
	if other.frequent == nil {
		return
	}
	c.Range.merge(&other.Range)
	c.offer(other.Field, other.Example)
	if other.distinct != nil {
		c.makeRoom(other.Field, sketchSize)
		_ = c.distinct.Merge(other.distinct)
	} else if c.makeRoom(other.Field, other.frequent.GetNumActiveItems()); c.distinct != nil {
		c.noteDistinct(other)
	}
	c.forgot = c.forgot || other.isEstimated()
	_, _ = c.frequent.Merge(other.frequent)
}

func (c *Column) isEstimated() bool { return c.forgot || c.frequent.GetMaximumError() > 0 }

// Distinct returns the number of different values, and whether that and the counts of Commonest are estimates.
func (c *Column) Distinct() (count int64, estimated bool) {
	if !c.isEstimated() {
		return int64(c.frequent.GetNumActiveItems()), false
	}
	return max(int64(c.distinct.Estimate()), exactValues+1), true
}

// Common is a value, and how often it occurs.
type Common struct {
	Item
	Count int64
}

// Commonest returns at most n values, the commonest first. Of estimates, it gives only those that are
// surely repeated, and at least twice their possible error.
func (c *Column) Commonest(n int) (common []Common) {
	rows, _ := c.frequent.GetFrequentItems(frequencies.ErrorTypeEnum.NoFalsePositives)
	for _, row := range rows {
		if !c.isEstimated() || row.GetLowerBound() > 1 {
			common = append(common, Common{row.GetItem(), row.GetEstimate()})
		}
	}
	slices.SortFunc(common, func(a, b Common) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Bits, b.Bits), cmp.Compare(a.Nanos, b.Nanos))
	})
	return common[:min(n, len(common))]
}
