package limits

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// refuses checks that f fails within a second, with a short error of the kind
// that has each phrase.
func refuses(t *testing.T, f func() error, kind error, phrases ...string) {
	t.Helper()
	var err error
	within(t, time.Second, func() { err = f() })
	if !errors.Is(err, kind) || len(err.Error()) > 4000 {
		t.Fatalf("got %.300v, want a short error that is %q", err, kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q does not say %q", err, phrase)
		}
	}
}

func tooDeep(t *testing.T, f func() error) {
	t.Helper()
	refuses(t, f, dynamic.ErrLimit, "limit of 100 ")
}

func decoding(typ string, format dynamic.Format, data []byte, options ...dynamic.Option) func() error {
	return func() error {
		_, err := named(typ).Decode(format, data, options...)
		return err
	}
}

func around(open, middle, end string, levels int) []byte {
	return []byte(strings.Repeat(open, levels) + middle + strings.Repeat(end, levels))
}

// wrapped returns nothing, wrapped many times in length-delimited records. Each
// head is what comes before a length, from the inside out.
func wrapped(levels int, heads ...string) []byte {
	var reversed []byte
	for i := range levels * len(heads) {
		head := protowire.AppendVarint([]byte(heads[i%len(heads)]), uint64(len(reversed)))
		slices.Reverse(head)
		reversed = append(reversed, head...)
	}
	slices.Reverse(reversed)
	return reversed
}

const (
	oneAll   = "\x92\x01"
	oneAny   = "\x9a\x01"
	oneBytes = "\x2a"
	anyValue = "\x0a\x13x/proof.edition.All\x12"
	million  = 1_000_000
)

func TestNestingOnInput(t *testing.T) {
	cases := map[string]func(*testing.T){}
	for name, c := range map[string]struct {
		format dynamic.Format
		nest   func(levels int) []byte
	}{
		"binary":         {dynamic.Binary, func(n int) []byte { return wrapped(n, oneAll) }},
		"groups":         {dynamic.Binary, func(n int) []byte { return around("\xab\x01", "", "\xac\x01", n) }},
		"unknown groups": {dynamic.Binary, func(n int) []byte { return around("\xeb\x01", "", "\xec\x01", n) }},
		"JSON":           {dynamic.JSON, func(n int) []byte { return around(`{"oneAll":`, "{}", "}", n) }},
		"text":           {dynamic.Text, func(n int) []byte { return around("one_all{", "", "}", n) }},
	} {
		cases[name] = func(t *testing.T) {
			must(named("All").Decode(c.format, c.nest(100)))
			must(named("All").Decode(c.format, c.nest(101), dynamic.MaxDepth(101)))
			refuses(t, decoding("All", c.format, c.nest(101)), dynamic.ErrLimit, "100", "MaxDepth")
			tooDeep(t, decoding("All", c.format, c.nest(million)))
		}
	}
	for name, c := range map[string]struct {
		typ    string
		format dynamic.Format
		data   func() []byte
	}{
		"JSON Value":     {"Known", dynamic.JSON, func() []byte { return []byte(`{"value":` + string(around("[", "", "]", million)) + "}") }},
		"JSON discarded": {"All", dynamic.JSON, func() []byte { return []byte(`{"absent":` + string(around("[", "", "]", million)) + "}") }},
		"JSON Any": {"All", dynamic.JSON, func() []byte {
			return []byte("{" + string(around(`"oneAny":{`, `"oneInt32":1`, `,"@type":"x/proof.edition.All"}`, million/10)) + "}")
		}},
		"text discarded": {"All", dynamic.Text, func() []byte { return around("absent{", "", "}", 10*million) }},
		"text Any":       {"All", dynamic.Text, func() []byte { return around("one_any{[x/proof.edition.All]{", "", "}}", million/10) }},
	} {
		cases[name] = func(t *testing.T) { tooDeep(t, decoding(c.typ, c.format, c.data(), dynamic.DiscardUnknown())) }
	}
	capped(t, cases)
}

func TestNestingInUse(t *testing.T) {
	packed := func() *dynamic.Message {
		return must(named("All").Decode(dynamic.Binary, wrapped(million/10, anyValue, oneAny)))
	}
	capped(t, map[string]func(*testing.T){
		"printing Any": func(t *testing.T) {
			m := packed()
			tooDeep(t, func() error { return m.EncodeTo(io.Discard, dynamic.JSON) })
			tooDeep(t, func() error { return m.EncodeTo(io.Discard, dynamic.Text) })
			shorter := must(m.Type().Decode(dynamic.Binary, wrapped(million/10-1, anyValue, oneAny)))
			within(t, time.Second, func() {
				_, _ = m.String(), m.Hash()
				equal(t, m.Equal(shorter), false)
			})
		},
		"searching Any": func(t *testing.T) {
			m := packed()
			tooDeep(t, func() error { return m.ToBuilder().ClearField("..one_int32").Err() })
			tooDeep(t, func() (last error) {
				for _, err := range m.Select("..one_int32") {
					last = err
				}
				return last
			})
		},
		"as": func(t *testing.T) {
			m := must(named("All").Decode(dynamic.Binary, wrapped(million, oneBytes)))
			must(m.GetField(strings.Repeat(".one_bytes.as(proof.edition.All)", 100)))
			tooDeep(t, func() error {
				_, err := m.GetField(strings.Repeat(".one_bytes.as(proof.edition.All)", 101))
				return err
			})
		},
		"a long path": func(t *testing.T) {
			must(named("All").NewBuilder().SetField(strings.Repeat("one_all.", 100)+"one_int32", 1).Build())
			for steps, limit := range map[int]string{101: "limit of 100 levels", million: "limit of 20000 steps"} {
				path := strings.Repeat("one_all.", steps) + "one_int32"
				refuses(t, func() error { return named("All").NewBuilder().SetField(path, 1).Err() }, dynamic.ErrLimit, limit)
			}
		},
		"a deep filter": func(t *testing.T) {
			for _, filter := range [][]byte{
				around("(", "one_int32 == 1", ")", million), around("!(", "has(one_int32)", ")", million),
				around("has(many_all[", "has(one_int32)", "])", million),
			} {
				tooDeep(t, func() error {
					_, err := named("All").Filter(string(filter))
					return err
				})
			}
		},
		"child builders": func(t *testing.T) {
			tooDeep(t, func() error {
				b := named("All").NewBuilder()
				for range million {
					b = b.FieldBuilder("one_all")
				}
				return b.Err()
			})
		},
		"a message put in another": func(t *testing.T) {
			deep := must(named("All").Decode(dynamic.Binary, wrapped(100, oneAll)))
			tooDeep(t, func() error { return named("All").NewBuilder().SetField("one_all", deep).Err() })
			tooDeep(t, func() error { return named("All").NewBuilder().FieldBuilder("one_all").MergeFrom(deep).Err() })
			tooDeep(t, func() error {
				return named("All").NewBuilder().FieldBuilder("one_all").MergeBytes(wrapped(100, oneAll)).Err()
			})
		},
		"a Go value that branches into itself": func(t *testing.T) {
			value := map[string]any{}
			value["one_all"], value["pick_all"] = value, value
			tooDeep(t, func() error { return named("All").NewBuilder().SetField("one_all", value).Err() })
		},
	})
}

func TestSize(t *testing.T) {
	capped(t, map[string]func(*testing.T){
		"binary in": func(t *testing.T) {
			data := zeros(1 << 31)
			refuses(t, decoding("All", dynamic.Binary, data), dynamic.ErrLimit, "2 GiB")
			refuses(t, func() error { return named("All").NewBuilder().MergeBytes(data).Err() }, dynamic.ErrLimit, "2 GiB")
			refuses(t, func() error { return named("All").NewBuilder().SetUnknownFields(data).Err() }, dynamic.ErrLimit, "2 GiB")
			refuses(t, func() error { return named("All").NewBuilder().SetField("one_bytes", data).Err() }, dynamic.ErrLimit, "2 GiB")
		},
		"binary out": func(t *testing.T) {
			part := must(named("All").NewBuilder().SetField("one_bytes", zeros(64<<20)).Build())
			part = must(named("All").Decode(dynamic.Binary, must(part.Encode(dynamic.Binary))))
			refuses(t, func() error {
				b := named("All").NewBuilder()
				for range 33 {
					b.AddRepeatedField("many_all", part)
				}
				m, err := b.Build()
				if err == nil {
					_, err = m.Encode(dynamic.Binary)
				}
				return err
			}, dynamic.ErrLimit, "2 GiB")
		},
		"documents": func(t *testing.T) {
			for _, format := range []dynamic.Format{dynamic.JSON, dynamic.Text} {
				refuses(t, decoding("All", format, zeros(256<<20+1)), dynamic.ErrLimit, "256 MiB", "MaxSize")
			}
		},
		"the option": func(t *testing.T) {
			for format, data := range map[dynamic.Format]string{dynamic.Binary: "\x08\x01", dynamic.JSON: "{}", dynamic.Text: "one_int32:1"} {
				must(named("All").Decode(format, []byte(data), dynamic.MaxSize(len(data))))
				refuses(t, decoding("All", format, []byte(data), dynamic.MaxSize(len(data)-1)), dynamic.ErrLimit, "MaxSize")
			}
		},
		"a length is a claim": func(t *testing.T) {
			refuses(t, decoding("All", dynamic.Binary, protowire.AppendVarint([]byte(oneBytes), 1<<31-9)), io.ErrUnexpectedEOF)
		},
		"a record": func(t *testing.T) {
			next := func(size uint64) func() error {
				return func() error {
					_, err := record.NewReader(bytes.NewReader(protowire.AppendVarint(nil, size)), record.Delimited).Next()
					return err
				}
			}
			refuses(t, next(256<<20+1), record.ErrLimit, "limit of 268435456")
			if n := within(t, time.Second, func() { refuses(t, next(256<<20), io.ErrUnexpectedEOF) }); n > 16<<20 {
				t.Errorf("a claim with no bytes behind it allocated %d", n)
			}
		},
	})
}
