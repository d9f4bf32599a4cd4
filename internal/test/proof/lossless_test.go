package proof

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// place is a message inside a specimen.
type place struct {
	path   string // with a dot after each step
	fields []protoreflect.FieldDescriptor
	msg    *model.Message
}

// somewhere returns m or a message inside it.
func somewhere(maker *sample.Maker, m *model.Message) place {
	at := place{msg: m}
	for range maker.IntN(6) {
		if len(at.msg.Fields) == 0 {
			break
		}
		f := sample.Pick(maker, at.msg.Fields)
		if i := maker.IntN(len(f.Values)); f.Values[i].Message != nil && !model.IsAny(f.Values[i].Message.Desc) {
			at = place{at.path + f.Step(i) + ".", append(at.fields, f.Desc), f.Values[i].Message}
		}
	}
	return at
}

// bystanders returns, in order, the bytes of the records that an edit at the end
// of route has no business with: at each level, those of every other field. It
// lists them level by level, since an edit joins the parts of a split message.
func bystanders(data []byte, route []protoreflect.FieldDescriptor) (kept []string) {
	fd, inner := route[0], []byte(nil)
	for _, r := range must(model.Split(data)) {
		other := model.ByNumber(fd.ContainingMessage(), r.Number)
		switch {
		case r.Number != fd.Number():
			if other == nil || other.ContainingOneof() == nil || other.ContainingOneof() != fd.ContainingOneof() {
				kept = append(kept, fmt.Sprintf("%x", r.Raw))
			}
		case len(route) == 1:
		case !model.Accepts(fd, r.Type):
			kept = append(kept, fmt.Sprintf("%x", r.Raw))
		case fd.IsMap() || fd.ContainingOneof() != nil: // may hold shadowed copies of the message
		default:
			inner = append(inner, r.Body...)
		}
	}
	if len(route) > 1 {
		kept = append(kept, bystanders(inner, route[1:])...)
	}
	return kept
}

func TestAnEditKeepsOtherFieldsBytes(t *testing.T) {
	forSpecimens(t, irregularSamples, func(s *specimen) error {
		at := somewhere(s.Maker, s.want)
		fd := sample.Pick(s.Maker, s.Fields(at.msg.Desc))
		path, b := at.path+model.Name(fd), decode(s.typ, s.data).ToBuilder()
		switch {
		case s.OneIn(3):
			b.ClearField(path)
		case fd.IsMap():
			b.SetField(path+model.Key(fd, s.Key(fd)), goValue(s.Maker, fd.MapValue(), s.Value(fd.MapValue(), 0)))
		case fd.IsList():
			b.AddRepeatedField(path, goValue(s.Maker, fd, s.Value(fd, 0)))
		default:
			b.SetField(path, goValue(s.Maker, fd, s.Value(fd, 0)))
		}
		edited, route := encode(snapshot(b)), append(slices.Clip(at.fields), fd)
		if got, want := bystanders(edited, route), bystanders(s.data, route); !slices.Equal(got, want) {
			return fmt.Errorf("an edit of %s gives %x\nwhere the other fields are %s\nand were %s", path, edited, got, want)
		}
		return nil
	})
}

// elements returns the bytes of each element of the list fd, or of each entry of
// the map fd, whether or not it is shadowed. Inside a packed run there is no tag.
func elements(data []byte, fd protoreflect.FieldDescriptor) (all []string) {
	for _, r := range must(model.Split(data)) {
		switch {
		case r.Number != fd.Number() || !model.Accepts(fd, r.Type):
		case r.Type == model.WireType(fd):
			all = append(all, string(r.Raw))
		default:
			for run := r.Body; len(run) > 0; {
				n := protowire.ConsumeFieldValue(r.Number, model.WireType(fd), run)
				all, run = append(all, string(run[:n])), run[n:]
			}
		}
	}
	return all
}

func TestAnEditKeepsOtherElementsBytes(t *testing.T) {
	forSpecimens(t, irregularSamples, func(s *specimen) error {
		for _, f := range s.want.Fields {
			fd, i := f.Desc, s.IntN(len(f.Values))
			if fd.Cardinality() != protoreflect.Repeated {
				continue
			}
			before := elements(s.data, fd)
			others := slices.DeleteFunc(slices.Clone(before), func(raw string) bool {
				return fd.IsMap() && slices.Contains(must(model.Decode(s.want.Desc, []byte(raw))).Get(fd).Keys, f.Keys[i])
			})
			spare := 0 // how many of the others may go: for a list, the one that is edited
			if fd.IsList() {
				spare = 1
			}
			m, value := decode(s.typ, s.data), goValue(s.Maker, model.Element(fd), s.Value(model.Element(fd), 0))
			for verb, edited := range map[string][]byte{
				"set":   encode(snapshot(m.ToBuilder().SetField(f.Step(i), value))),
				"clear": encode(snapshot(m.ToBuilder().ClearField(f.Step(i)))),
			} {
				if after := elements(edited, fd); common(others, after) < len(others)-spare {
					return fmt.Errorf("%s %s gives %x\nwith elements %x\nfrom %x", verb, f.Step(i), edited, after, before)
				}
			}
		}
		return nil
	})
}

// common returns the length of the longest common subsequence.
func common(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			row[j+1] = max(row[j], above[j+1])
			if x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}

// TestAClearedFieldDoesNotLinger looks for any record with the field's number,
// or with that of a shadowed sibling which would now come back.
func TestAClearedFieldDoesNotLinger(t *testing.T) {
	forSpecimens(t, irregularSamples, func(s *specimen) error {
		m := decode(s.typ, s.data)
		for _, f := range s.want.Fields {
			edited := encode(snapshot(m.ToBuilder().ClearField(f.Desc)))
			oneof := f.Desc.ContainingOneof()
			if slices.ContainsFunc(must(model.Split(edited)), func(r model.Record) bool { return r.Number == f.Desc.Number() }) ||
				oneof != nil && must(model.Decode(s.want.Desc, edited)).Which(oneof) != nil {
				return fmt.Errorf("clearing %s gives %x", f.Desc.Name(), edited)
			}
		}
		return nil
	})
}

// TestARedactionLeavesNoCopy clears a field at every depth, and then looks for
// its text in all the bytes: a shadowed value or entry must not keep it either.
func TestARedactionLeavesNoCopy(t *testing.T) {
	const secret = "s3cret"
	forSeeds(t, irregularSamples, func(maker *sample.Maker, syntax string) error {
		desc := allDesc(syntax)
		name := sample.Pick(maker, []protoreflect.Name{"one_string", "pick_string", "many_string", "name"})
		var data []byte
		for range 3 { // each shadows parts of those before it
			m := maker.Message(desc, 2)
			m.Contains(func(sub *model.Message) bool {
				if fd := sub.Desc.Fields().ByName(name); fd != nil && fd.IsList() {
					sub.Add(fd, model.Scalar(secret))
				} else if fd != nil && maker.OneIn(2) {
					sub.Set(fd, model.Scalar(secret))
				}
				return false
			})
			data = append(data, maker.Bytes(m)...)
		}
		want, b := must(model.Decode(desc, data)), decode(typeOf(desc), data).ToBuilder()
		b.ClearField(must(b.Type().Path(".."+string(name), dynamic.KeepUnknown())))
		for _, h := range (&query{anywhere: name}).hits(want, true) {
			h.in.Clear(h.fd)
			h.in.DropUnknown(h.fd)
		}
		if got := encode(snapshot(b)); bytes.Contains(got, []byte(secret)) {
			return fmt.Errorf("clearing ..%s in %x\nleaves %x", name, data, got)
		}
		return holds(b, want.String())
	})
}

// TestEditsOfRegularBytesStayRegular shows that changed fields are written where
// they stood, and that new ones go in by number.
func TestEditsOfRegularBytesStayRegular(t *testing.T) {
	forSeeds(t, irregularSamples, func(maker *sample.Maker, syntax string) error {
		want := maker.Message(allDesc(syntax), 2)
		start := want.Encode()
		b := decode(typeOf(want.Desc), start).ToBuilder()
		var paths []string
		for range 4 {
			at := somewhere(maker, want)
			fd := sample.Pick(maker, maker.Fields(at.msg.Desc))
			if fd.IsMap() {
				continue
			}
			v, path := maker.Value(fd, -1), at.path+model.Name(fd)
			paths = append(paths, path)
			if fd.IsList() {
				b.AddRepeatedField(path, goValue(maker, fd, v))
				at.msg.Add(fd, v)
			} else {
				b.SetField(path, goValue(maker, fd, v))
				at.msg.Set(fd, v)
			}
		}
		if got := encode(snapshot(b)); !bytes.Equal(got, want.Encode()) {
			return fmt.Errorf("writing %q in %x\ngives %x\n want %x", paths, start, got, want.Encode())
		}
		return nil
	})
}
