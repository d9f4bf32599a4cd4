// Command conformance is the testee for Google's protobuf conformance runner.
// It answers length-prefixed requests on standard input, using only dynpb's
// public API and the schemas in the folder $DYNPB_CONFORMANCE_PROTOS.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

// files leaves out the schema of the unstable edition, which no release reads.
var files = []string{
	"conformance/conformance.proto",
	"google/protobuf/test_messages_proto2.proto",
	"google/protobuf/test_messages_proto3.proto",
	"google/protobuf/test_messages_proto2_editions.proto",
	"google/protobuf/test_messages_proto3_editions.proto",
	"google/protobuf/test_messages_edition2023.proto",
}

func main() {
	if err := serve(os.Getenv("DYNPB_CONFORMANCE_PROTOS"), bufio.NewReader(os.Stdin), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(2)
	}
}

func serve(root string, in io.Reader, out io.Writer) error {
	if root == "" {
		return errors.New("set DYNPB_CONFORMANCE_PROTOS to the folder of the suite's .proto files")
	}
	loader := schema.Loader{ImportPaths: []string{root}}
	for _, file := range files {
		loader.Paths = append(loader.Paths, filepath.Join(root, file))
	}
	set, err := loader.Load(context.Background())
	if err != nil {
		return err
	}
	types := dynamic.NewResolver(set.Files()...)
	for {
		var size uint32
		if err := binary.Read(in, binary.LittleEndian, &size); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		request := make([]byte, size)
		if _, err := io.ReadFull(in, request); err != nil {
			return err
		}
		response, err := respond(types, request)
		if err != nil {
			return err
		}
		if _, err := out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(response))), response...)); err != nil {
			return err
		}
	}
}
