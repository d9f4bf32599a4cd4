package tree

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/wire"
)

// The tests use the well-known types, which every schema has.
var builtInSchema = wire.NewSchema(nil)

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

func draftOf(name string, data []byte) *Anchor {
	t, _ := builtInSchema.Exact("google.protobuf." + name)
	return new(Draft(new(Root(t, data, wire.Top))))
}

func bytesOf(a *Anchor) []byte {
	v, _ := a.Value()
	return v.Bytes()
}

func text(s string) Value { return Value{Data: []byte(s)} }

// Each edit is made in the general way and in a batch.
func TestAnEditKeepsTheBytesAroundIt(t *testing.T) {
	const location = "SourceCodeInfo.Location"
	for _, c := range []struct {
		name, typ, field, before string
		verb                     Verb
		index                    int // or -1 for the field
		value                    Value
		after                    string
	}{
		{"a value stays where it stood", "Duration", "seconds", "1002 0801 7801", Replace, -1, Value{Bits: 5}, "1002 0805 7801"},
		{"a new field goes in by number", "Duration", "nanos", "0801 7801", Replace, -1, Value{Bits: 5}, "0801 1005 7801"},
		{"a padded length stays if it can", "StringValue", "value", "0a8100 61", Replace, -1, text("b"), "0a8100 62"},
		{"zero is not written", "Duration", "seconds", "0801 1002", Replace, -1, Value{}, "1002"},
		{"old copies go", "Duration", "seconds", "0801 1002 0a00 0803", Clear, -1, Value{}, "1002"},
		{"so do other members of a oneof", "Value", "bool_value", "1a0161 3200", Replace, -1, Value{Bits: 1}, "2001"},
		{"an element stays packed", location, "path", "0a020102 0803", Replace, 1, Value{Bits: 300}, "0a0301ac02 0803"},
		{"or unpacked", location, "path", "0a020102 0803", Replace, 2, Value{Bits: 4}, "0a020102 0804"},
		{"an emptied record goes", location, "path", "0a0101 0803", Clear, 0, Value{}, "0803"},
		{"an inserted element joins the one before", location, "path", "0a0101 0803", Insert, 1, Value{Bits: 2}, "0a020102 0803"},
	} {
		general, batched := draftOf(c.typ, unhex(c.before)), draftOf(c.typ, unhex(c.before))
		e := Edit{Verb: c.verb, At: Step{Field: general.Table.Named(c.field)}, Value: c.value}
		if c.index >= 0 {
			e.At = ElementStep(e.At.Field, c.index)
		}
		e.Apply(general.Edit())

		var b Batch
		v, _ := batched.Value()
		b.Begin(batched, &v, false)
		if err := b.Write(0, &e); err != nil || !bytes.Equal(bytesOf(batched), unhex(c.before)) {
			t.Errorf("%s: before Commit, got %x and %v", c.name, bytesOf(batched), err)
		}
		if err := b.Commit(); err != nil {
			t.Fatal(err)
		}
		if want := unhex(c.after); !bytes.Equal(bytesOf(general), want) || !bytes.Equal(bytesOf(batched), want) {
			t.Errorf("%s: got %x, and in a batch %x, want %x", c.name, bytesOf(general), bytesOf(batched), want)
		}
	}
}

func TestABatchGoesOnAlongAListByItself(t *testing.T) {
	// The fourth mixin has its name twice, which is irregular.
	a := draftOf("Api", unhex("3203 0a0161  3200  3203 120172  3206 0a0161 0a0162  3200"))
	mixins := a.Table.Named("mixins")
	way, value := []Step{ElementStep(mixins, Every), {Field: mixins.Message.Named("name")}}, text("x")
	var b Batch
	v, _ := a.Value()
	b.Begin(a, &v, false)
	for _, c := range []struct {
		index int
		want  Swept
	}{{0, Swept{Elements: 2, Places: 2}}, {3, Swept{Elements: 1, Places: 1, All: true}}} {
		if err := b.WriteOnce(0, new(ElementStep(mixins, c.index)), &Edit{At: way[1], Value: value}); err != nil {
			t.Fatal(err)
		}
		if got, err := b.SetRest(0, c.index, way, &value); got != c.want || err != nil {
			t.Errorf("after element %d: got %+v and %v, want %+v", c.index, got, err, c.want)
		}
	}
	if err := b.Commit(); err != nil {
		t.Fatal(err)
	}
	if got, want := bytesOf(a), unhex("3203 0a0178  3203 0a0178  3206 0a0178 120172  3203 0a0178  3203 0a0178"); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestANewMessageIsAppendedAndThenOrdered(t *testing.T) {
	a := draftOf("SourceCodeInfo.Location", nil)
	n, path := a.Edit(), a.Table.Named("path")
	n.Append(path, Value{Bits: 1})
	n.Set(Step{Field: a.Table.Named("leading_comments")}, text("a"))
	n.Append(path, Value{Bits: 2})
	if want := unhex("0a0101 1a0161 0a0102"); !bytes.Equal(n.src, want) || len(n.edits.slots) > 0 {
		t.Errorf("the source is %x with %d slots, want %x with none", n.src, len(n.edits.slots), want)
	}
	if got, want := bytesOf(a), unhex("0a020102 1a0161"); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestAFrozenValueOutlastsWrites(t *testing.T) {
	a := draftOf("Api", unhex("2a03 0a0161"))
	child := new(Anchor)
	a.Child(child, Step{Field: a.Table.Named("source_context")})
	name := Step{Field: child.Table.Fields[0]}
	child.Edit().Set(name, text("b"))
	frozen, _ := a.Value()
	frozen.Freeze()
	child.Edit().Set(name, text("c"))
	if got, now := frozen.Bytes(), bytesOf(a); !bytes.Equal(got, unhex("2a03 0a0162")) || !bytes.Equal(now, unhex("2a03 0a0163")) {
		t.Errorf("the frozen value is %x, and the draft %x", got, now)
	}
}

func TestAOneofsSlotsDoNotPileUp(t *testing.T) {
	n := draftOf("Value", nil).Edit()
	for _, f := range slices.Repeat(n.table.Fields, 2) {
		n.Set(Step{Field: f}, Value{})
	}
	// The first member was appended to the source, and its slot hides that record.
	if len(n.edits.slots) != 2 {
		t.Errorf("got %d slots", len(n.edits.slots))
	}
}

func TestSequenceIsASlice(t *testing.T) {
	var (
		s    sequence
		want []int32
	)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range int32(6000) {
		i := []int{0, len(want), random.IntN(len(want) + 1)}[random.IntN(3)]
		if growing := round/1000%2 == 0; len(want) == 0 || random.IntN(10) > 0 == growing {
			s.insert(i, round)
			want = slices.Insert(want, i, round)
		} else {
			i = min(i, len(want)-1)
			s.remove(i)
			want = slices.Delete(want, i, i+1)
		}
		for i := 0; i < len(want); i += 1 + len(want)/20 {
			if s.len() != len(want) || s.get(i) != want[i] || s.index(want[i], 7) != i {
				t.Fatalf("round %d: item %d of %d is %d, want %d of %d", round, i, s.len(), s.get(i), want[i], len(want))
			}
		}
	}
}
