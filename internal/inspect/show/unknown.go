package show

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/wire"
)

// unknown writes a message's unknown fields by number, each with the remark.
func (p *printer) unknown(all *schemaless.Grouping, depth wire.Depth, remark string) {
	for i := 0; i < len(all.Groups) && !p.stopped; i++ {
		g := &all.Groups[i]
		p.group(encoding.UnknownName(g.Number, g.First[0].Data), g, depth, remark)
	}
	p.hidden("other numbers", all.OtherCount, all.OtherSize)
}

func (p *printer) group(name string, g *schemaless.Group, depth wire.Depth, remark string) {
	first := &g.First[0]
	if g.Count == 1 {
		p.record(name, first, depth, remark)
		return
	}
	kind := p.kind(first, depth)
	shown := min(p.maxScalars(g.Count, kind == schemaless.Number), len(g.First))
	if (kind == schemaless.Number || kind == schemaless.Text) && !slices.ContainsFunc(g.First[:shown], func(f schemaless.Field) bool { return f.Type != first.Type || p.kind(&f, depth) != kind }) {
		i := -1
		if name != "" {
			name += "[*]"
		}
		p.flow(Unknown, name, shown, g.Count, remark, func() {
			i++
			if kind == schemaless.Text {
				p.unknownText(&g.First[i], depth)
			} else {
				p.number(&g.First[i])
				p.remarks = p.remarks[:0] // in a list, the other readings would hide the numbers
			}
		})
		return
	}
	shown, size := min(p.maxItems(g.Count, 2), len(g.First)), g.Size
	p.lists++
	for i := 0; i < shown && !p.stopped; i++ {
		var digits [20]byte // on the stack, unlike those of strconv.Itoa
		p.record(name+"["+string(strconv.AppendInt(digits[:0], int64(i), 10))+"]", &g.First[i], depth, remark)
		size -= g.First[i].Size
	}
	p.lists--
	p.hidden(name, g.Count-shown, size)
}

// kind spares a second pass over a large message that has been outlined.
func (p *printer) kind(f *schemaless.Field, depth wire.Depth) schemaless.Kind {
	if f.Type == protowire.BytesType && len(f.Data) >= large && p.memo[memoKey{wire.Untyped, &f.Data[0], len(f.Data)}] != nil {
		return schemaless.Message
	}
	return f.Kind(depth)
}

func (p *printer) record(name string, f *schemaless.Field, depth wire.Depth, remark string) {
	kind := p.kind(f, depth)
	if kind == schemaless.Message {
		if f.IsAmbiguous(kind, depth) {
			remark = strings.TrimSuffix("or text; "+remark, "; ")
		}
		p.untyped(name, f.Data, depth.Below(), remark)
		return
	}
	p.leaf(Unknown, name, remark, func() {
		switch kind {
		case schemaless.Number:
			p.number(f)
		case schemaless.Text:
			p.unknownText(f, depth)
		default:
			p.bytes(f.Data)
			if wireType, ok := schemaless.PackedType(f.Data); ok {
				p.remarks = schemaless.AppendPacked(p.beforeRemark(), wireType, f.Data)
			}
		}
	})
}

func (p *printer) unknownText(f *schemaless.Field, depth wire.Depth) {
	p.text(f.Data)
	if f.IsAmbiguous(schemaless.Text, depth) {
		p.note("or a message")
	}
}

// number writes the likeliest reading of a number, with the others as its first remark.
func (p *printer) number(f *schemaless.Field) {
	p.open(Number)
	p.out, p.remarks = f.AppendReadings(p.out, p.remarks)
	p.close()
}

// untyped writes well-formed bytes as a message at the depth.
func (p *printer) untyped(name string, b []byte, depth wire.Depth, remark string) {
	o := p.outline(wire.Untyped, b, depth)
	p.block(Unknown, name, len(b), remark, func() { p.unknown(&o.unknown, depth, "") })
}
