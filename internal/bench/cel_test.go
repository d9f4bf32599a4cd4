package bench_test

import (
	"testing"
	"time"

	"cel.dev/cel-go/cel"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
)

// evaluate runs a CEL expression, type-checked against the schema, with msg as m.
func evaluate(t *testing.T, reg *registry.Registry, msg *dynamic.Message, expr string) any {
	t.Helper()
	var files []any
	for _, file := range reg.Schema().Files() {
		files = append(files, file)
	}
	env := ok(cel.NewEnv(cel.TypeDescs(files...), cel.Variable("m", cel.ObjectType(msg.Type().String()))))(t)
	checked, issues := env.Compile(expr)
	program := ok(env.Program(ok(checked, issues.Err())(t)))(t)
	result, _, err := program.Eval(map[string]any{"m": msg.Proto()})
	return ok(result, err)(t).Value()
}

func TestCELReadsAnEditedMessage(t *testing.T) {
	reg, model := example(t, "ModelProto", "model.onnx")
	model = ok(model.ToBuilder().SetField("graph.input[0].type.tensor_type.shape.dim[0].dim_param", "N").Build())(t)
	for expr, want := range map[string]any{
		`m.graph.node.filter(n, n.op_type == "Gemm").size()`:                         int64(2),
		`m.graph.node[1].attribute[0].f`:                                             0.25,
		`m.graph.node[3].attribute[0].type == onnx.AttributeProto.AttributeType.INT`: true,
		`m.graph.input[0].type.tensor_type.shape.dim[0].dim_param`:                   "N",
		`has(m.graph.input[0].type.tensor_type.shape.dim[0].dim_value)`:              false,
		`has(m.opset_import[0].domain)`:                                              true,
		`has(m.doc_string)`:                                                          false,
	} {
		if got := evaluate(t, reg, model, expr); got != want {
			t.Errorf("%s is %v, want %v", expr, got, want)
		}
	}
}

func TestCELReadsMapsAndWellKnownTypes(t *testing.T) {
	reg := load(t, rpcSource)
	retry := ok(reg.Type("RetryInfo"))(t).NewBuilder().SetField("retry_delay", 90*time.Second)
	report := ok(ok(reg.Type("Report"))(t).NewBuilder().
		SetField(`cause.metadata["bay"]`, "4").
		SetField("time", time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)).
		AddRepeatedField("details", retry).
		Build())(t)
	for expr, want := range map[string]any{
		`m.cause.metadata["bay"]`:                     "4",
		`m.time.getFullYear()`:                        int64(2024),
		`m.details[0].retry_delay == duration("90s")`: true,
	} {
		if got := evaluate(t, reg, report, expr); got != want {
			t.Errorf("%s is %v, want %v", expr, got, want)
		}
	}
}

func TestMessageMadeByCELComesBack(t *testing.T) {
	reg, cond := example(t, "CondContextDef", "cond.binpb")
	made, isMessage := evaluate(t, reg, cond, `tensorflow.ValuesDef{values: [m.pred_name, m.pivot_name]}`).(proto.Message)
	if !isMessage {
		t.Fatal("CEL gave no message")
	}
	edited := ok(cond.ToBuilder().Clear().SetField("values_def", made).Build())(t)
	const want = `{"valuesDef":{"values":["clip/too_big:0","clip/switch_t:0"]}}`
	if got := string(ok(edited.Encode(dynamic.JSON))(t)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
