package mask_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
	"github.com/dynpb/dynpb/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func paths(mask string) []string {
	return strings.FieldsFunc(mask, func(r rune) bool { return r == ',' })
}

func TestApplyMask(t *testing.T) {
	for _, c := range []struct{ old, source, mask, want string }{
		{`order_id: "a" total: 1`, `order_id: "b" total: 2`, "total", `order_id: "a" total: 2`},
		{`order_id: "a" total: 1`, ``, "orderId", `total: 1`},
		{`sizes: [1, 2] buyer { name: "a" email: "e" }`, `sizes: 3 buyer { name: "b" }`, "sizes,buyer", `sizes: 3 buyer { name: "b" }`},
		{`buyer { name: "a" email: "e" }`, `buyer { name: "b" }`, "buyer.name", `buyer { name: "b" email: "e" }`},
		{`buyer { name: "a" email: "e" }`, ``, "buyer.name", `buyer { email: "e" }`},
		{`card: "1"`, ``, "payer.name", `card: "1"`},
		{`payer { name: "a" }`, `card: "1"`, "card,payer.name", `card: "1"`},
		{`stock { key: "a" value: 1 } stock { key: "b" value: 2 }`, `stock { key: "c.` + "`" + `d" value: 3 } stock { key: "b" value: 9 }`,
			"stock.a,stock.`c.``d`", `stock { key: "b" value: 2 } stock { key: "c.` + "`" + `d" value: 3 }`},
		{`stock { key: "a" value: 1 }`, `stock { key: "*" value: 2 }`, "stock.`*`", `stock { key: "a" value: 1 } stock { key: "*" value: 2 }`},
		{`seats { key: -1 value { name: "a" email: "e" } }`, `seats { key: -1 value { name: "b" } } seats { key: 2 value { name: "c" email: "f" } }`,
			"seats.*.name", `seats { key: -1 value { name: "b" email: "e" } } seats { key: 2 value { name: "c" } }`},
		{`items { sku: "a" count: 1 } items { sku: "b" count: 2 }`, `items { count: 5 } items { sku: "z" }`,
			"items.*.count", `items { sku: "a" count: 5 } items { sku: "b" }`},
		{`order_id: "a" total: 1`, `sizes: 1`, "*", `sizes: 1`},
		{`order_id: "a" sizes: 1 buyer { name: "a" email: "e" } wait { seconds: 1 nanos: 2 }`, `sizes: 2 buyer { name: "b" } wait { seconds: 5 } payer {}`,
			"", `order_id: "a" sizes: 2 buyer { name: "b" email: "e" } wait { seconds: 5 } payer {}`},
	} {
		t.Run(c.mask, func(t *testing.T) {
			fixture.WantContent(t, fixture.Order(c.old).ToBuilder().ApplyMask(fixture.Order(c.source), paths(c.mask)), c.want)
		})
	}
}

func TestApplyMaskKeepsOtherBytes(t *testing.T) {
	old := must(fixture.Type("Order").Decode(dynamic.Binary, fixture.Unhex("f801 07 3205 7801 0a0161 0a01 78")))
	got := must(old.ToBuilder().ApplyMask(map[string]any{"buyer": map[string]any{"name": "b"}}, paths("buyer.name")).Build())
	if data := must(got.Encode(dynamic.Binary)); !bytes.Equal(data, fixture.Unhex("f801 07 3205 7801 0a0162 0a01 78")) {
		t.Errorf("got %x", data)
	}
}

func TestAMaskIsNeverAPath(t *testing.T) {
	m := fixture.Order(fixture.Sample)
	for _, mask := range []string{
		"..email", "items[0]", "items.0", "items.sku", `items[sku == "a"]`, "items[*].sku", "1", ".", "", "buyer.", "buyer..name", "detail.as(Person)",
		`stock["pear"]`, "stock.`pear", "stock.`a`b", "stock.pear.x", "seats.x", "seats.2147483648", "*.name", "total.*", "absent", "(legacy.sticker)",
	} {
		b := m.ToBuilder().ApplyMask(fixture.Order(""), []string{"order_id", mask})
		_, read := m.Project([]string{mask})
		for _, err := range []error{b.Err(), read} {
			if !errors.Is(err, dynamic.ErrPath) && !errors.Is(err, dynamic.ErrName) {
				t.Errorf("%q gives %v", mask, err)
			}
		}
	}
	b := m.ToBuilder().ApplyMask(fixture.Order(`items {}`), paths("order_id,items.*.sku"))
	if !errors.Is(b.Err(), dynamic.ErrValue) {
		t.Errorf("lists of two lengths give %v", b.Err())
	}
}

func TestApplyMaskIgnoresOutputOnlyFields(t *testing.T) {
	const old = `name: "a" revision: 7 main { label: "m" uses: 1 } keys { label: "k" uses: 2 } keys { label: "l" uses: 3 } spares { key: "s" value { uses: 4 } }`
	const source = `name: "b" revision: 99 main { label: "n" } keys { label: "new" uses: 99 } keys { label: "l" uses: 99 } spares { key: "s" value { label: "t" uses: 99 } }`
	const want = `name: "b" revision: 7 main { label: "n" uses: 1 } keys { label: "new" } keys { label: "l" uses: 3 } spares { key: "s" value { label: "t" uses: 4 } }`
	for _, mask := range []string{"*", "", "name,revision,main,keys,spares", "name,main.label,main.uses,keys,spares.s"} {
		if got := must(fixture.Account(old).ToBuilder().ApplyMask(fixture.Account(source), paths(mask)).Build()); !got.Equal(fixture.Account(want)) {
			t.Errorf("%q gives %v", mask, got)
		}
	}
}

func TestAnOutputOnlyMemberGivesWayOnlyToAnother(t *testing.T) {
	for _, mask := range []string{"*", "", "assigned,chosen"} {
		for source, want := range map[string]string{`chosen: "c"`: `chosen: "c"`, `assigned: "x"`: `assigned: "a"`, ``: `assigned: "a"`} {
			if got := must(fixture.Account(`assigned: "a"`).ToBuilder().ApplyMask(fixture.Account(source), paths(mask)).Build()); !got.Equal(fixture.Account(want)) {
				t.Errorf("%q from %s gives %v", mask, source, got)
			}
		}
	}
}

func TestProject(t *testing.T) {
	m := fixture.Order(fixture.Sample)
	for mask, want := range map[string]string{
		"":                           fixture.Sample,
		"*":                          fixture.Sample,
		"order_id,sizes,total":       `order_id: "o1" sizes: [3, 600, 900]`,
		"buyer.friend.email,buyer.*": `buyer { name: "Cy" email: "cy@x" friend { email: "di@x" } }`,
		"buyer.friend.name":          `buyer { friend {} }`,
		"items.*.maker.email":        `items { maker { email: "m@x" } } items {} items {}`,
		"stock.fig,stock.plum":       `stock { key: "fig" value: 0 }`,
		"seats.*.name,seats.5.email": `seats { key: -1 value { name: "Ann" } } seats { key: 5 value { name: "Bo" email: "bo@x" } }`,
	} {
		got := must(m.Project(paths(mask)))
		fixture.WantContent(t, got.ToBuilder(), want)
		// By AIP-161, to write back what was read changes nothing.
		if !must(m.ToBuilder().ApplyMask(got, paths(mask)).Build()).Equal(m) {
			t.Errorf("%q is not consistent", mask)
		}
	}
}

func TestChangedMask(t *testing.T) {
	for _, c := range []struct{ typ, a, b, want string }{
		{"Order", `total: nan`, `total: nan order_id: "a"`, "order_id"},
		{"Order", `order_id: "a" buyer { name: "a" friend { name: "f" } }`, `buyer { name: "a" friend { name: "g" } } total: 1`, "order_id,buyer.friend.name,total"},
		{"Order", `card: "1" sizes: 1 stock { key: "a" value: 1 }`, `payer {} sizes: 2 stock { key: "a" value: 2 }`, "stock,sizes,card,payer"},
		{"Order", `placed { seconds: 1 nanos: 1 }`, `placed { seconds: 1 }`, "placed"},
		{"Box", `id: 1`, `id: 1 [legacy.sticker]: "up"`, "*"},
	} {
		a, b := fixture.FromText(c.typ, c.a), fixture.FromText(c.typ, c.b)
		got := must(inspect.ChangedMask(a, b))
		if !slices.Equal(got, paths(c.want)) || !must(a.ToBuilder().ApplyMask(b, got).Build()).Equal(b) {
			t.Errorf("got %q, want %s", got, c.want)
		}
	}
}

func TestChangedMaskKeepsAnUnknownCopyOfAField(t *testing.T) {
	// Field 1 has changed, and both have another record of it, with the wrong wire type.
	typ := fixture.Type("Order")
	a, b := must(typ.Decode(dynamic.Binary, fixture.Unhex("0a0161 0807"))), must(typ.Decode(dynamic.Binary, fixture.Unhex("0a0162 0807")))
	mask := must(inspect.ChangedMask(a, b))
	if got := must(a.ToBuilder().ApplyMask(b, mask).Build()); !got.Equal(b) {
		t.Errorf("%q gives %v, want %v", mask, got, b)
	}
}

func TestChangedMaskOfEqualMessages(t *testing.T) {
	reordered := must(fixture.Type("Order").Decode(dynamic.Binary, fixture.Unhex("3a0131 3203 0a0161 3200")))
	if mask, err := inspect.ChangedMask(fixture.Order(`card: "1" buyer { name: "a" }`), reordered); !errors.Is(err, inspect.ErrUnchanged) {
		t.Errorf("got %q, %v", mask, err)
	}
}

func TestAMaskHasALimit(t *testing.T) {
	for _, mask := range [][]string{{"buyer" + strings.Repeat(".friend", 10_000)}, slices.Repeat([]string{"stock.a"}, 5001)} {
		_, read := fixture.Order("").Project(mask)
		if write := fixture.Order("").ToBuilder().ApplyMask(fixture.Order(""), mask).Err(); !errors.Is(read, dynamic.ErrLimit) || !errors.Is(write, dynamic.ErrLimit) {
			t.Errorf("got %v and %v", read, write)
		}
	}
}

// By AIP-161, a mask that names a message does not change the output-only fields in it.
func TestOutputOnlyFieldsOutlastTheirParent(t *testing.T) {
	for _, mask := range []string{"*", "main", "main.label,main.uses"} {
		if got := must(fixture.Account(`main { label: "m" uses: 1 }`).ToBuilder().ApplyMask(fixture.Account(``), paths(mask)).Build()); !got.Equal(fixture.Account(`main { uses: 1 }`)) {
			t.Errorf("%q gives %v", mask, got)
		}
	}
	if got := must(fixture.Account(`main { label: "m" }`).ToBuilder().ApplyMask(fixture.Account(``), paths("main")).Build()); !got.Equal(fixture.Account(``)) {
		t.Errorf("with nothing to keep, got %v", got)
	}
}

// By AIP-203, an immutable field is ignored if its value matches, and to change it is an error.
func TestApplyMaskRefusesToChangeAnImmutableField(t *testing.T) {
	const source = `syntax = "proto3"; import "behavior.proto";
		message Disk { string kind = 1 [(google.api.field_behavior) = IMMUTABLE]; int32 size = 2; }
		message M {
			string name = 1 [(google.api.field_behavior) = IDENTIFIER];
			string title = 2; Disk boot = 3; map<string, Disk> disks = 4;
			oneof place { string zone = 5 [(google.api.field_behavior) = IMMUTABLE]; string region = 6; }
		}`
	const old, refused = `name: "a" title: "t" boot { kind: "ssd" } zone: "z"`, "refused"
	whole := fstest.MapFS{"m.proto": {Data: []byte(source)}, "behavior.proto": {Data: must(os.ReadFile(fixture.File("behavior.proto")))}}
	lacksImport := fstest.MapFS{"m.proto": whole["m.proto"]}
	for _, files := range []fstest.MapFS{whole, lacksImport} {
		set := must((&schema.Loader{FS: files, Paths: []string{"m.proto"}, Lenient: true}).Load(t.Context()))
		typ := must(dynamic.NewResolver(set.Files()...).Type("M"))
		text := func(text string) *dynamic.Message { return must(typ.Decode(dynamic.Text, []byte(text))) }
		for _, c := range []struct{ old, source, masks, want string }{
			{old, `name: "a" title: "u"`, "name,title| |*", `name: "a" title: "u" boot { kind: "ssd" } zone: "z"`},
			{old, `title: "t" boot { size: 1 }`, "boot|boot.size| |*", `name: "a" title: "t" boot { kind: "ssd" size: 1 } zone: "z"`},
			{old, `title: "t" disks { key: "d" value { kind: "hdd" } }`, "disks|disks.d|disks.*.kind|*", old + ` disks { key: "d" value { kind: "hdd" } }`},
			{``, old, " |*", old},
			{old, `name: "b"`, "name| |*", refused},
			{old, ``, "name|boot.kind|zone", refused},
			{old, `boot { kind: "hdd" }`, "boot|boot.kind| |*", refused},
			{old, `region: "r"`, "region| |*", refused},
			{`title: "t"`, `name: "a"`, "name| |*", refused},
			{`disks { key: "d" value { kind: "ssd" } }`, `disks { key: "d" value { kind: "hdd" } }`, "disks|disks.d|disks.*.kind|*", refused},
		} {
			for mask := range strings.SplitSeq(c.masks, "|") {
				got, err := text(c.old).ToBuilder().ApplyMask(text(c.source), paths(strings.TrimSpace(mask))).Build()
				if c.want == refused && !errors.Is(err, dynamic.ErrValue) || c.want != refused && !got.Equal(text(c.want)) {
					t.Errorf("%q from %s gives %v, %v", mask, c.source, got, err)
				}
			}
		}
	}
}

func TestMasksDoNotTakeAnUnreadableValueForNone(t *testing.T) {
	set := must((&schema.Loader{Sources: map[string]string{
		"behavior.proto": string(must(os.ReadFile(fixture.File("behavior.proto")))),
		"m.proto": `syntax = "proto2"; import "behavior.proto"; enum E { A = 0; B = 1; }
			message M { optional E e = 1; repeated E es = 2; map<string, E> me = 3; optional M m = 4;
				optional E state = 5 [(google.api.field_behavior) = OUTPUT_ONLY]; }`,
	}}).Load(t.Context()))
	typ := must(dynamic.NewResolver(set.Files()...).Type("M"))
	decode := func(hex string) *dynamic.Message { return must(typ.Decode(dynamic.Binary, fixture.Unhex(hex))) }
	const refused = "refused"
	// The enum has no 7.
	for _, c := range []struct{ old, source, mask, want string }{
		{"0801", "0807", "e", refused},
		{"0801", "0807", "", refused},
		{"0801", "0807", "es", "0801"},
		{"1001", "1000 1007", "es", refused},
		{"1a05 0a0161 1001", "1a05 0a0161 1007", "me.a", refused},
		{"", "2202 0807", "m.e", refused},
		{"0807", "", "e", ""},
		{"1000 1007", "1000", "es", "1000"},
		{"2807", "0801", "*", refused},
		{"", "0801 2807", "*", "0801"},
	} {
		got, err := decode(c.old).ToBuilder().ApplyMask(decode(c.source), paths(c.mask)).Build()
		if c.want == refused && !errors.Is(err, dynamic.ErrUnknownField) || c.want != refused && !got.Equal(decode(c.want)) {
			t.Errorf("%q from %s into %s: got %v and %v, want %s", c.mask, c.source, c.old, got, err, c.want)
		}
	}
	for mask, source := range map[string]string{"e": "0807", "es": "1000 1007", "m.e": "2202 0807"} {
		if got, err := decode(source).Project(paths(mask)); !errors.Is(err, dynamic.ErrUnknownField) {
			t.Errorf("Project of %s to %s: got %v and %v, want ErrUnknownField", source, mask, got, err)
		}
	}
}

func TestAMaskCannotUnmaskAPayload(t *testing.T) {
	typ := inline.Type(t, `message M { google.protobuf.Any a = 1; } message Login { string word = 1 [debug_redact = true]; } message Note { string text = 1; }`)
	stored, update := inline.Text(t, typ, `a { [x/Login] { word: "secret" } }`), inline.Text(t, typ, `a { [x/Note] {} }`)
	if b := stored.ToBuilder().ApplyMask(update, []string{"a.type_url"}); !errors.Is(b.Err(), dynamic.ErrValue) {
		t.Errorf("the URL alone gives %v", b)
	}
	if got := must(stored.ToBuilder().ApplyMask(update, []string{"a.type_url", "a.value"}).Build()); !got.Equal(update) {
		t.Errorf("both fields give %v", got)
	}
}
