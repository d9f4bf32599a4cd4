package examples_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dynpb/dynpb/dynamic"
)

// ok gives a call's result, and ends the test if the call failed.
func ok[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

// get is dynamic.Get for a read that must succeed.
func get[T any](t *testing.T, from dynamic.MessageOrBuilder, field any) T {
	t.Helper()
	return ok(dynamic.Get[T](from, field))(t)
}

// same reports a difference under a name, which is often that of a Java method.
func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
