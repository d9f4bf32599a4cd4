package dynamic_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

func TestReport(t *testing.T) {
	read := func(b *dynamic.Builder, p *dynamic.Path) error { _, err := b.Count(p); return err }
	get := func(b *dynamic.Builder, p *dynamic.Path) error { _, err := b.GetField(p); return err }
	set := func(b *dynamic.Builder, p *dynamic.Path) error { return b.SetField(p, "x").Err() }
	unset := func(b *dynamic.Builder, p *dynamic.Path) error { return b.ClearField(p).Err() }
	m := order(sample)
	for _, c := range []struct {
		do   func(*dynamic.Builder, *dynamic.Path) error
		path string
		want int
	}{
		{get, `order_id`, 1},
		{get, `total`, 1},
		{get, `payer.friend.name`, 1},
		{read, `payer.friend.name`, 0},
		{read, `items[*].sku`, 3},
		{read, `items[9].sku`, 0},
		{read, `..name`, 5},
		{set, `order_id`, 1},
		{set, `items[*].sku`, 3},
		{set, `items[*].maker.name`, 1},
		{set, `items[count > 9007199254740993].sku`, 0},
		{set, `items[9].sku`, 0},
		{unset, `payer.name`, 1},
		{unset, `..email`, 5},
	} {
		var got dynamic.Report
		if err := c.do(m.ToBuilder(), must(m.Type().Path(c.path, dynamic.AllowMissing())).WithReport(&got)); err != nil || got.Matches != c.want {
			t.Errorf("%s: got %d and %v, want %d", c.path, got.Matches, err, c.want)
		}
	}
}

func TestMatchIsSet(t *testing.T) {
	m := order(`order_id: "o" items { rank: 0 } items {}`)
	for path, want := range map[string]bool{"order_id": true, "total": false, "buyer": false, "items": true, "sizes": false, "items[0].rank": true, "items[1].rank": false} {
		for match, err := range m.Select(path) {
			if err != nil || match.IsSet() != want {
				t.Errorf("IsSet of %s is %v", path, !want)
			}
		}
	}
}

func TestPathsAndFiltersOutlastAReload(t *testing.T) {
	sku := []byte("a")
	p := must(typeNamed("Order").Path("items[sku == ?].count", sku))
	f := must(typeNamed("Order").Filter("len(items) == ?", 1))
	sku[0] = 'z'
	later := must(must(load().Type("Order")).Decode(dynamic.Text, []byte(`items { sku: "a" count: 7 }`)))
	if n, err := dynamic.Get[int](later, p); n != 7 || err != nil {
		t.Errorf("the path gives %d, %v", n, err)
	}
	if ok, err := f.Match(later); !ok || err != nil {
		t.Errorf("the filter gives %v, %v", ok, err)
	}
	loader := schema.Loader{Paths: []string{"shop.proto"}, FS: fstest.MapFS{"shop.proto": {Data: []byte(`syntax = "proto3"; package shop; message Order {}`)}}}
	without := must(dynamic.NewResolver(must(loader.Load(t.Context())).Files()...).Type("Order"))
	if _, err := without.Default().GetField(p); !errors.Is(err, dynamic.ErrName) {
		t.Errorf("a load without the field gives %v", err)
	}
	if _, err := typeNamed("Person").Default().GetField(p); !errors.Is(err, dynamic.ErrPath) {
		t.Errorf("another type gives %v", err)
	}
}

func TestLiteral(t *testing.T) {
	for path, c := range map[string]struct{ text, want string }{
		"order_id":    {`007`, `order_id: "007"`},
		"total":       {`1e3`, `total: 1000`},
		"sizes":       {`[1, 0x10]`, `sizes: [1, 16]`},
		"buyer":       {`{name: "Al"}`, `buyer { name: "Al" }`},
		"stock":       {`{"fig": 2}`, `stock { key: "fig" value: 2 }`},
		"wait":        {`1.5s`, `wait { seconds: 1 nanos: 500000000 }`},
		"floor":       {`-3`, `floor { value: -3 }`},
		"mask.paths":  {`[don't, can't, x]`, `mask { paths: ["don't", "can't", "x"] }`},
		"flags[true]": {`0xdead`, `flags { key: true value: "\336\255" }`},
	} {
		wantContent(t, typeNamed("Order").NewBuilder().SetField(path, dynamic.Literal(c.text, dynamic.Hex("flags"))), c.want)
	}
	// 2^53 + 1 is no double, and 2^24 + 1 no float. What get prints of a float goes back in.
	for text, fits := range map[string]bool{"9007199254740993": false, "9007199254740992": true, "9007199254740993.0": true, "123456789012345680000": true, "-0": true} {
		if err := typeNamed("Order").NewBuilder().SetField("total", dynamic.Literal(text)).Err(); (err == nil) != fits {
			t.Errorf("%s as a double gives %v", text, err)
		}
	}
	if err := typeNamed("shop.Item").NewBuilder().SetField("price", dynamic.Literal("16777217")).Err(); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("16777217 as a float gives %v", err)
	}
}

func TestSalvage(t *testing.T) {
	data := must(order(`order_id: "o" items { sku: "a" } items { sku: "b" count: 5 tags: "cut short" }`).Encode(dynamic.Binary))
	m, err := typeNamed("Order").Decode(dynamic.Binary, data[:len(data)-3], dynamic.Salvage())
	if want := order(`order_id: "o" items { sku: "a" } items { sku: "b" count: 5 }`); !errors.Is(err, io.ErrUnexpectedEOF) || !m.Equal(want) {
		t.Errorf("got %v, %v", m, err)
	}
	if m, err := typeNamed("Order").Decode(dynamic.Binary, data, dynamic.Salvage(), dynamic.MaxSize(3)); m != nil || !errors.Is(err, dynamic.ErrLimit) {
		t.Errorf("over the size limit, got %v, %v", m, err)
	}
}

func TestSettingEachOfManyElementsCountsThemAll(t *testing.T) {
	const many = 5000
	var report dynamic.Report
	b := order(strings.Repeat("sizes: 300 ", many) + `order_id: "o"`).ToBuilder()
	wantContent(t, b.SetField(must(b.Type().Path("sizes[*]")).WithReport(&report), 7), strings.Repeat("sizes: 7 ", many)+`order_id: "o"`)
	if report.Matches != many {
		t.Errorf("the report has %d matches", report.Matches)
	}
}
