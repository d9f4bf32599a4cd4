package stats_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

const source = `message M {
	int64 n = 1; repeated string tags = 2; map<string, double> scores = 3; E e = 4; bytes note = 5;
	google.protobuf.Timestamp sent = 6; M vault = 7 [debug_redact = true]; repeated M parts = 8;
	optional uint64 start_time = 9; google.protobuf.Any extra = 10;
}
enum E { NONE = 0; RED = 1; }`

func profile(t *testing.T, texts ...string) []inspect.Stat {
	t.Helper()
	typ := inline.Type(t, source)
	var messages []*dynamic.Message
	for _, text := range texts {
		messages = append(messages, inline.Text(t, typ, text))
	}
	return inspect.Stats(slices.Values(messages))
}

func at(t *testing.T, all []inspect.Stat, path string) inspect.Stat {
	t.Helper()
	i := slices.IndexFunc(all, func(s inspect.Stat) bool { return s.Path == path })
	if i < 0 {
		t.Fatalf("no %s in %s", path, asJSON(t, all))
	}
	return all[i]
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEachKindOfField(t *testing.T) {
	all := profile(t,
		`n: 9007199254740993 tags: ["a", "bb", "a"] e: RED note: "hi" sent { seconds: 60 } scores { key: "x" value: 1 } start_time: 1700000000000`,
		`n: 9007199254740992 note: "\xff" sent { seconds: 180 } scores { key: "x" value: nan }`,
		`tags: "a" scores { key: "x" value: 4 }`)
	summary := func(r *inspect.Range) string { return fmt.Sprint(r.Least, r.Mean, r.Greatest, r.Histogram) }
	for _, c := range []struct{ got, want string }{
		{fmt.Sprint(at(t, all, "n").Set, at(t, all, "n").Count, at(t, all, "n").Range.Least, at(t, all, "n").Range.Greatest), "2 3 0 9007199254740993"},
		{summary(at(t, all, "tags[*]").Lengths), "0 1.333 3 [1 1 0 1]"},
		{fmt.Sprint(at(t, all, "tags[*]").Commonest), `[{"a" 3} {"bb" 1}]`},
		{fmt.Sprint(at(t, all, "e").Commonest), "[{NONE 2} {RED 1}]"},
		{asJSON(t, at(t, all, "note").Commonest), `[{"value":"","count":1},{"value":"hi","count":1},{"value":"0xff","count":1}]`},
		{fmt.Sprint(at(t, all, "sent").Range.Mean), "1970-01-01T00:02:00Z"},
		{fmt.Sprint(at(t, all, "start_time").Range.Least), "2023-11-14T22:13:20Z"},
		{fmt.Sprint(at(t, all, `scores["x"]`).Range.Mean, at(t, all, `scores["x"]`).NotFinite), "2.5 1"},
		{fmt.Sprint(at(t, all, ".").NeverSet), "[vault parts extra]"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestKeysThatDoNotRecurArePooled(t *testing.T) {
	all := profile(t, `scores { key: "x" value: 1 } scores { key: "y" value: 2 }`, `scores { key: "z" value: 3 }`)
	if keys, values := at(t, all, "scores"), at(t, all, "scores[*]"); keys.Distinct != 3 || values.Count != 3 || values.Range.Mean.String() != "2" {
		t.Errorf("got %s", asJSON(t, all))
	}
}

func TestSecretsAreOnlyCounted(t *testing.T) {
	const vault = `vault { n: 4242 tags: "hunter2" scores { key: "hunter2" value: 4242 } }`
	all := profile(t, vault, vault, `extra { [type.googleapis.com/M] { `+vault+` } }`, `extra { type_url: "a/Gone" value: "hunter2" }`)
	if text := asJSON(t, all); strings.Contains(text, "hunter2") || strings.Contains(text, "4242") {
		t.Errorf("a secret shows in %s", text)
	}
	if got, want := asJSON(t, at(t, all, "vault")), `{"path":"vault","type":"M","set":2,"of":4,"count":2,"secret":true}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAValueThatCannotBeReadIsNoZero(t *testing.T) {
	typ := inline.Type(t, source)
	all := inspect.Stats(slices.Values([]*dynamic.Message{inline.Binary(t, typ, "\x08\x05"), inline.Binary(t, typ, "\x0a\x01x")}))
	if n := at(t, all, "n"); n.Count != 1 || n.Range.Least.String() != "5" || at(t, all, ".").Unknown[1] != 1 {
		t.Errorf("got %s", asJSON(t, all))
	}
}

// The messages fill several batches, and have more values and keys than are kept exactly.
func TestManyValuesGiveOneAnswerOnAnyNumberOfCores(t *testing.T) {
	const count = 40_000
	typ, random := inline.Type(t, source), rand.New(rand.NewPCG(1, 2))
	whole, distinct := typ.NewBuilder(), map[int64]bool{}
	var (
		records []*dynamic.Message
		numbers []int64
	)
	for i := range count {
		n := random.Int64N(1e6) - 1000
		if i%4 == 0 {
			n = 7
		}
		m, err := typ.NewBuilder().SetField("n", n).SetField("scores", map[string]float64{fmt.Sprint(i % 3000): random.NormFloat64()}).Build()
		if err != nil {
			t.Fatal(err)
		}
		whole.AddRepeatedField("parts", m).SetField("parts[-1].note", strings.Repeat("x", 20))
		records, numbers, distinct[n] = append(records, m), append(numbers, n), true
	}
	large, err := whole.Build()
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for prefix, messages := range map[string][]*dynamic.Message{"": records, "parts[*].": {large}} {
		runtime.GOMAXPROCS(1)
		all := inspect.Stats(slices.Values(messages))
		runtime.GOMAXPROCS(7)
		if again := inspect.Stats(slices.Values(messages)); asJSON(t, again) != asJSON(t, all) {
			t.Error("the answer depends on the number of cores")
		}
		n := at(t, all, prefix+"n")
		histogram := make([]int64, len(n.Range.Histogram))
		for _, x := range numbers {
			histogram[int((float64(x)-n.Range.Start)/n.Range.Width)]++
		}
		if n.Count != count || !slices.Equal(n.Range.Histogram, histogram) || fmt.Sprint(n.Range.Least, n.Range.Greatest) != fmt.Sprint(slices.Min(numbers), slices.Max(numbers)) {
			t.Errorf("got %s, want the histogram %v", asJSON(t, n), histogram)
		}
		near := func(got int64, want int) bool { return math.Abs(float64(got)/float64(want)-1) < 0.03 }
		if !n.Estimated || !near(n.Distinct, len(distinct)) || len(n.Commonest) != 1 || !near(n.Commonest[0].Count, count/4) {
			t.Errorf("got %s, want about %d values, of which only 7 stands out", asJSON(t, n), len(distinct))
		}
		if keys := at(t, all, prefix+"scores"); !near(keys.Distinct, 3000) || keys.Sizes == nil || at(t, all, prefix+"scores[*]").Count != count {
			t.Errorf("got %s", asJSON(t, keys))
		}
	}
}
