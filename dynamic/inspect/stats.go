package inspect

import (
	"iter"
	"slices"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/stats"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Stat describes all the values at one path. It encodes as the JSON that `dynpb stats` prints.
type Stat struct {
	// Path matches the values, as graph.node[*].name does. It is "." for those that [Stats] was given.
	Path string `json:"path"`
	// Type is that of one value, or for a map that of the whole field.
	Type string `json:"type"`
	// Depth counts the Stats that this one lies inside, and IsMap is set for a whole map.
	Depth int  `json:"-"`
	IsMap bool `json:"-"`
	// Set counts the messages in which the field is set, or the map has the key, out of Of.
	Set int64 `json:"set"`
	Of  int64 `json:"of"`
	// Count is the number of values. A field that has no presence, or declares a default, has
	// a value even where it is unset. Those values are in Count and in all the figures below.
	Count int64 `json:"count"`
	// Secret is set for a secret field, and for the payload of an Any that cannot be opened.
	// Nothing more is then said of the values, or of what is inside them.
	Secret bool `json:"secret,omitempty"`

	// Lengths is for a list or a map, and includes the empty ones.
	Lengths *Range `json:"lengths,omitempty"`
	// Range is for numbers and times, and Sizes for the bytes in strings and bytes.
	Range *Range `json:"range,omitempty"`
	Sizes *Range `json:"sizes,omitempty"`
	// NotFinite counts what Range leaves out: NaN, the infinities, and times outside the range of their type.
	NotFinite int64 `json:"notFinite,omitempty"`

	// Distinct is the number of different values, and Commonest has up to ten of them. For a map
	// whose keys have no paths of their own, these, Example and the ranges are about its keys.
	Distinct  int64    `json:"distinct,omitempty"`
	Commonest []Common `json:"commonest,omitempty"`
	// Example is one of the values, and is zero or empty only if they all are.
	Example *Datum `json:"example,omitempty"`
	// Estimated is set if Distinct and the counts in Commonest are estimates, as they are beyond 1,536
	// different values. Commonest then has only the values that stand out. All else is always exact.
	Estimated bool `json:"estimated,omitempty"`

	// NeverSet names the fields that no message at this path sets. It leaves out extensions, and the
	// members of a oneof that are set at another path. The oneofs in a map's values are named for the whole map.
	NeverSet []string `json:"neverSet,omitempty"`
	// Unknown counts the unknown fields of the messages by number. Beyond 64 numbers, the rest count as 0.
	Unknown map[int32]int64 `json:"unknown,omitempty"`
	// Omitted counts the values in the messages that are not described, since there were over 16,384 paths.
	// The paths below this one then cover only a part of the data.
	Omitted int64 `json:"omitted,omitempty"`
}

// Range sums up numbers or times.
type Range struct {
	Least    Datum `json:"least"`
	Mean     Datum `json:"mean"`
	Greatest Datum `json:"greatest"`
	// Histogram has the counts of up to 16 bins. The first begins at Start, and each is Width wide.
	// For times, those two are in seconds.
	Histogram []int64 `json:"histogram"`
	Start     float64 `json:"start"`
	Width     float64 `json:"width"`
}

// Common is a value, and how often it occurs.
type Common struct {
	Value Datum `json:"value"`
	Count int64 `json:"count"`
}

// Stats profiles messages, or the values that a path has matched. It returns a Stat for each path that
// is ever set, each before those inside it. The keys of a map have paths of their own if they recur, and
// are at most 1,024. Each type among the values starts a tree of its own. Nil messages are skipped.
//
// It keeps no value, and its memory is bounded. It works on all cores, also on the lists of one
// large message, and gives the same answer on any number of them.
func Stats[V *dynamic.Message | dynamic.Value](values iter.Seq[V]) []Stat {
	if values == nil {
		return nil
	}
	roots := stats.Of(func(yield func(*tree.Value) bool) {
		for value := range values {
			var v *tree.Value
			switch value := any(value).(type) {
			case *dynamic.Message:
				v = open(value)
			case dynamic.Value:
				v = contentOf(value)
			}
			if v == nil || v.Field == nil {
				continue
			}
			for _, item := range v.Items {
				yield(&item)
			}
		}
	})
	r := statsReport{used: map[*wire.Field]bool{}}
	r.noteUsed(roots)
	for _, root := range roots {
		root.Set = root.Count
		r.add(root, ".", 0, root.Count)
	}
	return r.stats
}

type statsReport struct {
	stats []Stat
	// used has the fields that are set at any path.
	used map[*wire.Field]bool
}

func (r *statsReport) noteUsed(nodes []*stats.Node) {
	for _, n := range nodes {
		r.used[n.Field] = true
		r.noteUsed(n.Children)
	}
}

// add describes the node n, whose field could have been set in so many messages, and those below it.
func (r *statsReport) add(n *stats.Node, path string, depth int, of int64) {
	s := Stat{
		Path: path, Type: n.Field.TypeName(), Depth: depth, IsMap: n.Field.IsMap(), Set: n.Set, Of: of, Count: n.Count, Secret: n.Secret,
		Lengths: rangeOf(&n.Lengths, 0), NotFinite: n.Values.NotFinite, NeverSet: r.neverSet(n), Omitted: n.Omitted,
	}
	if s.IsMap {
		s.Type = n.Field.WholeTypeName()
	}
	if n.Kind == stats.Pooled {
		s.Of = n.Set
	}
	s.describe(&n.Values)
	for number, count := range n.Unknown {
		if s.Unknown == nil {
			s.Unknown = map[int32]int64{}
		}
		s.Unknown[int32(number)] = count
	}
	r.stats = append(r.stats, s)
	for _, child := range n.Children {
		switch {
		case child.Kind == stats.Keyed:
			r.add(child, path+"["+n.Field.KeyText(child.Key)+"]", depth+1, of)
		case child.Kind == stats.Pooled:
			r.add(child, path+"[*]", depth+1, of)
		case child.Field.IsList():
			r.add(child, errs.JoinPath(path, child.Field.Name+"[*]"), depth+1, n.Count)
		default:
			r.add(child, errs.JoinPath(path, child.Field.Name), depth+1, n.Count)
		}
	}
}

func (r *statsReport) neverSet(n *stats.Node) (names []string) {
	hasKeyedMessages := len(n.Children) > 0 && n.Children[0].Kind == stats.Keyed && n.Children[0].IsOrdinary()
	if !n.IsOrdinary() && !hasKeyedMessages || n.Omitted > 0 {
		return nil
	}
	for _, f := range n.Field.Element().Message.Fields {
		never := !hasKeyedMessages && !slices.ContainsFunc(n.Children, func(child *stats.Node) bool { return child.Field == f })
		// A key has one member of a oneof as a rule, so the others are named once, for the whole map.
		if f.Oneof != nil && len(f.Oneof.Fields) > 1 {
			never = !r.used[f] && n.Kind != stats.Keyed
		}
		if never && !f.Extension {
			names = append(names, f.Name)
		}
	}
	return names
}

func (s *Stat) describe(c *stats.Column) {
	const commonest = 10
	if c.Field == nil {
		return
	}
	unit := unixUnit(s.Path, c)
	if c.Field.Class.IsText() {
		s.Sizes = rangeOf(&c.Range, 0)
	} else {
		s.Range = rangeOf(&c.Range, unit)
	}
	s.Distinct, s.Estimated = c.Distinct()
	s.Distinct, s.Example = min(s.Distinct, s.Count), new(datumOf(c.Field, c.Example, unit))
	for _, common := range c.Commonest(commonest) {
		s.Commonest = append(s.Commonest, Common{datumOf(c.Field, common.Item, unit), common.Count})
	}
}

func rangeOf(r *stats.Range, unit float64) *Range {
	if r.Count == 0 {
		return nil
	}
	start, width, counts := r.Histogram()
	return &Range{
		Least: datumOf(r.Field, r.Least, unit), Mean: meanOf(r, unit), Greatest: datumOf(r.Field, r.Greatest, unit),
		Histogram: slices.Clone(counts), Start: start, Width: width,
	}
}
