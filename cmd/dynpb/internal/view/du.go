package view

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/errs"
)

// DuOptions say what Du lists.
type DuOptions struct {
	Options
	// Largest is how many single elements to list, or 0 for the sums by field.
	Largest int
}

// size is an inspect.Size as the command prints it.
type size struct {
	Name    string  `json:"name"`
	Path    string  `json:"path,omitempty"`
	Unknown bool    `json:"unknown,omitempty"`
	Bytes   int64   `json:"bytes"`
	Count   int64   `json:"count,omitempty"`
	Parts   []*size `json:"parts,omitempty"`
}

func sizeOf(s inspect.Size) *size {
	out := &size{Name: s.Name, Path: s.Path, Unknown: s.Path == "" && s.Count > 0, Bytes: s.Bytes, Count: s.Count}
	for _, part := range s.Parts {
		out.Parts = append(out.Parts, sizeOf(part))
	}
	return out
}

// element is one of the largest values. File and Record are set if there are several.
type element struct {
	File   string `json:"file,omitempty"`
	Record int64  `json:"record,omitempty"`
	Path   string `json:"path"`
	Label  string `json:"label,omitempty"`
	Bytes  int64  `json:"bytes"`
}

type du struct {
	DuOptions
	// messages and framing count the bytes in the messages and around them.
	messages, framing int64
	// largest holds the elements of over floor bytes.
	largest []element
	floor   int64
	// typ is that of every message, unless mixed is set.
	typ            *dynamic.Type
	mixed, streams bool
}

// Du prints which fields take the bytes of the files.
func Du(r *feed.Reader, o DuOptions, files []string) (err error) {
	d, out := du{DuOptions: o}, bufio.NewWriter(r.Console.Data())
	parts := newParts(r, o.At)
	root := inspect.Sizes[iter.Seq[*dynamic.Message]](func(yield func(*dynamic.Message) bool) {
		err = r.Files(files, parts.paths.Prepare, func(f *feed.Feed) error {
			if f.Format != form.Binary {
				r.Console.WarnOncef("%s is %v, and these are its sizes in binary format", f.Name, f.Format)
			}
			return f.Each(nil, feed.EachOptions{Serial: true}, func(it feed.Item, _ *feed.Sink) error {
				return parts.in(it.Message, func(part dynamic.Match) error {
					if !part.Value.IsMessage() {
						return fmt.Errorf("--at %s is of type %s, and only a message has parts", o.At, part.Value.TypeName())
					}
					d.add(f, it, part, len(files) > 1)
					if d.Largest == 0 {
						yield(part.Value.Message()) // Sizes takes all that there is
					}
					return nil
				})
			})
		})
	})
	if err == nil {
		err = parts.noneFound()
	}
	if err != nil {
		return err
	}
	return cmp.Or(d.print(out, r, root), out.Flush())
}

func (d *du) add(f *feed.Feed, it feed.Item, part dynamic.Match, named bool) {
	message := part.Value.Message()
	if d.typ != nil && d.typ != message.Type() {
		d.mixed = true
	}
	d.typ = message.Type()
	d.messages += int64(message.Size())
	if d.At == "" {
		d.framing += int64(it.FramingSize())
	}
	var source element
	if named {
		source.File = f.Name
	}
	if !f.Single {
		source.Record, d.streams = it.Number, true
	}
	for _, found := range inspect.Largest(message, d.Largest, d.floor) {
		d.largest = append(d.largest, element{source.File, source.Record, errs.JoinPath(part.MaskedPath(), found.Path), found.Label, found.Bytes})
	}
	if d.Largest > 0 && len(d.largest)/2 >= d.Largest {
		d.trim()
	}
}

// trim keeps the largest elements, and of equals the first.
func (d *du) trim() {
	slices.SortStableFunc(d.largest, func(a, b element) int { return cmp.Compare(b.Bytes, a.Bytes) })
	if len(d.largest) >= d.Largest {
		d.largest, d.floor = d.largest[:d.Largest], d.largest[d.Largest-1].Bytes
	}
}

func (d *du) print(out io.Writer, r *feed.Reader, root inspect.Size) error {
	bars := chart{colour: r.Console.Colour(), untyped: r.IsUntyped(d.typ)}
	if !d.Full {
		bars.minShare, bars.width = 0.01, r.Console.Columns()
	}
	if d.framing > 0 {
		root.Bytes, root.Parts = root.Bytes+d.framing, append(root.Parts, inspect.Size{Name: "(framing)", Bytes: d.framing})
		slices.SortFunc(root.Parts, func(a, b inspect.Size) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	}
	switch {
	case d.Largest > 0:
		return d.printLargest(out, bars)
	case d.JSON:
		return writeJSON(out, sizeOf(root))
	case d.typ == nil || d.mixed || bars.untyped:
		bars.print(out, sizeOf(root), cmp.Or(d.At, "."))
	default:
		bars.print(out, sizeOf(root), cmp.Or(d.At, ".")+" ("+d.typ.String()+")")
	}
	return nil
}

func (d *du) printLargest(out io.Writer, bars chart) error {
	switch {
	case d.JSON:
	case d.streams:
		bars.header(out, "record")
	default:
		bars.header(out, "")
	}
	d.trim()
	for _, e := range d.largest {
		if d.JSON {
			if err := writeJSON(out, e); err != nil {
				return err
			}
			continue
		}
		record, name := "", e.Path
		if e.Record > 0 {
			record = strconv.FormatInt(e.Record, 10)
		}
		if e.Label != "" {
			name += bars.colour.Paint(console.Faint, " ("+e.Label+")")
		}
		if e.File != "" {
			name += " in " + console.Escape(e.File)
		}
		bars.row(out, e.Bytes, d.messages+d.framing, record, name)
	}
	return nil
}
