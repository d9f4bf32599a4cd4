package diff

import (
	"encoding/binary"
	"fmt"
	"regexp"

	"github.com/dynpb/dynpb/internal/align"
	"github.com/dynpb/dynpb/internal/encoding"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// keyed compares two lists that have a key, in messages that lie at the depth.
func (l *lists) keyed(rule mark, a, b *column, depth wire.Depth) {
	xs, ys := a.elements(), b.elements()
	if moved := l.byKey(rule.key, xs, ys); moved > 0 && !rule.unordered {
		l.enter(tree.Step{Field: l.field})
		l.report(Change{
			Kind: Reordered, Old: a.whole(l.field, depth), New: b.whole(l.field, depth),
			Tally: Tally{Old: len(xs), New: len(ys), Differing: moved},
		})
		l.pop()
	}
}

// byKey pairs the elements that have the same key, and returns how many have moved.
// Those that share a key are paired in their order.
func (l *lists) byKey(key *path.Program, xs, ys []element) (moved int) {
	type holders struct {
		// waiting holds the elements of b that have no partner yet.
		waiting  []int
		inA, inB int
	}
	byKey := make(map[string]*holders, len(ys))
	for j, y := range ys {
		text := l.keyOf(key, y, true)
		if byKey[text] == nil {
			byKey[text] = new(holders)
		}
		h := byKey[text]
		h.waiting, h.inB = append(h.waiting, j), h.inB+1
	}
	var (
		pairs  []align.Pair
		held   = make([]*holders, len(xs))
		paired = make([]bool, len(ys))
	)
	for i, x := range xs {
		h := byKey[l.keyOf(key, x, false)]
		if h == nil {
			continue
		}
		held[i], h.inA = h, h.inA+1
		if len(h.waiting) > 0 {
			pairs = append(pairs, align.Pair{A: i, B: h.waiting[0]})
			paired[h.waiting[0]], h.waiting = true, h.waiting[1:]
		}
	}
	moved = len(pairs) - len(align.Rising(pairs))
	for i, x := range xs {
		if len(pairs) == 0 || pairs[0].A != i {
			l.unpaired(xs[i:i+1], nil)
			continue
		}
		var filter func() string
		if held[i].inA == 1 && held[i].inB == 1 {
			filter = func() string { return l.filter(key, x) }
		}
		l.pair(x, ys[pairs[0].B], filter)
		pairs = pairs[1:]
	}
	for j := range ys {
		if !paired[j] {
			l.unpaired(nil, ys[j:j+1])
		}
	}
	return moved
}

// keyOf returns a text that is the same exactly for elements with equal keys. isNew says that e is of the second message.
func (l *lists) keyOf(key *path.Program, e element, isNew bool) string {
	if l.stream != nil {
		key = l.stream.rules[e.list.field].records.key
	}
	var text []byte
	add := func(v tree.Value) bool {
		for _, item := range v.Items {
			data := item.Bytes()
			if item.IsMessage() {
				data = item.Table().EqualityKey(data)
			}
			text = append(binary.AppendUvarint(binary.AppendUvarint(text, item.Bits), uint64(len(data))), data...)
		}
		return true
	}
	if v := e.side().value(e.list.field, l.depth); key == nil {
		add(v)
	} else if err := key.Values(&v, func(match tree.Packed, _ path.Location) bool { return add(match.Value()) }); err != nil && l.err == nil {
		l.err, l.stopped = errs.PrependPath(err, l.placeOf(e, isNew)...), true
	}
	return string(text)
}

// placeOf returns the way to an element in its own message. A record of a stream is that message.
func (l *lists) placeOf(e element, isNew bool) errs.Place {
	if l.stream != nil {
		return nil
	}
	var steps []tree.Step
	for _, f := range l.frames {
		if isNew {
			steps = append(steps, f.new)
		} else {
			steps = append(steps, f.old)
		}
	}
	return tree.PlaceOf(append(steps, tree.ElementStep(l.field, int(e.index))))
}

var plainPath = regexp.MustCompile(`^[A-Za-z]\w*(\.[A-Za-z]\w*)*$`)

// filter returns the condition that names an element by its key, which holds in both messages and says
// more than an index. It returns "" if the key is not short, plain and public.
func (l *lists) filter(key *path.Program, e element) string {
	if key == nil || !plainPath.MatchString(key.String()) {
		return ""
	}
	var text string
	element := e.side().value(l.field, l.depth)
	_ = key.Select(&element, func(match tree.Packed, at path.Location) bool { // keyOf has reported any error
		v := match.Value()
		for _, step := range at.Steps() {
			if l.isSecret(step.Field) {
				return false
			}
		}
		if f := v.Field; v.Shape == tree.Single && f.Class != wire.Message && f.Class != wire.Float && !show.IsLong(f, v.Bytes()) {
			literal, _ := textformat.Write(nil, &v, encoding.WriteOptions{}) // a scalar cannot fail
			if l.dialect.IsHex(f) {
				literal = fmt.Appendf(nil, `"%x"`, v.Bytes())
			}
			text = key.String() + " == " + string(literal)
		}
		return false
	})
	// An enum's name could read as a field, and a field's as a word of the syntax.
	if _, err := (path.Dialect{Hex: l.dialect.Hex}).Compile(l.field.Parent, l.field.Name+"["+text+"]", nil); err != nil {
		return ""
	}
	return text
}
