// Package parse turns JSON and text format into checked bytes. protojson and
// prototext do the parsing. This package holds them to the limits and to closed
// enums, and gives their errors a path and a suggestion.
package parse

import (
	"bytes"
	"errors"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Options say how to read.
type Options = encoding.ReadOptions

// document is the input, and what it is to be read as.
type document struct {
	Options
	table *wire.Table
	depth wire.Depth
	src   []byte
	json  bool
}

var byteOrderMark = []byte("\ufeff")

// JSON reads a message of type t that lies at the depth. complete is as in
// wire.Table.Check.
func JSON(t *wire.Table, src []byte, depth wire.Depth, options Options) (data []byte, complete bool, err error) {
	d := document{options, t, depth, bytes.TrimPrefix(src, byteOrderMark), true}
	text := d.src
	if len(d.Hex) > 0 {
		if err := t.Schema.CheckHex(d.Hex); err != nil {
			return nil, false, err
		}
		if text, err = d.hexToBase64(); err != nil {
			return nil, false, err
		}
	}
	parser := protojson.UnmarshalOptions{
		AllowPartial: true, DiscardUnknown: d.DiscardUnknown,
		Resolver: reflected.Resolver{Schema: t.Schema}, RecursionLimit: d.parserLimit(),
	}
	if d.DiscardUnknown {
		parser.Resolver = discarding{reflected.Resolver{Schema: t.Schema}}
	}
	return d.read(parser.Unmarshal, text)
}

// discarding takes an Any of an unknown type for one of a type with no fields.
type discarding struct{ reflected.Resolver }

func (r discarding) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	found, err := r.Resolver.FindMessageByURL(url)
	if errors.Is(err, protoregistry.NotFound) {
		return new(emptypb.Empty).ProtoReflect().Type(), nil
	}
	return found, err
}

// Text is JSON for text format.
func Text(t *wire.Table, src []byte, depth wire.Depth, options Options) (data []byte, complete bool, err error) {
	d := document{options, t, depth, bytes.TrimPrefix(src, byteOrderMark), false}
	if err := d.checkNesting(); err != nil {
		return nil, false, err
	}
	parser := prototext.UnmarshalOptions{
		AllowPartial: true, DiscardUnknown: d.DiscardUnknown,
		Resolver: reflected.Resolver{Schema: t.Schema}, RecursionLimit: d.parserLimit(),
	}
	return d.read(parser.Unmarshal, d.src)
}

// parserLimit only keeps the parsers from running away. They count levels in
// their own ways, so the limit itself is applied to the bytes afterwards.
func (d *document) parserLimit() int { return 2*int(d.depth.Limit) + 4 }

func (d *document) tooDeep() error {
	return wire.Depth{Level: d.depth.Limit + 1, Limit: d.depth.Limit}.Err()
}

// checkNesting is for prototext, which skips a reserved or unknown field by a
// recursion that has no limit.
func (d *document) checkNesting() error {
	l, open := lexer{src: d.src}, 0
	for token := l.next(); token != ""; token = l.next() {
		switch token {
		case "{", "<", "[":
			if open++; open > d.parserLimit() {
				return d.place(d.tooDeep(), l.start)
			}
		case "}", ">", "]":
			open = max(open-1, 0)
		}
	}
	return nil
}

type unmarshal func([]byte, proto.Message) error

// call makes an error of the parsers' own panics, which they raise on a field
// whose type was never resolved.
func (u unmarshal) call(text []byte, m proto.Message) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case string:
			err = errors.New("a field's type is unresolved: " + cause)
		default:
			panic(cause)
		}
	}()
	return u(text, m)
}

func (d *document) read(parse unmarshal, text []byte) ([]byte, bool, error) {
	m := dynamicpb.NewMessage(d.table.Desc)
	if err := parse.call(text, m); err != nil {
		return nil, false, d.explain(err)
	}
	e := reflected.Encoder{DiscardUndeclared: d.DiscardUnknown}
	e.Out.Inline = make([]byte, 0, len(d.src)/2)
	if err := e.Message(d.table, m, d.depth); err != nil {
		return nil, false, err
	}
	data := e.Out.Bytes()
	complete, err := d.table.Check(data, d.depth)
	if failed, ok := errors.AsType[*errs.Error](err); ok {
		failed.Offset = -1
	}
	if err == nil && e.SawAny {
		err = d.checkPayloads(data)
	}
	if err == nil && d.json && !d.DiscardUnknown && (e.SawAny || e.SawValue) {
		err = d.checkExact()
	}
	return data, complete, err
}

// checkPayloads applies the depth limit and closed enums inside each Any, whose
// payload the parser has encoded already.
func (d *document) checkPayloads(data []byte) error {
	v := tree.Root(d.table, data, d.depth)
	for finding := range v.Audit {
		if errors.Is(finding.Err, errs.ErrLimit) {
			return finding.Err
		}
		for r := range wire.Records(finding.Unknown) {
			f := finding.Table.Field(r.Number())
			if f == nil || f.Element().Enum == nil || d.DiscardUnknown {
				continue
			}
			var bits uint64
			switch {
			case f.IsMap() && r.Type() == protowire.BytesType:
				bits = f.ReadEntry(finding.Unknown[r.Body:r.Stop]).Bits
			case !f.IsMap() && r.Type() == protowire.VarintType:
				bits, _ = f.ReadNumber(finding.Unknown, r.Body)
			default:
				continue
			}
			return errs.PrependPath(f.Element().Enum.Undeclared(bits), errs.JoinPath(tree.PathOf(finding.Steps), f.Name))
		}
	}
	return nil
}
