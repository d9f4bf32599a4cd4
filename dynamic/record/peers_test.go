package record_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"testing"

	"google.golang.org/grpc"
	_ "google.golang.org/grpc/encoding/gzip" // lets the server answer in kind
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

// relayed returns BytesValue records that hold their values so many times over.
// Each peer doubles what it is sent, so it must have understood it.
func relayed(t *testing.T, times int, compressed bool) []record.Record {
	var records []record.Record
	for _, size := range []int{5, 0, 63, 126, 20_000, 1} {
		data, err := proto.Marshal(wrapperspb.Bytes(bytes.Repeat([]byte{byte(size)}, times*size)))
		if err != nil {
			t.Fatal(err)
		}
		// grpc-go never compresses an empty message.
		records = append(records, record.Record{Data: data, Compressed: compressed && size > 0})
	}
	return records
}

func TestJavaDelimited(t *testing.T) {
	jar := testenv.Env(t, "DYNPB_PROTOBUF_JAR")
	java := exec.Command(testenv.Program(t, "java"), "-cp", jar, "testdata/Relay.java")
	java.Stdin = bytes.NewReader(write(t, record.Delimited, relayed(t, 1, false)...))
	java.Stderr = t.Output()
	answer, err := java.Output()
	if err != nil {
		t.Fatal(err)
	}
	got, err := readAll(record.NewReader(bytes.NewReader(answer), record.Delimited))
	if err != nil || !slices.EqualFunc(got, relayed(t, 2, false), sameContent) {
		t.Errorf("read %d records from Java, %v", len(got), err)
	}
}

// TestGRPCGo calls a grpc-go server over bare HTTP/2, with our frames as the body.
func TestGRPCGo(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(double))
	go server.Serve(listener) //nolint:errcheck // the calls below fail if it does
	defer server.Stop()

	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	for encoding, compressed := range map[string]bool{"identity": false, "gzip": true} {
		body := bytes.NewReader(write(t, record.GRPC, relayed(t, 1, compressed)...))
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+listener.Addr().String()+"/test.Relay/Double", body)
		if err != nil {
			t.Fatal(err)
		}
		request.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}, "Grpc-Encoding": {encoding}}
		response, err := transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		got, err := readAll(record.NewReader(response.Body, record.GRPC))
		_ = response.Body.Close()
		if err != nil || response.Trailer.Get("Grpc-Status") != "0" || !slices.EqualFunc(got, relayed(t, 2, compressed), sameContent) {
			t.Errorf("%s: read %d records, %v, trailers %v", encoding, len(got), err, response.Trailer)
		}
	}
}

func double(_ any, stream grpc.ServerStream) error {
	for {
		var in wrapperspb.BytesValue
		if err := stream.RecvMsg(&in); err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			return nil
		} else if err != nil {
			return err
		}
		if err := stream.SendMsg(wrapperspb.Bytes(bytes.Repeat(in.GetValue(), 2))); err != nil {
			return err
		}
	}
}
