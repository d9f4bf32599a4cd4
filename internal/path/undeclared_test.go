package path_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

// trip has fields 2, 1, 3 in that order, then a message twice, numbers packed and not, a float and a group.
const trip = "10c801 0a044f62616e 18ffffffffffffffffff01  2204 0a026869 2206 0a02796f 1007  2a020304 2805  35 0000c03f  3b 0809 3c"

func untyped(hex string) *dynamic.Message { return must(inspect.Raw(fixture.Unhex(hex))) }

func TestSelectByNumber(t *testing.T) {
	m := untyped(trip)
	for path, want := range map[string]string{
		`1`:                        `1="Oban"`,
		`2`:                        `2=200`,
		`3`:                        `3=-1`,
		`6`:                        `6=1.5`,
		`7.1`:                      `7.1=9`,
		`4[*].1`:                   `4[0].1="hi" 4[1].1="yo"`,
		`4[-1].2`:                  `4[1].2=7`,
		`4[1:].1`:                  `4[1].1="yo"`,
		`4[*].2`:                   `4[1].2=7`,
		`4[@.1 == "hi"].1`:         `4[0].1="hi"`,
		`4[has(@.2) && @.2 > 6].1`: `4[1].1="yo"`,
		`4[0].1.13`:                `4[0].1.13=105`,
		`1[@ =~ "^O"]`:             `1[0]="Oban"`,
		`5[*]`:                     `5[0]="AwQ=" 5[1]=5`,
		`5[*].as(sint64)`:          `5[0].as(sint64)=-2 5[1].as(sint64)=2 5[2].as(sint64)=-3`,
		`5[@ > 0].as(sint32)`:      `5[1].as(sint32)=2`,
		`6.as(fixed32)`:            `6.as(fixed32)=1069547520`,
		`1.as(bytes)`:              `1.as(bytes)="T2Jhbg=="`,
		`4[0].as(StringValue)`:     `4[0].as(google.protobuf.StringValue)="hi"`,
		`9[*]`:                     ``,
	} {
		if got, err := selected(t, m, path); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", path, got, err, want)
		}
	}
	for path, want := range map[string]string{
		`4`:               "field 4 occurs 2 times. Write 4[*]",
		`9`:               "there is no field 9",
		`4[2]`:            "there is no element 2",
		`2.1`:             "at 2: this is no message",
		`2.as(string)`:    "field 2 has the wire type VARINT, which cannot hold string",
		`1.as(double)`:    "no packed list of double",
		`name`:            "there is no schema",
		`4[*].name`:       "what follows it is a number",
		`0`:               "no field numbered 0",
		`1.as(Timestamp)`: "at 1.as(google.protobuf.Timestamp)",
	} {
		if _, err := m.GetField(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %q", path, err, want)
		}
	}
}

func TestUnknownFieldsByNumber(t *testing.T) {
	m := must(fixture.Type("Person").Decode(dynamic.Binary, fixture.Unhex("0a01 41  4a02 6869  1a07 5205 0a03426f62")))
	for path, want := range map[string]string{
		`9.as(string)`:              `9.as(string)="hi"`,
		`friend.10.as(Person).name`: `friend.10.as(shop.Person).name="Bob"`,
		`friend.10.1.as(string)`:    `friend.10.1.as(string)="Bob"`,
	} {
		if got, err := selected(t, m, path); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", path, got, err, want)
		}
	}
	if _, err := m.GetField("9"); !errors.Is(err, dynamic.ErrName) {
		t.Errorf("a bare number gives %v", err)
	}
}

func TestAWriteInsideLargeBytesThatLookLikeText(t *testing.T) {
	// Field 1 has 3,000 bytes of "h!", which is also a message with 1,500 times field 13.
	m := untyped("0ab817" + strings.Repeat("6821", 1500))
	for path, want := range map[string]string{
		"1.13[0]": "0ab817 6822" + strings.Repeat("6821", 1499),
		"1.13[*]": "0ab817" + strings.Repeat("6822", 1500),
	} {
		got := must(must(m.ToBuilder().SetField(path, 0x22).Build()).Encode(dynamic.Binary))
		if string(got) != string(fixture.Unhex(want)) {
			t.Errorf("%s gives %.20x…", path, got)
		}
	}
}

func TestBareTextReplacesOnlyText(t *testing.T) {
	// Field 1 is text, 2 a message, and 3 packed numbers.
	m := untyped("0a03616263 12020803 1a040102ac02")
	for _, c := range []struct{ path, literal, want string }{
		{"1", "9", "0a0139 12020803 1a040102ac02"},
		{"2", "9", ""},
		{"3[0]", "9", ""},
		{"3", "0xff", ""},
		{"3", `"\xff"`, "0a03616263 12020803 1a01ff"},
		{"3[0].as(int32)", "9", "0a03616263 12020803 1a040902ac02"},
	} {
		got, err := m.ToBuilder().SetField(c.path, dynamic.Literal(c.literal)).Build()
		switch {
		case c.want == "" && !errors.Is(err, dynamic.ErrValue), c.want != "" && err != nil:
			t.Errorf("%s=%s gives %v", c.path, c.literal, err)
		case c.want != "" && string(must(got.Encode(dynamic.Binary))) != string(fixture.Unhex(c.want)):
			t.Errorf("%s=%s gives %x", c.path, c.literal, must(got.Encode(dynamic.Binary)))
		}
	}
}

func TestMatchesFollowTheElementsOfAFieldByNumber(t *testing.T) {
	remove := func(b *dynamic.Builder, m dynamic.Match) { b.ClearField(m) }
	for _, c := range []struct {
		source, path string
		write        func(*dynamic.Builder, dynamic.Match)
		want         string
	}{
		{"1801 1802 1803 1804", "3[@ < 4]", remove, "1804"},
		{"1801 1802 1803 1804", "3[@ < 4].as(int32)", remove, "1804"},
		{"1a04 01020304", "3[@ < 4].as(int32)", remove, "1a01 04"},
		{"2202 0801 2202 0802 2202 0803", "4[@.1 != 3]", remove, "2202 0803"},
		{"2206 0801 0802 0803 2204 0801 0803", "4[*].1[@ < 3]", remove, "2202 0803 2202 0803"},
		{"1801 1802", "3[*]", func(b *dynamic.Builder, m dynamic.Match) {
			b.InsertRepeatedField("3", must(dynamic.As[int](m.Key())), 7)
		}, "1807 1801 1807 1802"},
		{"2202 0801 2202 0802 2202 0803", "4[2].1", func(b *dynamic.Builder, m dynamic.Match) {
			b.ClearField("4[0].as(bytes)").SetField(m, 9)
		}, "2202 0802 2202 0809"},
	} {
		b := untyped(c.source).ToBuilder()
		for m, err := range b.Select(c.path) {
			c.write(b, must(m, err))
		}
		if got := must(must(b.Build()).Encode(dynamic.Binary)); !bytes.Equal(got, fixture.Unhex(c.want)) {
			t.Errorf("%s on %s: got %x, want %s", c.path, c.source, got, c.want)
		}
	}

	// The first record has two numbers, so to remove it moves the match by two and not by one.
	b := untyped("1a02 0102 1803 1804 1805").ToBuilder()
	for m, err := range b.Select("3[2].as(int32)") {
		if err := b.ClearField("3[0]").SetField(must(m, err), 9).Err(); !errors.Is(err, dynamic.ErrDetached) {
			t.Errorf("a match that counts numbers, after a record was removed: got %v, want ErrDetached", err)
		}
	}
}
