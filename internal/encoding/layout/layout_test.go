package layout

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// The tests use well-known types, which every schema has.
var (
	builtIn   = wire.NewSchema(nil)
	typ, _    = builtIn.Exact("google.protobuf.Type")
	object, _ = builtIn.Exact("google.protobuf.Struct")
	oneofs    = typ.Field(3)
)

func read(t *testing.T, document string) *Origins {
	readDocument := text.ReadDocument
	if document[0] == '{' {
		readDocument = json.ReadDocument
	}
	result := readDocument(typ, []byte(document), wire.Top, encoding.ReadOptions{KeepLayout: true})
	if !result.OK {
		t.Fatal(result.Errors)
	}
	return &Origins{Document: result.Document}
}

// spliced returns the document of o, changed to mean what another document does.
func spliced(t *testing.T, o *Origins, meaning string) string {
	out, err := Splice(o, typ, read(t, meaning).Document.Data, wire.Top, encoding.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return string(out.Bytes())
}

func TestOriginsTellEqualElementsApart(t *testing.T) {
	lines := []string{"oneofs: 'a' # first\n", "oneofs: 'a' # second\n"}
	o := read(t, lines[0]+lines[1])
	for i := range lines {
		if got := spliced(t, o.After([]tree.Step{tree.ElementStep(oneofs, i)}, Clear), "oneofs: 'a'"); got != lines[1-i] {
			t.Errorf("without element %d it is %q", i, got)
		}
	}
}

func TestAValueOfSeveralTokensKeepsTheCommentsBetweenThem(t *testing.T) {
	o := read(t, "name: 'a#' # first\n  'b' # second\n")
	if got, want := spliced(t, o, "name: 'z'"), "name: 'z' # first\n   # second\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsAddedFollowsTheNearestExample(t *testing.T) {
	for _, c := range []struct{ name, document, meaning, want string }{
		{"before it, though most go the other way", `oneofs: "a" oneofs: "b" name: 'n'`, `oneofs: ["a", "b"] name: "n" edition: "e"`, `oneofs: "a" oneofs: "b" name: 'n' edition: 'e'`},
		{"and not one after it", `oneofs: "a" name: 'n'`, `oneofs: ["a", "b"] name: "n"`, `oneofs: "a" oneofs: "b" name: 'n'`},
		{"unless there is none before", `fields {} name: 'n'`, `fields { name: "f" } name: "n"`, "fields {\n  name: 'f'\n} name: 'n'"},
		{
			"so do names in JSON", `{"fields": [{"typeUrl": "a"}, {"typeUrl": "b"}, {"type_url": "c"}]}`,
			`fields [{type_url: "a"}, {type_url: "b" json_name: "j"}, {type_url: "c"}, {type_url: "d"}]`,
			`{"fields": [{"typeUrl": "a"}, {"typeUrl": "b", "jsonName": "j"}, {"type_url": "c"}, {"type_url": "d"}]}`,
		},
	} {
		if got := spliced(t, read(t, c.document), c.meaning); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

// nodes counts those of a sequence, and of the places in it.
func (q *sequence) nodes() int {
	if q == nil {
		return 0
	}
	n := 1 + q.left.nodes() + q.right.nodes()
	if q.place != nil {
		n += q.place.below.nodes()
	}
	return n
}

func TestOriginsDoNotGrowWithTheWrites(t *testing.T) {
	o := read(t, strings.Repeat("oneofs: 'a' ", 10))
	for i := range 10_000 {
		element := []tree.Step{tree.ElementStep(oneofs, i%10)}
		entry := []tree.Step{tree.EntryStep(object.Fields[0], wire.Key{Text: strconv.Itoa(i)})}
		o = o.After(element, Set).After(element, Insert).After(element, Clear).After(entry, Set).After(entry, Clear)
	}
	if n := o.root.below.nodes(); n > 10 {
		t.Errorf("it has %d nodes", n)
	}
}

func TestASequenceDoesWhatASliceDoes(t *testing.T) {
	random, q, want := rand.New(rand.NewPCG(1, 1)), unmoved, make([]int64, 2000)
	for i := range want {
		want[i] = int64(i)
	}
	for range 1000 {
		if i := random.IntN(len(want)); random.IntN(2) == 0 {
			q, want = q.replace(int64(i), 1, stretch{}), slices.Delete(want, i, i+1)
		} else {
			q, want = q.replace(int64(i), 0, stretch{origin: inserted, count: 1}), slices.Insert(want, i, inserted)
		}
	}
	for i, origin := range want {
		if got := q.item(int64(i)).origin; got != origin {
			t.Fatalf("item %d has the origin %d, want %d", i, got, origin)
		}
	}
}

func TestAnEditAmongElementsThatAreLeftOut(t *testing.T) {
	const (
		front  = "oneofs: 'a'\noneofs: ['b', 'c', 'd', 'e', 'f', 'g']\noneofs: 'h'\n"
		middle = "# about i\noneofs: 'i' # after i\n"
		back   = "# about j\noneofs: 'j'\noneofs: 'k';\noneofs: 'l'\noneofs: 'm'\noneofs: 'n'\noneofs: 'o', oneofs: 'p'"
	)
	o := read(t, front+middle+back)
	// The new field takes its separator from the last element but one.
	want := front + back + ", name: 'x'"
	if got := spliced(t, o.After([]tree.Step{tree.ElementStep(oneofs, 8)}, Clear), want); got != want {
		t.Errorf("a removal gives %q", got)
	}
	want = strings.Replace(front, "'e'", "'x', 'e'", 1) + middle + back
	if got := spliced(t, o.After([]tree.Step{tree.ElementStep(oneofs, 4)}, Insert), want); got != want {
		t.Errorf("an insertion gives %q", got)
	}
}

func TestTheCheckOfTheResultSeesHarmToALongField(t *testing.T) {
	for _, long := range []string{
		"oneofs: [" + strings.Repeat("'abc', ", longField) + "'z']\n",
		strings.Repeat("oneofs: 'abc'\n", longField),
		"source_context { file_name: '" + strings.Repeat("a", longField) + "' }\n",
	} {
		const head = "name: 'a'\n"
		d := read(t, head+long).Document
		c := change{before: value{data: d.Data}, after: value{data: read(t, "name: 'b'\n"+long).Document.Data}, depth: wire.Top}
		middle := len(head) + strings.Index(long[len(long)/2:], "a") + len(long)/2
		for harm, e := range map[string]edit{
			"":                  {},
			"a comment before":  {from: len(head), to: len(head), text: "#"},
			"a change inside":   {from: middle, to: middle + 1, text: "x"},
			"an element before": {from: len(head), to: len(head), text: "oneofs: 'x' "},
		} {
			s := splicer{Document: d, briefs: briefs{}}
			if err := s.message(typ, nil, c); err != nil || len(s.briefResult()) == 0 || len(s.briefResult()) > 50 {
				t.Fatalf("%.20s is read back as %.50q: %v", long, s.briefResult(), err)
			}
			s.edits = append(s.edits, e)
			if _, err := s.result(typ, c); (err == nil) != (harm == "") {
				t.Errorf("%.20s with the harm %q gives %v", long, harm, err)
			}
		}
	}
}
