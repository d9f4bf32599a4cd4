package proof

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/script"
)

// The methods here say each of Java's verbs in dynpb's words.

func (p *player) write(b *dynamic.Builder, via []script.Step) {
	op := p.op
	switch op.Verb {
	case script.SetField:
		if op.Field.IsList() || op.Field.IsMap() {
			b.SetField(p.field(b, via), goField(p.choice, &model.Field{Desc: op.Field, Keys: op.Keys, Values: op.Values}))
		} else {
			b.SetField(p.field(b, via), p.value())
		}
	case script.SetBytes:
		b.SetField(p.field(b, via), p.lend([]byte(op.Values[0].Bytes)))
	case script.ClearField:
		b.ClearField(p.field(b, via))
	case script.AddRepeatedField:
		b.AddRepeatedField(p.field(b, via), p.elements()...)
	case script.SetRepeatedField:
		if p.choice.OneIn(2) {
			b.SetRepeatedField(p.field(b, via), op.Index, p.value())
		} else {
			b.SetField(p.path(b, via, op.Path()), p.value())
		}
	case script.Insert:
		b.InsertRepeatedField(p.field(b, via), op.Index, p.value())
	case script.Remove:
		b.ClearField(p.path(b, via, op.Path()))
	case script.Put:
		b.SetField(p.path(b, via, op.Path()), p.value())
	case script.ClearOneof:
		b.ClearOneof(string(op.Field.ContainingOneof().Name()))
	case script.MergeFrom:
		b.MergeFrom(p.value())
	case script.MergeField:
		b.FieldBuilder(p.field(b, via)).MergeFrom(p.value())
	case script.MergeBytes:
		b.MergeBytes(p.lend(op.Data))
	case script.MergeDelimited:
		b.MergeBytes(unframe(op.Data))
	case script.SetUnknownFields:
		b.SetUnknownFields(p.lend(op.Data))
	case script.MergeUnknownFields:
		b.MergeUnknownFields(p.lend(op.Data))
	case script.Clear:
		b.Clear()
	case script.FieldBuilder:
		p.keep(b.FieldBuilder(p.field(b, via)))
	case script.ElementBuilder:
		p.keep(b.FieldBuilder(p.path(b, via, op.Path())))
	case script.AddBuilder:
		p.keep(b.AddFieldBuilder(p.field(b, via)))
	case script.InsertBuilder:
		b.InsertRepeatedField(p.field(b, via), op.Index, typeOf(op.Field.Message()).Default())
		p.keep(b.FieldBuilder(p.path(b, via, op.Path())))
	default:
		panic(op.Verb)
	}
}

func (p *player) ask(r reader) string {
	op := p.op
	switch op.Verb {
	case script.GetField:
		return readField(op.Field, must(r.GetField(p.field(r, op.Via)))).String()
	case script.GetBytes:
		return model.Scalar(must(dynamic.Get[[]byte](r, p.field(r, op.Via)))).Dump(op.Field)
	case script.GetElement:
		fd := model.Element(op.Field)
		return readValue(fd, must(r.GetField(p.path(r, op.Via, op.Path())))).Dump(fd)
	case script.HasField:
		return strconv.FormatBool(must(r.HasField(p.field(r, op.Via))))
	case script.Count:
		return strconv.Itoa(must(r.Len(p.field(r, op.Via))))
	case script.AllFields:
		return read(r).String()
	case script.WhichOneof:
		if fd := must(r.WhichOneof(string(op.Field.ContainingOneof().Name()))); fd != nil {
			return string(fd.Name())
		}
		return ""
	case script.UnknownFields:
		return (&model.Message{Unknown: r.UnknownFields()}).String()
	case script.Missing:
		return strings.Join(slices.Sorted(slices.Values(r.MissingRequired())), " ")
	case script.Equals:
		m, other := snapshot(r), snapshot(p.registers[op.From])
		if m.Equal(other) && m.Hash() != other.Hash() {
			return "equal, with different hashes"
		}
		return strconv.FormatBool(m.Equal(other))
	case script.Size:
		return strconv.Itoa(len(encode(snapshot(r), dynamic.Canonical())))
	case script.WriteTo:
		var out bytes.Buffer
		must(snapshot(r).WriteTo(&out))
		op.Data = out.Bytes()
		return must(model.Decode(r.Type().Descriptor(), op.Data)).String()
	case script.ToString:
		op.Data = []byte(snapshot(r).String())
		return read(must(r.Type().Decode(dynamic.Text, op.Data, dynamic.AllowPartial()))).String()
	default:
		return p.create(r)
	}
}

func (p *player) create(r reader) string {
	complete := func(m *dynamic.Message, err error) string {
		if errors.Is(err, dynamic.ErrRequired) {
			return script.Refused
		}
		return p.keep(must(m, err))
	}
	switch op := p.op; op.Verb {
	case script.NewBuilder:
		return p.keep(r.Type().NewBuilder())
	case script.NewBuilderForField:
		return p.keep(must(r.Type().Resolver().TypeOf(op.Field.Message())).NewBuilder())
	case script.DefaultInstance:
		return p.keep(r.Type().Default())
	case script.Clone:
		return p.keep(r.(*dynamic.Builder).Clone())
	case script.ToBuilder:
		return p.keep(r.(*dynamic.Message).ToBuilder())
	case script.Build:
		return complete(r.(*dynamic.Builder).Build())
	case script.BuildPartial:
		return p.keep(snapshot(r))
	case script.ParseFrom:
		data := bytes.Clone(op.Data)
		defer scribble(data)
		return complete(r.Type().Decode(dynamic.Binary, data))
	case script.ParsePartial:
		return p.keep(decode(r.Type(), op.Data))
	case script.ParseDelimited:
		return complete(r.Type().Decode(dynamic.Binary, unframe(op.Data)))
	default:
		panic(op.Verb)
	}
}

func unframe(data []byte) []byte {
	return must(record.NewReader(bytes.NewReader(data), record.Delimited).Next()).Data
}
