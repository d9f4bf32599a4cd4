package inspect_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func corpusMessage(t testing.TB, family, name, typ string, format dynamic.Format) *dynamic.Message {
	data := must(os.ReadFile(testenv.Corpus(t, family, "data", name)))
	return must(must(yard.Root(testenv.Corpus(t, family, "proto")).Type(typ)).Decode(format, data))
}

// differences compares two JSON documents without any protobuf code.
func differences(at string, a, b any) (paths []string) {
	objectA, okA := a.(map[string]any)
	objectB, okB := b.(map[string]any)
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	switch {
	case reflect.DeepEqual(a, b):
	case okA && okB:
		all := maps.Clone(objectA)
		maps.Copy(all, objectB)
		for key := range all {
			paths = append(paths, differences(at+"."+key, objectA[key], objectB[key])...)
		}
	case len(listA) == len(listB) && listA != nil:
		for i := range listA {
			paths = append(paths, differences(fmt.Sprintf("%s[%d]", at, i), listA[i], listB[i])...)
		}
	default:
		paths = []string{strings.TrimPrefix(at, ".")}
	}
	return paths
}

func TestDiffOfEnvoyAgreesWithTheJSON(t *testing.T) {
	var (
		documents [2]any
		messages  [2]*dynamic.Message
	)
	for i, name := range []string{"configdump.json", "configdump_diff.json"} {
		messages[i] = corpusMessage(t, "envoy", name, "envoy.admin.v3.ConfigDump", dynamic.JSON)
		if err := json.Unmarshal(must(os.ReadFile(testenv.Corpus(t, "envoy", "data", name))), &documents[i]); err != nil {
			t.Fatal(err)
		}
	}
	changes := must(inspect.Diff(messages[0], messages[1]))
	var got []string
	for _, c := range changes {
		got = append(got, regexp.MustCompile(`\.as\([\w.]+\)`).ReplaceAllString(c.OldPath, ""))
	}
	want := differences("", documents[0], documents[1])
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("the JSON differs in %d places; -JSON +Diff:\n%s", len(want), diff)
	}
	if !must(apply(messages[0], changes)).Equal(messages[1]) {
		t.Error("the changes do not lead to the second message")
	}
}

func densenet(t testing.TB) *dynamic.Message {
	types := yard.Root(testenv.Corpus(t, "onnx", "proto", "onnx", "onnx-ml.proto"))
	data := must(os.ReadFile(testenv.Corpus(t, "onnx", "data", "light_densenet121.onnx")))
	return must(must(types.Type("ModelProto")).Decode(dynamic.Binary, data))
}

func TestRemovingANodeOfDenseNetIsOneChange(t *testing.T) {
	model := densenet(t)
	for _, i := range []int{0, 1, 900, 1745} {
		path := fmt.Sprintf("graph.node[%d]", i)
		without := must(model.ToBuilder().ClearField(path).Build())
		if changes := must(inspect.Diff(model, without)); len(changes) != 1 || changes[0].Kind != inspect.Removed || changes[0].OldPath != path {
			t.Errorf("removing %s gives %v", path, changes)
		}
		// With every node renamed, no two have the same bytes or meaning.
		renamed := must(without.ToBuilder().SetField("graph.node[*].name", "renamed").Build())
		others := slices.DeleteFunc(must(inspect.Diff(model, renamed)), func(c inspect.Change) bool { return strings.HasSuffix(c.NewPath, "].name") })
		if len(others) != 1 || others[0].OldPath != path {
			t.Errorf("removing %s and renaming the rest gives %d other changes", path, len(others))
		}
	}
}
