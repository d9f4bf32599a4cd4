package services

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cel.dev/cel-go/cel"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
)

func program(expr string) cel.Program {
	env := must(cel.NewEnv(cel.TypeDescs(orderType().Descriptor().ParentFile()), cel.Variable("m", cel.ObjectType("shop.Order"))))
	checked, issues := env.Compile(expr)
	return must(env.Program(must(checked, issues.Err())))
}

func holds(p cel.Program, m proto.Message) (bool, error) {
	result, _, err := p.Eval(map[string]any{"m": m})
	return err == nil && result.Value() == true, err
}

func TestCEL(t *testing.T) {
	b, reference := twins(validOrder)
	edited := b.Clone().SetField("items[0].tags[1]", "y").SetField(`stock["pear"]`, 2).SetField("buyer.name", "Cy")
	for _, expr := range []string{
		`m.id == "o1" && m.state == shop.State.STATE_PAID && m.blob == b"hi"`,
		`has(m.card) && !has(m.payer) && m.payer.name == "" && has(m.floor) && m.floor == 0`,
		`m.items.exists(i, i.count == 9007199254740993) && m.items.map(i, i.sku) == ["a", "b"] && "y" in m.items[0].tags`,
		`m.stock["pear"] == 2 && !("fig" in m.stock) && m.stock.all(k, k == "pear")`,
		`m.placed.getFullYear() == 2024 && m.wait < duration("1m") && m.detail == duration("90s")`,
		`m.extra.n[0] == 1.0 && m.extra.n[1] == null`,
		`m.buyer == shop.Person{name: "Cy", email: "cy@example.com"} && m.items[0] != m.items[1]`,
		`shop.Order{buyer: m.buyer, items: m.items}.items[1].sku == "b"`,
		`m.stops[0] == timestamp(5)`,
		`m.delays[1] == duration("2s")`,
	} {
		p := program(expr)
		for name, m := range map[string]proto.Message{"dynamicpb": reference, "a builder": b, "an edited builder": edited} {
			if ok, err := holds(p, m); !ok {
				t.Errorf("%s does not hold for %s: %v", expr, name, err)
			}
		}
	}
}

// BenchmarkDecodeAndCEL decodes an order of 1 kB and evaluates an expression on it. It takes
// turns with dynamicpb, and reports how many times as fast dynpb is.
func BenchmarkDecodeAndCEL(b *testing.B) {
	var text strings.Builder
	text.WriteString(validOrder)
	for i := range 20 {
		fmt.Fprintf(&text, ` items { sku: "pear-conference-%d" count: %[1]d price: 1.25 tags: ["fruit", "eu"] }`, i+100)
	}
	_, reference := twins(text.String())
	data, typ := must(proto.Marshal(reference)), orderType()
	for _, c := range [][2]string{{"one field", `m.buyer.name == "Cy"`}, {"every item", `m.items.all(i, i.count > 0)`}} {
		b.Run(c[0], func(b *testing.B) {
			p := program(c[1])
			sides := [2]func() proto.Message{
				func() proto.Message { return typ.NewBuilder() },
				func() proto.Message { return dynamicpb.NewMessage(typ.Descriptor()) },
			}
			// The quickest turn is the one that the rest of the machine has disturbed least.
			const turn = 200
			best := [2]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, fresh := range sides {
					start := time.Now()
					for range turn {
						m := fresh()
						must(0, proto.Unmarshal(data, m))
						if ok, err := holds(p, m); !ok {
							b.Fatal(err)
						}
					}
					best[i] = min(best[i], time.Since(start))
				}
			}
			b.ReportMetric(float64(best[0])/turn, "ns/op")
			b.ReportMetric(float64(best[1])/float64(best[0]), "×dynamicpb")
			b.ReportMetric(float64(len(data)), "bytes")
		})
	}
}
