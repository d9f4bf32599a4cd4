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

func draftOf(name string, data []byte) *Node {
	t, _ := builtInSchema.Exact("google.protobuf." + name)
	return NewDraft(new(Root(t, data, wire.Top)))
}

func bytesOf(n *Node) []byte { return new(n.Value()).Bytes() }

func text(s string) Value { return Value{Data: []byte(s)} }

// Each edit is made as a cell and in a rewrite.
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
		direct, rewritten := draftOf(c.typ, unhex(c.before)), draftOf(c.typ, unhex(c.before))
		e := Edit{Verb: c.verb, At: Step{Field: direct.table.Named(c.field)}, Value: c.value}
		if c.index >= 0 {
			e.At = ElementStep(e.At.Field, c.index)
		}
		direct.Apply(&e)

		var r Rewrite
		r.Begin(rewritten, false)
		if err := r.Write(0, &e, false); err != nil || !bytes.Equal(bytesOf(rewritten), unhex(c.before)) {
			t.Errorf("%s: before Commit, got %x and %v", c.name, bytesOf(rewritten), err)
		}
		if err := r.Commit(); err != nil {
			t.Fatal(err)
		}
		if want := unhex(c.after); !bytes.Equal(bytesOf(direct), want) || !bytes.Equal(bytesOf(rewritten), want) {
			t.Errorf("%s: got %x, and in a rewrite %x, want %x", c.name, bytesOf(direct), bytesOf(rewritten), want)
		}
	}
}

func TestARewriteOfALongListStoresOneCell(t *testing.T) {
	const size = 1000
	// The name stands in the middle of the mixins, and has to stay there.
	half := func(mixin string) []byte { return bytes.Repeat(unhex(mixin), size/2) }
	n := draftOf("Api", slices.Concat(half("3203 0a0161"), unhex("0a016e"), half("3203 0a0161")))
	mixins := n.table.Named("mixins")
	var r Rewrite
	r.Begin(n, false)
	for i := range size {
		r.Enter(0, new(ElementStep(mixins, i)), false)
		if err := r.Write(1, &Edit{At: Step{Field: mixins.Message.Named("name")}, Value: text("xy")}, false); err != nil {
			t.Fatal(err)
		}
	}
	if err := r.Commit(); err != nil || len(n.cells) != 1 || n.cells[0].node().edited() {
		t.Errorf("got %d cells, and %v", len(n.cells), err)
	}
	if got, want := bytesOf(n), slices.Concat(half("3204 0a027879"), unhex("0a016e"), half("3204 0a027879")); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestCellsAreInTheOrderOfTheirFields(t *testing.T) {
	n := draftOf("SourceCodeInfo.Location", nil)
	path := n.table.Named("path")
	n.Apply(&Edit{At: Step{Field: n.table.Named("leading_comments")}, Value: text("a")})
	n.Apply(&Edit{At: Step{Field: path}, Value: Value{Bits: 1}, Verb: Append})
	n.Apply(&Edit{At: Step{Field: path}, Value: Value{Bits: 2}, Verb: Append})
	if got, want := bytesOf(n), unhex("0a020102 1a0161"); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestAFrozenValueOutlastsWrites(t *testing.T) {
	for _, padding := range []int{0, indexedSize} {
		// A small message is frozen as bytes, and a large one as a copy of its cells.
		rest := bytes.Repeat(unhex("3200"), padding)
		n := draftOf("Api", append(unhex("2a03 0a0161"), rest...))
		child := n.Edit(&Step{Field: n.table.Named("source_context")})
		name := Step{Field: child.table.Fields[0]}
		child.Apply(&Edit{At: name, Value: text("b")})
		frozen := n.Value()
		frozen.Freeze()
		child.Apply(&Edit{At: name, Value: text("c")})
		if got, now := frozen.Bytes(), bytesOf(n); !bytes.Equal(got, append(unhex("2a03 0a0162"), rest...)) || !bytes.Equal(now, append(unhex("2a03 0a0163"), rest...)) {
			t.Errorf("the frozen value is %.10x, and the draft %.10x", got, now)
		}
		if frozen.Edited() != (padding > 0) {
			t.Errorf("with %d more fields, Edited is %v", padding, frozen.Edited())
		}
	}
}

func TestTheMembersOfAOneofShareACell(t *testing.T) {
	n := draftOf("Value", nil)
	for _, f := range slices.Repeat(n.table.Fields, 2) {
		n.Apply(&Edit{At: Step{Field: f}, Value: Value{}})
	}
	if got := bytesOf(n); len(n.cells) != 1 || !bytes.Equal(got, unhex("3200")) {
		t.Errorf("got %d cells, and %x", len(n.cells), got)
	}
}

func TestALoanChangesNoBytes(t *testing.T) {
	// The source context is split in two, and opening it for a write would join the parts.
	n := draftOf("Api", unhex("2a03 0a0161 3801 2a00"))
	at := Step{Field: n.table.Named("source_context")}
	lent := n.Lend(&at)
	n.Apply(&Edit{At: Step{Field: n.table.Named("name")}, Value: text("n")})
	if got, want := bytesOf(n), unhex("0a016e 2a03 0a0161 3801 2a00"); !bytes.Equal(got, want) || n.Lend(&at) != lent {
		t.Errorf("got %x, want %x", got, want)
	}
	lent.Apply(&Edit{At: Step{Field: lent.table.Fields[0]}, Value: text("b")})
	if got, want := bytesOf(n), unhex("0a016e 2a03 0a0162 3801"); !bytes.Equal(got, want) {
		t.Errorf("after a write to the loan, got %x, want %x", got, want)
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
			if s.len() != len(want) || s.get(i) != want[i] {
				t.Fatalf("round %d: item %d of %d is %d, want %d of %d", round, i, s.len(), s.get(i), want[i], len(want))
			}
		}
	}
}
