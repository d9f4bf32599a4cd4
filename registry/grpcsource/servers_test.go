package grpcsource_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/internal/test/testserver"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/registry/grpcsource"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestServerEndsTheStreamForAnUnknownSymbol(t *testing.T) {
	conn := dial(t, testserver.Start(t, testserver.Config{EndOnMiss: true}))
	load(t, &grpcsource.Source{Conn: conn, Symbols: []string{"Crate", "Barrel", "yard.Barrel"}}, append([]string{"barrel.proto"}, served...)...)
}

func TestLazyAsksForThePayloadOfAnAny(t *testing.T) {
	const (
		barrel = "\x0a\x0dx/yard.Barrel\x12\x02\x08\x07"
		keg    = "\x0a\x0ax/yard.Keg\x12\x02\x08\x07"
	)
	for name, config := range map[string]testserver.Config{"v1": {Token: "t"}, "v1alpha": {NoV1: true}, "tonic": {EndOnMiss: true}} {
		t.Run(name, func(t *testing.T) {
			conn := dial(t, testserver.Start(t, config))
			toJSON := func(lazy bool) func(string) (string, error) {
				source := &grpcsource.Source{Conn: conn, Lazy: lazy, Header: map[string][]string{"authorization": {"t"}}}
				typ := must(must(registry.New(t.Context(), source)).Type("google.protobuf.Any"))
				return func(data string) (string, error) {
					text, err := must(typ.Decode(dynamic.Binary, []byte(data))).Encode(dynamic.JSON)
					return string(text), err
				}
			}
			eager, lazy, cutOff := toJSON(false), toJSON(true), toJSON(true)
			if _, err := eager(barrel); !errors.Is(err, dynamic.ErrUnresolved) {
				t.Errorf("without Lazy: %v", err)
			}
			if got, err := lazy(barrel); got != `{"@type":"x/yard.Barrel","litres":7}` {
				t.Errorf("with Lazy: %s, %v", got, err)
			}
			if _, err := lazy(keg); !errors.Is(err, dynamic.ErrUnresolved) || !strings.Contains(err.Error(), "does not define") {
				t.Errorf("a type that the server lacks: %v", err)
			}
			_ = conn.Close()
			if _, err := lazy(barrel); err != nil {
				t.Errorf("a type that was fetched before: %v", err)
			}
			if _, err := cutOff(barrel); !errors.Is(err, dynamic.ErrUnresolved) || !strings.Contains(err.Error(), "could not be loaded") {
				t.Errorf("without a connection: %v", err)
			}
		})
	}
}

func TestOnlyNotFoundMeansAMissingType(t *testing.T) {
	const keg = "\x0a\x0ax/yard.Keg\x12\x02\x08\x07"
	type response = reflection.ServerReflectionResponse
	for name, answer := range map[string]struct {
		reply *response
		err   error
	}{
		"blank":         {reply: &response{}},
		"no reflection": {err: status.Error(codes.Unimplemented, "unknown service")},
		"unimplemented": {reply: &response{MessageResponse: &reflection.ServerReflectionResponse_ErrorResponse{
			ErrorResponse: &reflection.ErrorResponse{ErrorCode: int32(codes.Unimplemented)},
		}}},
		"another file": {reply: &response{MessageResponse: &reflection.ServerReflectionResponse_FileDescriptorResponse{
			FileDescriptorResponse: &reflection.FileDescriptorResponse{FileDescriptorProto: [][]byte{[]byte("\x0a\x07a.proto")}},
		}}},
	} {
		t.Run(name, func(t *testing.T) {
			var asked atomic.Int32
			conn := dial(t, testserver.Start(t, testserver.Config{OnMiss: func() (*response, error) {
				asked.Add(1)
				return answer.reply, answer.err
			}}))
			typ := must(must(registry.New(t.Context(), &grpcsource.Source{Conn: conn, Lazy: true})).Type("google.protobuf.Any"))
			asked.Store(0)
			for range 3 {
				got, err := must(typ.Decode(dynamic.Binary, []byte(keg))).Encode(dynamic.Binary, dynamic.Redact(), dynamic.DiscardUnknown())
				if err == nil || !strings.Contains(err.Error(), "neither sent its file nor said") {
					t.Errorf("the payload is dropped, or the cause is not named: %q, %v", got, err)
				}
			}
			if asked.Load() != 1 {
				t.Errorf("the server was asked %d times", asked.Load())
			}
		})
	}
}

func TestDiscardingInTextFailsOnATypeThatDoesNotLoad(t *testing.T) {
	const text = `type_url: "x/yard.Barrel" value: "\110\001"`
	conn := dial(t, testserver.Start(t, testserver.Config{}))
	typ := must(must(registry.New(t.Context(), &grpcsource.Source{Conn: conn, Lazy: true})).Type("google.protobuf.Any"))
	_ = conn.Close()
	_, plain := typ.Decode(dynamic.Text, []byte(text), dynamic.DiscardUnknown())
	_, laidOut := typ.Decode(dynamic.Text, []byte(text), dynamic.DiscardUnknown(), dynamic.KeepLayout())
	_, written := must(typ.Decode(dynamic.Text, []byte(text), dynamic.KeepLayout())).Encode(dynamic.Text, dynamic.DiscardUnknown())
	for i, err := range []error{plain, laidOut, written} {
		if !errors.Is(err, dynamic.ErrUnresolved) {
			t.Errorf("%d: got %v", i, err)
		}
	}
}

func TestNodeServer(t *testing.T) {
	node := exec.CommandContext(t.Context(), testenv.Program(t, "node"), "testdata/node/server.js")
	node.Env, node.Stderr = append(os.Environ(), "NODE_PATH="+testenv.Env(t, "DYNPB_NODE_MODULES")), t.Output()
	out := must(node.StdoutPipe())
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })
	port := strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n')))
	reg, err := registry.New(t.Context(), &grpcsource.Source{Conn: dial(t, "127.0.0.1:"+port), Lazy: true})
	if err != nil {
		t.Fatal(err)
	}

	// What the server's own sources encode, its reflection must read the same.
	const text = `{"crates":[{"label":"figs","grade":"GRADE_FINE"}],"crateByLabel":{"a":{"label":"a"}},"tags":{"k":"v"},
		"leftAt":"2020-01-02T03:04:05Z","cargo":{"@type":"x/cargo.Barrel","litres":7,"grade":"GRADE_FINE"},"notes":{"n":[1,null]},
		"weight":0,"slot":{"gradeByRow":{"3":"GRADE_FINE"}},"rows":[1,2],"shelf":{"top":{"height":2}},
		"pier":{"dock":{"hold":{"crate":{"label":"c"}},"piers":{"p":{}}}},
		"tag":{"text":"t","colour":"RED","[old.row]":5}}`
	original := must(must(registry.Load(t.Context(), "testdata/node")).Type("Load"))
	data := must(must(original.Decode(dynamic.JSON, []byte(text))).Encode(dynamic.Binary))
	request, _, err := reg.Method("/yard.v1.Yard/Store")
	if err != nil {
		t.Fatal(err)
	}
	var got, want any
	if err := errors.Join(json.Unmarshal([]byte(text), &want),
		json.Unmarshal(must(must(request.Decode(dynamic.Binary, data)).Encode(dynamic.JSON)), &got)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !request.Descriptor().Fields().ByName("weight").HasOptionalKeyword() {
		t.Error("weight is not optional")
	}
}
