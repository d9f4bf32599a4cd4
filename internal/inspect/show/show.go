// Package show writes messages for people. What it leaves out, it counts. Its
// output has no control character but newlines.
package show

import (
	"io"
	"iter"
	"math"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

const (
	// Lines is the room for one shortened message: a few screens.
	Lines = 200
	// Width is the default length of a line.
	Width = 100
)

// Options say how to write.
type Options struct {
	// Full shortens and masks nothing.
	Full      bool
	Highlight Highlight
	// Width is the length at which lines are broken, or 0 for the default.
	Width int
}

// detail is how much of a message is shown.
type detail struct {
	// items is the most elements of an outermost list. A list inside it has fewer.
	items int
	// levels is how deep messages are opened.
	levels int
}

// Write writes the fields of the message v, in the most detail that fits Lines.
func Write(w io.Writer, v *tree.Value, options Options) error {
	b, known := v.Bytes(), memo{}
	attempt := func(d detail, room int) *printer {
		p := newPrinter(options, d)
		p.room, p.memo = room, known
		if options.Full {
			p.w = w
		}
		p.root(v.Table(), b, v.Depth)
		return p
	}
	p := attempt(choose(options, func(d detail) bool { return !attempt(d, Lines).stopped }), math.MaxInt)
	p.w = w
	p.flush()
	return p.err
}

// choose shortens lists first, and then folds the deepest messages.
func choose(options Options, fits func(detail) bool) detail {
	if options.Full {
		return detail{math.MaxInt, math.MaxInt}
	}
	var d detail
	for _, items := range []int{everyItem, 48, 24, 12, 8, 5, 3} {
		d = detail{items, math.MaxInt}
		if fits(d) {
			return d
		}
	}
	d.levels = 0
	for d.levels < Lines && fits(detail{d.items, d.levels + 1}) {
		d.levels++
	}
	return d
}

// Brief returns a single value, or a list of scalars, on one line. Unless
// Options.Full is set, it stops soon after Options.Width.
func Brief(v *tree.Value, options Options) string {
	p := briefPrinter(options)
	if v.Shape == tree.Single {
		p.value("", v.Field, v.Bits, v.Bytes(), v.Depth)
	} else {
		next, stop := iter.Pull2(v.Elements)
		defer stop()
		p.flow(Name, "", v.Len(), v.Len(), "", func() {
			_, element, _ := next()
			p.scalar(v.Field, element.Bits, element.Data)
		})
	}
	if p.stopped {
		p.end(strs.Size(v.Size()))
	}
	return string(p.out)
}

// BriefUnknown is Brief for the records of one unknown field.
func BriefUnknown(g *schemaless.Group, options Options) string {
	p := briefPrinter(options)
	p.group("", g, wire.Top, "")
	return string(p.out)
}

func briefPrinter(options Options) *printer {
	p := newPrinter(options, detail{3, math.MaxInt})
	p.inline, p.first, p.memo, p.Highlight = true, true, memo{}, nil
	if options.Full {
		p.items, p.Width = math.MaxInt, math.MaxInt
	}
	return p
}
