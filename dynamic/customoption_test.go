package dynamic_test

import (
	"errors"
	"reflect"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/gofeaturespb"

	"github.com/dynpb/dynpb/dynamic"
)

func wantOption[T any](t *testing.T, desc protoreflect.Descriptor, option any, want T) {
	t.Helper()
	if got, err := dynamic.GetOption[T](accountTypes(), desc, option); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("option %v of %s is %#v, %v; want %#v", option, desc.FullName(), got, err, want)
	}
}

func TestGetOption(t *testing.T) {
	type route struct {
		Get   string
		Roles []string
	}
	desc := accountType().Descriptor()
	fields, methods := desc.Fields(), desc.ParentFile().Services().Get(0).Methods()
	wantOption(t, fields.ByName("name"), "acme.pii", true)
	wantOption(t, fields.ByName("name"), "pii", true)
	wantOption(t, fields.ByName("name"), must(accountTypes().FindExtensionByName("acme.pii")), true)
	wantOption(t, fields.ByName("main"), "acme.pii", false)
	wantOption[*bool](t, fields.ByName("main"), "acme.pii", nil)
	wantOption(t, fields.ByName("note"), "(acme.level)", "GUARDED")
	wantOption(t, fields.ByName("score"), "deprecated", true)
	wantOption(t, fields.ByName("revision"), "google.api.field_behavior", []string{"OUTPUT_ONLY"})
	wantOption(t, methods.ByName("Get"), "acme.route", &route{"/v1/accounts", []string{"admin"}})
	wantOption(t, methods.ByName("Get"), "(acme.route).roles[0]", "admin")
	wantOption[*route](t, methods.ByName("Put"), "acme.route", nil)
	wantOption(t, desc.ParentFile(), "java_package", "")
	wantOption(t, desc.Oneofs().Get(0), "features", map[string]any{})
	for _, option := range []any{"acme.pi", "acme.route", gofeaturespb.E_Go} {
		if _, err := dynamic.GetOption[bool](accountTypes(), fields.ByName("name"), option); !errors.Is(err, dynamic.ErrName) {
			t.Errorf("%v gives %v", option, err)
		}
	}
}
