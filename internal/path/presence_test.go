package path_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

// rowTypes has one message in each syntax, with the same names and numbers. Only proto2 and
// editions can declare a default or have a closed enum.
var rowTypes = sync.OnceValue(func() map[string]*dynamic.Type {
	types := map[string]*dynamic.Type{}
	for syntax, source := range map[string]string{
		"proto3": `syntax = "proto3";
			message Row {
				int32 plain = 1; optional int32 opt = 2; Row sub = 4; repeated Row rows = 5;
				oneof choice { int32 member = 6; }
				optional string text = 7;
			}`,
		"proto2": `syntax = "proto2";
			enum Color { RED = 0; BLUE = 1; }
			message Row {
				optional int32 opt = 2; optional int32 seven = 3 [default = 7]; optional Row sub = 4; repeated Row rows = 5;
				oneof choice { int32 member = 6; }
				optional string text = 7; optional Color color = 8; repeated Color colors = 9; map<int32, Color> paints = 10;
			}`,
		"edition": `edition = "2023";
			enum Color { option features.enum_type = CLOSED; RED = 0; BLUE = 1; }
			message Row {
				int32 plain = 1 [features.field_presence = IMPLICIT];
				int32 opt = 2; int32 seven = 3 [default = 7]; Row sub = 4; repeated Row rows = 5;
				oneof choice { int32 member = 6; }
				string text = 7; Color color = 8;
			}`,
	} {
		types[syntax] = must(fixture.Compile(source).Type("Row"))
	}
	return types
})

func row(syntax, text string) *dynamic.Message {
	typ := rowTypes()[syntax]
	return must(typ.From(fixture.Reference(typ, text)))
}

// readsOfMany has each read that follows the rule of what has a value. Count gives only a length.
var readsOfMany = map[string]func(b *dynamic.Builder, path string) ([]int, error){
	"Select": func(b *dynamic.Builder, path string) (values []int, err error) {
		for match, err := range b.Select(path) {
			if err != nil {
				return nil, err
			}
			values = append(values, must(dynamic.As[int](match.Value)))
		}
		return values, nil
	},
	"Count": func(b *dynamic.Builder, path string) ([]int, error) {
		n, err := b.Count(path)
		return make([]int, n), err
	},
	"Update": func(b *dynamic.Builder, path string) (values []int, err error) {
		b.Update(path, func(match dynamic.Match) (any, error) {
			values = append(values, must(dynamic.As[int](match.Value)))
			return dynamic.Keep, nil
		})
		return values, b.Err()
	},
	"Get": func(b *dynamic.Builder, path string) ([]int, error) {
		// Get gives all the matches only for a path to many places, so the message goes into a list.
		return dynamic.Get[[]int](b.Type().NewBuilder().AddRepeatedField("rows", b), "rows[*]."+path)
	},
}

func TestWhatHasAValue(t *testing.T) {
	for _, c := range []struct {
		syntaxes, text, path string
		want                 []int
	}{
		{"proto3 edition", ``, `plain`, []int{0}},
		{"proto3 edition", `rows {} rows { plain: 4 }`, `rows[*].plain`, []int{0, 4}},
		{"proto3 edition", ``, `sub.plain`, nil},
		{"proto3 edition", `rows {} rows { sub {} }`, `rows[*].sub.plain`, []int{0}},
		{"proto2 edition", ``, `seven`, []int{7}},
		{"proto2 edition", `rows {} rows { seven: 0 }`, `rows[*].seven`, []int{7, 0}},
		{"proto2 edition", ``, `sub.seven`, nil},
		{"proto2 edition", `rows {} rows { sub {} }`, `rows[*].sub.seven`, []int{7}},
		{"proto2 edition", `rows {} rows { color: RED }`, `rows[*].color`, []int{0}},
		{"proto3 proto2 edition", ``, `opt`, nil},
		{"proto3 proto2 edition", `opt: 0`, `opt`, []int{0}},
		{"proto3 proto2 edition", `sub {}`, `sub.opt`, nil},
		{"proto3 proto2 edition", `rows {} rows { opt: 0 } rows { opt: 4 }`, `rows[*].opt`, []int{0, 4}},
		{"proto3 proto2 edition", `rows {} rows { opt: 0 } rows { opt: 4 }`, `rows[:2].opt`, []int{0}},
		{"proto3 proto2 edition", `rows {} rows { member: 0 }`, `rows[*].member`, []int{0}},
	} {
		for syntax := range strings.FieldsSeq(c.syntaxes) {
			for name, read := range readsOfMany {
				got, err := read(row(syntax, c.text).ToBuilder(), c.path)
				same := slices.Equal(got, c.want)
				if name == "Count" {
					same = len(got) == len(c.want)
				}
				if !same || err != nil {
					t.Errorf("%s {%s}: %s of %s gives %v, %v; want %v", syntax, c.text, name, c.path, got, err, c.want)
				}
			}
		}
	}
}

func TestOnePlaceStillReadsAsItsDefault(t *testing.T) {
	for _, c := range []struct {
		syntax, path string
		want         int
	}{
		{"proto3", "opt", 0}, {"proto3", "member", 0}, {"proto3", "sub.sub.plain", 0},
		{"proto2", "opt", 0}, {"proto2", "sub.seven", 7}, {"edition", "sub.sub.seven", 7},
	} {
		m := row(c.syntax, ``)
		fixture.WantGet(t, m, c.path, c.want)
		if got := must(dynamic.As[int](must(m.GetField(c.path)))); got != c.want {
			t.Errorf("%s: GetField of %s gives %d, want %d", c.syntax, c.path, got, c.want)
		}
	}
}

func TestAComparisonNeedsAValue(t *testing.T) {
	const all = "proto3 proto2 edition"
	for _, c := range []struct {
		syntaxes, text string
		hold, fail     []string
	}{
		{"proto3 edition", ``, []string{`plain == 0`, `plain < 1`, `sub.plain != 0`}, []string{`plain != 0`, `sub.plain == 0`, `sub.plain < 1`}},
		{"proto2 edition", ``, []string{`seven == 7`, `seven > 6`, `seven != 0`, `sub.seven != 7`}, []string{`seven == 0`, `sub.seven == 7`, `has(seven)`}},
		{"proto3", ``, []string{`opt != 0`, `text != ""`}, []string{`opt == 0`, `text == ""`}},
		{all, ``, []string{`opt != 1`, `member != 0`, `sub.opt != 0`}, []string{`member == 0`, `sub.opt == 0`, `sub.text == ""`}},
		{all, ``, []string{`!(opt < 1)`}, []string{`opt < 1`, `opt <= 0`, `opt >= 0`, `opt > -1`, `text =~ "^$"`, `text <= ""`}},
		{all, `opt: 0 member: 0`, []string{`opt == 0`, `opt <= 0`, `member == 0`}, []string{`opt != 0`}},
		// In proto2 and editions, an unset scalar outside a oneof also equals its zero.
		{"proto2 edition", `sub {}`, []string{`opt == 0`, `0 == opt`, `text == ""`, `color == RED`, `sub.opt == 0`}, []string{`opt != 0`, `text != ""`, `opt == 1`, `sub.member == 0`}},
	} {
		for syntax := range strings.FieldsSeq(c.syntaxes) {
			m, list := row(syntax, c.text), row(syntax, `rows { `+c.text+` }`)
			for _, filter := range slices.Concat(c.hold, c.fail) {
				want := slices.Contains(c.hold, filter)
				if got, err := must(m.Type().Filter(filter)).Match(m); got != want || err != nil {
					t.Errorf("%s {%s}: %s is %v, %v", syntax, c.text, filter, got, err)
				}
				if n, err := list.Count(`rows[` + filter + `]`); (n == 1) != want || err != nil {
					t.Errorf("%s {%s}: rows[%s] has %d matches, %v", syntax, c.text, filter, n, err)
				}
			}
		}
	}
}

func TestAValueThatCannotBeReadIsNeitherUnsetNorZero(t *testing.T) {
	for _, c := range []struct{ name, syntax, hex, path string }{
		{"a number that a closed enum lacks", "proto2", "4009", "color"},
		{"the same in an edition", "edition", "4009", "color"},
		{"the same in a list", "proto2", "4801 4809", "colors[*]"},
		{"the same in a packed list", "proto2", "4a02 0109", "colors[*]"},
		{"the same in a map", "proto2", "5204 0801 1009", "paints[*]"},
		{"bytes for a field without presence", "proto3", "0a01 05", "plain"},
		{"fixed32 for an optional field", "proto3", "15 05000000", "opt"},
		{"bytes for a field with a default", "proto2", "1a01 05", "seven"},
		{"bytes for a member of a oneof", "proto2", "3201 05", "member"},
		{"a varint for a message", "proto3", "2005", "sub.plain"},
		{"a varint for a list of messages", "proto3", "2805", "rows[*].plain"},
	} {
		t.Run(c.name, func(t *testing.T) {
			typ := rowTypes()[c.syntax]
			m := must(typ.Decode(dynamic.Binary, fixture.Unhex(c.hex)))
			list := must(typ.NewBuilder().AddRepeatedField("rows", m).Build())
			for name, read := range readsOfMany {
				for path, from := range map[string]*dynamic.Message{c.path: m, "rows[*]." + c.path: list} {
					if got, err := read(from.ToBuilder(), path); !errors.Is(err, dynamic.ErrUnknownField) {
						t.Errorf("%s of %s gives %v, %v", name, path, got, err)
					}
				}
			}
			for _, filter := range []string{c.path + " == 0", c.path + " != 0", c.path + " > 1"} {
				if got, err := must(typ.Filter(filter)).Match(m); !errors.Is(err, dynamic.ErrUnknownField) {
					t.Errorf("%s is %v, %v", filter, got, err)
				}
				if err := list.ToBuilder().ClearField("rows[" + filter + "]").Err(); !errors.Is(err, dynamic.ErrUnknownField) {
					t.Errorf("clearing rows[%s] gives %v", filter, err)
				}
			}
			if n, err := list.Count(`rows[text != "x"]`); n != 1 || err != nil {
				t.Errorf("a filter on another field has %d matches, %v", n, err)
			}
		})
	}
}

func TestAWrongWireTypeInsideAValueIsNoZero(t *testing.T) {
	const entry = "1a06 0a0161 120105" // stock["a"], with bytes for its number
	for filter, hex := range map[string]string{
		`stock["a"] == 0`:                 entry,
		`stock[*] == 0`:                   entry,
		`floor == 0`:                      "7203 0a0105",
		`placed < "2020-01-01T00:00:00Z"`: "6203 0a0105",
		`which(payment) == ""`:            "3805",
	} {
		if got, err := must(fixture.Type("Order").Filter(filter)).Match(orderOfHex(hex)); !errors.Is(err, dynamic.ErrUnknownField) {
			t.Errorf("%s is %v, %v", filter, got, err)
		}
	}
}

func TestAnUnsetEnumDoesNotEqualAFirstValueThatIsNotZero(t *testing.T) {
	typ := must(fixture.Compile(`syntax = "proto2"; enum Way { NORTH = 1; SOUTH = 3; }
		message Trip { optional Way way = 1; repeated Trip trips = 2; }`).Type("Trip"))
	m := must(typ.From(fixture.Reference(typ, `trips {} trips { way: NORTH } trips { way: SOUTH }`)))
	if n, err := m.Count("trips[way == NORTH]"); n != 1 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}
