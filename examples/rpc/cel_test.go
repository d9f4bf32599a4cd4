package rpc

import (
	"testing"

	"cel.dev/cel-go/cel"
	"google.golang.org/protobuf/proto"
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
