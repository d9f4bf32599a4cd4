package view

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"unicode"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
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
	out := &size{Name: s.Name, Path: s.Path, Unknown: unicode.IsDigit(rune(s.Name[0])), Bytes: s.Bytes, Count: s.Count}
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
	c, out := du{DuOptions: o}, bufio.NewWriter(r.Console.Data())
	root := inspect.SizesSeq(func(yield func(*dynamic.Message) bool) {
		err = r.Files(files, nil, func(f *feed.Feed) error {
			if err := f.OrUntyped(); err != nil {
				return err
			}
			if f.Format != dynamic.Binary {
				r.Console.WarnOncef("%s is %v, and these are its sizes in binary format", f.Name, f.Format)
			}
			c.streams = c.streams || !f.Single
			return f.Each(out, feed.EachOptions{Serial: true}, func(it feed.Item, _ *feed.Sink) error {
				c.add(f, it, len(files) > 1)
				if c.Largest == 0 {
					yield(it.Message)
				}
				return nil
			})
		})
	})
	if err != nil {
		return err
	}
	return cmp.Or(c.print(out, r.Console, root), out.Flush())
}

func (c *du) add(f *feed.Feed, it feed.Item, named bool) {
	c.mixed, c.typ = c.mixed || c.typ != nil && c.typ != it.Message.Type(), it.Message.Type()
	c.messages, c.framing = c.messages+int64(it.Message.Size()), c.framing+int64(it.FramingSize())
	var source element
	if named {
		source.File = f.Name
	}
	if !f.Single {
		source.Record = it.Number
	}
	for _, found := range inspect.Largest(it.Message, c.Largest, c.floor) {
		c.largest = append(c.largest, element{source.File, source.Record, found.Path, found.Label, found.Bytes})
	}
	if c.Largest > 0 && len(c.largest)/2 >= c.Largest {
		c.trim()
	}
}

// trim keeps the largest elements, and of equals the first.
func (c *du) trim() {
	slices.SortStableFunc(c.largest, func(a, b element) int { return cmp.Compare(b.Bytes, a.Bytes) })
	if len(c.largest) >= c.Largest {
		c.largest, c.floor = c.largest[:c.Largest], c.largest[c.Largest-1].Bytes
	}
}

func (c *du) print(out io.Writer, con *console.Console, root inspect.Size) error {
	l := layout{colour: console.Colour(con.Colour()), untyped: c.typ.String() == untyped}
	if !c.Full {
		l.least, l.width = 0.01, con.Columns()
	}
	if c.framing > 0 {
		root.Bytes, root.Parts = root.Bytes+c.framing, append(root.Parts, inspect.Size{Name: "(framing)", Bytes: c.framing})
		slices.SortFunc(root.Parts, func(a, b inspect.Size) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	}
	switch {
	case c.Largest > 0:
		return c.printLargest(out, l)
	case c.JSON:
		return writeJSON(out, sizeOf(root))
	case c.typ == nil || c.mixed || l.untyped:
		l.print(out, sizeOf(root), ".")
	default:
		l.print(out, sizeOf(root), ". ("+c.typ.String()+")")
	}
	return nil
}

func (c *du) printLargest(out io.Writer, l layout) error {
	switch {
	case c.JSON:
	case c.streams:
		l.header(out, "record")
	default:
		l.header(out, "")
	}
	c.trim()
	for _, e := range c.largest {
		if c.JSON {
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
			name += l.colour.Paint(console.Faint, " ("+e.Label+")")
		}
		if e.File != "" {
			name += " in " + console.Escape(e.File)
		}
		l.row(out, e.Bytes, c.messages+c.framing, record, name)
	}
	return nil
}
