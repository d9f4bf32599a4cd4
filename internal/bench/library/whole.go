package library

import (
	"bytes"
	"errors"
	"hash/fnv"
	"slices"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// This file has the operations on all of a message that is held.

// makes is the contest of two ways to make a message.
func (p *pair) makes(ours func() (*dynamic.Message, error), theirs func() proto.Message) (contest, error) {
	ourSide, theirSide := func(a *answer) error { return a.message(ours()) }, func(a *answer) error { return a.reflected(theirs()) }
	return contest{ourSide, []side{theirSide}, p.sameMessage(p.typ.Descriptor(), nil)}, nil
}

// encodes is the contest of two ways to encode the held message.
func (p *pair) encodes(format dynamic.Format, theirs func(proto.Message) ([]byte, error), options ...dynamic.Option) contest {
	ourSide := func(a *answer) (err error) {
		a.output, err = p.message.Encode(format, options...)
		return err
	}
	theirSide := func(a *answer) (err error) {
		a.output, err = theirs(p.theirs.Interface())
		return err
	}
	return contest{ourSide, []side{theirSide}, p.sameMessage(p.typ.Descriptor(), nil)}
}

func encodeWhole(p *pair) (contest, error) { return p.encodes(dynamic.Binary, proto.Marshal), nil }

func encodeCanonical(p *pair) (contest, error) {
	return p.encodes(dynamic.Binary, proto.MarshalOptions{Deterministic: true}.Marshal, dynamic.Canonical()), nil
}

// encodeRedacted finds a secret only in an order. The peer masks a clone.
func encodeRedacted(p *pair) (contest, error) {
	return p.encodes(dynamic.Binary, func(m proto.Message) ([]byte, error) {
		m = proto.Clone(m)
		walk(m.ProtoReflect(), isSecret, func(m protoreflect.Message, field protoreflect.FieldDescriptor) {
			m.Set(field, protoreflect.ValueOfString("[REDACTED]"))
		})
		return proto.Marshal(m)
	}, dynamic.Redact()), nil
}

func encodeText(p *pair) (contest, error) {
	c := p.encodes(dynamic.Text, prototext.MarshalOptions{Multiline: true}.Marshal)
	same := c.same
	c.same = func(ours, theirs *answer) error {
		for _, a := range []*answer{ours, theirs} {
			m := p.theirs.New().Interface()
			if err := errors.Join(prototext.Unmarshal(a.output, m), a.reflected(m)); err != nil {
				return err
			}
		}
		return same(ours, theirs)
	}
	return c, nil
}

func encodeTo(p *pair) (contest, error) {
	var out bytes.Buffer
	return contest{func(a *answer) error {
		out.Reset()
		err := p.message.EncodeTo(&out, dynamic.JSON)
		a.output = out.Bytes()
		return err
	}, []side{func(a *answer) (err error) {
		a.output, err = protojson.MarshalOptions{}.MarshalAppend(a.output[:0], p.theirs.Interface())
		return err
	}}, sameJSON}, nil
}

// encodeElement encodes the first element of the sample's list.
func encodeElement(p *pair) (contest, error) {
	list, _ := p.elements()
	ours, err := p.message.GetField(dynamic.At(list, 0))
	theirs := p.listOf(p.theirs).Get(0).Message().Interface()
	return contest{func(a *answer) (err error) {
		a.output, err = ours.Encode(dynamic.JSON)
		return err
	}, []side{func(a *answer) (err error) {
		a.output, err = protojson.Marshal(theirs)
		return err
	}}, sameJSON}, err
}

func missingRequired(p *pair) (contest, error) {
	return readsBeside(
		func(a *answer) error { a.truth(len(p.message.MissingRequired()) == 0); return nil },
		func(a *answer) { a.truth(proto.CheckInitialized(p.theirs.Interface()) == nil) })
}

func cloneWhole(p *pair) (contest, error) {
	p.setNumber(1234)
	return p.makes(func() (*dynamic.Message, error) { return p.builder.Clone().Build() }, func() proto.Message { return proto.Clone(p.theirs.Interface()) })
}

func toDynamic(p *pair) (contest, error) {
	c, err := p.makes(nil, func() proto.Message { return proto.Clone(p.theirs.Interface()) })
	c.ours = func(a *answer) error { return a.reflected(p.message.Proto()) }
	return c, err
}

func projectOne(p *pair) (contest, error) {
	paths, declared := []string{string(p.nested[0].Name())}, p.typ.Descriptor().Fields()
	return p.makes(func() (*dynamic.Message, error) { return p.message.Project(paths) }, func() proto.Message {
		m, field := p.theirs.New(), declared.ByName(protoreflect.Name(paths[0]))
		proto.Merge(m.Mutable(field).Message().Interface(), p.theirs.Get(field).Message().Interface())
		return m.Interface()
	})
}

func mergeBytes(p *pair) (contest, error) {
	_, patch, err := p.patch()
	data, marshalErr := proto.Marshal(patch.Interface())
	if err := errors.Join(err, marshalErr); err != nil {
		return contest{}, err
	}
	return p.writes(func(int64) { p.builder.MergeBytes(data) }, func(int64) {
		_ = proto.UnmarshalOptions{Merge: true, AllowPartial: true}.Unmarshal(data, p.theirs.Interface()) // the answers are compared
	})
}

func clearWhole(p *pair) (contest, error) {
	name, set := p.middle(p.number), setter(p.number[0])
	return p.writes(func(n int64) { p.builder.Clear().SetField(name, n) }, func(n int64) {
		proto.Reset(p.theirs.Interface())
		set(p.theirs, n)
	})
}

// unknown is a field with a number that no sample declares.
var unknown = protowire.AppendVarint(protowire.AppendTag(nil, 9999, protowire.VarintType), 1)

func mergeUnknown(p *pair) (contest, error) {
	return p.writes(func(int64) { p.builder.SetUnknownFields(nil).MergeUnknownFields(unknown) }, func(int64) {
		p.theirs.SetUnknown(nil)
		p.theirs.SetUnknown(append(p.theirs.GetUnknown(), unknown...))
	})
}

func discardUnknown(p *pair) (contest, error) {
	p.setNumber(1234)
	return p.writes(func(int64) { p.builder.SetUnknownFields(unknown).DiscardUnknownFields() }, func(int64) {
		p.theirs.SetUnknown(unknown)
		eachMessage(p.theirs, func(m protoreflect.Message) { m.SetUnknown(nil) })
	})
}

func eachMessage(m protoreflect.Message, visit func(protoreflect.Message)) {
	visit(m)
	for field, value := range m.Range {
		switch {
		case field.IsMap() || field.Message() == nil: // the samples' maps hold strings
		case field.IsList():
			for i := range value.List().Len() {
				eachMessage(value.List().Get(i).Message(), visit)
			}
		default:
			eachMessage(value.Message(), visit)
		}
	}
}

func checkWhole(p *pair) (contest, error) {
	return readsBeside(func(a *answer) error {
		for problem := range inspect.Check(p.message) {
			return problem
		}
		a.truth(true)
		return nil
	}, func(a *answer) {
		ok := proto.CheckInitialized(p.theirs.Interface()) == nil
		eachMessage(p.theirs, func(m protoreflect.Message) { ok = ok && len(m.GetUnknown()) == 0 })
		a.truth(ok)
	})
}

func countElements(p *pair) (contest, error) {
	path, field := any(p.element.path(every)), p.element[len(p.element)-1]
	return readsBeside(func(a *answer) error {
		n, err := p.message.Count(path)
		a.number(uint64(n))
		return err
	}, func(a *answer) {
		n, list := 0, p.listOf(p.theirs)
		for i := range list.Len() {
			if list.Get(i).Message().Has(field) {
				n++
			}
		}
		a.number(uint64(n))
	})
}

func matchFilter(p *pair) (contest, error) {
	field := p.number[0]
	filter, err := p.typ.Filter(string(field.Name()) + " > 1")
	if err != nil {
		return contest{}, err
	}
	return readsBeside(func(a *answer) error {
		holds, err := filter.Match(p.message)
		a.truth(holds)
		return err
	}, func(a *answer) { a.truth(p.theirs.Get(field).Int() > 1) })
}

// hashTwo tells the sample from one with a changed field, by their hashes.
func hashTwo(p *pair) (contest, error) {
	ours, theirs, err := p.changed()
	if err != nil {
		return contest{}, err
	}
	hash := func(m protoreflect.Message) uint64 {
		data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(m.Interface()) // it has just been decoded
		h := fnv.New64a()
		_, _ = h.Write(data) // a hash takes every write
		return h.Sum64()
	}
	return readsBeside(
		func(a *answer) error { a.truth(p.message.Hash() != ours.Hash()); return nil },
		func(a *answer) { a.truth(hash(p.theirs) != hash(theirs)) })
}

func diffOne(p *pair) (contest, error) {
	ours, theirs, err := p.changed()
	if err != nil {
		return contest{}, err
	}
	return readsBeside(func(a *answer) error {
		changes, err := inspect.Diff(p.message, ours)
		a.truth(len(changes) > 0)
		return err
	}, func(a *answer) {
		a.truth(cmp.Diff(p.theirs.Interface(), theirs.Interface(), protocmp.Transform()) != "")
	})
}

// streamLength is how many records a stream has.
const streamLength = 10

// diffStreams compares two streams whose last records differ. The peer compares them pair by pair, and so could not
// tell a record that was added from many that have changed.
func diffStreams(p *pair) (contest, error) {
	ours, theirs, err := p.changed()
	if err != nil {
		return contest{}, err
	}
	var streams [2][]*dynamic.Message
	var theirStreams [2][]proto.Message
	for i := range 2*streamLength - 1 {
		again, err := p.hold()
		if err != nil {
			return contest{}, err
		}
		streams[i%2], theirStreams[i%2] = append(streams[i%2], again.message), append(theirStreams[i%2], again.theirs.Interface())
	}
	streams[1], theirStreams[1] = append(streams[1], ours), append(theirStreams[1], theirs.Interface())
	return readsBeside(func(a *answer) error {
		for _, err := range inspect.DiffStreams(slices.All(streams[0]), slices.All(streams[1])) {
			if err != nil {
				return err
			}
			a.truth(true)
		}
		return nil
	}, func(a *answer) {
		for i, x := range theirStreams[0] {
			if y := theirStreams[1][i]; !proto.Equal(x, y) {
				a.truth(cmp.Diff(x, y, protocmp.Transform()) != "")
			}
		}
	})
}
