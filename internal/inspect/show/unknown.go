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
func (p *printer) unknown(o *outline, depth wire.Depth, remark string) {
	for i := 0; i < len(o.unknown) && !p.stopped; i++ {
		p.group(encoding.UnknownName(o.unknown[i].Number, o.unknown[i].First[0].Data), &o.unknown[i], depth, remark)
	}
	p.hidden("other numbers", o.others.Count, o.others.Size)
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
		p.flow(Unknown, name, shown, g.Count, remark, func() string {
			i++
			if kind == schemaless.Text {
				return p.unknownText(&g.First[i], depth)
			}
			// In a list, the other readings would hide the numbers.
			p.number(&g.First[i])
			return ""
		})
		return
	}
	shown, size := min(p.maxItems(g.Count, 2), len(g.First)), g.Size
	p.lists++
	for i := 0; i < shown && !p.stopped; i++ {
		p.record(name+"["+strconv.Itoa(i)+"]", &g.First[i], depth, remark)
		size -= g.First[i].Size
	}
	p.lists--
	p.hidden(name, g.Count-shown, size)
}

// kind spares a second pass over a large message that has been outlined.
func (p *printer) kind(f *schemaless.Field, depth wire.Depth) schemaless.Kind {
	if f.Type == protowire.BytesType && len(f.Data) > 0 && p.memo[memoKey{wire.Untyped, &f.Data[0], len(f.Data)}] != nil {
		return schemaless.Message
	}
	return f.Kind(depth)
}

func (p *printer) record(name string, f *schemaless.Field, depth wire.Depth, remark string) {
	kind := p.kind(f, depth)
	if kind == schemaless.Message {
		if f.IsAmbiguous(depth) {
			remark = joinRemarks("or text", remark)
		}
		p.untyped(name, f.Data, depth.Below(), remark)
		return
	}
	p.leaf(Unknown, name, func() string {
		switch kind {
		case schemaless.Number:
			return p.number(f)
		case schemaless.Text:
			return p.unknownText(f, depth)
		}
		return joinRemarks(p.bytes(f.Data), schemaless.Packed(f.Data))
	}, remark)
}

func (p *printer) unknownText(f *schemaless.Field, depth wire.Depth) string {
	remark := p.text(f.Data)
	if f.IsAmbiguous(depth) {
		return joinRemarks(remark, "or a message")
	}
	return remark
}

func (p *printer) number(f *schemaless.Field) string {
	likeliest, others := f.Readings()
	p.put(Number, likeliest)
	return strings.Join(others, ", ")
}

// untyped writes well-formed bytes as a message at the depth.
func (p *printer) untyped(name string, b []byte, depth wire.Depth, remark string) {
	p.block(Unknown, name, len(b), remark, func() { p.unknown(p.outline(wire.Untyped, b, depth), depth, "") })
}
