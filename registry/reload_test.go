package registry_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
	"weak"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

func TestReload(t *testing.T) {
	fsys := fstest.MapFS{"a.proto": source("message A { int32 old = 1; }")}
	reg, err := registry.New(t.Context(), &schema.Loader{FS: fsys, Paths: []string{"."}})
	check(t, err)
	old := typeOf(t, reg, "A")
	msg, err := old.Decode(dynamic.Binary, []byte{0x08, 0x07})
	check(t, err)

	for _, step := range []struct {
		text           string
		changed, fails bool
	}{
		{"message A { int32 old = 1; }", false, false},
		{"message A { int32 old = ; }", false, true},
		{"message A { int32 old = 1; }", false, false},
		{"message A { int32 new = 1; }", true, false},
	} {
		fsys["a.proto"] = source(step.text)
		changed, err := reg.Reload(t.Context())
		if kept := typeOf(t, reg, "A") == old; changed != step.changed || kept == changed || (err != nil) != step.fails {
			t.Errorf("after %q: changed %v, type kept %v, error %v", step.text, changed, kept, err)
		}
	}

	if typeOf(t, reg, "A").Descriptor().Fields().ByName("new") == nil {
		t.Error("the new type lacks the new field")
	}
	edited, err := msg.ToBuilder().SetField("old", 8).Build()
	check(t, err)
	if text, err := edited.Encode(dynamic.JSON); string(text) != `{"old":8}` {
		t.Errorf("a message from before the reload gives %s, %v", text, err)
	}
}

func TestWatchAcrossGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text atomic.Value
		text.Store("message A {}")
		reg, err := registry.New(t.Context(), registry.SourceFunc(func(ctx context.Context) (*schema.Set, error) {
			return (&schema.Loader{FS: fstest.MapFS{"a.proto": source(text.Load().(string))}, Paths: []string{"."}}).Load(ctx)
		}))
		check(t, err)
		if err := reg.Watch(t.Context(), 0, nil); err == nil {
			t.Error("an interval of zero gave no error")
		}

		var heard []string
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() {
			done <- reg.Watch(ctx, time.Second, func(err error) { heard = append(heard, strings.SplitN(fmt.Sprint(err), " ", 2)[0]) })
		}()
		time.Sleep(time.Second / 2)
		for _, next := range []string{"message A {}", "message B {}", "message B { X x = 1; }", "\nmessage B { X x = 1; }", "message B {}"} {
			text.Store(next)
			time.Sleep(2 * time.Second)
		}
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("Watch returned %v", err)
		}
		if want := []string{"<nil>", "a.proto:1:32:", "a.proto:2:13:", "<nil>"}; !slices.Equal(heard, want) {
			t.Errorf("heard %q, want %q", heard, want)
		}
		typeOf(t, reg, "B")
	})
}

func TestReadersDoNotWaitForAReload(t *testing.T) {
	loader := &schema.Loader{FS: fstest.MapFS{"a.proto": source("message A {}")}, Paths: []string{"."}}
	var reg *registry.Registry
	reg, err := registry.New(t.Context(), registry.SourceFunc(func(ctx context.Context) (*schema.Set, error) {
		if reg != nil {
			typeOf(t, reg, "A")
			short, cancel := context.WithTimeout(ctx, time.Millisecond)
			defer cancel()
			if _, err := reg.Reload(short); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a second reload at once gave %v", err)
			}
		}
		return loader.Load(ctx)
	}))
	check(t, err)
	_, err = reg.Reload(t.Context())
	check(t, err)
}

// generation loads version n of a schema in which a message and its Any payload
// both name their first field after n. Every twentieth goes through the compiler.
func generation(ctx context.Context, template *schema.Set, n int) (*schema.Set, error) {
	if n%20 == 0 {
		text := fmt.Sprintf(`import "google/protobuf/any.proto";
			message Outer { int32 v%d = 1; google.protobuf.Any any = 2; } message Inner { int32 v%[1]d = 1; }`, n)
		return (&schema.Loader{FS: fstest.MapFS{"a.proto": source(text)}, Paths: []string{"."}, DiscardComments: true}).Load(ctx)
	}
	set := template.Descriptors()
	for _, message := range set.File[len(set.File)-1].MessageType {
		name := fmt.Sprint("v", n)
		message.Field[0] = &descriptorpb.FieldDescriptorProto{Name: &name, Number: new(int32(1)), Type: message.Field[0].Type}
	}
	return (&schema.Loader{Descriptors: set}).Load(ctx)
}

func TestAThousandReloadsWithConcurrentReaders(t *testing.T) {
	template, err := generation(t.Context(), nil, 0)
	check(t, err)
	n := 0
	reg, err := registry.New(t.Context(), registry.SourceFunc(func(ctx context.Context) (*schema.Set, error) {
		n++
		return generation(ctx, template, n)
	}))
	check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	stop := func() { cancel(); readers.Wait() }
	defer stop()
	var versionsRead atomic.Int32
	for range 3 {
		readers.Go(func() {
			for last := ""; ctx.Err() == nil; runtime.Gosched() {
				field, err := readOneVersion(reg)
				if err != nil {
					t.Error(err)
					return
				}
				if field != last {
					versionsRead.Add(1)
				}
				last = field
			}
		})
	}

	var types []weak.Pointer[dynamic.Type]
	var sets []weak.Pointer[schema.Set]
	var early uint64
	for i := range 1000 {
		types, sets = append(types, weak.Make(typeOf(t, reg, "Outer"))), append(sets, weak.Make(reg.Schema()))
		if changed, err := reg.Reload(t.Context()); !changed {
			t.Fatalf("reload %d changed nothing: %v", i, err)
		}
		runtime.Gosched()
		if i == 100 {
			early = liveHeap()
		}
	}
	stop()

	if got := versionsRead.Load(); got < 100 {
		t.Errorf("the readers met only %d versions", got)
	}
	if late := liveHeap(); late > early+1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
	for i := range types {
		if types[i].Value() != nil || sets[i].Value() != nil {
			t.Fatalf("version %d is not freed", i)
		}
	}
	runtime.KeepAlive(reg)
}

// readOneVersion decodes a message and its payload, checks that the same
// version named the fields of both, and returns that name.
func readOneVersion(reg *registry.Registry) (string, error) {
	typ, err := reg.Type("Outer")
	if err != nil {
		return "", err
	}
	msg, err := typ.Decode(dynamic.Binary, []byte("\x08\x01\x12\x0d\x0a\x07x/Inner\x12\x02\x08\x02"))
	if err != nil {
		return "", err
	}
	runtime.Gosched() // lets a reload come between
	text, err := msg.Encode(dynamic.JSON)
	field := string(typ.Descriptor().Fields().Get(0).Name())
	if want := fmt.Sprintf(`{%q:1,"any":{"@type":"x/Inner",%[1]q:2}}`, field); err == nil && string(text) != want {
		err = fmt.Errorf("got %s, want %s", text, want)
	}
	return field, err
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// failingFS has an I/O error at one path.
type failingFS struct {
	files fstest.MapFS
	at    *string
}

func (f failingFS) Open(name string) (fs.File, error) {
	if name == *f.at {
		return nil, errors.New("input/output error")
	}
	return f.files.Open(name)
}

func TestReloadTakesNoFailureForAbsence(t *testing.T) {
	files := failingFS{fstest.MapFS{
		"p/a.proto":         source(`import "user.proto"; message A { User user = 1; }`),
		"p/sub/b.proto":     source("message B {}"),
		"new/user.proto":    source("message User { string word = 1 [debug_redact = true]; }"),
		"vendor/user.proto": source("message User { string word = 1; }"),
	}, new("")}
	reg, err := registry.New(t.Context(), &schema.Loader{FS: files, Paths: []string{"p"}, ImportPaths: []string{"new", "vendor"}, Lenient: true})
	check(t, err)
	for _, *files.at = range []string{"new/user.proto", "p/sub"} {
		if changed, err := reg.Reload(t.Context()); changed || err == nil {
			t.Errorf("with a failure at %s: %v, %v", *files.at, changed, err)
		}
	}
}
