package schema_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/schema"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, loader *schema.Loader) *schema.Set {
	t.Helper()
	set, err := loader.Load(t.Context())
	check(t, err)
	return set
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(filepath.ToSlash(err.Error()), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

// faults returns the errors that err joins.
func faults(t testing.TB, err error) []*schema.Error {
	t.Helper()
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	var list []*schema.Error
	for _, err := range errs {
		fault, ok := errors.AsType[*schema.Error](err)
		if !ok {
			t.Fatalf("not a *schema.Error: %v", err)
		}
		list = append(list, fault)
	}
	return list
}

func paths(files []protoreflect.FileDescriptor) []string {
	var names []string
	for _, file := range files {
		names = append(names, file.Path())
	}
	return names
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }

// message returns the first top-level message with a name.
func message(t testing.TB, set *schema.Set, name protoreflect.Name) protoreflect.MessageDescriptor {
	t.Helper()
	for _, file := range set.Files() {
		if m := file.Messages().ByName(name); m != nil {
			return m
		}
	}
	t.Fatalf("no message %s in %q", name, paths(set.Files()))
	return nil
}
