package path_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// selected gives each match as path=JSON, and checks that its path leads back to it.
func selected(t *testing.T, m *dynamic.Message, field any) (string, error) {
	t.Helper()
	var out []string
	for match, err := range m.Select(field) {
		if err != nil {
			return "", err
		}
		text := string(must(match.Value.Encode(dynamic.JSON)))
		out = append(out, match.Path()+"="+text)
		if again, err := m.GetField(match.Path()); err != nil || string(must(again.Encode(dynamic.JSON))) != text {
			t.Errorf("pasting %s gives %v, %v", match.Path(), again, err)
		}
	}
	return strings.Join(out, " "), nil
}

func TestSelect(t *testing.T) {
	m := fixture.Order(fixture.Sample)
	for path, want := range map[string]string{
		`order_id`:                  `order_id="o1"`,
		`.orderId`:                  `order_id="o1"`,
		`6.3.2`:                     `buyer.friend.email="di@x"`,
		`payer.friend.name`:         ``,
		`sizes`:                     `sizes=[3,600,900]`,
		`stock`:                     `stock={"fig":0,"pear":2}`,
		`items[0].count`:            `items[0].count=9007199254740993`,
		`items[-1].sku`:             `items[2].sku="ab"`,
		`stock["p\x65ar"]`:          `stock["pear"]=2`,
		`seats[-1].name`:            `seats[-1].name="Ann"`,
		`seats[*].name`:             `seats[-1].name="Ann" seats[5].name="Bo"`,
		`items[*].rank`:             `items[0].rank=0`,
		`items[*].count`:            `items[0].count=9007199254740993 items[1].count=-2 items[2].count=0`,
		`items[*].maker.email`:      `items[0].maker.email="m@x"`,
		`items[*].tags[1]`:          `items[0].tags[1]="y"`,
		`sizes[@ > 500]`:            `sizes[1]=600 sizes[2]=900`,
		`sizes[ 600 >= @ ]`:         `sizes[0]=3 sizes[1]=600`,
		`sizes[@ < 3.5]`:            `sizes[0]=3`,
		`stock[@key =~ "^p"]`:       `stock["pear"]=2`,
		`stock[len(@key) == 3]`:     `stock["fig"]=0`,
		`seats[@key < 0].name`:      `seats[-1].name="Ann"`,
		`..email`:                   `items[0].maker.email="m@x" seats[5].email="bo@x" buyer.email="cy@x" buyer.friend.email="di@x" detail.as(shop.Person).email="ed@x"`,
		`buyer..email`:              `buyer.email="cy@x" buyer.friend.email="di@x"`,
		`..tags[1]`:                 `items[0].tags[1]="y"`,
		`..buyer..email`:            `buyer.email="cy@x" buyer.friend.email="di@x"`,
		`detail.as(Person).name`:    `detail.as(shop.Person).name="Ed"`,
		`notes[*].as(Person)`:       `notes[1].as(shop.Person)={"name":"Flo"}`,
		`blob.as(Person).name`:      `blob.as(shop.Person).name="hi"`,
		`blob.as(string)`:           `blob.as(string)="\n\u0002hi"`,
		`flags[true].as(float32)`:   `flags[true].as(float32)=[1,-2]`,
		`flags[*].as(int8)[@ < 0]`:  `flags[true].as(int8)[2]=-128 flags[true].as(int8)[7]=-64`,
		`sizes[1:]`:                 `sizes[1]=600 sizes[2]=900`,
		`sizes[:-1]`:                `sizes[0]=3 sizes[1]=600`,
		`sizes[ -2 : 2 ]`:           `sizes[1]=600`,
		`sizes[-9:99]`:              `sizes[0]=3 sizes[1]=600 sizes[2]=900`,
		`sizes[2:2]`:                ``,
		`items[1:].tags[:]`:         `items[2].tags[0]="z"`,
		`sizes[@index != 1]`:        `sizes[0]=3 sizes[2]=900`,
		`buyer[name == "Cy"].email`: `buyer.email="cy@x"`,
		`buyer[name == "Di"].email`: ``,
		`order_id[@ =~ "^o"]`:       `order_id="o1"`,
		`..*[@ == "b"]`:             `items[1].sku="b"`,
		`..*[@ =~ "^[nxy]$"]`:       `items[0].tags[0]="x" items[0].tags[1]="y" notes[0].as(shop.Item).sku="n"`,
		`..*[@ == 2]`:               `stock["pear"]=2 items[2].state="STATE_SENT"`,
		`..*[name == "Bo"].email`:   `seats[5].email="bo@x"`,
		`buyer..*`:                  `buyer.name="Cy" buyer.email="cy@x" buyer.friend={"email":"di@x"} buyer.friend.email="di@x"`,
		`blob.as(uint16)[-1]`:       `blob.as(uint16)[1]=26984`,
	} {
		if got, err := selected(t, m, path); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", path, got, err, want)
		}
	}
}

func TestFilters(t *testing.T) {
	m := fixture.Order(fixture.Sample)
	for filter, want := range map[string]string{
		`sku == "a"`:                              "a",
		`sku =~ "b"`:                              "b ab",
		`sku < "b"`:                               "a ab",
		`count == 9007199254740992`:               "",
		`count == 9007199254740993`:               "a",
		`count == 9.007199254740993e15`:           "a",
		`count > 9007199254740992.0`:              "a",
		`count < 18446744073709551615`:            "a b ab",
		`serial > -1`:                             "a b ab",
		`serial == 18446744073709551615`:          "b",
		`price == 0.1`:                            "a",
		`price > count`:                           "b",
		`state == STATE_PAID`:                     "a",
		`STATE_PAID < state`:                      "ab",
		`state == "STATE_NEW" || state == 2`:      "b ab",
		`gift`:                                    "b",
		`!gift && (has(tags))`:                    "a ab",
		`gift == true`:                            "b",
		`rank == 0`:                               "a",
		`has(rank)`:                               "a",
		`!has(tags)`:                              "b",
		`maker.email == ""`:                       "",
		`tags[*] == "y"`:                          "a",
		`tags[*] != "y"`:                          "b ab",
		`tags[1] >= ""`:                           "a",
		`len(tags) == 1`:                          "ab",
		`len(sku) == 2`:                           "ab",
		`has(tags[@ == "z"])`:                     "ab",
		`@.1 == "b"`:                              "b",
		`..email == "m@x"`:                        "a",
		`sku == "a" || sku == "b" && count > 0`:   "a",
		`(sku == "a" || sku == "b") && count < 0`: "b",
		`!(sku == "a") && !!has(state)`:           "ab",
	} {
		got, err := dynamic.Get[[]string](m, "items["+filter+"].sku")
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s matches %q, %v; want %q", filter, got, err, want)
		}
		whole := must(fixture.Type("shop.Item").Filter(filter))
		for _, item := range must(dynamic.Get[[]*dynamic.Message](m, "items")) {
			sku := must(dynamic.Get[string](item, "sku"))
			if got, want := must(whole.Match(item)), strings.Contains(" "+want+" ", " "+sku+" "); got != want {
				t.Errorf("Filter(%s) on %s is %v", filter, sku, got)
			}
		}
	}
}

// The seconds are those of `date -ud 2024-05-06T07:08:09Z +%s`.
func TestFiltersOnWellKnownTypes(t *testing.T) {
	m := fixture.Order(`placed { seconds: 1714979289 nanos: 5 } wait { seconds: -1 nanos: -500000000 } floor { value: 3 } extra {
		fields { key: "n" value { number_value: 2.5 } } fields { key: "s" value { string_value: "pear" } }
		fields { key: "b" value { bool_value: false } } fields { key: "null" value { null_value: NULL_VALUE } } }`)
	for _, c := range []struct {
		filter string
		args   []any
		want   bool
	}{
		{`placed > "2024-05-06T07:08:09Z"`, nil, true},
		{`placed == "2024-05-06T09:08:09.000000005+02:00"`, nil, true},
		{`"2024-05-06T07:08:09.000000006Z" <= placed`, nil, false},
		{`placed > "1969-01-01T00:00:00Z"`, nil, true},
		{`placed == ?`, []any{time.Unix(1714979289, 5)}, true},
		{`placed == placed`, nil, true},
		{`wait == "-1.5s"`, nil, true},
		{`wait < "-1s" && wait > "-1m"`, nil, true},
		{`wait > "-315576000000s"`, nil, true},
		{`wait >= ?`, []any{-1499 * time.Millisecond}, false},
		{`floor == 3 && floor.value == 3`, nil, true},
		{`floor < len(order_id)`, nil, false},
		{`extra.fields["n"] > 2`, nil, true},
		{`extra.fields["n"] == ""`, nil, false},
		{`extra.fields[*] =~ "^pe"`, nil, true},
		{`extra.fields["b"] == false`, nil, true},
		{`extra.fields["s"] == false`, nil, false},
		{`extra.fields["null"] == 0 || extra.fields["null"] == total`, nil, false},
	} {
		if got, err := must(m.Type().Filter(c.filter, c.args...)).Match(m); got != c.want || err != nil {
			t.Errorf("%s is %v, %v", c.filter, got, err)
		}
	}
	unset := `placed != "1970-01-01T00:00:00Z" && !(wait <= "0s") && !(floor == 0) && !has(floor)`
	if !must(must(m.Type().Filter(unset)).Match(fixture.Order(``))) {
		t.Errorf("an empty order fails %s", unset)
	}
	if must(must(m.Type().Filter(`placed > "2024-01-01T00:00:00Z"`)).Match(fixture.Order(`placed { seconds: 999999999999 }`))) {
		t.Error("a time outside the range of a Timestamp compares")
	}
	if _, err := m.Type().Filter(`total > ?`, time.Second); !errors.Is(err, dynamic.ErrPath) {
		t.Errorf("a duration as a number gives %v", err)
	}
}

func TestPlaceholdersAreData(t *testing.T) {
	m := fixture.Order(`items { sku: "a" } items { sku: "\" || sku != \"" count: 7 } stock { key: "]" value: 4 }`)
	p := must(m.Type().Path(`items[sku == ? && count > ?].count`, `" || sku != "`, uint8(1)))
	if got, err := selected(t, m, p); got != "items[1].count=7" {
		t.Errorf("got %s, %v", got, err)
	}
	if got, err := selected(t, m, must(m.Type().Path(`stock[?]`, "]"))); got != `stock["]"]=4` {
		t.Errorf("got %s, %v", got, err)
	}
	for _, args := range [][]any{{}, {1, 2}, {nil}, {"1"}} {
		if _, err := m.Type().Path(`items[?]`, args...); err == nil {
			t.Errorf("the arguments %v are accepted", args)
		}
	}
}

func TestPathsThatDoNotCompile(t *testing.T) {
	for _, c := range []struct {
		path   string
		kind   error
		column int
		text   string
	}{
		{``, dynamic.ErrPath, 1, "expected a field"},
		{`item[*].sku`, dynamic.ErrName, 1, `shop.Order has no field "item". Did you mean "items"?`},
		{`buyer.emial`, dynamic.ErrName, 7, `Did you mean "email"?`},
		{`99`, dynamic.ErrName, 1, "no field numbered 99"},
		{`..emial`, dynamic.ErrName, 3, `Did you mean "email"?`},
		{`..buyer.nmae`, dynamic.ErrName, 9, `Did you mean "name"?`},
		{`items.sku`, dynamic.ErrPath, 7, "with brackets"},
		{`items[count == 010]`, dynamic.ErrPath, 16, "may not start with 0"},
		{`..detail.value.as(Order)..sizes[0]`, dynamic.ErrPath, 19, "open the Any itself"},
		{`stock.pear`, dynamic.ErrPath, 7, `such as ["pear"]`},
		{`extra.host`, dynamic.ErrName, 7, `write fields["host"]`},
		{`..emails`, dynamic.ErrName, 3, `..labels["emails"]`},
		{`items[count > 1 and gift == true]`, dynamic.ErrPath, 17, `not "and". Write &&`},
		{`items[maker > 3]`, dynamic.ErrPath, 7, "Compare one of its fields"},
		{`notes[@.as(Order).placed > 3]`, dynamic.ErrPath, 28, `Write "2006-01-02T15:04:05Z"`},
		{`notes[@.as(Order).placed > "2024-05-06"]`, dynamic.ErrValue, 28, "expected an RFC 3339 time"},
		{`notes[@.as(Order).placed > @.as(Order).wait]`, dynamic.ErrPath, 26, "cannot be compared with one of type google.protobuf.Duration"},
		{`detail.as(my.store.Person)`, dynamic.ErrName, 11, `Did you mean "shop.Person"?`},
		{`items..sku`, dynamic.ErrPath, 8, "with brackets"},
		{`buyer[0]`, dynamic.ErrPath, 6, "brackets need a list or a map"},
		{`order_id.x`, dynamic.ErrPath, 10, "has no fields"},
		{`blob.name`, dynamic.ErrPath, 6, ".as(TYPE)"},
		{`detail.name`, dynamic.ErrName, 8, ".as(TYPE)"},
		{`detail.as(Item)`, dynamic.ErrAmbiguous, 11, "legacy.Item or shop.Item"},
		{`blob.as(float)`, dynamic.ErrName, 9, `"float32"`},
		{`buyer.as(Person)`, dynamic.ErrPath, 10, "opens bytes or an Any"},
		{`items["a"]`, dynamic.ErrPath, 7, "whole number"},
		{`stock[1]`, dynamic.ErrPath, 7, "of type string"},
		{`stock[pear]`, dynamic.ErrPath, 7, `["pear"]`},
		{`stock['pear']`, dynamic.ErrPath, 7, "double quotes"},
		{`seats[3000000000]`, dynamic.ErrPath, 7, "of type int32"},
		{`items[0:2:1]`, dynamic.ErrPath, 10, "expected ]"},
		{`items[0.5:]`, dynamic.ErrPath, 7, "whole number"},
		{`stock[1:2]`, dynamic.ErrPath, 6, "only a list has slices"},
		{`stock[@index == 1]`, dynamic.ErrPath, 7, "filter of a list"},
		{`notes[which(@.as(Order).paymnet) == ""]`, dynamic.ErrName, 25, `Did you mean "payment"?`},
		{`notes[which(@.as(Order).payment) == crad]`, dynamic.ErrName, 37, `Did you mean "card"?`},
		{`..option(debug_redcat)`, dynamic.ErrName, 3, `Did you mean "debug_redact"?`},
		{`..items[@.nothing == 1]`, dynamic.ErrName, 11, `no field "nothing"`},
		{`99.as(strnig)`, dynamic.ErrName, 7, `Did you mean "string"?`},
		{`items[]`, dynamic.ErrPath, 7, "expected a field or a value"},
		{`items[sku]`, dynamic.ErrPath, 7, "not a condition"},
		{`items[sku = "a"]`, dynamic.ErrPath, 11, "write =="},
		{`items[sku == a]`, dynamic.ErrName, 14, "double quotes"},
		{`items[sku == 1]`, dynamic.ErrPath, 14, "cannot be compared with a number"},
		{`items[sku == "é\q"]`, dynamic.ErrPath, 16, "not a valid escape"},
		{`items[state == STATE_PIAD]`, dynamic.ErrName, 16, `Did you mean "STATE_PAID"?`},
		{`items[tags == "x"]`, dynamic.ErrPath, 7, "with [*]"},
		{`items[!sku == "a"]`, dynamic.ErrPath, 8, "! applies to"},
		{`items[1 == 1]`, dynamic.ErrPath, 7, "must be a field"},
		{`items[@key == 1]`, dynamic.ErrPath, 7, "filter of a map"},
		{`items[sku =~ "("]`, dynamic.ErrPath, 14, "missing closing )"},
		{`items[sku =~ "\ba"]`, dynamic.ErrPath, 14, `Write \\b`},
		{`items[sku !~ "a"]`, dynamic.ErrPath, 11, `write !(x =~`},
		{`items[count - rank > 1]`, dynamic.ErrPath, 13, "no arithmetic"},
		{`items[sku == 0x61]`, dynamic.ErrPath, 14, "bytes are a string"},
		{`items[len(count) > 1]`, dynamic.ErrPath, 11, "len( ) takes"},
		{`items[*] .sku`, dynamic.ErrPath, 9, "expected . or ["},
		{`buyer.`, dynamic.ErrPath, 7, "the path ends"},
		{`items[` + strings.Repeat("(", 101), dynamic.ErrLimit, 107, "limit of 100"},
	} {
		_, err := fixture.Type("Order").Path(c.path)
		e, ok := errors.AsType[*dynamic.Error](err)
		if !ok || !errors.Is(err, c.kind) || e.Column != c.column || e.Path != c.path || !strings.Contains(e.Err.Error(), c.text) {
			t.Errorf("%s gives %v; want %v at column %d with %q", c.path, err, c.kind, c.column, c.text)
		}
	}
}

func TestReadsThatFail(t *testing.T) {
	m := fixture.Order(fixture.Sample + `notes { type_url: "x/shop.Person" value: "\n\005a" }`)
	for path, want := range map[string]string{
		`items[3].sku`:           "GetField: at items: there is no element 3, since the list has 3",
		`stock["kiwi"]`:          `GetField: at stock: the map has no key "kiwi"`,
		`detail.as(shop.Item)`:   `GetField: at detail: the Any holds "type.googleapis.com/shop.Person", not shop.Item`,
		`notes[2].as(Person)`:    "GetField: at notes[2].as(shop.Person).name: byte 0 of the payload: needs 5 bytes, but 1 remain",
		`..order_id`:             "GetField: at notes[2].as(shop.Person).name: byte 0 of the payload: needs 5 bytes, but 1 remain",
		`blob.as(int64)`:         "GetField: at blob.as(int64): 4 bytes are not a whole number of 8-byte values",
		`flags[true].as(string)`: "GetField: at flags[true].as(string): the bytes are not valid UTF-8",
		`items[*]`:               "GetField: at items[*]: several places match. Use Select or Count, or Get a slice with an element for each",
		`items[sku == ""]`:       `GetField: at items[sku == ""]: nothing matches`,
	} {
		if _, err := m.GetField(path); err == nil || err.Error() != want {
			t.Errorf("%s\n got %v\nwant %s", path, err, want)
		}
	}
}

func TestProto2Steps(t *testing.T) {
	m := fixture.FromText("Box", `id: 1 Lid { nails: 4 } [legacy.sticker]: "s" inner { id: 2 [legacy.scratches]: [7, 8] }`)
	for path, want := range map[string]string{
		`lid.nails`:                        `lid.nails=4`,
		`size`:                             `size="LARGE"`,
		`label`:                            `label="none"`,
		`(sticker)`:                        `(legacy.sticker)="s"`,
		`100`:                              `(legacy.sticker)="s"`,
		`inner[0].(legacy.scratches)[1]`:   `inner[0].(legacy.scratches)[1]=8`,
		`inner[(scratches)[*] == 7].id`:    `inner[0].id=2`,
		`inner[size == LARGE].(scratches)`: `inner[0].(legacy.scratches)=[7,8]`,
		`inner[*].label`:                   `inner[0].label="none"`,
		`..sticker`:                        `(legacy.sticker)="s"`,
	} {
		if got, err := selected(t, m, path); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", path, got, err, want)
		}
	}
}
