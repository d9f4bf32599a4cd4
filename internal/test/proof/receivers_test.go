package proof

import (
	"bytes"
	"errors"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/dynamic/table"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/registry/confluent"
	"github.com/dynpb/dynpb/registry/grpcsource"
	"github.com/dynpb/dynpb/schema"
)

// TestNoReceiverPanics calls every method in api.txt with zero arguments, on a
// zero value and on a nil pointer.
func TestNoReceiverPanics(t *testing.T) {
	zeros := []any{
		new(dynamic.Builder), new(dynamic.Error), new(dynamic.Filter), new(dynamic.Format), new(dynamic.Match), new(dynamic.Message),
		new(dynamic.Path), new(dynamic.Resolver), new(dynamic.Type), new(dynamic.Value),
		new(inspect.Change), new(inspect.Datum), new(inspect.Fate), new(inspect.Kind), new(inspect.Place),
		new(record.Error), new(record.Framing), new(record.Reader), new(record.Writer),
		new(registry.Registry), new(registry.SourceFunc), new(grpcsource.Source), new(confluent.Client),
		new(confluent.Selector), new(table.Table), new(table.Column), new(table.Cell), new(record.Record),
		new(schema.Error), new(schema.Loader), new(schema.Set),
	}
	methods := regexp.MustCompile(`(?m)^(\S+): method \(?(\*?)(\w+)\)?\.(\w+)`).FindAllStringSubmatch(string(must(os.ReadFile(testenv.Repo("api.txt")))), -1)
	if len(methods) == 0 {
		t.Fatal("api.txt lists no method")
	}
	for _, m := range methods {
		typeName, byPointer, name := "*"+path.Base(m[1])+"."+m[3], m[2] != "", m[4]
		t.Run(typeName+"."+name, func(t *testing.T) {
			i := slices.IndexFunc(zeros, func(zero any) bool { return reflect.TypeOf(zero).String() == typeName })
			if i < 0 {
				t.Fatal("add the type to this test")
			}
			receivers := []reflect.Value{reflect.ValueOf(zeros[i])}
			if byPointer {
				receivers = append(receivers, reflect.Zero(receivers[0].Type()))
			}
			for _, receiver := range receivers {
				method := receiver.MethodByName(name)
				var args []reflect.Value
				for parameter := range method.Type().Ins() {
					args = append(args, reflect.Zero(parameter))
				}
				if method.Type().IsVariadic() {
					args = args[:len(args)-1]
				}
				method.Call(args)
			}
		})
	}
}

func TestRecordsOverANilPointer(t *testing.T) {
	var none *bytes.Buffer
	_, readErr := record.NewReader(none, record.Delimited).Next()
	for _, err := range []error{readErr, record.NewWriter(none, record.Delimited).Write(record.Record{})} {
		if _, ok := errors.AsType[*record.Error](err); !ok {
			t.Errorf("got %v, want a *record.Error", err)
		}
	}
}

func TestFramesAndMessagesShareTheirKindsOfError(t *testing.T) {
	_, cut := record.NewReader(bytes.NewReader([]byte{5, 8}), record.Delimited).Next()
	_, long := record.NewReader(bytes.NewReader([]byte{0xff, 0xff, 0xff, 0xff, 0x0f}), record.Delimited).Next()
	if !errors.Is(cut, dynamic.ErrMalformed) || !errors.Is(long, dynamic.ErrLimit) || errors.Is(long, dynamic.ErrMalformed) {
		t.Errorf("a cut frame gives %v, and one that is too long %v", cut, long)
	}
}
