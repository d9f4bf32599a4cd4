package rpc

import (
	"testing"

	"cel.dev/cel-go/cel"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// typesOf gives CEL every file, since it does not follow imports. It needs the very descriptors
// that the messages have, or it would take them for other types.
func typesOf(reg *registry.Registry) cel.EnvOption {
	var files []any
	for _, file := range reg.Schema().Files() {
		files = append(files, file)
	}
	return cel.TypeDescs(files...)
}

func program(expr string) cel.Program {
	env := must(cel.NewEnv(typesOf(orders()), cel.Variable("m", cel.ObjectType("shop.Order"))))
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

func TestCELOnAnImportedType(t *testing.T) {
	reg := must(registry.New(t.Context(), &schema.Loader{Sources: map[string]string{
		"money.proto": `syntax = "proto3"; package pay; message Money { int64 cents = 1; }`,
		"bill.proto":  `syntax = "proto3"; package shop; import "money.proto"; message Bill { pay.Money total = 1; }`,
	}}))
	env := must(cel.NewEnv(typesOf(reg), cel.Variable("m", cel.ObjectType("shop.Bill"))))
	checked, issues := env.Compile(`m.total.cents == 5 && m.total == pay.Money{cents: 5}`)
	bill := must(reg.Type("shop.Bill")).NewBuilder().SetField("total.cents", 5)
	if ok, err := holds(must(env.Program(must(checked, issues.Err()))), bill); !ok {
		t.Errorf("the expression does not hold: %v", err)
	}
}
