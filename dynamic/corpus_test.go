package dynamic_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func TestCorpusRoundTrips(t *testing.T) {
	loads := map[string]*dynamic.Resolver{}
	formats := map[string]dynamic.Format{"binary": dynamic.Binary, "json": dynamic.JSON, "text": dynamic.Text}
	for _, file := range testenv.Manifest(t) {
		if file.Framing != "single" || file.Compression != "none" {
			continue
		}
		key := strings.Join(file.Entries, ",")
		if loads[key] == nil {
			set := must((&schema.Loader{Paths: file.Entries, ImportPaths: []string{file.Root}}).Load(t.Context()))
			loads[key] = dynamic.NewResolver(set.Files()...)
		}
		t.Run(file.Name, func(t *testing.T) {
			typ, data := must(loads[key].Type(file.Type)), must(os.ReadFile(file.Path))
			m, err := typ.Decode(formats[file.Format], data)
			if err != nil {
				t.Fatal(err)
			}
			if file.Format == "binary" && !bytes.Equal(must(m.Encode(dynamic.Binary)), data) {
				t.Error("the bytes change")
			}
			for _, format := range formats {
				out, err := m.Encode(format, dynamic.Canonical())
				// This file packs a type that no schema of the corpus defines.
				if format == dynamic.JSON && strings.HasSuffix(file.Name, "session_bundle_export.meta") {
					if !errors.Is(err, dynamic.ErrUnresolved) || !strings.Contains(err.Error(), "tensorflow.serving.AssetFile") {
						t.Errorf("JSON gives %v", err)
					}
					continue
				}
				back, err := typ.Decode(format, must(out, err))
				if err != nil || !back.Equal(m) || back.Hash() != m.Hash() {
					t.Errorf("%v does not read back as an equal message: %v", format, err)
				}
			}
		})
	}
}
