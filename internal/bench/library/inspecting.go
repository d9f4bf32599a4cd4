package library

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// This file has the operations that describe a message, beside the short programs that one would write in their place.

// showWhole compares only the elements' strings, because no parser reads Show's layout.
func showWhole(p *pair) (contest, error) {
	element := regexp.MustCompile(`\b` + string(p.element[len(p.element)-1].Name()) + `: +("[^"]*")`)
	digest := func(a *answer, text []byte, err error) error {
		if a.thorough {
			for _, match := range element.FindAllSubmatch(text, -1) {
				a.bytes(match[1])
			}
		}
		return err
	}
	return contest{func(a *answer) error {
		var out bytes.Buffer
		err := inspect.Show(&out, p.message, inspect.Full())
		return digest(a, out.Bytes(), err)
	}, []side{func(a *answer) error {
		text, err := prototext.MarshalOptions{Multiline: true}.Marshal(p.theirs.Interface())
		return digest(a, text, err)
	}}, sameValues}, nil
}

// A tally is what a peer has counted at one path, and at the paths below it.
type tally struct {
	total  int
	values map[any]int
	below  map[protoreflect.FieldDescriptor]*tally
}

func newTally() *tally {
	return &tally{values: map[any]int{}, below: map[protoreflect.FieldDescriptor]*tally{}}
}

func (t *tally) at(r ...protoreflect.FieldDescriptor) *tally {
	for _, field := range r {
		if t.below[field] == nil {
			t.below[field] = newTally()
		}
		t = t.below[field]
	}
	return t
}

// sizeFields compares the bytes of each field of the message itself, and of the elements' strings.
func sizeFields(p *pair) (contest, error) {
	element := p.element.path(every)
	var digest func(*answer, inspect.Size, bool)
	digest = func(a *answer, size inspect.Size, isRoot bool) {
		for _, part := range size.Parts {
			if isRoot || part.Path == element {
				a.number(uint64(part.Bytes))
			}
			digest(a, part, false)
		}
	}
	return readsBeside(func(a *answer) error { digest(a, inspect.Sizes(p.message), true); return nil }, func(a *answer) {
		root := newTally()
		root.addSizes(p.typ.Descriptor(), p.data)
		for _, part := range root.below {
			a.number(uint64(part.total))
		}
		a.number(uint64(root.at(p.element...).total))
	})
}

func (t *tally) addSizes(desc protoreflect.MessageDescriptor, data []byte) {
	for len(data) > 0 {
		number, _, size := protowire.ConsumeField(data)
		field := desc.Fields().ByNumber(number)
		part := t.at(field)
		if part.total += size; field.Message() != nil {
			inner, _ := protowire.ConsumeBytes(data[protowire.SizeTag(number):])
			part.addSizes(field.Message(), inner)
		}
		data = data[size:]
	}
}

// countValues compares how many strings the elements have, and how many differ unless dynpb has estimated that.
func countValues(p *pair) (contest, error) {
	const exactUpTo = 1536
	element, messages := p.element.path(every), slices.Values([]*dynamic.Message{p.message})
	return readsBeside(func(a *answer) error {
		for _, stat := range inspect.Stats(messages) {
			if stat.Path == element {
				a.number(uint64(stat.Count))
				a.number(uint64(min(stat.Distinct, exactUpTo)))
			}
		}
		return nil
	}, func(a *answer) {
		root := newTally()
		root.addValue(protoreflect.ValueOfMessage(p.theirs))
		a.number(uint64(root.at(p.element...).total))
		a.number(uint64(min(len(root.at(p.element...).values), exactUpTo)))
	})
}

func (t *tally) addValue(v protoreflect.Value) {
	switch v := v.Interface().(type) {
	case protoreflect.Message:
		for field, value := range v.Range {
			t.at(field).addValue(value)
		}
	case protoreflect.List:
		for i := range v.Len() {
			t.addValue(v.Get(i))
		}
	case protoreflect.Map:
		for _, value := range v.Range {
			t.addValue(value)
		}
	case []byte:
		t.addValue(protoreflect.ValueOfString(string(v)))
	default:
		t.total++
		t.values[v]++
	}
}

// largestElement compares the size of the largest element in the sample's list, which is all that is left of the sample.
func largestElement(p *pair) (contest, error) {
	list, _ := p.elements()
	only, err := p.message.Project([]string{list.(string)})
	if err != nil {
		return contest{}, err
	}
	return readsBeside(func(a *answer) error { a.number(uint64(inspect.Largest(only, 1, 0)[0].Bytes)); return nil }, func(a *answer) {
		largest, list := 0, p.listOf(p.theirs)
		for i := range list.Len() {
			largest = max(largest, proto.Size(list.Get(i).Message().Interface()))
		}
		a.number(uint64(largest))
	})
}

// readRaw reads the sample's number with no schema. The peer checks nothing but the records of the outer message.
func readRaw(p *pair) (contest, error) {
	wanted := p.number[0].Number()
	path := any(strconv.Itoa(int(wanted)))
	return readsBeside(func(a *answer) error {
		m, err := inspect.Raw(p.data, dynamic.Lend())
		if err != nil {
			return err
		}
		n, err := dynamic.Get[uint64](m, path)
		a.number(n)
		return err
	}, func(a *answer) {
		for data := p.data; len(data) > 0; {
			number, _, size := protowire.ConsumeField(data)
			if number == wanted {
				n, _ := protowire.ConsumeVarint(data[protowire.SizeTag(number):])
				a.number(n)
			}
			data = data[size:]
		}
	})
}

// unknownBytes is how the peers judge a type: they decode the sample as that type, and count what is left unknown.
func (p *pair) unknownBytes(t *dynamic.Type) (n int) {
	m, err := p.unmarshal(t.Descriptor(), p.data)
	if err != nil {
		return math.MaxInt
	}
	eachMessage(m, func(m protoreflect.Message) { n += len(m.GetUnknown()) })
	return n
}

func checkType(p *pair) (contest, error) {
	return readsBeside(func(a *answer) error {
		better, err := inspect.CheckType(p.typ, p.data)
		a.truth(len(better) == 0)
		return err
	}, func(a *answer) { a.truth(p.unknownBytes(p.typ) == 0) })
}

func (p *pair) ownTypes() []*dynamic.Type {
	return slices.DeleteFunc(slices.Collect(p.typ.Resolver().Types()), func(t *dynamic.Type) bool {
		return strings.HasPrefix(t.String(), "google.protobuf.")
	})
}

// guessDocument has the peer read the sample's JSON as each type of the schema, and take the one that succeeds.
func guessDocument(p *pair) (contest, error) {
	document, err := protojson.Marshal(p.theirs.Interface())
	if err != nil {
		return contest{}, err
	}
	types := p.ownTypes()
	return readsBeside(func(a *answer) error {
		fits, err := inspect.GuessDocuments(p.typ.Resolver(), dynamic.JSON, [][]byte{document})
		if err == nil {
			a.text(fits[0].Type.String())
		}
		return err
	}, func(a *answer) {
		for _, t := range types {
			if protojson.Unmarshal(document, dynamicpb.NewMessage(t.Descriptor())) == nil {
				a.text(t.String())
			}
		}
	})
}

// guessType has the peer take the type of the schema with the fewest unknown bytes.
func guessType(p *pair) (contest, error) {
	types := p.ownTypes()
	return readsBeside(func(a *answer) error { a.text(inspect.Guess(p.typ.Resolver(), p.data)[0].Type.String()); return nil }, func(a *answer) {
		best, least := "", math.MaxInt
		for _, t := range types {
			if unknown := p.unknownBytes(t); unknown < least {
				best, least = t.String(), unknown
			}
		}
		a.text(best)
	})
}

// countLost reads the sample under a schema that lacks the elements' string. The peer decodes it and looks
// for unknown fields, so it would miss a value that is altered or renamed.
func countLost(p *pair) (contest, error) {
	dropped := p.element[len(p.element)-1]
	next, err := p.revised(func(m *descriptorpb.DescriptorProto) {
		if m.GetName() == string(dropped.Parent().Name()) {
			m.Field = slices.Delete(m.Field, dropped.Index(), dropped.Index()+1)
		}
	})
	return contest{func(a *answer) error {
		for effect, err := range inspect.Against(p.message, next.typ) {
			if err != nil {
				return err
			}
			for range effect.Count {
				a.truth(effect.Fate == inspect.Lost)
			}
		}
		return nil
	}, []side{func(a *answer) error {
		m, err := next.unmarshal(next.typ.Descriptor(), p.data)
		eachMessage(m, func(m protoreflect.Message) {
			if len(m.GetUnknown()) > 0 {
				a.truth(true)
			}
		})
		return err
	}}, sameValues}, err
}
