package stats

import (
	"cmp"
	"math"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/wire"
)

// Bins is the most bins that a histogram has.
const Bins = 16

// sumScale keeps a sum of the largest doubles finite. It is a power of two, so it rounds nothing.
const sumScale = 0x1p-64

// Range sums up finite numbers, or times. The zero Range is empty.
//
// Its histogram is exact. The width of the bins is a power of two, and their edges are multiples of
// that. So when the range outgrows the bins, each old bin falls wholly inside a new one.
type Range struct {
	// Field is the type of Least and Greatest.
	Field           *wire.Field
	Least, Greatest Item
	Count           int64

	low, high, sum float64
	// bins[i] counts the numbers from (first+i) × 2^exponent on. scale is 2^-exponent.
	bins     [Bins]int64
	first    int64
	exponent int
	scale    float64
}

var countField = wire.Scalar(protoreflect.Int64Kind)

// addCount adds a length or a size.
func (r *Range) addCount(n, times int64) {
	x := float64(n)
	if r.Count == 0 || x < r.low || x > r.high {
		r.include(countField, Item{Bits: uint64(n)}, x)
	}
	r.count(x, times)
}

// add adds an item of f, which is about the number x.
func (r *Range) add(f *wire.Field, item Item, x float64, times int64) {
	if r.Count == 0 || x <= r.low || x >= r.high {
		r.include(f, item, x)
	}
	r.count(x, times)
}

// count adds a number that lies within the range.
func (r *Range) count(x float64, times int64) {
	r.Count, r.sum = r.Count+times, r.sum+x*sumScale*float64(times)
	r.bins[clampBin(r.index(x)-r.first)] += times
}

func (r *Range) index(x float64) int64 { return int64(math.Floor(x * r.scale)) }

// clampBin allows for a negative number that is so small beside the others that it scales to zero.
func clampBin(i int64) int64 { return min(max(i, 0), Bins-1) }

// include widens the range to take in an item.
func (r *Range) include(f *wire.Field, item Item, x float64) {
	switch {
	case r.Field == nil:
		r.Field, r.Least, r.Greatest, r.low, r.high, r.exponent = f, item, item, x, x, -1000
		if f.Class.IsInteger() {
			r.exponent = 0
		}
	case r.compare(item, r.Least) < 0:
		r.Least, r.low = item, x
	case r.compare(item, r.Greatest) > 0:
		r.Greatest, r.high = item, x
	default:
		return
	}
	const digits = 53
	old := *r
	_, magnitude := math.Frexp(max(-r.low, r.high, math.SmallestNonzeroFloat64))
	for r.exponent = max(r.exponent, magnitude-digits); ; r.exponent++ {
		r.scale = math.Ldexp(1, -r.exponent)
		if r.first = r.index(r.low); r.index(r.high)-r.first < Bins {
			break
		}
	}
	r.bins = [Bins]int64{}
	r.addBins(&old)
}

// compare orders two items exactly, which their doubles do not.
func (r *Range) compare(a, b Item) int {
	switch f := r.Field; f.Class {
	case wire.Unsigned:
		return cmp.Compare(a.Bits, b.Bits)
	case wire.Float:
		return cmp.Compare(f.Float(a.Bits), f.Float(b.Bits))
	}
	return cmp.Or(cmp.Compare(int64(a.Bits), int64(b.Bits)), cmp.Compare(a.Nanos, b.Nanos))
}

// addBins adds the bins of a range that lies within r.
func (r *Range) addBins(other *Range) {
	for i, count := range other.bins {
		r.bins[clampBin((other.first+int64(i))>>(r.exponent-other.exponent)-r.first)] += count
	}
}

func (r *Range) merge(other *Range) {
	if other.Count > 0 {
		r.include(other.Field, other.Least, other.low)
		r.include(other.Field, other.Greatest, other.high)
		r.Count, r.sum = r.Count+other.Count, r.sum+other.sum
		r.addBins(other)
	}
}

// Bounds returns the least and the greatest number as doubles. A time is in seconds.
func (r *Range) Bounds() (low, high float64) { return r.low, r.high }

// Mean returns the mean, which for times is in seconds.
func (r *Range) Mean() float64 { return min(max(r.sum/float64(r.Count)/sumScale, r.low), r.high) }

// Histogram returns the counts of the bins from that of the least number to that of the greatest.
func (r *Range) Histogram() (start, width float64, counts []int64) {
	start = max(math.Ldexp(float64(r.first), r.exponent), -math.MaxFloat64)
	return start, math.Ldexp(1, r.exponent), r.bins[:r.index(r.high)-r.first+1]
}
